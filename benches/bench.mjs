// What a suite works with: loaderlab as users run it, natively or on the page, and rounds of measurements.
import { execFile } from "node:child_process";
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { promisify } from "node:util";
import { Lab } from "../tests/browser/harness/lab.mjs";
import { noiseAsCifar } from "../tests/browser/harness/data.mjs";
import { ROOT } from "../tests/browser/harness/server.mjs";

export const execute = promisify(execFile);
export const PROGRAM = process.env.LOADERLAB ?? join(ROOT, "target/release/loaderlab");

const WITH_PEAK_MEMORY = `
import resource, subprocess, sys, time
began = time.perf_counter()
subprocess.run(sys.argv[1:], check=True, capture_output=True)
print(time.perf_counter() - began, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss / (1e6 if sys.platform == "darwin" else 1e3))`;

/** Of one run of the command line. Node cannot ask for a child's peak memory, so a Python does. */
export async function secondsAndPeakMb(python, ...words) {
  const { stdout } = await execute(python, ["-c", WITH_PEAK_MEMORY, PROGRAM, ...words]);
  return stdout.trim().split(" ").map(Number);
}

/** Evaluation is in no step, and a short last batch would be a different amount of work. */
const EVERY_RUN = { evaluate: false, drop_last: true };
const DATA_FILE = "data_batch_1.bin";

export class Bench {
  /** The adapters and versions that took part, to print under the table. */
  setUp = new Set();
  #cleanUps = [];

  constructor(rounds) {
    this.rounds = rounds;
  }

  defer(cleanUp) {
    this.#cleanUps.unshift(cleanUp);
  }

  /** An empty folder, which goes when the suite ends. */
  scratch() {
    const folder = mkdtempSync(join(tmpdir(), "loaderlab-bench-"));
    this.defer(() => rmSync(folder, { recursive: true }));
    return folder;
  }

  async close() {
    for (const cleanUp of this.#cleanUps.splice(0)) await cleanUp();
  }

  /** Runs each contender once a round, so that a slow spell hits them all. Returns their results by name. */
  async inTurn(contenders) {
    const results = Object.fromEntries(Object.keys(contenders).map((name) => [name, []]));
    for (let round = 1; round <= this.rounds; round++) {
      for (const [name, measure] of Object.entries(contenders)) {
        console.error(`  round ${round} of ${this.rounds}: ${name}`);
        results[name].push(await measure());
      }
    }
    return results;
  }

  /**
   * Returns `train(settings, flags, command)`, which runs the release command line and gives its report or study.
   * With `images`, the data set is that many images of noise instead of the sample. `env` adds variables.
   */
  native({ images, env } = {}) {
    const folder = this.scratch();
    const [reportFile, dataFile] = [join(folder, "report.json"), join(folder, DATA_FILE)];
    if (images) writeFileSync(dataFile, noiseAsCifar(images));
    return async (settings, flags = [], command = "train") => {
      const all = Object.entries({ ...EVERY_RUN, ...(images && { data: dataFile }), ...settings });
      const settingFlags = all.map(([name, value]) => `--${name.replaceAll("_", "-")}=${value}`);
      await execute(PROGRAM, [command, "--report", reportFile, ...settingFlags, ...flags], {
        env: { ...process.env, ...env },
      });
      return this.#noted("natively", JSON.parse(readFileSync(reportFile)));
    };
  }

  /** Like `native`, on the real page in Chromium. */
  async browser({ images, files } = {}) {
    const lab = await this.page({ files: { ...files, ...(images && { [DATA_FILE]: noiseAsCifar(images) }) } });
    return async (settings) => {
      const report = await lab.train({ ...EVERY_RUN, ...(images && { data: DATA_FILE }), ...settings });
      await lab.page.goto("about:blank");
      return this.#noted("in the browser", report);
    };
  }

  async page(options) {
    const lab = await Lab.open({}, options);
    this.defer(() => lab.close());
    this.setUp.add(`Chromium ${lab.browser.version()}`);
    return lab;
  }

  #noted(where, report) {
    const { device, config } = report.runs?.[0] ?? report;
    const { kind, name, software } = device;
    if (!config.dry_run || config.gpu_step_ms > 0) this.setUp.add(`${where}, ${name}${kind === "gpu" && software ? " (software)" : ""}`);
    return report;
  }
}
