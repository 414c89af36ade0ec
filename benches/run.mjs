// The benchmarks: `cargo xtask bench [SUITE...]` sets up what the suites need, and runs this.
// Tables go to stdout as Markdown, and progress to stderr.
import { availableParallelism, cpus, type } from "node:os";
import { parseArgs } from "node:util";
import { Bench } from "./bench.mjs";
import * as advice from "./suites/advice.mjs";
import * as fast from "./suites/fast.mjs";
import * as jobs from "./suites/jobs.mjs";
import * as lessons from "./suites/lessons.mjs";
import * as libraries from "./suites/libraries.mjs";
import * as opening from "./suites/opening.mjs";
import * as page from "./suites/page.mjs";
import * as profiler from "./suites/profiler.mjs";
import * as running from "./suites/running.mjs";
import * as soak from "./suites/soak.mjs";
import * as speed from "./suites/speed.mjs";
import * as trials from "./suites/trials.mjs";

const SUITES = Object.assign({}, ...[speed, page, profiler, fast, advice, jobs, trials, running, libraries, opening, lessons, soak].map(({ suites }) => suites));
const OPTIONS = {
  rounds: { type: "string", default: "3" },
  list: { type: "boolean" },
  needs: { type: "boolean" },
};

function usage() {
  const line = ([name, suite]) => `  ${name.padEnd(16)} ${suite.title}${suite.onRequest ? " (only if named)" : ""}`;
  return ["Usage: cargo xtask bench [SUITE...] [--rounds N]", "", ...Object.entries(SUITES).map(line)].join("\n");
}

function parse() {
  try {
    const { values, positionals } = parseArgs({ options: OPTIONS, allowPositionals: true });
    const unknown = positionals.find((name) => !Object.hasOwn(SUITES, name));
    if (unknown) throw new Error(`there is no suite "${unknown}"`);
    if (!/^[1-9]\d*$/.test(values.rounds)) throw new Error("--rounds must be a whole number, 1 or more");
    const usual = Object.keys(SUITES).filter((name) => !SUITES[name].onRequest);
    return { ...values, rounds: Number(values.rounds), names: positionals.length ? positionals : usual };
  } catch (error) {
    console.error(`error: ${error.message}\n\n${usage()}`);
    process.exit(2);
  }
}

const { names, rounds, list, needs } = parse();
if (needs) {
  if (!list) console.log([...new Set(names.flatMap((name) => SUITES[name].needs))].join(" "));
} else if (list) {
  console.log(usage());
} else {
  console.log(`${cpus()[0].model.trim()}, ${availableParallelism()} cores, ${type()}.`);
  console.log(`Contenders take turns. A figure is the median of ${rounds} round(s), with its range in brackets.`);
  for (const name of names) {
    const bench = new Bench(rounds);
    console.log(`\n### ${SUITES[name].title} (\`${name}\`)\n`);
    try {
      console.log(await SUITES[name].run(bench));
      if (bench.setUp.size > 0) console.log(`\nMeasured with: ${[...bench.setUp].join("; ")}.`);
    } catch (error) {
      console.log(`Failed: ${error.message}`);
      process.exitCode = 1;
    } finally {
      await bench.close();
    }
  }
}
