// The ways in which a user hands files to the page, and what the Data tab then says.
import assert from "node:assert/strict";

/** Each action here starts the page loading at once, so the next settled state is its outcome. */
const settled = (lab) => lab.waitFor("ready", "finished");

/** `files` is a list of paths, or maps names to contents. */
export async function openData(lab, files) {
  const payload = ([name, buffer]) => ({ name, buffer: Buffer.from(buffer), mimeType: "application/octet-stream" });
  const input = lab.page.getByLabel("Open data", { exact: true });
  await input.setInputFiles(Array.isArray(files) ? files : Object.entries(files).map(payload));
  await settled(lab);
}

/** Presses a button that shows the browser's picker, and chooses `path` in it. */
export async function choose(lab, button, path) {
  const [picker] = await Promise.all([lab.page.waitForEvent("filechooser"), lab.press(button)]);
  await picker.setFiles(path);
}

/** Drags real files or folders from the desktop onto the chart. */
export async function drop(lab, ...paths) {
  const session = await lab.page.context().newCDPSession(lab.page);
  const data = { items: [], files: paths, dragOperationsMask: 1 };
  for (const type of ["dragEnter", "dragOver", "drop"]) {
    await session.send("Input.dispatchDragEvent", { type, x: 700, y: 300, data });
  }
}

/** Drops one file that is on no disk. */
export function dropBytes(lab, name, buffer) {
  const dispatch = ([name, base64]) => {
    const dataTransfer = new DataTransfer();
    dataTransfer.items.add(new File([Uint8Array.from(atob(base64), (letter) => letter.charCodeAt(0))], name));
    window.dispatchEvent(new DragEvent("drop", { dataTransfer }));
  };
  return lab.page.evaluate(dispatch, [name, Buffer.from(buffer).toString("base64")]);
}

/** The Data tab's text, once it holds `expected`. */
export async function dataTab(lab, expected) {
  const panel = lab.page.getByRole("tabpanel", { name: "Data" }).filter({ hasText: expected });
  await panel.waitFor();
  return panel.innerText();
}

export const digest = (text) => text.match(/Digest of pixels and labels: (\w{16})/)?.[1] ?? assert.fail(text);
