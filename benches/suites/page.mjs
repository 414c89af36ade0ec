// How light the page is: the code that it fetches before the first step, and how soon that step comes.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { gzipSync } from "node:zlib";
import { DIST } from "../../tests/browser/harness/server.mjs";
import { digits, median, spread, sum, table, under } from "../figures.mjs";

const ONE_STEP = { model: "tiny", steps: 1, evaluate: false };

/** Runs in the page, so that the driver's round trips are not counted. */
function msUntilFinished(startButton) {
  return new Promise((resolve, reject) => {
    const pressed = performance.now();
    new MutationObserver(() => {
      if (document.body.dataset.state === "finished") resolve(performance.now() - pressed);
      if (document.body.dataset.state === "error") reject(new Error("the run failed"));
    }).observe(document.body, { attributeFilter: ["data-state"] });
    startButton.click();
  });
}

async function page(bench) {
  const lab = await bench.page();
  await lab.train(ONE_STEP);
  const code = [...new Set(lab.server.requested)].filter((name) => name !== "sample.bin");
  const sizes = code.map((name) => [name, gzipSync(readFileSync(join(DIST, name))).length / 1000]);
  const totalKb = sum(sizes.map(([, kb]) => kb));

  const { laterVisit } = await bench.inTurn({
    async laterVisit() {
      await lab.visit(ONE_STEP);
      return lab.button("Start").evaluate(msUntilFinished);
    },
  });
  const rows = [
    ["Code fetched before the first step, gzipped, KB", digits(totalKb), under(totalKb, 900)],
    ["From Start until a step of `tiny` is done, on a later visit, ms", spread(laterVisit), under(median(laterVisit), 1000)],
  ];
  const wasm = sizes.filter(([name]) => name.endsWith(".wasm")).map(([name, kb]) => `${name} ${digits(kb)} KB`);
  return `${table(["", "Measured", "Target"], rows)}\n\nOf that code: ${wasm.join(", ")}.`;
}

export const suites = {
  page: { title: "The page's size and start-up", needs: ["site", "chromium"], run: page },
};
