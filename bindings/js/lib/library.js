// The public form of the WebAssembly module. index.d.ts documents it.
import { Loaded } from "../wasm/engine.js";

/** @import { Diagnostic, Options } from "./index.js" */

const NAMED = Symbol();
const encoder = new TextEncoder();
const scratch = new Uint8Array(1 << 16);

export class CapyError extends Error {
  /** @param {string} report @param {Diagnostic[]} diagnostics */
  constructor(report, diagnostics) {
    super(report);
    this.name = "CapyError";
    this.diagnostics = diagnostics;
  }
}

export class Library {
  #loaded;

  /** @param {string} source @param {Options & {[NAMED]?: true}} options */
  constructor(source, options = {}) {
    const { classic = false, limits = {}, allowRisk = [] } = options;
    this.#loaded = attempt(() => new Loaded(text(source), NAMED in options, classic, json(limits), allowRisk.map(text)));
  }

  /** @param {string} name @param {Options} options */
  static named(name, options = {}) {
    return new Library(name, { ...options, [NAMED]: true });
  }

  get id() {
    return this.#loaded.id();
  }

  /** @param {string} script */
  run(script) {
    return attempt(() => this.#loaded.run(bytes(script)));
  }

  /** @param {string} script @param {{args?: string[]}} options */
  generate(script, { args = [] } = {}) {
    return JSON.parse(attempt(() => this.#loaded.generate(bytes(script), args.map(text))));
  }

  /** @param {string} name @param {Record<string, unknown>} inputs */
  call(name, inputs) {
    return JSON.parse(attempt(() => this.#loaded.call(text(name), json(inputs))));
  }

  /** @param {string} script */
  check(script) {
    return JSON.parse(attempt(() => this.#loaded.check(bytes(script))));
  }

  brief() {
    return this.#loaded.brief();
  }

  /** @param {"lark" | "gbnf"} format */
  grammar(format) {
    return attempt(() => this.#loaded.grammar(text(format)));
  }

  describe() {
    return JSON.parse(this.#loaded.describe());
  }

  free() {
    this.#loaded.free();
  }
}

/** @template T @param {() => T} work */
function attempt(work) {
  try {
    return work();
  } catch (thrown) {
    if (typeof thrown !== "string") throw thrown;
    const [report, diagnostics] = JSON.parse(thrown);
    throw new CapyError(report, diagnostics);
  }
}

/** Half of a surrogate pair would turn into U+FFFD on its way in. @param {unknown} value */
function text(value) {
  if (typeof value !== "string") throw new TypeError(`expected a string, not ${typeof value}`);
  if (!value.isWellFormed()) throw new TypeError("the string holds half of a surrogate pair");
  return value;
}

/** wasm-bindgen copies a string character by character, and a new array costs more than a short run. @param {unknown} script */
function bytes(script) {
  const whole = text(script);
  const fits = 3 * whole.length <= scratch.length;
  return fits ? scratch.subarray(0, encoder.encodeInto(whole, scratch).written) : encoder.encode(whole);
}

/** NaN and the infinities would turn into null. @param {unknown} data */
function json(data) {
  return JSON.stringify(data, (key, value) => {
    if (typeof value === "number" && !Number.isFinite(value)) throw new TypeError(`\`${key}\` is ${value}`);
    return value;
  });
}
