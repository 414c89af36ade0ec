// Whether opening data stays linear, for each reader and each source of labels.
import { readdirSync } from "node:fs";
import { join } from "node:path";
import { ROOT } from "../../tests/browser/harness/server.mjs";
import { execute, PROGRAM, secondsAndPeakMb } from "../bench.mjs";
import { digits, median, spread, table, under } from "../figures.mjs";

const [FEW, MANY] = [5000, 50_000];

async function opening(bench) {
  const [python, folder, rows] = [process.env.LOADERLAB_WRITERS_PYTHON, bench.scratch(), []];
  const path = (images, ...name) => join(folder, String(images), ...name);
  for (const images of [FEW, MANY]) await execute(python, [join(ROOT, "benches/write_layouts.py"), path(images), String(images)]);
  for (const layout of readdirSync(path(FEW))) {
    const { stdout } = await execute(PROGRAM, ["data", path(MANY, layout)], { env: { ...process.env, LANGUAGE: "en" } });
    const [, train, test] = /(\d+) training and (\d+) test/.exec(stdout).map(Number);
    if (train + test !== MANY) throw new Error(`${layout} lost some images: ${stdout}`);
    const open = (images) => () => secondsAndPeakMb(python, "data", path(images, layout));
    const { few, many } = await bench.inTurn({ few: open(FEW), many: open(MANY) });
    const column = (runs, index) => runs.map((run) => run[index]);
    const [time, memory] = [0, 1].map((index) => median(column(many, index)) / median(column(few, index)));
    rows.push([layout, spread(column(many, 0)), digits(time), spread(column(many, 1)), digits(memory), under(Math.max(time, memory), 13)]);
  }
  return table(["Layout", `${digits(MANY)} images, s`, `Over ${digits(FEW)}`, "Peak memory, MB", `Over ${digits(FEW)}`, "Target"], rows);
}

export const suites = {
  opening: { title: "Opening ten times the data", needs: ["cli", "writers"], run: opening },
};
