// The plainest static host there is: dist/ under a sub-path, on loopback, with no special headers.
import { once } from "node:events";
import { existsSync } from "node:fs";
import { readFile } from "node:fs/promises";
import { createServer } from "node:http";
import { extname, join } from "node:path";
import { fileURLToPath } from "node:url";

export const ROOT = fileURLToPath(new URL("../../../", import.meta.url));
export const DIST = join(ROOT, "dist");

const SUB_PATH = "/course/week-3/";
const TYPES = {
  ".css": "text/css",
  ".html": "text/html; charset=utf-8",
  ".js": "text/javascript",
  ".json": "application/json",
  ".png": "image/png",
  ".svg": "image/svg+xml",
  ".wasm": "application/wasm",
};

export const typeOf = (name) => TYPES[extname(name)] ?? "application/octet-stream";

/**
 * Starts a server. `files` adds to or replaces what is in dist/, by name: the content, null for a 404,
 * a function of the original content, or `{ respond(response) }` to answer in some other way.
 * `requested` lists the names that were served, in order.
 */
export async function serve(files = {}) {
  const requested = [];
  const server = createServer(async (request, response) => {
    // Parsing the address resolves any "..", so a name never leaves dist/.
    const path = new URL(request.url, "http://localhost").pathname;
    const name = path.slice(SUB_PATH.length) || "index.html";
    const body = path.startsWith(SUB_PATH) ? await content(name, files) : null;
    if (body === null) return response.writeHead(404).end();
    requested.push(name);
    if (body.respond) return body.respond(response);
    response.writeHead(200, { "content-type": typeOf(name), "content-length": Buffer.byteLength(body) }).end(body);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  return {
    url: `http://127.0.0.1:${server.address().port}${SUB_PATH}`,
    requested,
    close() {
      server.close();
      server.closeAllConnections();
    },
  };
}

export function requireSite() {
  if (!existsSync(join(DIST, "index.html"))) throw new Error("dist/ is empty: run `cargo xtask dist --quick`");
}

async function content(name, files) {
  const original = await readFile(join(DIST, name)).catch(() => null);
  if (!Object.hasOwn(files, name)) return original;
  return typeof files[name] === "function" ? files[name](original) : files[name];
}
