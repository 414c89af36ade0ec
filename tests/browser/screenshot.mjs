// Saves a picture of the page in dist/, for the docs or for a look at a change.
import { setTimeout as sleep } from "node:timers/promises";
import { parseArgs } from "node:util";
import { Lab } from "./harness/lab.mjs";

const USAGE = `Usage: node tests/browser/screenshot.mjs FILE.png [QUERY] [OPTIONS]
  --state STATE   wait for this state, such as running or finished
  --seconds N     then wait this long
  --size WxH      1366x768 unless given
  --dark, --full-page, --no-webgpu`;

const flag = { type: "boolean" };
const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: {
    state: { type: "string" },
    seconds: { type: "string", default: "0" },
    size: { type: "string", default: "1366x768" },
    dark: flag,
    "full-page": flag,
    "no-webgpu": flag,
  },
});
const [path, query] = positionals;
if (!path) {
  console.error(USAGE);
  process.exit(2);
}

const [width, height] = values.size.split("x").map(Number);
const colorScheme = values.dark ? "dark" : "light";
const lab = await Lab.open(query, { width, height, colorScheme, webgpu: !values["no-webgpu"] });
try {
  if (values.state) await lab.waitFor(values.state);
  await sleep(1000 * Number(values.seconds));
} finally {
  await lab.page.screenshot({ path, fullPage: values["full-page"] });
  await lab.close();
  for (const error of lab.errors) console.error(error);
}
