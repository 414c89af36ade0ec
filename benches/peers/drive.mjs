// Runs the peers. Each function returns a measurement that can be taken once a round.
import { createRequire } from "node:module";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { launchChromium } from "../../tests/browser/harness/browsers.mjs";
import { serve } from "../../tests/browser/harness/server.mjs";
import { execute } from "../bench.mjs";
import { median } from "../figures.mjs";

const ROUND_MS = 3000;
const PACKAGES = { jaxjs: "@jax-js/jax", tfjs: "@tensorflow/tfjs" };

const beside = (file) => fileURLToPath(new URL(file, import.meta.url));

/** The median milliseconds of a `classic` step, in a Chromium started just as loaderlab's is. */
export async function javascriptPeer(bench, peer, backend) {
  const installed = process.env.LOADERLAB_JS_PEERS ?? beside(".");
  const require = createRequire(join(installed, "package.json"));
  bench.setUp.add(`${PACKAGES[peer]} ${require("./package.json").dependencies[PACKAGES[peer]]}`);
  const { outputFiles } = require("esbuild").buildSync({
    entryPoints: [beside(`${peer}.mjs`)],
    nodePaths: [join(installed, "node_modules")],
    bundle: true,
    format: "esm",
    write: false,
  });
  const server = await serve({ "index.html": "<!doctype html>", "peer.js": outputFiles[0].text });
  bench.defer(() => server.close());
  const browser = await launchChromium();
  bench.defer(() => browser.close());
  const page = await browser.newPage();
  await page.goto(server.url);
  console.error(`  warming up ${peer}`);
  await page.evaluate(warmUp, [`${server.url}peer.js`, backend]);
  return async () => median(await page.evaluate(timeSteps, ROUND_MS));
}

/** Runs in the page. The first step compiles the peer's kernels. */
async function warmUp([module, backend]) {
  const size = 64;
  const images = new Float32Array(size * 3 * 32 * 32).map(() => Math.random() * 2 - 1);
  const targets = new Float32Array(size * 10);
  for (let sample = 0; sample < size; sample++) targets[sample * 10 + (sample % 10)] = 1;
  const { createTrainer } = await import(module);
  window.trainStep = await createTrainer(backend, { size, images, targets });
  await window.trainStep();
}

/** Runs in the page. */
async function timeSteps(roundMs) {
  const times = [];
  const end = performance.now() + roundMs;
  while (performance.now() < end) {
    const begin = performance.now();
    const loss = await window.trainStep();
    times.push(performance.now() - begin);
    if (!Number.isFinite(loss)) throw new Error(`the peer's loss is ${loss}`);
  }
  return times;
}

/** The figure that pytorch_peer.py prints for these arguments. */
export function pytorchPeer(bench, ...args) {
  return async () => {
    const python = process.env.LOADERLAB_PYTHON ?? "python";
    const { stdout } = await execute(python, [beside("pytorch_peer.py"), ...args.map(String)]);
    const { figure, version } = JSON.parse(stdout);
    bench.setUp.add(`PyTorch ${version}`);
    return figure;
  };
}
