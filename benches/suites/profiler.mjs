// Whether the profiler tells the truth on real threads and Web Workers. L is the simulated time to read
// a batch, G the GPU's time to train on it, and W the number of workers.
import { atLeast, digits, meanPerStep, meanStepMs, median, spread, table, within15Percent } from "../figures.mjs";

const STEPS = 48;
/** Work that takes this long dwarfs the timers' and the scheduler's jitter. */
const LEAST_GPU_MS = 15;
/** Ever heavier steps, so that any adapter finds one that takes it long enough. */
const LOADS = [["tiny", 64], ["tiny", 256], ["classic", 64], ["classic", 256], ["resnet9", 64], ["resnet9", 256]];
/** Enough that no run meets the stall at an epoch's start. */
const DATA = { images: 256 * STEPS };

const busyMs = (report) => meanPerStep(report, (step) => step.gpu_busy_ms);

/** Picks the work and measures its G. `run(costs, settings)` then takes each cost as a multiple of G. */
async function calibrate(train) {
  let work, gpuMs;
  for (const [model, batch_size] of LOADS) {
    work = { device: "gpu", model, batch_size, steps: STEPS };
    gpuMs = busyMs(await train({ ...work, num_workers: 1 }));
    if (gpuMs >= LEAST_GPU_MS) break;
  }
  const perImage = (timesG = 0) => ((timesG * gpuMs) / work.batch_size).toFixed(4);
  return {
    caption: `\`${work.model}\` at batch ${work.batch_size}, where G was ${digits(gpuMs)} ms at the start.`,
    run: ({ read }, settings) => train({ ...work, read_latency_ms: perImage(read), ...settings }),
  };
}

async function utilization(bench) {
  const { caption, run } = await calibrate(await bench.browser(DATA));
  const percent = (num_workers) => async () => 100 * (await run({ read: 2 }, { num_workers })).summary.gpu_utilization;
  const { none, four } = await bench.inTurn({ none: percent(0), four: percent(4) });
  const gain = median(four) - median(none);
  const heads = ["No workers, % busy", "Four workers, % busy", "Gain in points", "Target"];
  return `${table(heads, [[spread(none), spread(four), digits(gain), atLeast(gain, 30)]])}\n\nL is 2 G. ${caption}`;
}

/** L in multiples of G, W, and steps in flight. The first has no delay, and is what the others' G is held to. */
const CASES = [[0, 1, 3], [2, 0, 1], [2, 0, 2], [0.5, 0, 2], [4, 1, 3], [4, 2, 3], [2, 4, 3]];

function law(workers, inFlight) {
  if (workers > 0) return ["max(L/W, G)", (loadMs, gpuMs) => Math.max(loadMs / workers, gpuMs)];
  return inFlight > 1 ? ["max(L, G)", Math.max] : ["L + G", (loadMs, gpuMs) => loadMs + gpuMs];
}

async function timing(bench, train) {
  const { caption, run } = await calibrate(train);
  const contenders = CASES.map(([read, num_workers, steps_in_flight]) => [
    `L = ${read} G, W = ${num_workers}, ${steps_in_flight} in flight`,
    () => run({ read }, { num_workers, steps_in_flight }),
  ]);
  const results = Object.values(await bench.inTurn(Object.fromEntries(contenders)));
  const undelayedMs = median(results[0].map(busyMs));
  const rows = results.map((reports) => {
    const { num_workers, steps_in_flight, read_latency_ms, batch_size } = reports[0].config;
    const [loadMs, gpuMs] = [read_latency_ms * batch_size, median(reports.map(busyMs))];
    const [formula, expectedMs] = law(num_workers, steps_in_flight);
    const ratio = median(reports.map((report) => meanStepMs(report) / expectedMs(loadMs, busyMs(report))));
    const mean = (field) => digits(median(reports.map((report) => meanPerStep(report, (step) => step[field]))));
    return [
      ...[num_workers, steps_in_flight, digits(loadMs), digits(gpuMs), digits(gpuMs / undelayedMs)],
      ...[mean("loader_wait_ms"), mean("gpu_starved_ms"), spread(reports.map(meanStepMs))],
      ...[formula, digits(ratio), within15Percent(ratio)],
    ];
  });
  const heads = ["W", "In flight", "L", "G", "G / undelayed G", "Loader wait", "Starved", "Step"];
  return `${table([...heads, "Law", "Step / law", "Target"], rows)}\n\nMeans per step, in ms. ${caption}`;
}

/**
 * After a wait, Linux tends to wake all of lavapipe's threads on one core, so a delayed step really
 * does take longer. With one thread its speed is steady, and a change in G would be the profiler's fault.
 */
const STEADY_ADAPTER = { LP_NUM_THREADS: "1" };

const onThreads = (title, suite, env) => ({
  title: `${title}, on threads`,
  needs: ["cli"],
  run: (bench) => suite(bench, bench.native({ ...DATA, env })),
});

const onWebWorkers = (title, suite) => ({
  title: `${title}, on Web Workers`,
  needs: ["site", "chromium"],
  run: async (bench) => suite(bench, await bench.browser(DATA)),
});

export const suites = {
  utilization: { title: "What four workers gain in Chromium", needs: ["site", "chromium"], run: utilization },
  "timing-native": onThreads("Step time against load time", timing, STEADY_ADAPTER),
  "timing-web": onWebWorkers("Step time against load time", timing),
};
