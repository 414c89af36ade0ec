// Other people's jobs: how fast their traces open, and what the probe and its guard cost them.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdirSync } from "node:fs";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { exposeMemory } from "../../tests/browser/harness/memory.mjs";
import { ROOT } from "../../tests/browser/harness/server.mjs";
import { writeTrace } from "../../tests/browser/harness/traces.mjs";
import { inWorker } from "../../tests/browser/harness/workers.mjs";
import { execute, PROGRAM, secondsAndPeakMb } from "../bench.mjs";
import { atLeast, digits, median, spread, table, under } from "../figures.mjs";

const PYTHON = process.env.LOADERLAB_PYTHON;

/** Its time grows faster than the file, to over ten minutes for the larger one, so it is stopped. */
const HTA_MOST_SECONDS = 180;
/** Its imports are not counted. */
const LOAD_WITH_HTA = `
import os, sys, threading, time
from hta.trace_analysis import TraceAnalysis
began = time.perf_counter()
def finish():
    print(time.perf_counter() - began, flush=True)
    os._exit(0)
threading.Timer(${HTA_MOST_SECONDS}, finish).start()
try:
    TraceAnalysis(trace_dir=sys.argv[1])
except Exception as error:
    print(error, file=sys.stderr, flush=True)
    os._exit(1)
finish()`;

/** Runs in the reader's worker, which is gone by the time that its answer is shown. */
function tellMemory() {
  const post = self.postMessage;
  self.postMessage = (...message) => {
    new BroadcastChannel("memory").postMessage(self.wasm.memory.buffer.byteLength);
    post(...message);
  };
}

async function traces(bench) {
  const python = async (...words) => (await execute(process.env.LOADERLAB_HTA_PYTHON, ["-c", ...words])).stdout.trim().split("\n").at(-1).split(" ").map(Number);
  const lab = await bench.page({ files: inWorker("traces", `() => ((${exposeMemory})(), (${tellMemory})())`) });
  await lab.page.addInitScript(exposeMemory);
  const rows = [];
  for (const megabytes of [100, 1000]) {
    const folder = bench.scratch();
    const [file, steps] = [join(folder, "rank-0.json"), writeTrace(join(folder, "rank-0.json"), 1e6 * megabytes)];
    const onThePage = async () => {
      await lab.visit({ diagnose: true });
      await lab.page.evaluate(() => void ((window.channel = new BroadcastChannel("memory")).onmessage = ({ data }) => (window.readerBytes = data)));
      const began = performance.now();
      await lab.page.getByLabel("Open trace", { exact: true }).setInputFiles(file);
      await lab.waitFor("finished");
      const seconds = (performance.now() - began) / 1000;
      if ((await lab.report()).runs[0].summary.steps !== steps) throw new Error("the page lost some steps");
      return [seconds, await lab.page.evaluate(() => (window.readerBytes + window.wasm.memory.buffer.byteLength) / 1e6)];
    };
    const results = await bench.inTurn({
      native: () => secondsAndPeakMb(process.env.LOADERLAB_HTA_PYTHON, "diagnose", file),
      page: onThePage,
      hta: () => python(LOAD_WITH_HTA, folder),
    });
    const column = (name, index) => results[name].map((result) => result[index]);
    const [ratio, mostMb] = [median(column("hta", 0)) / median(column("native", 0)), Math.max(...column("native", 1), ...column("page", 1))];
    const figures = [["native", 0], ["native", 1], ["page", 0], ["page", 1], ["hta", 0]].map((which) => spread(column(...which)));
    const orMore = median(column("hta", 0)) >= HTA_MOST_SECONDS ? " or more: it was stopped" : "";
    rows.push([megabytes, ...figures, digits(ratio) + orMore, `${atLeast(ratio, 10)}; MB ${under(mostMb, 300)}`]);
  }
  return table(["Trace, MB", "Natively, s", "Peak memory, MB", "In Chromium, s", "Wasm memory, MB", "Holistic Trace Analysis, s", "Ratio", "Targets"], rows);
}

const WRITE_PHOTOS = `
from PIL import Image, ImageFilter
for index in range(480):
    noise = [Image.effect_noise((125, 94), 90).resize((500, 375), Image.BICUBIC) for _ in range(3)]
    Image.merge("RGB", noise).filter(ImageFilter.SHARPEN).save(f"photos/{index % 2}/{index}.jpg", quality=92)`;

class Scripts {
  constructor(bench) {
    this.options = { cwd: bench.scratch() };
  }

  async writePhotos() {
    for (const label of "01") mkdirSync(join(this.options.cwd, "photos", label), { recursive: true });
    await execute(PYTHON, ["-c", WRITE_PHOTOS], this.options);
  }

  command = (flags) => [PYTHON, join(ROOT, "tests/python/job.py"), ...flags.split(" ")];

  /** By the script's own clock, over its epochs after the first. */
  async speed(flags, before = []) {
    const [program, ...words] = [...before, ...this.command(flags)];
    const { stdout } = await execute(program, words, this.options);
    return median([...stdout.matchAll(/^images\/s (\S+)/gm)].slice(1).map(([, speed]) => Number(speed)));
  }
}

async function overhead(bench) {
  const [scripts, rows] = [new Scripts(bench), []];
  for (const job of ["--step-ms 9.5", "--step-ms 9.5 --workers 2 --persistent", "--step-ms 0 --hashes 100"]) {
    const flags = `${job} --batch-size 16 --samples 1600 --epochs 5`;
    const { plain, probed } = await bench.inTurn({
      plain: () => scripts.speed(flags),
      probed: () => scripts.speed(flags, [PROGRAM, "record", "--steps", "10000", "--"]),
    });
    const percent = 100 * (median(plain) / median(probed) - 1);
    rows.push([`\`${job}\``, ...[plain, probed].map((speeds) => spread(speeds.map((speed) => 16e3 / speed))), digits(percent), under(percent, 3)]);
  }
  return table(["Job", "A step, ms", "With the probe", "Slower by, %", "Target"], rows);
}

/** A guarded and an unguarded recording load a batch each in turn, so that the machine's moods hit both alike. */
const LOAD_ON_REQUEST = `
import sys, time, torch
from torchvision import datasets, transforms
torch.set_num_threads(1)
photos = datasets.ImageFolder("photos", transforms.Compose([transforms.CenterCrop(224), transforms.ToTensor()]))
workers = int(sys.argv[1])
class OnRequest(torch.utils.data.Sampler):
    def __iter__(self):
        yield list(range(32))
loader = torch.utils.data.DataLoader(photos, batch_sampler=OnRequest(), num_workers=workers, persistent_workers=workers > 0)
for _ in sys.stdin:
    began = time.perf_counter()
    list(loader)
    print(time.perf_counter() - began, flush=True)`;
/** Two processes with the same code differ by up to a percent, so each round starts several. */
const [LAUNCHES, PAIRS] = [4, 60];

async function guardedOverUnguarded(options, workers) {
  const start = (...flags) => {
    const words = ["record", "--steps", "10000", "--patience", "600", ...flags, "--", PYTHON, "-c", LOAD_ON_REQUEST, workers];
    const child = spawn(PROGRAM, words, { ...options, stdio: ["pipe", "pipe", "ignore"] });
    return { child, lines: createInterface(child.stdout)[Symbol.asyncIterator](), ms: [] };
  };
  const both = [start(), start("--keep-writes")];
  for (let pair = 0; pair < PAIRS; pair++) {
    for (const side of pair % 2 ? both : both.toReversed()) {
      side.child.stdin.write("\n");
      side.ms.push(1e3 * Number((await side.lines.next()).value));
    }
  }
  await Promise.all(both.map(({ child }) => (child.kill(), once(child, "exit"))));
  return { ms: median(both[1].ms), percent: 100 * (median(both[0].ms.map((ms, pair) => ms / both[1].ms[pair])) - 1) };
}

/** The guard is the script's parent, so the script can ask how much it has written. */
const BYTES_COPIED = `
import os, sys, torch
def written():
    return int(open(f"/proc/{os.getppid()}/io").read().split()[3])
before = written()
exec(sys.argv[1])
print(written() - before)`;
const CHECKPOINT_MB = 400;
const USES = {
  "Loaded": "torch.load('last.pt')",
  "Saved over": "torch.save({}, 'last.pt')",
  "Rotated away": "os.rename('last.pt', 'older.pt'); os.remove('older.pt')",
  "Opened to be changed in place": "open('last.pt', 'r+b').write(b'x')",
};

async function guard(bench) {
  const [scripts, loading, copying] = [new Scripts(bench), [], []];
  await scripts.writePhotos();
  for (const workers of [0, 1]) {
    const pairs = [];
    for (let launch = 0; launch < LAUNCHES * bench.rounds; launch++) pairs.push(await guardedOverUnguarded(scripts.options, workers));
    const percents = pairs.map((it) => it.percent);
    loading.push([workers, spread(pairs.map((it) => it.ms)), spread(percents), under(median(percents), 1)]);
  }
  await execute(PYTHON, ["-c", `import torch; torch.save(torch.ones(${CHECKPOINT_MB} * 250_000), "last.pt")`], scripts.options);
  for (const [use, code] of Object.entries(USES)) {
    // With no loader, the recording fails.
    const { stdout } = await execute(PROGRAM, ["record", "--", PYTHON, "-c", BYTES_COPIED, code], scripts.options).catch((failure) => failure);
    copying.push([use, (parseInt(stdout) / 1e6).toFixed(2)]);
  }
  const tables = [table(["Workers", "32 JPEGs with no guard, ms", "Slower with it, %", "Target"], loading), table([`A checkpoint of ${CHECKPOINT_MB} MB`, "Written by the guard, MB"], copying)];
  return tables.join("\n\n");
}

export const suites = {
  traces: { title: "Opening large traces", needs: ["cli", "site", "chromium", "hta"], run: traces },
  probe: { title: "What the probe costs", needs: ["cli", "pytorch-cpu"], run: overhead },
  guard: { title: "What the guard costs", needs: ["cli", "pytorch-cpu"], run: guard },
};
