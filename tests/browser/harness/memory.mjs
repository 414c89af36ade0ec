// What the page holds on to: workers, wasm memory and GPU buffers.
import assert from "node:assert/strict";
import { eventually } from "./lab.mjs";
import { inWorker, trainerWorker, watchGpu } from "./workers.mjs";

/** Runs in the page or a worker before its code does, as nothing else leads to its memory. */
export function exposeMemory() {
  for (const name of ["instantiate", "instantiateStreaming"]) {
    const instantiate = WebAssembly[name];
    WebAssembly[name] = async (...parts) => {
      const made = await instantiate(...parts);
      // The chunks that follow use the same memory.
      self.wasm ??= (made.instance ?? made).exports;
      return made;
    };
  }
}

/** The options to open the page with, for `holdings`. */
export const WATCHED = {
  files: inWorker("trainer", `() => ((${exposeMemory})(), (${watchGpu})())`),
  beforeLoad: (page) => page.addInitScript(exposeMemory),
};

/** A wasm memory never shrinks, so this is the most that was ever needed. */
const bytesAtMost = () => self.wasm.memory.buffer.byteLength;

/** Finds the free memory by allocating all of it. */
export function bytesInUse() {
  const { memory, __wbindgen_malloc: allocate, __wbindgen_free: free } = self.wasm;
  const [size, blocks, block, header] = [memory.buffer.byteLength, [], 60, 4];
  while (memory.buffer.byteLength === size) blocks.push(allocate(block, 4));
  blocks.forEach((place) => free(place, block, 4));
  return size - blocks.length * (block + header);
}

export async function holdings(lab, wasmBytes = bytesAtMost) {
  const trainer = await trainerWorker(lab);
  return {
    workers: lab.page.workers().length,
    pageBytes: await lab.page.evaluate(wasmBytes),
    trainerBytes: await trainer.evaluate(wasmBytes),
    gpuBytes: await trainer.evaluate(() => [...self.gpuUse.buffers].reduce((sum, { size }) => sum + size, 0)),
  };
}

/** Waits until the trainer's is the only worker. */
export const loadersAreGone = (lab) => eventually(() => assert.equal(lab.page.workers().length, 1));
