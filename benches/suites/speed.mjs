// How fast a training step and the loader are, against the peers and against the hardware's limits.
import { availableParallelism } from "node:os";
import { atLeast, digits, median, medianStepMs, perStep, spread, sum, table, under } from "../figures.mjs";
import { javascriptPeer, pytorchPeer } from "../peers/drive.mjs";

/** Every peer waits for each step's loss, so loaderlab does too. */
const CLASSIC = { model: "classic", batch_size: 64, steps_in_flight: 1, num_workers: 1 };
const LOADER_ALONE = { dry_run: true, model: "tiny", device: "cpu", augment: "crop,flip", num_workers: 2, seconds: 3 };

const stepMs = (train, settings) => async () => medianStepMs(await train({ ...CLASSIC, ...settings }));

/** `factor` is how many times as fast as the peer loaderlab should be. */
async function race(bench, loaderlab, name, peer, factor) {
  const times = await bench.inTurn({ loaderlab, [name]: peer });
  const ratio = median(times[name]) / median(times.loaderlab);
  return table(
    ["Step", "loaderlab, ms", `${name}, ms`, "Ratio", "Target"],
    [["`classic`, batch 64", spread(times.loaderlab), spread(times[name]), digits(ratio), atLeast(ratio, factor)]],
  );
}

function inChromium(title, name, { peer, backend, factor }) {
  const settings = backend === "webgpu" ? { device: "gpu", steps: 6 } : { device: "cpu", steps: 10 };
  const run = async (bench) =>
    race(bench, stepMs(await bench.browser(), settings), name, await javascriptPeer(bench, peer, backend), factor);
  return { title: `A step in Chromium ${title}, against ${name}`, needs: ["site", "chromium", "js-peers"], run };
}

function nativeCpu(bench) {
  const threads = availableParallelism();
  const loaderlab = stepMs(bench.native(), { device: "cpu", threads, seconds: 3 });
  return race(bench, loaderlab, `PyTorch on ${threads} threads`, pytorchPeer(bench, "step", "--threads", threads), 1);
}

function cuda(bench) {
  const loaderlab = stepMs(bench.native(), { device: "gpu", seconds: 3 });
  return race(bench, loaderlab, "Eager PyTorch on CUDA", pytorchPeer(bench, "step", "--device", "cuda"), 1);
}

async function nativeGpu(bench) {
  const train = bench.native();
  const { reports } = await bench.inTurn({
    reports: () => train({ ...CLASSIC, device: "gpu", seconds: 4 }, ["--kernel-times"]),
  });
  // The best round stands for the adapter: a peak measured in a slow spell would flatter the step.
  const peak = (name) => Math.max(...reports.map((report) => report.kernel_profile[name]));
  const [gflops, gbPerS] = [peak("peak_gflops"), peak("peak_gb_per_s")];
  const { kernels } = reports[0].kernel_profile;
  const leastMs = sum(kernels.map(({ flops, bytes }) => Math.max(flops / gflops, bytes / gbPerS) / 1e6));
  const times = reports.map(medianStepMs);
  const percent = (100 * leastMs) / median(times);
  const heads = ["Peak GFLOP/s", "Peak GB/s", "Least step, ms", "`classic` step, ms", "% of the limit", "Target"];
  const row = [...[gflops, gbPerS, leastMs].map(digits), spread(times), digits(percent), atLeast(percent, 60)];
  const method = "The least step gives each kernel the longer of its arithmetic and its memory traffic at those peaks.";
  return `${table(heads, [row])}\n\n${method}`;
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
  jaxjs: inChromium("on WebGPU", "jax-js", { peer: "jaxjs", backend: "webgpu", factor: 2 }),
  tfjs: inChromium("on WebGPU", "TensorFlow.js", { peer: "tfjs", backend: "webgpu", factor: 8 }),
  wasm: inChromium("on the CPU", "jax-js", { peer: "jaxjs", backend: "wasm", factor: 15 }),
  "native-gpu": { title: "A native step on wgpu, against the adapter's limit", needs: ["cli"], run: nativeGpu },
  "native-cpu": { title: "A native step on the CPU", needs: ["cli", "pytorch"], run: nativeCpu },
  cuda: { title: "A native step on an NVIDIA card", needs: ["cli", "pytorch"], run: cuda, onRequest: true },
  loader: { title: "The loader alone", needs: ["cli", "site", "chromium", "pytorch"], run: loader },
  overhead: { title: "The trainer's own time", needs: ["cli"], run: overhead },
  scaling: { title: "Larger batches and more data", needs: ["cli"], run: scaling },
};
