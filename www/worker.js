// Starts one of loaderlab's wasm workers. The parent's side is crates/core/src/platform/web/worker.rs.

// A parent sees nothing when its worker rejects a promise or closes itself, so tell it.
const reportDeath = (cause) => self.postMessage(String(cause?.message ?? cause));
self.addEventListener("unhandledrejection", (event) => reportDeath(event.reason));
const closeNow = self.close.bind(self);
self.close = () => {
  reportDeath("it closed itself");
  closeNow();
};

self.onmessage = async ({ data: [script, module, chunks, build, lagMs, language, messages] }) => {
  const requests = [];
  self.loaderlabChunks = chunks;
  self.loaderlabParent = { build, lagMs, language, messages, requests };
  self.onmessage = ({ data }) => requests.push(data);
  try {
    const { default: start } = await import(script);
    await start({ module_or_path: module });
  } catch (error) {
    reportDeath(`${script} did not start (${error.message}). The site may have been updated. Reload the page`);
  }
};
