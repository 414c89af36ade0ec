// Twenty minutes of real training on the page, to see that nothing grows.
import { setTimeout as sleep } from "node:timers/promises";
import { WATCHED, holdings, loadersAreGone } from "../../tests/browser/harness/memory.mjs";
import { digits, table, under } from "../figures.mjs";

const MINUTES = [5, 10, 15, 20];
/** Steps so quick that the page has all that it keeps of them early on. Each epoch evaluates and checkpoints. */
const SETTINGS = {
  model: "conv:4:3:4,relu,flatten,linear", device: "gpu", batch_size: 4, num_workers: 2,
  augment: "crop,flip", epochs: 100_000, autostart: true,
};

async function soak(bench) {
  const lab = await bench.page(WATCHED);
  await lab.visit(SETTINGS);
  const [began, samples] = [performance.now(), []];
  for (const minute of MINUTES) {
    await sleep(began + 60_000 * minute - performance.now());
    samples.push({ steps: await lab.waitForSteps(1), ...(await holdings(lab)) });
    console.error(`  minute ${minute}: ${JSON.stringify(samples.at(-1))}`);
  }
  await lab.press("Stop");
  await lab.waitFor("finished");
  await loadersAreGone(lab);
  if (lab.errors.length > 0) throw new Error(lab.errors.join("\n"));

  const row = (name, figure, unit) => [
    name,
    ...samples.map((sample) => digits(sample[figure] / unit)),
    under(samples.at(-1)[figure] / samples[1][figure], 1.05),
  ];
  return table(
    ["After, minutes", ...MINUTES, `Minute ${MINUTES.at(-1)} over minute ${MINUTES[1]}`],
    [
      ["Steps", ...samples.map(({ steps }) => digits(steps)), ""],
      row("Workers", "workers", 1),
      row("The page's wasm memory, MB", "pageBytes", 1e6),
      row("The trainer's wasm memory, MB", "trainerBytes", 1e6),
      row("GPU buffers, MB", "gpuBytes", 1e6),
    ],
  );
}

export const suites = {
  soak: { title: "Memory over a 20-minute run", needs: ["site", "chromium"], run: soak, onRequest: true },
};
