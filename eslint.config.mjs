import js from "@eslint/js";
import globals from "globals";

export default [
  { ignores: ["dist/", "target/"] },
  js.configs.recommended,
  { rules: { eqeqeq: "error", "no-var": "error", "prefer-const": "error" } },
  {
    files: ["www/**", "src/**"],
    // A worker's generated glue defines `wasm_bindgen`.
    languageOptions: { globals: { ...globals.browser, ...globals.worker, ...globals.serviceworker, wasm_bindgen: "readonly" } },
  },
  {
    // These run in Node.js, and hand functions to the browser.
    files: ["tests/**", "benches/**"],
    languageOptions: { globals: { ...globals.node, ...globals.browser } },
  },
];
