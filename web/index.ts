export { setWasmSource } from "../wasm/core.js";
