// Traces of any size, shaped as kineto writes them. A step takes 100 ms: `loadMs` of loading, and then kernels.
import { closeSync, openSync, writeSync } from "node:fs";

const KERNELS = 250;
const KERNEL = "void at::native::vectorized_elementwise_kernel<4, at::native::CUDAFunctor_add<float>, std::array<char*, 3ul> >(int, at::native::CUDAFunctor_add<float>, std::array<char*, 3ul>)";

function event(cat, name, pid, ts, dur, args) {
  return `\n  {\n    "ph": "X", "cat": "${cat}", "name": ${JSON.stringify(name)}, "pid": ${pid}, "tid": ${pid || 7},\n    "ts": ${ts.toFixed(3)}, "dur": ${dur.toFixed(3)},\n    "args": {\n      ${args}\n    }\n  }`;
}

function step(number, { loadMs = 40, operator = "aten::add" }) {
  const [start, each] = [4e12 + 1e5 * number, (1e5 - 1e3 * loadMs) / KERNELS];
  const loader = "enumerate(DataLoader)#_SingleProcessDataLoaderIter.__next__";
  const events = [event("user_annotation", `ProfilerStep#${number}`, 9, start, 1e5, ""), event("user_annotation", loader, 9, start, 1e3 * loadMs, "")];
  for (let index = 0; index < KERNELS; index++) {
    const [at, id] = [start + 1e3 * loadMs + index * each, number * KERNELS + index + 1];
    const ids = `"External id": ${id}, "correlation": ${id}`;
    events.push(
      event("cpu_op", operator, 9, at, 30, `"External id": ${id}, "Record function id": 0, "Ev Idx": ${id}`),
      event("cpu_op", "aten::empty", 9, at + 1, 5, `"External id": ${id}, "Record function id": 0, "Ev Idx": ${id}`),
      event("cuda_runtime", "cudaLaunchKernel", 9, at + 10, 10, `${ids}, "cbid": 211`),
      event("kernel", KERNEL, 0, at + 20, 0.75 * each, `${ids}, "device": 0, "context": 1, "stream": 7, "registers per thread": 32, "grid": [98, 1, 1], "block": [128, 1, 1]`),
    );
  }
  return events.join(",");
}

const opening = (rank) => `{"schemaVersion": 1, "deviceProperties": [{"id": 0, "name": "Generated GPU"}], "distributedInfo": {"rank": ${rank}}, "traceEvents": [`;

export function trace({ steps = 6, rank = 0, ...options } = {}) {
  return Buffer.from(`${opening(rank)}${Array.from({ length: steps }, (_, number) => step(number, options))}]}`);
}

/** Returns the number of steps. */
export function writeTrace(path, bytes) {
  const file = openSync(path, "w");
  let [steps, written] = [0, writeSync(file, opening(0))];
  while (written < bytes) written += writeSync(file, (steps ? "," : "") + step(steps++, {}));
  writeSync(file, "]}");
  closeSync(file);
  return steps;
}
