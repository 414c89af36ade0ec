// Fetches and compiles a chunk of the page's wasm. The build puts this before the code that links chunks in.
// A worker is given the modules that its parent has, so starting one fetches none of them again.

self.loaderlabCompile = async (url) => {
  const modules = (self.loaderlabChunks ??= {});
  if (!modules[url]) {
    const response = await fetch(url);
    if (!response.ok) throw new Error(`${url}: ${response.status}`);
    // Streaming lets the browser cache the machine code, but not every host sends the type it needs.
    const canStream = response.headers.get("content-type") === "application/wasm";
    modules[url] = await (canStream ? WebAssembly.compileStreaming(response) : WebAssembly.compile(await response.arrayBuffer()));
  }
  return modules[url];
};
