// What `watch` and `attach` cost a job, and how a watch of a million steps ends.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { statSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { ROOT } from "../../tests/browser/harness/server.mjs";
import { execute, PROGRAM } from "../bench.mjs";
import { digits, median, spread, table, under } from "../figures.mjs";

const job = (...numbers) => [process.env.LOADERLAB_PYTHON, join(ROOT, "tests/python/long_job.py"), "timed", ...numbers.map(String)];
const STEPS = 1000;

async function timed([program, ...words], options) {
  return JSON.parse((await execute(program, words, options)).stdout);
}

/** It is read from when its torch is imported, at the latest, until it ends. */
async function attached([program, ...words]) {
  const child = spawn(program, words, { stdio: ["ignore", "pipe", "inherit"] });
  const said = once(child.stdout, "data");
  await sleep(1000);
  await execute(PROGRAM, ["attach", String(child.pid), "--seconds", "600"]);
  return JSON.parse(await said);
}

async function running(bench) {
  const rows = [];
  for (const workers of [0, 2]) {
    const command = job(STEPS, 9, workers);
    const results = await bench.inTurn({
      plain: () => timed(command),
      watched: () => timed([PROGRAM, "watch", "--", ...command]),
      attached: () => attached(command),
    });
    const [plain, ...others] = ["plain", "watched", "attached"].map((name) => results[name].map((result) => result.step_ms));
    const [watching, attaching] = others.map((ms) => 100 * (median(ms) / median(plain) - 1));
    rows.push([workers, ...[plain, ...others].map((ms) => spread(ms)), `${digits(watching)}: ${under(watching, 1.5)}`, `${digits(attaching)}: ${under(attaching, 5)}`]);
  }
  return table(["Workers", "A step, ms", "Watched", "Attached to", "Watching slows it by, %", "Attaching, %"], rows);
}

async function soak(bench) {
  const trace = join(bench.scratch(), "trace.json");
  const { step_ms, memory_mb } = await timed([PROGRAM, "watch", "--trace", trace, "--", ...job(1e6, 0, 0)]);
  const began = performance.now();
  await execute(PROGRAM, ["diagnose", trace]);
  const [seconds, megabytes] = [(performance.now() - began) / 1000, statSync(trace).size / 1e6];
  const row = [digits(step_ms), memory_mb[0].toFixed(1), memory_mb.at(-1).toFixed(1), `${digits(megabytes)}: ${under(megabytes, 50)}`, `${digits(seconds)}: ${under(seconds, 2)}`];
  return table(["A step, ms", "The job's memory after a tenth, MB", "At the end", "The trace, MB", "It opens in, s"], [row]);
}

export const suites = {
  running: { title: "What watching and attaching cost a job", needs: ["cli", "pytorch-cpu"], run: running },
  "watch-soak": { title: "A watch of a million steps", needs: ["cli", "pytorch-cpu"], run: soak, onRequest: true },
};
