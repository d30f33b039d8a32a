// The TextMate grammar is a second account of the language. This holds it against the tokens of the language server,
// which come from the real grammar, on every bundled library and on each library in the language's manual.

import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { globSync, readFileSync } from "node:fs";
import { after, test } from "node:test";

import rpc from "vscode-jsonrpc/node.js";
import oniguruma from "vscode-oniguruma";
import textmate from "vscode-textmate";

/** The scopes that may colour each kind of token. In a bare word, only the server can tell text from a name. */
const SCOPES = {
  comment: /^comment/,
  number: /^constant\.numeric/,
  keyword: /^(keyword|constant\.language)/,
  string: /^(string|constant\.character)/,
  variable: /^(?!string|comment|keyword)/,
  function: /^(?!string|comment|keyword)/,
  type: /^(?!string|comment|keyword)/,
  property: /^(?!string|comment)/,
};

await oniguruma.loadWASM(readFileSync("node_modules/vscode-oniguruma/release/onig.wasm").buffer);
const registry = new textmate.Registry({ onigLib: Promise.resolve(oniguruma), loadGrammar: async () => null });
const load = (name) => registry.addGrammar(JSON.parse(readFileSync(`extension/syntaxes/${name}.json`, "utf8")));
const read = (pattern) => globSync(`${process.env.REPOSITORY}/${pattern}`).map((path) => [path, readFileSync(path, "utf8")]);

const child = spawn("capy", ["lsp"], { stdio: ["pipe", "pipe", "inherit"] });
const server = rpc.createMessageConnection(child.stdout, child.stdin);
server.listen();
after(() => child.kill());
const { capabilities } = await server.sendRequest("initialize", { capabilities: {} });
const { tokenTypes } = capabilities.semanticTokensProvider.legend;

/** For each line, the innermost scope at a column. */
function scopes(grammar, lines) {
  let state = textmate.INITIAL;
  return lines.map((line) => {
    const { tokens, ruleStack } = grammar.tokenizeLine(line, state);
    state = ruleStack;
    return (column) => tokens.findLast(({ startIndex }) => startIndex <= column).scopes.at(-1);
  });
}

async function* serverTokens(text) {
  const textDocument = { uri: "untitled:library", languageId: "capy", version: 1, text };
  await server.sendNotification("textDocument/didOpen", { textDocument });
  const { data } = await server.sendRequest("textDocument/semanticTokens/full", { textDocument });
  await server.sendNotification("textDocument/didClose", { textDocument });
  for (let [index, line, column] = [0, 0, 0]; index < data.length; index += 5) {
    [line, column] = [line + data[index], data[index + 1] + (data[index] === 0 ? column : 0)];
    yield { line, column, length: data[index + 2], kind: tokenTypes[data[index + 3]] };
  }
}

test("the grammar of libraries agrees with the language server", async () => {
  const grammar = await load("library");
  const documented = read("docs/language/*.md").flatMap(([path, page]) =>
    [...page.matchAll(/^```capy.*\n([^]*?)^```$/gm)].map(([, text]) => [path, text]),
  );
  const [disagreements, seen] = [[], new Set()];
  for (const [path, text] of [...read("libraries/**/*.capy"), ...read("tests/interop/vscode/*.capy"), ...documented]) {
    const lines = text.split("\n");
    const scopeAt = scopes(grammar, lines);
    for await (const { line, column, length, kind } of serverTokens(text)) {
      const [scope, typed] = [scopeAt[line](column), lines[line].slice(column, column + length)];
      const isBare = /^(string|keyword)$/.test(kind) && scope === "source.capy" && /\S/.test(lines[line].slice(0, column));
      // A function may have a quoted name, and an option the key `default`.
      const isDisguised = (kind === "function" && /^["']/.test(typed)) || lines[line].endsWith(` key ${typed}`);
      seen.add(kind);
      if (SCOPES[kind]?.test(scope) === false && !isBare && !isDisguised) {
        disagreements.push(`${path}:${line + 1}: ${kind} ${typed} is ${scope} in: ${lines[line].trim()}`);
      }
    }
  }
  assert.deepEqual(Object.keys(SCOPES).filter((kind) => !seen.has(kind)), []);
  assert.equal(disagreements.length, 0, disagreements.slice(0, 40).join("\n"));
});

test("the grammar of scripts tells statements, options, text and comments apart", async () => {
  const line = 'link "a # b" #top width=3 # Why.';
  const [scopeAt] = scopes(await load("script"), [line]);
  const found = ["link", "# b", "#top", "width", "3", "Why"].map((word) => scopeAt(line.indexOf(word)).split(".")[0]);
  assert.deepEqual(found, ["keyword", "string", "source", "variable", "constant", "comment"]);
});

test("the scripts of every bundled library are known by their extension", () => {
  const { contributes, activationEvents } = JSON.parse(readFileSync("extension/package.json", "utf8"));
  const known = [...contributes.languages[1].extensions, ...activationEvents];
  for (const [path] of read("libraries/*/lib.capy")) {
    assert.ok(known.some((it) => it.endsWith(`.${path.split("/").at(-2)}`)), path);
  }
});
