// What a recording measures in its trials, against long plain runs of the same job that take turns.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { ROOT } from "../../tests/browser/harness/server.mjs";
import { execute, PROGRAM } from "../bench.mjs";
import { digits, median, table, under } from "../figures.mjs";

const JOBS = [process.env.LOADERLAB_PYTHON, join(ROOT, "benches/trial_jobs.py")];
const SWEPT_WORKERS = [0, 1, 2, 3, 4, 6, 8, 12];
const START_UP_SECONDS = 20;

const python = async (...words) => JSON.parse((await execute(JOBS[0], [JOBS[1], ...words])).stdout);
const percentOff = (value, truth) => 100 * Math.abs(value / truth - 1);

/** Gives the report, and the seconds from the script's first step and from its start. */
async function loaderlab(cwd, words, job) {
  const began = Date.now();
  const { stdout } = await execute(PROGRAM, [...words, "--report", "report.json", "--", ...JOBS, ...job], { cwd });
  const seconds = Date.now() / 1000 - Number(/^first step at (\S+)/m.exec(stdout)[1]);
  return { report: JSON.parse(readFileSync(join(cwd, "report.json"))), seconds, wholeSeconds: (Date.now() - began) / 1000 };
}

/** Each round runs every loader once, and every other round goes backwards. */
async function plainSpeeds(job, loaders, rounds) {
  const order = Array.from({ length: rounds }, (_, round) => (round % 2 ? loaders.toReversed() : loaders)).flat();
  const speeds = await python(job, "--plain", JSON.stringify(order));
  return (loader) => median(speeds.filter((_, index) => JSON.stringify(order[index]) === JSON.stringify(loader)));
}

async function trials(bench) {
  const [cwd, results] = [bench.scratch(), []];
  for (const job of await python()) {
    console.error(`  ${job}`);
    const { report, seconds } = await loaderlab(cwd, ["record"], [job]);
    const { summary } = report.runs[0];
    const asItIs = summary.trials[0].settings;
    // The sweep keeps its workers only where epochs end, since it makes no difference elsewhere.
    const swept = SWEPT_WORKERS.map((num_workers) => ({ ...asItIs, num_workers, persistent_workers: num_workers > 0 && job.includes("epochs") }));
    const loaders = [...new Set([null, asItIs, summary.advised, ...swept].map((it) => JSON.stringify(it)))].map((it) => JSON.parse(it));
    const speed = await plainSpeeds(job, loaders, bench.rounds);
    const gain = summary.advised_images_per_s / summary.trials[0].images_per_s;
    results.push({
      job,
      seconds,
      summary,
      gain,
      ceilingOff: percentOff(summary.ceiling_gain, speed(null) / speed(asItIs)),
      gainOff: percentOff(gain, speed(summary.advised) / speed(asItIs)),
      short: percentOff(speed(summary.advised), Math.max(...loaders.slice(1).map(speed))),
    });
    console.error(`    trials: ${summary.trials.map((it) => `${it.settings?.num_workers ?? "loaded"}: ${digits(it.images_per_s)}`).join(", ")}`);
    console.error(`    plain:  ${loaders.map((it) => `${it?.num_workers ?? "loaded"}: ${digits(speed(it))}`).join(", ")}`);
  }
  const rows = results.map(({ job, seconds, summary, gain, ceilingOff, gainOff, short }) => [
    ...[job, digits(summary.ceiling_gain), ceilingOff.toFixed(1), `${summary.advised.num_workers}, ${summary.advised_is}`],
    ...[digits(gain), gainOff.toFixed(1), short.toFixed(1), seconds.toFixed(0)],
  ]);
  const overAll = (name, field, limit) => {
    const values = results.map((result) => result[field]);
    return [name, digits(median(values)), digits(Math.max(...values)), under(Math.max(...values), limit)];
  };
  return [
    table(["Job", "Ceiling", "Off by, %", "Advised workers", "Gain", "Off by, %", "Short of the best, %", "Seconds from the first step"], rows),
    table(["Over all jobs", "Median", "Worst", "Target"], [
      overAll("The ceiling is off by, %", "ceilingOff", 10),
      overAll("The gain is off by, %", "gainOff", 10),
      overAll("The advice is short of the sweep's best by, %", "short", 5),
      overAll("Seconds from the first step", "seconds", 30),
    ]),
  ].join("\n\n");
}

async function tuning(bench) {
  const cwd = bench.scratch();
  const tune = (...flags) => loaderlab(cwd, ["tune", ...flags], ["waits", "--start-up", String(START_UP_SECONDS)]);
  const results = await bench.inTurn({ "In one launch": () => tune(), "With `--no-trials`": () => tune("--no-trials") });
  const row = ([name, runs]) => [name, digits(median(runs.map((it) => it.wholeSeconds))), runs.map((it) => it.report.best?.num_workers).join(", ")];
  return table([`\`tune\`, with a start-up of ${START_UP_SECONDS} s`, "Seconds", "Workers"], Object.entries(results).map(row));
}

export const suites = {
  trials: { title: "Trials against long plain runs", needs: ["cli", "pytorch-cpu"], run: trials },
  tuning: { title: "Tuning a script that is slow to start", needs: ["cli", "pytorch-cpu"], run: tuning },
};
