// Sends every example of every bundled library to a real `capy mcp`, and counts the tokens.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { existsSync, mkdtempSync, readFileSync, readdirSync, rmSync, statSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, parse } from "node:path";

import { countTokens } from "gpt-tokenizer/encoding/o200k_base";

/**
 * Every number is a count of tokens.
 * @typedef {{name: string, call: number, reply: number, output: number}} Example
 * @typedef {{name: string, brief: number, examples: Example[]}} Library
 * @typedef {{setup: number, libraries: Library[]}} Results
 * @typedef {{capy: string, folder: string}} Server The program, and the folder that it may write to.
 */

/**
 * @param {string} capy The program.
 * @param {string} root The folder of the bundled libraries.
 * @returns {Results}
 */
export function measure(capy, root) {
  const server = { capy, folder: mkdtempSync(join(tmpdir(), "capy-tokens-")) };
  try {
    const { instructions } = request(server, "initialize", {});
    const { tools } = request(server, "tools/list", {});
    const names = readdirSync(root).filter((name) => existsSync(join(root, name, "lib.capy")));
    return {
      setup: countTokens(instructions) + countTokens(JSON.stringify(tools)),
      libraries: names.sort().map((name) => measureLibrary(server, name, join(root, name))),
    };
  } finally {
    rmSync(server.folder, { recursive: true });
  }
}

/**
 * @param {Server} server
 * @param {string} library
 * @param {string} folder
 * @returns {Library}
 */
function measureLibrary(server, library, folder) {
  const check = callTool(server, "capy_check", { library });
  const { extension } = JSON.parse(check.text);
  const files = readdirSync(join(folder, "examples")).sort();
  const examples = files.filter((file) => file.endsWith(".expected")).map((file) => {
    const { name } = parse(file);
    const expected = join(folder, "examples", file);
    const script = readFileSync(join(folder, "examples", `${name}.${library}`), "utf8");
    const out = statSync(expected).isDirectory() ? name : `${name}.${extension}`;
    const { call, reply } = callTool(server, "capy_run", { library, script, out });

    const written = textsAt(join(server.folder, out));
    for (const made of [out, ".capy"]) rmSync(join(server.folder, made), { recursive: true, force: true });
    assert.deepEqual(written, textsAt(expected), `${library}/${name}: the program and the checkout differ`);
    return { name, call, reply, output: written.reduce((sum, text) => sum + countTokens(text), 0) };
  });
  return { name: library, brief: check.call + check.reply, examples };
}

/**
 * The text of a file, or of each file below a folder.
 * @param {string} path
 * @returns {string[]}
 */
function textsAt(path) {
  if (!statSync(path).isDirectory()) return [readFileSync(path, "utf8")];
  return readdirSync(path).filter((name) => name !== ".capy").sort().flatMap((name) => textsAt(join(path, name)));
}

/**
 * @param {Server} server
 * @param {string} name
 * @param {Record<string, string>} inputs
 * @returns {{call: number, reply: number, text: string}}
 */
function callTool(server, name, inputs) {
  const params = { name, arguments: inputs };
  /** @type {{content: {text: string}[], isError: boolean}} */
  const { content, isError } = request(server, "tools/call", params);
  const text = content.map((block) => block.text).join("\n");
  assert.ok(!isError, text);
  return { call: countTokens(JSON.stringify(params)), reply: countTokens(text), text };
}

/**
 * Starts the server for one request, which it answers before it exits.
 * @param {Server} server
 * @param {string} method
 * @param {object} params
 * @returns {any} The request's result.
 */
function request({ capy, folder }, method, params) {
  const input = JSON.stringify({ jsonrpc: "2.0", id: 1, method, params });
  const line = execFileSync(capy, ["mcp", "--allow-write", folder], { input, encoding: "utf8", stdio: "pipe" });
  const { result, error } = JSON.parse(line);
  assert.ok(result, error?.message);
  return result;
}
