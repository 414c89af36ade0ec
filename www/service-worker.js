// Serves the site with no network. Each release has a cache of its own, and every file but the page itself has its
// release in its address, so two releases cannot mix. An old one's cache goes only when its last tab has closed.

const own = new URL(location.href);
const scope = registration.scope;
const PREFIX = `loaderlab-site ${scope} `;
const CACHE = PREFIX + own.search;
/** On a network that is this slow to answer, the stored page is the better one. */
const PATIENCE_MS = 4000;

const build = own.searchParams.get("v");
/** The page's own code, whose names hold a hash. */
const PAGE = own.searchParams.get("page").split(" ");
const VERSIONED = ["worker.js", "traces.js", "traces_bg.wasm", "reader.js", "reader_bg.wasm", "sample.bin"];
const FILES = [
  ...PAGE,
  ...VERSIONED.map((name) => `${name}?v=${build}`),
  ...["icon.svg", "icon.png", "manifest.json", "loaderlab_probe.py"],
];

/** The oldest first. */
const releases = async () => (await caches.keys()).filter((name) => name.startsWith(PREFIX));

let installing;

/** The page goes in last, so a cache that has it has everything. */
async function install() {
  const cache = await caches.open(CACHE);
  await cache.addAll(FILES);
  const index = await fetch(scope, { cache: "no-cache" });
  if (!(await index.clone().text()).includes(PAGE[0])) throw new Error("the site changed while it was being stored");
  await cache.put(scope, index);
}

async function activate() {
  const names = await releases();
  await Promise.all(names.slice(0, names.indexOf(CACHE)).map((name) => caches.delete(name)));
  await clients.claim();
}

async function stored(url) {
  for (const cacheName of (await releases()).reverse()) {
    const response = await caches.match(url, { cacheName, ignoreVary: true });
    if (response) return response;
  }
}

async function fetchAndStore(request) {
  const response = await fetch(request);
  if (response.status === 200) await (await caches.open(CACHE)).put(request.url, response.clone()).catch(() => {});
  return response;
}

async function networkFirst(fetching, url) {
  const late = new Promise((resolve) => setTimeout(resolve, PATIENCE_MS));
  const response = await Promise.race([fetching.catch(() => {}), late]);
  return response && response.status < 500 ? response : ((await stored(url)) ?? fetching);
}

function answer(request) {
  const url = new URL(request.url);
  const name = (url.origin + url.pathname).slice(scope.length);
  if (request.method !== "GET" || !url.href.startsWith(scope)) return;
  if (["", "index.html"].includes(name)) return networkFirst(fetch(request), scope);
  if (name.startsWith("locales/")) return stored(url).then((response) => response ?? fetchAndStore(request));
  if (VERSIONED.includes(name) || name.startsWith("page-")) return stored(url).then((response) => response ?? fetch(request));
  if (FILES.includes(name) || /\.toml$/i.test(name)) return networkFirst(fetchAndStore(request), url);
}

self.addEventListener("install", (event) => event.waitUntil((installing = install())));
self.addEventListener("activate", (event) => event.waitUntil(activate()));
self.addEventListener("fetch", (event) => {
  const response = answer(event.request);
  if (response) event.respondWith(response);
});
self.addEventListener("message", (event) => {
  const add = async () => {
    await installing;
    await Promise.allSettled(event.data.map((url) => answer(new Request(url))));
    event.source.postMessage("stored");
  };
  event.waitUntil(add());
});
