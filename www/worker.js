// Starts one of loaderlab's wasm workers. The parent's side is src/platform/web/worker.rs.

// A parent sees nothing when its worker rejects a promise or closes itself, so tell it.
const reportDeath = (cause) => self.postMessage(String(cause?.message ?? cause));
self.addEventListener("unhandledrejection", (event) => reportDeath(event.reason));
const closeNow = self.close.bind(self);
self.close = () => {
  reportDeath("it closed itself");
  closeNow();
};

self.onmessage = async ({ data: [module, build, port] }) => {
  self.loaderlabParent = { build, port };
  // A name such as "trainer/replica" is a second service in the binary "trainer".
  const [binary] = self.name.split("/");
  try {
    importScripts(`${binary}.js?v=${build}`);
    await wasm_bindgen({ module_or_path: module });
  } catch (error) {
    reportDeath(`${binary}.js did not start (${error.message}). Reload the page`);
  }
};
