// Jobs on real libraries, each with a known cause: what a recording says, beside a timer in a plain run and py-spy.
import { readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { ROOT } from "../../tests/browser/harness/server.mjs";
import { execute, PROGRAM } from "../bench.mjs";
import { median, table, under } from "../figures.mjs";

const PYTHON = process.env.LOADERLAB_LIBRARIES_PYTHON;
const SECONDS = "5";
/** Each script of benches/libraries, with its verdict, and what its first finding and its costliest line must match. */
const JOBS = [
  ["with_ultralytics", "loader-bound", /slow_input|loader_settings/, /imread/],
  ["with_timm", "loader-bound", /slow_input|loader_settings/, /PIL/],
  ["with_lightning", "overhead-bound", /validation/, /./],
  ["with_trainer", "loader-bound", /slow_input/, /in encode/],
  ["with_torchdata", "loader-bound", /slow_input/, /deepcopy/],
  ["with_webdataset", "loader-bound", /idle_workers/, /./],
  ["with_monai", "loader-bound", /slow_input|loader_settings/, /grid_sample|monai/],
  ["with_keras", "loader-bound", /slow_input/, /in __getitem__, through PIL/],
  ["with_jax", "loader-bound", /slow_input/, /permutation/],
  ["like_nanogpt", "loader-bound", /slow_input/, /in get_batch/],
];

/** The line at which the most samples end, from the first step on. Idle threads are left out, as py-spy does by default. */
function topOf(folded) {
  const samples = new Map();
  for (const line of folded.trim().split("\n").filter((line) => !line.includes("importlib"))) {
    const [, frame, count] = /([^;]*) (\d+)$/.exec(line);
    // A process with no frame yet has only its name.
    if (!frame.startsWith("process ")) samples.set(frame, (samples.get(frame) ?? 0) + Number(count));
  }
  return [...samples].toSorted((a, b) => b[1] - a[1])[0][0];
}

async function libraries(bench) {
  const [cwd, rows] = [bench.scratch(), []];
  const options = (more) => ({ cwd, maxBuffer: 1 << 28, env: { ...process.env, HF_HUB_OFFLINE: "1", ...more } });
  for (const [name, verdict, kind, line] of JOBS) {
    console.error(`  ${name}`);
    const command = [PYTHON, join(ROOT, "benches/libraries", `${name}.py`)];
    const [recorded, plain] = [[], []];
    while (plain.length < bench.rounds) {
      // The plain run comes first, as it writes the data.
      const { stdout } = await execute(PYTHON, command.slice(1), options({ TIMER_SECONDS: SECONDS }));
      plain.push(Number(/^input share (\S+)/m.exec(stdout)[1]));
      await execute(PROGRAM, ["record", "--report", "report.json", "--", ...command], options());
      recorded.push(JSON.parse(readFileSync(join(cwd, "report.json"))).runs[0].summary);
    }
    const [summary, input, timed] = [recorded[0], median(recorded.map((it) => it.time.input)), median(plain)];
    const isTried = summary.advised_is === "measured";
    const advice = isTried ? `${summary.advised.num_workers}: ${(summary.advised_images_per_s / summary.trials[0].images_per_s).toFixed(2)}` : "";
    const spying = ["record", "--subprocesses", "--nonblocking", "--rate", "25", "--format", "raw", "--output", `${name}.txt`, "--", ...command];
    // py-spy fails if the job has ended before it asks for the status, with its file written all the same.
    await execute(join(dirname(PYTHON), "py-spy"), spying, options({ TIMER_SECONDS: SECONDS })).catch(() => {});
    const [first, costliest] = [summary.findings[0], summary.wall_clock.lines[0].location.text];
    const marked = (text, isRight) => (isRight ? text : `**${text}, which is wrong**`);
    rows.push([
      `\`${name}\``,
      marked(summary.verdict, summary.verdict === verdict),
      marked(`\`${first?.kind}\``, kind.test(first?.kind)),
      marked(`\`${costliest}\``, line.test(costliest)),
      ...[input, timed].map((share) => share.toFixed(2)),
      under(Math.abs(input - timed), 0.05),
      ...[summary.ceiling_gain?.toFixed(1) ?? "", advice],
      `\`${topOf(readFileSync(join(cwd, `${name}.txt`), "utf8"))}\``,
    ]);
    console.error(`    ${rows.at(-1).join(" | ")}`);
  }
  return table(["Job", "Verdict", "First finding", "Costliest line", "Input", "By its own timer", "Target", "Ceiling", "Advised workers: gain", "py-spy's costliest line"], rows);
}

export const suites = {
  libraries: { title: "Jobs on real libraries", needs: ["cli", "libraries"], onRequest: true, run: libraries },
};
