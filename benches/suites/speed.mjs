// How fast a training step and the loader are, against the peers and against the hardware's limits.
import { readdirSync, readFileSync } from "node:fs";
import { availableParallelism } from "node:os";
import { join } from "node:path";
import { execute, PROGRAM } from "../bench.mjs";
import { atLeast, digits, median, medianStepMs, perStep, spread, table, under } from "../figures.mjs";
import { javascriptPeer, pytorchPeer } from "../peers/drive.mjs";

/** Every peer waits for each step's loss, so loaderlab does too. */
const CLASSIC = { model: "classic", batch_size: 64, steps_in_flight: 1, num_workers: 1 };
const LOADER_ALONE = { dry_run: true, model: "tiny", device: "cpu", augment: "crop,flip", num_workers: 2, seconds: 3 };

const stepMs = (train, settings) => async () => medianStepMs(await train({ ...CLASSIC, ...settings }));

/** `factor` is how many times as fast as the peer loaderlab should be. */
async function race(bench, loaderlab, name, peer, factor, step = "`classic`, batch 64") {
  const times = await bench.inTurn({ loaderlab, [name]: peer });
  const ratio = median(times[name]) / median(times.loaderlab);
  return table(
    ["Step", "loaderlab, ms", `${name}, ms`, "Ratio", "Target"],
    [[step, spread(times.loaderlab), spread(times[name]), digits(ratio), atLeast(ratio, factor)]],
  );
}

function inChromium(title, name, { peer, backend, factor }) {
  const settings = backend === "webgpu" ? { device: "gpu", steps: 6 } : { device: "cpu", steps: 10 };
  const run = async (bench) =>
    race(bench, stepMs(await bench.browser(), settings), name, await javascriptPeer(bench, peer, backend), factor);
  return { title: `A step in Chromium ${title}, against ${name}`, needs: ["site", "chromium", "js-peers"], run };
}

/** LOADERLAB_OTHER_SITE is the dist/ of another commit. The targets are over that of 8d61606. */
async function otherSite(bench) {
  const folder = process.env.LOADERLAB_OTHER_SITE;
  if (!folder) throw new Error("set LOADERLAB_OTHER_SITE to the dist/ folder of another build");
  const names = readdirSync(folder).filter((name) => name.includes("."));
  const files = Object.fromEntries(names.map((name) => [name, readFileSync(join(folder, name))]));
  const sites = [await bench.browser(), await bench.browser({ files })];
  const jpegs = (stored_size) => ({ ...LOADER_ALONE, encoding: "jpeg", stored_size, train_limit: 512, num_workers: 1 });
  const rows = [];
  for (const [name, settings, factor] of [
    ["Training `classic` on WebGPU", { ...CLASSIC, device: "gpu", steps: 6 }],
    ["Training `classic` on the CPU", { ...CLASSIC, device: "cpu", steps: 12 }, 1.15],
    ["Loading JPEGs 32 pixels wide", jpegs(32), 1.3],
    ["Loading JPEGs 256 pixels wide", jpegs(256), 1.3],
  ]) {
    const [ours, theirs] = sites.map((train) => async () => (await train(settings)).summary.images_per_s);
    const rates = await bench.inTurn({ ours, theirs });
    const ratio = median(rates.ours) / median(rates.theirs);
    rows.push([name, spread(rates.ours), spread(rates.theirs), digits(ratio), factor ? atLeast(ratio, factor) : ""]);
  }
  return table(["In Chromium", "This build, images/s", "The other", "Ratio", "Target"], rows);
}

function nativeCpu(bench) {
  const threads = availableParallelism();
  const loaderlab = stepMs(bench.native(), { device: "cpu", threads, seconds: 3 });
  return race(bench, loaderlab, `PyTorch on ${threads} threads`, pytorchPeer(bench, "step", "--threads", threads), 2);
}

function speedrunCpu(bench) {
  const threads = availableParallelism();
  const train = bench.native({ images: 5000 });
  const loaderlab = async () => medianStepMs(await train({ recipe: "speedrun", device: "cpu", threads, steps: 6 }));
  const peer = pytorchPeer(bench, "speedrun", "--threads", threads);
  return race(bench, loaderlab, `PyTorch on ${threads} threads`, peer, 1.2, "`speedrun`, batch 1024");
}

function cuda(bench) {
  const loaderlab = stepMs(bench.native(), { device: "gpu", seconds: 3 });
  return race(bench, loaderlab, "Eager PyTorch on CUDA", pytorchPeer(bench, "step", "--device", "cuda"), 1);
}

/** Each tuning starts from nothing, and leaves the user's own alone. */
const withOwnCache = (bench) => ({ ...process.env, XDG_CACHE_HOME: bench.scratch() });

async function nativeGpu(bench) {
  const file = join(bench.scratch(), "bench.json");
  const benchmark = async () => {
    await execute(PROGRAM, ["bench", "--report", file], { env: withOwnCache(bench) });
    return JSON.parse(readFileSync(file));
  };
  const { reports } = await bench.inTurn({ reports: benchmark });
  bench.setUp.add(reports[0].device.name);
  const percents = reports.map((report) => (100 * report.least_step_ms) / report.step_ms);
  const rate = ({ kernels, precision }, index) => [`A matmul with \`${kernels}\` in ${precision}, GFLOP/s`, reports.map((report) => report.matmul[index].gflops)];
  const figures = [
    ...reports[0].matmul.map(rate).filter(([, rates]) => rates[0] !== null),
    ["The best of any kernel, GFLOP/s", reports.map((report) => report.kernel_profile.peak_gflops)],
    ["GB/s", reports.map((report) => report.kernel_profile.peak_gb_per_s)],
    ["A step of `classic`, ms", reports.map((report) => report.step_ms)],
  ];
  const rows = figures.map(([name, values]) => [name, spread(values), ""]);
  return table(["", "Measured", "Target"], [...rows, ["% of the limit", spread(percents), atLeast(median(percents), 80)]]);
}

/** On a software adapter `workgroup` takes many times as long, and is left out. */
async function tuned(bench) {
  const rows = [];
  const places = { Natively: bench.native({ env: withOwnCache(bench) }), "In Chromium": await bench.browser() };
  for (const [where, train] of Object.entries(places)) {
    const { software } = (await train({ model: "tiny", device: "gpu", steps: 1 })).device;
    const families = ["tuned", "registers", "subgroup", ...(software ? [] : ["workgroup"])];
    const length = where === "Natively" ? { seconds: 3 } : { steps: 6 };
    const contender = (kernels) => [kernels, stepMs(train, { device: "gpu", kernels, ...length })];
    const { tuned, ...fixed } = await bench.inTurn(Object.fromEntries(families.map(contender)));
    const [best, times] = Object.entries(fixed).toSorted(([, a], [, b]) => median(a) - median(b))[0];
    const ratio = median(tuned) / median(times);
    rows.push([where, spread(tuned), `\`${best}\`: ${spread(times)}`, digits(ratio), under(ratio, 1.03)]);
  }
  return table(["A step of `classic`", "`tuned`, ms", "The best fixed family, ms", "Ratio", "Target"], rows);
}

async function loader(bench) {
  const [native, browser] = [bench.native(), await bench.browser()];
  const rate = (train, encoding) => async () => (await train({ ...LOADER_ALONE, encoding })).summary.images_per_s;
  const rates = await bench.inTurn({
    "native raw": rate(native, "raw"),
    "browser raw": rate(browser, "raw"),
    "PyTorch raw": pytorchPeer(bench, "loader", "--encoding", "raw"),
    "native PNG": rate(native, "stored"),
    "PyTorch PNG": pytorchPeer(bench, "loader", "--encoding", "png"),
  });
  const row = (where, encoding, factor) => {
    const [ours, theirs] = [rates[`${where} ${encoding}`], rates[`PyTorch ${encoding}`]];
    const ratio = median(ours) / median(theirs);
    return [`${where}, ${encoding}`, spread(ours), spread(theirs), digits(ratio), atLeast(ratio, factor)];
  };
  return table(
    ["The sample, crop and flip, two workers", "loaderlab, images/s", "PyTorch, images/s", "Ratio", "Target"],
    [row("native", "raw", 10), row("browser", "raw", 5), row("native", "PNG", 4)],
  );
}

async function overhead(bench) {
  const train = bench.native();
  const { reports } = await bench.inTurn({ reports: () => train({ model: "classic", device: "gpu", seconds: 4 }) });
  const ownMs = reports.map((report) => median(perStep(report, (s) => s.upload_ms + s.submit_ms + s.other_ms)));
  const recordingUs = reports.map((report) => report.summary.recording_us);
  return table(
    ["In each `classic` step", "Time", "Target"],
    [
      ["Upload, submit and other, ms", spread(ownMs), under(median(ownMs), 1)],
      ["Recording the step, µs", spread(recordingUs), under(median(recordingUs), 50)],
    ],
  );
}

async function scaling(bench) {
  const [small, large] = [bench.native({ images: 2_000 }), bench.native({ images: 50_000 })];
  const msPerImage = (device, batch_size, steps) => async () =>
    (await stepMs(large, { device, batch_size, steps })()) / batch_size;
  const tinyStep = (train) => stepMs(train, { device: "gpu", model: "tiny", seconds: 2 });
  const changes = [
    ["Time per image on wgpu, batch 64 → 640", msPerImage("gpu", 64, 12), msPerImage("gpu", 640, 4)],
    ["Time per image on the CPU, batch 64 → 640", msPerImage("cpu", 64, 20), msPerImage("cpu", 640, 4)],
    ["A step of `tiny`, 2,000 → 50,000 images", tinyStep(small), tinyStep(large)],
  ];
  const rows = [];
  for (const [name, smaller, larger] of changes) {
    const times = await bench.inTurn({ smaller, larger });
    const ratio = median(times.larger) / median(times.smaller);
    rows.push([name, spread(times.smaller), spread(times.larger), digits(ratio), under(ratio, 1.2)]);
  }
  return table(["", "Smaller, ms", "Larger, ms", "Ratio", "Target"], rows);
}

export const suites = {
  jaxjs: inChromium("on WebGPU", "jax-js", { peer: "jaxjs", backend: "webgpu", factor: 4.3 }),
  tfjs: inChromium("on WebGPU", "TensorFlow.js", { peer: "tfjs", backend: "webgpu", factor: 8 }),
  wasm: inChromium("on the CPU", "jax-js", { peer: "jaxjs", backend: "wasm", factor: 15 }),
  "other-site": { title: "The page against another build of it", needs: ["site", "chromium"], run: otherSite, onRequest: true },
  "native-gpu": { title: "A native step on wgpu, against the adapter's limit", needs: ["cli"], run: nativeGpu },
  "native-cpu": { title: "A native step on the CPU", needs: ["cli", "pytorch-cpu"], run: nativeCpu },
  "speedrun-cpu": { title: "A step of the speedrun on the CPU", needs: ["cli", "pytorch-cpu"], run: speedrunCpu },
  tuned: { title: "Tuned kernels against the fixed families", needs: ["cli", "site", "chromium"], run: tuned },
  cuda: { title: "A native step on an NVIDIA card", needs: ["cli", "pytorch"], run: cuda, onRequest: true },
  loader: { title: "The loader alone", needs: ["cli", "site", "chromium", "pytorch"], run: loader },
  overhead: { title: "The trainer's own time", needs: ["cli"], run: overhead },
  scaling: { title: "Larger batches and more data", needs: ["cli"], run: scaling },
};
