// A look into the database that holds the tabs' visits.
import assert from "node:assert/strict";
import { eventually } from "./lab.mjs";

/** The keys of the store `files` or `visits`, once `entries` have been put into it. */
export function storedKeys(page, store, entries = []) {
  return page.evaluate(async ([name, entries]) => {
    const done = (request) => new Promise((resolve) => (request.onsuccess = () => resolve(request.result)));
    const database = await done(indexedDB.open("loaderlab"));
    const store = database.transaction(name, "readwrite").objectStore(name);
    for (const [key, value] of entries) store.put(value, key);
    const keys = await done(store.getAllKeys());
    database.close();
    return keys;
  }, [store, entries]);
}

/** Waits until this tab's visit has a file whose name ends so. Weights are too large to be stored as a page goes. */
export function isStored({ page }, ending) {
  return eventually(async () => {
    const id = await page.evaluate(() => sessionStorage["loaderlab-visit"]);
    assert.ok(id && (await storedKeys(page, "files")).some((key) => key.startsWith(id) && key.endsWith(ending)));
  });
}

/** Keeps the database busy until the page goes, as a slow disk would, so that no later write is confirmed. */
export function holdTheDatabase(frame) {
  return frame.evaluate(async () => {
    const request = indexedDB.open("loaderlab");
    await new Promise((resolve) => (request.onsuccess = resolve));
    const store = request.result.transaction("files", "readwrite").objectStore("files");
    const ask = () => (store.count().onsuccess = ask);
    ask();
  });
}
