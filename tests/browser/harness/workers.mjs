// Reaching into the page's workers, to count what they do or to make them fail as real ones can.

/** A `files` option that runs `prepare(argument)` first thing in each worker of that name. */
export function inWorker(name, prepare, argument) {
  const call = `(${prepare})(${JSON.stringify(argument)})`;
  return { "worker.js": (script) => `if (self.name === ${JSON.stringify(name)}) ${call};\n${script}` };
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
  const use = (self.gpuUse = { devices: [], shaders: [], buffersCreated: 0, buffers: new Set() });
  const after = ({ prototype }, method, note) => {
    const original = prototype[method];
    prototype[method] = function (...args) {
      const result = original.apply(this, args);
      note.call(this, result, ...args);
      return result;
    };
  };
  after(GPUAdapter, "requestDevice", (promise) => promise.then((device) => use.devices.push(device)));
  after(GPUDevice, "createShaderModule", (_module, { code }) => use.shaders.push(code));
  after(GPUDevice, "createBuffer", (buffer) => {
    use.buffersCreated += 1;
    use.buffers.add(buffer);
  });
  after(GPUBuffer, "destroy", function () {
    use.buffers.delete(this);
  });
}
