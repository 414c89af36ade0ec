// One run goes from the command line to the page and back, by its checkpoints.
import assert from "node:assert/strict";
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { test } from "node:test";
import { assertLossesClose, losses } from "./harness/checks.mjs";
import { eventually } from "./harness/lab.mjs";
import { open } from "./harness/open.mjs";
import { ROOT } from "./harness/server.mjs";

const RUN = [
  "--model=tiny --device=cpu --optimizer=sgd --lr=0.003 --batch-size=16 --train-limit=80 --augment=crop",
  "--epochs=100000 --evaluate=false --num-workers=1",
].flatMap((flags) => flags.split(" "));

function commandLine() {
  if (process.env.LOADERLAB) return process.env.LOADERLAB;
  // The Rust tests have built it this way already.
  const build = ["test", "--quiet", "--workspace", "--no-run", "--message-format=json-render-diagnostics"];
  const messages = execFileSync("cargo", build, { cwd: ROOT, encoding: "utf8", maxBuffer: Infinity });
  const isProgram = ({ executable, target, profile }) => executable && target.name === "loaderlab" && !profile.test;
  return messages.trim().split("\n").map(JSON.parse).find(isProgram).executable;
}

test("a checkpoint saved natively resumes in the browser, and the other way round", async (t) => {
  const [program, cwd] = [commandLine(), mkdtempSync(join(tmpdir(), "loaderlab-checkpoints-"))];
  t.after(() => rmSync(cwd, { recursive: true }));
  const train = (...flags) => {
    execFileSync(program, ["train", "--report=report.json", ...flags], { cwd, stdio: "pipe" });
    return JSON.parse(readFileSync(join(cwd, "report.json")));
  };

  // The latency keeps each leg to a few steps, over which native and wasm rounding stay close.
  const flags = [...RUN, "--read-latency-ms=10", "--checkpoint=native.safetensors"];
  const endless = spawn(program, ["train", ...flags], { cwd, stdio: "ignore" });
  const exited = once(endless, "exit");
  const saved = await eventually(() => readFileSync(join(cwd, "native.safetensors"))).finally(() => endless.kill());
  await exited;

  const lab = await open(t, { device: "cpu" });
  await lab.showTab("Files");
  await lab.chooseFile("Open checkpoint", "native.safetensors", saved);
  await lab.waitForSteps((await lab.waitForSteps(1)) + 2);
  await lab.press("Stop");
  await lab.waitFor("finished");
  const inBrowser = await lab.report();
  writeFileSync(join(cwd, "browser.safetensors"), await lab.download("Save checkpoint"));

  const [first, total] = [inBrowser.steps[0].step, inBrowser.steps.at(-1).step + 5];
  assert.ok(first >= 5, `the browser began at step ${first}`);
  const backHome = train("--resume=browser.safetensors", `--steps=${total}`);
  const unbroken = losses(train(...RUN, `--steps=${total}`));
  assertLossesClose([...losses(inBrowser), ...losses(backHome)], unbroken.slice(first), 2e-4);
});
