// Has the service worker store this release, once that would slow no run down. `<body data-offline>` says when it has.

window.loaderlabWorkOffline = async (build) => {
  const isBusy = () => ["loading", "running"].includes(document.body.dataset.state);
  for (let idle = 0; idle < 2; idle = isBusy() ? 0 : idle + 1) await new Promise((wake) => setTimeout(wake, 500));
  try {
    const page = document.querySelector("meta[name=loaderlab-files]").content;
    const registration = await navigator.serviceWorker.register(`service-worker.js?${new URLSearchParams({ v: build, page })}`);
    navigator.serviceWorker.addEventListener("message", () => (document.body.dataset.offline = "ready"));
    navigator.serviceWorker.startMessages();
    // A language and a lecturer's lesson were fetched before there was a worker to see them go by.
    const fetched = performance.getEntriesByType("resource").map(({ name }) => name);
    const worker = registration.installing ?? registration.waiting ?? registration.active;
    worker.postMessage(fetched.filter((url) => /\.(ftl|toml)(\?|$)/i.test(url)));
  } catch {
    // Plain http, a private window or a sandbox has no service workers, and the page then needs its server.
  }
};
