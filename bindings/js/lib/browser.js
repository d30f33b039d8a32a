import init from "../wasm/engine.js";

await init({ module_or_path: new URL("../wasm/engine_bg.wasm", import.meta.url) });

export * from "./library.js";
