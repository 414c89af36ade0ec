// The page for one test. The tests of a file share a browser, because starting one takes longer than many a test.
import assert from "node:assert/strict";
import { after } from "node:test";
import { launchChromium } from "./browsers.mjs";
import { Lab } from "./lab.mjs";

/** One for each set of launch flags that the file asks for. */
const browsers = new Map();

after(async () => {
  for (const browser of browsers.values()) await browser.close();
});

async function sharedBrowser({ webgpu = true, args = [] }) {
  const flags = JSON.stringify([webgpu, args]);
  // A browser that has crashed fails only the test that it crashed in.
  if (!browsers.get(flags)?.isConnected()) browsers.set(flags, await launchChromium({ webgpu, args }));
  return browsers.get(flags);
}

/**
 * Opens the page with a context and a server of its own, so that it sees nothing that another test has stored.
 * When the test ends they close, and an uncaught exception or console error that `expectedErrors` does not match
 * fails it.
 */
export async function open(test, query, { expectedErrors, ...options } = {}) {
  const lab = await Lab.open(query, { ...options, browser: await sharedBrowser(options) });
  test.after(async () => {
    await lab.close();
    assert.deepEqual(lab.errors.filter((error) => !expectedErrors?.test(error)), [], "the page logged errors");
  });
  return lab;
}
