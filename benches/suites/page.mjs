// How light the page is: the code that it fetches, how soon the first step comes, and how it bears a long run or a large class.
import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { gzipSync } from "node:zlib";
import { Lab } from "../../tests/browser/harness/lab.mjs";
import { exposeMemory } from "../../tests/browser/harness/memory.mjs";
import { drop } from "../../tests/browser/harness/opening.mjs";
import { DIST, ROOT, typeOf } from "../../tests/browser/harness/server.mjs";
import { digits, median, spread, sum, table, under } from "../figures.mjs";

const ONE_STEP = { model: "tiny", steps: 1, evaluate: false };
/** The page compiles its kernels while the user reads it. */
const READING_MS = 1000;
const LINK_BITS_PER_S = 10e6;
const ROUND_TRIP_MS = 40;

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

const gzippedKb = (name) => gzipSync(readFileSync(join(DIST, name))).length / 1000;

async function page(bench) {
  const lab = await bench.page();
  await lab.visit({ ...ONE_STEP, autostart: true });
  await lab.waitFor("finished");
  const totalKb = sum([...new Set(lab.server.requested)].filter((name) => name !== "sample.bin").map(gzippedKb));

  const pressAfter = (ms) => async () => {
    await lab.visit(ONE_STEP);
    await sleep(ms);
    return lab.button("Start").evaluate(msUntilFinished);
  };
  const { atOnce, later } = await bench.inTurn({ atOnce: pressAfter(0), later: pressAfter(READING_MS) });
  const start = (when, times) => [
    `From Start until a step of \`tiny\` is done, on a later visit, pressed ${when}, ms`, spread(times), under(median(times), 1000),
  ];
  const rows = [
    ["Code fetched before the first step, gzipped, KB", digits(totalKb), under(totalKb, 750)],
    start("the moment that the page is ready", atOnce),
    start(`${READING_MS / 1000} s later`, later),
  ];
  const wasm = readdirSync(DIST).filter((name) => name.endsWith(".wasm")).map((name) => `${name} ${digits(gzippedKb(name))} KB`);
  return `${table(["", "Measured", "Target"], rows)}\n\nAll the wasm: ${wasm.join(", ")}.`;
}

/** As a static host serves them, gzipped but for the pictures, over one link of `LINK_BITS_PER_S` that they share. */
function overSlowLink() {
  const PACKET_BYTES = 16_384;
  let freeAt = 0;
  const slowly = (name) => (original) => ({
    async respond(response) {
      const isPacked = name === "sample.bin";
      const body = isPacked ? original : gzipped[name];
      await sleep(ROUND_TRIP_MS);
      response.writeHead(200, { "content-type": typeOf(name), ...(!isPacked && { "content-encoding": "gzip" }) });
      for (let start = 0; start < body.length && !response.destroyed; start += PACKET_BYTES) {
        const packet = body.subarray(start, start + PACKET_BYTES);
        // A timer that fires late must not slow the link.
        freeAt = Math.max(freeAt, performance.now() - 2) + (8000 * packet.length) / LINK_BITS_PER_S;
        await sleep(freeAt - performance.now());
        response.write(packet);
      }
      response.end();
    },
  });
  const names = readdirSync(DIST).filter((name) => name.includes("."));
  const gzipped = Object.fromEntries(names.map((name) => [name, gzipSync(readFileSync(join(DIST, name)))]));
  return Object.fromEntries(names.map((name) => [name, slowly(name)]));
}

/** Runs in the page, from its start. */
function noteWhenReady() {
  const note = () => document.body?.dataset.state === "ready" && (window.readyMs ??= performance.now());
  new MutationObserver(note).observe(document, { subtree: true, attributeFilter: ["data-state"] });
}

async function firstVisit(bench) {
  const files = overSlowLink();
  const visit = async () => {
    const lab = await Lab.open({}, { files, offline: true, beforeLoad: (page) => page.addInitScript(noteWhenReady) });
    try {
      const lessonMs = await lab.button("Start").evaluate(msUntilFinished);
      const { runs } = await lab.report();
      const longestWaitMs = Math.max(...runs[0].steps.map((step) => step.loader_wait_ms));
      return [(await lab.page.evaluate(() => window.readyMs)) / 1000, lessonMs / 1000, longestWaitMs];
    } finally {
      await lab.close();
    }
  };
  const { visits } = await bench.inTurn({ visits: visit });
  const [ready, lesson, wait] = [0, 1, 2].map((index) => visits.map((figures) => figures[index]));
  const rows = [
    ["From opening the link until the first lesson can start, s", spread(ready), under(median(ready), 2.5)],
    ["From pressing Start at once until its question, s", spread(lesson), under(median(lesson), 4)],
    ["The longest loader wait in its run, ms", spread(wait), ""],
  ];
  return table(["", "Measured", "Target"], rows);
}

/** Runs in the page. Each key redraws the main chart and the timeline, and lays them out. */
export async function redrawTimesMs(chart) {
  const times = [];
  for (let press = 0; press < 60; press++) {
    await new Promise(requestAnimationFrame);
    const pressed = performance.now();
    chart.dispatchEvent(new KeyboardEvent("keydown", { key: "ArrowLeft", bubbles: true }));
    // The redraw is a chain of microtasks, which a message comes after.
    const { port1, port2 } = new MessageChannel();
    await new Promise((resolve) => ((port1.onmessage = resolve), port2.postMessage(0)));
    chart.getBoundingClientRect();
    times.push(performance.now() - pressed);
  }
  return times;
}

async function longRun(bench) {
  const lab = await bench.page();
  await lab.page.addInitScript(exposeMemory);
  const after = (steps) => async () => {
    await lab.visit({ dry_run: true, batch_size: 1, num_workers: 0, cache: "memory", steps, autostart: true });
    await lab.waitFor("finished");
    const times = await lab.page.getByRole("application", { name: "Time per step" }).evaluate(redrawTimesMs);
    return { ms: median(times), mb: await lab.page.evaluate(() => window.wasm.memory.buffer.byteLength / 1e6) };
  };
  const { short, full, long } = await bench.inTurn({ short: after(100), full: after(30_000), long: after(100_000) });
  const typical = (runs, figure) => median(runs.map((run) => run[figure]));
  const row = (name, figure, base, most) => {
    const figures = [short, full, long].map((runs) => digits(typical(runs, figure)));
    return [name, ...figures, under(typical(long, figure) / typical(base, figure), most)];
  };
  const rows = [
    row("A redraw of chart and timeline, ms (ratio to 100 steps)", "ms", short, 2),
    row("The page's wasm memory, MB (ratio to 30,000 steps)", "mb", full, 1.1),
  ];
  return table(["After", "100 steps", "30,000", "100,000", "Target"], rows);
}

async function marking(bench) {
  const folder = bench.scratch();
  const handIn = JSON.parse(readFileSync(join(ROOT, "tests/fixtures/v1/hand-in.json")));
  for (let fingerprint = 0; fingerprint < 200; fingerprint++) {
    const lessons = ["starved-gpu", "periodic-stall", "slow-batch"].map((lesson) => ({ ...handIn.lessons[0], lesson, fingerprint }));
    writeFileSync(join(folder, `${fingerprint}.json`), JSON.stringify({ ...handIn, student: `Student ${fingerprint}`, lessons }));
  }
  const lab = await bench.page();
  const { seconds } = await bench.inTurn({
    async seconds() {
      await lab.visit({ dry_run: true });
      const dropped = performance.now();
      await drop(lab, folder);
      await lab.page.locator("#marks tbody tr").nth(599).waitFor();
      return (performance.now() - dropped) / 1000;
    },
  });
  const row = ["From dropping 200 hand-ins of three lessons to their table, s", spread(seconds), under(median(seconds), 5)];
  return table(["", "Measured", "Target"], [row]);
}

export const suites = {
  "first-visit": { title: "A first visit at 10 Mbit/s", needs: ["site", "chromium"], run: firstVisit },
  marking: { title: "Marking a class on the page", needs: ["site", "chromium"], run: marking },
  "long-run": { title: "The page after a long run", needs: ["site", "chromium"], run: longRun },
  page: { title: "The page's size and start-up", needs: ["site", "chromium"], run: page },
};
