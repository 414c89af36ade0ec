// Whether each lesson shows its effect on this machine, round after round, and how long it takes.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { execute, PROGRAM } from "../bench.mjs";
import { digits, spread, table, under } from "../figures.mjs";

const lessonNames = async () => (await execute(PROGRAM, ["lesson"])).stdout.match(/^\S+/gm).filter((name) => name !== "mystery");
/** Between them they have every cause. */
const SEEDS = Array.from({ length: 18 }, (_, seed) => seed);

async function timed(sit) {
  const start = performance.now();
  const study = await sit();
  return { study, seconds: (performance.now() - start) / 1000 };
}

function factor({ runs, claim }) {
  const ratio = runs.at(-1).summary[claim.metric] / runs[0].summary[claim.metric];
  return claim.direction === "up" ? ratio : 1 / ratio;
}

/** The cells for one lesson in one place. */
function cells(results) {
  const measured = results.map(({ study }) => study).filter(({ outcome }) => outcome !== "unavailable");
  const seconds = spread(results.map(({ seconds }) => seconds));
  if (measured.length === 0) return ["unavailable", "", seconds];
  const shown = measured.filter(({ outcome }) => outcome === "shown").length;
  const count = `${shown} of ${results.length}`;
  return [shown === results.length ? count : `**${count}**`, spread(measured.map(factor)), seconds];
}

async function lessons(bench) {
  const file = join(bench.scratch(), "study.json");
  const lab = await bench.page();
  const places = {
    async natively(lesson) {
      await execute(PROGRAM, ["lesson", lesson, "--report", file]);
      return JSON.parse(readFileSync(file));
    },
    async "in Chromium"(lesson) {
      const study = await lab.train({ lesson });
      await lab.page.goto("about:blank");
      return study;
    },
  };
  const names = await lessonNames();
  const [rows, reasons, seconds] = [[], new Set(), []];
  for (const name of names) {
    const contenders = Object.entries(places).map(([place, sit]) => [`${name} ${place}`, () => timed(() => sit(name))]);
    const results = await bench.inTurn(Object.fromEntries(contenders));
    const { metric, direction, by } = Object.values(results)[0][0].study.claim;
    rows.push([`\`${name}\``, `\`${metric}\` ${direction} ${by}`, ...Object.values(results).flatMap(cells)]);
    for (const [where, attempts] of Object.entries(results)) {
      for (const { study, seconds: taken } of attempts) {
        seconds.push(taken);
        bench.setUp.add(study.calibration[0].device.name);
        if (study.outcome !== "shown") reasons.add(`- ${where}, ${study.outcome}: ${study.reason}`);
      }
    }
  }
  const heads = ["Lesson", "Claim", ...Object.keys(places).flatMap((place) => [`Shown ${place}`, "Factor", "Seconds"])];
  const longest = Math.max(...seconds);
  return [table(heads, rows), `The longest took ${longest.toFixed(1)} s (${under(longest, 60)}).`, [...reasons].join("\n")]
    .filter(Boolean)
    .join("\n\n");
}

/** Natively, on the simulated GPU. */
async function atEverySpeed(bench) {
  const [file, stepsMs, rows] = [join(bench.scratch(), "study.json"), [0.5, 2, 10, 100], []];
  bench.setUp.add("the simulated GPU");
  for (const name of await lessonNames()) {
    const row = [`\`${name}\``];
    for (const ms of stepsMs) {
      console.error(`  ${name} at ${ms} ms`);
      await execute(PROGRAM, ["lesson", name, "--dry-run", "--gpu-step-ms", ms, "--report", file]);
      const study = JSON.parse(readFileSync(file));
      const seconds = study.runs.map(({ steps }) => (steps.at(-1).start_ms + steps.at(-1).wall_ms) / 1000);
      const shown = () => `${digits(factor(study))}, in runs of ${seconds.map((s) => s.toFixed(1)).join(", ")} s`;
      row.push({ shown, unavailable: () => "unavailable", "not-shown": () => `**${study.reason}**` }[study.outcome]());
    }
    rows.push(row);
  }
  return table(["Lesson: the factor shown", ...stepsMs.map((ms) => `${ms} ms`)], rows);
}

/** A case is shown if our diagnosis names one of its causes, and its cures make it faster. */
async function challenge(bench) {
  const [file, lab] = [join(bench.scratch(), "study.json"), await bench.page()];
  const places = {
    async Natively(seed) {
      await execute(PROGRAM, ["lesson", "mystery", "--seed", seed, "--report", file]);
      return JSON.parse(readFileSync(file));
    },
    async "In Chromium"(seed) {
      await lab.visit({ lesson: "mystery", seed, autostart: true });
      await lab.page.locator("#lesson").getByRole("radio").first().check();
      await lab.press("This is my answer");
      await lab.press("Finish and explain");
      await lab.button("Another case").waitFor();
      return lab.report();
    },
  };
  const [rows, reasons] = [[], []];
  for (const [place, sit] of Object.entries(places)) {
    const results = [];
    for (const seed of SEEDS) {
      console.error(`  seed ${seed}: ${place}`);
      results.push(await timed(() => sit(seed)));
      const { study } = results.at(-1);
      if (study.outcome !== "shown") reasons.push(`- ${place}, seed ${seed}: ${study.reason}`);
    }
    rows.push([place, ...cells(results)]);
  }
  return [table(["Where", "Shown", "The cures' factor", "Seconds"], rows), ...reasons].join("\n\n");
}

export const suites = {
  challenge: { title: "Cases of the challenge on this machine", needs: ["cli", "site", "chromium"], run: challenge },
  "fast-lessons": { title: "Lessons at each speed of GPU", needs: ["cli"], run: atEverySpeed },
  lessons: { title: "Lessons: outcome, size of the effect and duration", needs: ["cli", "site", "chromium"], run: lessons },
};
