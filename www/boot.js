// Says why, when the page's wasm cannot start or has panicked, in place of a blank or frozen page.

window.loaderlabCrashed = (cause) => {
  if (document.getElementById("crash")) return;
  const alert = document.createElement("p");
  alert.id = "crash";
  alert.className = "alert";
  alert.setAttribute("role", "alert");
  alert.textContent = `loaderlab cannot go on: ${cause}. Reload the page; its address holds your settings.`;
  document.getElementById("placeholder")?.remove();
  document.body.prepend(alert);
  document.body.dataset.state = "error";
};

{
  const whileStarting = (cause) => {
    if (!document.getElementById("placeholder")) return;
    const tooOld = !window.WebAssembly || cause instanceof WebAssembly.CompileError;
    const hint = tooOld ? "it needs a browser with WebAssembly and SIMD" : "its code did not load";
    window.loaderlabCrashed(cause?.message ? `${hint} (${cause.message})` : hint);
  };
  // A script that fails to load says so only to a capturing listener.
  const isOurs = (event) => event.target instanceof HTMLScriptElement || event.filename?.startsWith(location.origin);
  window.addEventListener("error", (event) => isOurs(event) && whileStarting(event.error), true);
  window.addEventListener("unhandledrejection", (event) => whileStarting(event.reason));
}
