// The whole product at the speed of a real GPU, which a simulated one stands in for. L is the time to load
// a batch, which is a simulated read and its real decoding, G the time of a step, and W the number of workers.
import { setTimeout as sleep } from "node:timers/promises";
import { trainInFirefox } from "../../tests/browser/harness/firefox.mjs";
import { exposeMemory } from "../../tests/browser/harness/memory.mjs";
import { atLeast, digits, meanStepMs, median, spread, sum, table, under, within15Percent } from "../figures.mjs";
import { redrawTimesMs } from "./page.mjs";

const WORKERS = 2;
const BATCH = 8;
const quick = (gpu_step_ms) => ({ dry_run: true, gpu_step_ms, batch_size: BATCH, num_workers: WORKERS });
/** The simulated read, in multiples of G. */
const READS = [0, 1, 4, 8];

/** Runs in each worker: a clock that ticks once a millisecond, as in Firefox and Safari. */
function coarsenClock() {
  const exact = performance.now.bind(performance);
  performance.now = () => Math.floor(exact());
}

async function steps(bench) {
  const coarseWorkers = { "worker.js": (script) => `(${coarsenClock})();\n${script}` };
  // Each has its G, and the earlier row that its shares are held to.
  const places = {
    Natively: [0.5, () => bench.native()],
    "Natively, coarse clocks": [0.5, () => bench.native({ env: { LOADERLAB_COARSE_CLOCKS: "1" } }), "Natively"],
    Chromium: [2, () => bench.browser()],
    "Chromium, coarse clocks": [2, () => bench.browser({ files: coarseWorkers }), "Chromium"],
    Firefox: [2, () => trainInFirefox, "Chromium"],
  };
  const [rows, shares] = [[], {}];
  for (const [where, [gpuMs, open, reference]] of Object.entries(places)) {
    const train = await open();
    const run = (reads) => () => train({ ...quick(gpuMs), read_latency_ms: (reads * gpuMs) / BATCH, seconds: 2 });
    const results = await bench.inTurn(Object.fromEntries(READS.map((reads) => [reads, run(reads)])));
    await bench.close();
    shares[where] = {};
    for (const reads of READS) {
      const reports = results[reads];
      const figure = (name) => reports.map(({ summary }) => summary[name]);
      const mine = (shares[where][reads] = ["gpu_utilization", "gpu_starved_share", "gpu_idle_share"].map((name) => median(figure(name))));
      const apart = reference && Math.max(...mine.map((share, index) => Math.abs(share - shares[reference][reads][index])));
      const loadMs = median(figure("load_ms").map((stages) => sum(Object.values(stages))));
      const [ratio, toReadAlone] = [loadMs, reads * gpuMs].map((ms) => median(reports.map(meanStepMs)) / Math.max(ms / WORKERS, gpuMs));
      rows.push([
        ...[where, gpuMs, reads * gpuMs, digits(loadMs), spread(figure("gpu_utilization")), digits(mine[1]), [...new Set(figure("verdict"))].join(", ")],
        ...[digits(ratio), digits(toReadAlone), reads === 0 ? atLeast(mine[0], 0.9) : within15Percent(ratio), reference ? `${apart.toFixed(3)}, ${under(apart, 0.05)}` : ""],
      ]);
    }
  }
  return table(["Where", "G, ms", "Read, ms", "L, ms", "Utilization", "Starved", "Verdict", "Step / max(L/W, G)", "With the read alone as L", "Target", "Shares apart"], rows);
}

/** Runs in the page: how long the main thread was kept from a timer that is due every 10 ms. */
async function lateness(forMs) {
  const late = [];
  for (const began = performance.now(); performance.now() - began < forMs; ) {
    const asked = performance.now();
    await new Promise((resolve) => setTimeout(resolve, 10));
    late.push(performance.now() - asked - 10);
  }
  return { share: late.reduce((sum, ms) => sum + ms) / forMs, worstMs: Math.max(...late) };
}

async function minute(bench) {
  const lab = await bench.page();
  await lab.page.addInitScript(exposeMemory);
  const memoryMb = () => lab.page.evaluate(() => window.wasm.memory.buffer.byteLength / 1e6);
  const rows = [];
  for (const gpuMs of [100, 0.5]) {
    await lab.visit({ ...quick(gpuMs), seconds: 60, autostart: true });
    await sleep(30_000);
    const halfwayMb = await memoryMb();
    const { share, worstMs } = await lab.page.evaluate(lateness, 25_000);
    await lab.waitFor("finished");
    const [endMb, chart] = [await memoryMb(), lab.page.getByRole("application", { name: "Time per step" })];
    const redrawMs = median(await chart.evaluate(redrawTimesMs));
    await lab.showTab("Files");
    const trace = await lab.download("Download trace");
    const { steps: counted, gpu_utilization } = (await lab.report()).summary;
    const figures = [gpuMs, counted, gpu_utilization, redrawMs, 100 * share, worstMs, halfwayMb, endMb, trace.length / 1e6];
    rows.push([...figures, JSON.parse(trace).otherData.omitted_steps].map(digits));
  }
  const heads = ["G, ms", "Steps", "Utilization", "A redraw, ms", "Main thread busy, %", "Its longest task, ms"];
  return table([...heads, "Memory at 30 s, MB", "At 60 s", "Trace, MB", "Steps that it says it left out"], rows);
}

export const suites = {
  "fast-steps": { title: "Steps of a real GPU's speed", needs: ["cli", "site", "chromium", "firefox"], run: steps },
  "fast-minute": { title: "A minute on the page, slow and fast", needs: ["site", "chromium"], run: minute },
};
