// Reaching into the page's workers, to count what they do or to make them fail as real ones can.

/** A `files` option that runs `prepare(argument)`, or a list of such, first thing in each worker of that name. */
export function inWorker(name, prepare, argument) {
  const calls = [prepare].flat().map((action) => `(${action})(${JSON.stringify(argument)});`);
  return { "worker.js": (script) => `if (self.name === ${JSON.stringify(name)}) {${calls.join("")}}\n${script}` };
}

/** The worker that owns the GPU. It is the first that the page starts, and it outlives each run. */
export async function trainerWorker(lab) {
  const [worker] = lab.page.workers();
  const name = await worker.evaluate(() => self.name);
  if (name !== "trainer") throw new Error(`the page's first worker is ${name}`);
  return worker;
}

/** For `inWorker`: keeps a record of the worker's use of WebGPU in `self.gpuUse`. */
export function watchGpu() {
  const use = (self.gpuUse = { devices: [], shaders: [], buffersCreated: 0, bytesHeld: 0 });
  const after = ({ prototype }, method, note) => {
    const original = prototype[method];
    prototype[method] = function (...args) {
      const result = original.apply(this, args);
      note(result, this, ...args);
      return result;
    };
  };
  const held = new WeakSet();
  after(GPUAdapter, "requestDevice", (promise) => promise.then((device) => use.devices.push(device)));
  after(GPUDevice, "createShaderModule", (module, _device, { code }) => use.shaders.push(code));
  after(GPUDevice, "createBuffer", (buffer) => {
    held.add(buffer);
    use.buffersCreated += 1;
    use.bytesHeld += buffer.size;
  });
  after(GPUBuffer, "destroy", (_, buffer) => {
    if (held.delete(buffer)) use.bytesHeld -= buffer.size;
  });
}

/** For `inWorker` or an init script: keeps the wasm instance's memory in `self.wasmMemory`. */
export function watchWasmMemory() {
  for (const method of ["instantiate", "instantiateStreaming"]) {
    const original = WebAssembly[method];
    WebAssembly[method] = async (...args) => {
      const result = await original(...args);
      self.wasmMemory = (result.instance ?? result).exports.memory;
      return result;
    };
  }
}
