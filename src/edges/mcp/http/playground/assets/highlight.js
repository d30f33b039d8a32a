// Colours text by a guess at its tokens. The text itself never changes, so a wrong guess only gives a wrong colour.

import { make } from "./dom.js";

/** @typedef {(text: string) => Node[]} Painter */

const QUOTED = /"(?:[^"\\\n]|\\.)*"|(?<![\p{L}\p{N}])'(?:[^'\\\n]|\\.)*'/u;
const NUMBER = /(?<![\p{L}\p{N}_.#-])\d+(?:\.\d+)?(?![\p{L}\p{N}_.-])/u;
const HASH = /(?<!\S)#.*/u;
const SLASHES = /(?<!:)\/\/.*|\/\*[^]*?(?:\*\/|(?![^]))/u;

/** @param {string} list */
const words = (list) => new RegExp(`(?<![\\w.-])(?:${list.trim().split(/\s+/).join("|")})(?![\\w-])`, "u");

/** @type {[extensions: RegExp, tokens: Record<string, RegExp>][]} */
const LANGUAGES = [
  [/^(ya?ml|toml|ini|env|conf|tf|hcl)$/, {
    comment: HASH,
    name: /(?<=^[ \t-]{0,80})[\w$/"'][^\s:=]{0,200}(?=:(?:\s|$)| *= )|^\[.*\]$/u,
    string: QUOTED,
    number: NUMBER,
    keyword: words("true false null"),
  }],
  [/^json$/, { name: /"(?:[^"\\\n]|\\.)*"(?=:)/u, string: QUOTED, number: NUMBER, keyword: words("true false null") }],
  [/^(html?|svg|xml|csproj)$/, {
    comment: /<!--[^]*?(?:-->|(?![^]))/u,
    keyword: /<[/!?]?[\w:-]+|\/?>/u,
    name: /(?<=\s)[\w:-]+(?==["'])/u,
    string: /(?<==)(?:"[^"]*"|'[^']*')/u,
  }],
  [/^css$/, { comment: SLASHES, string: QUOTED, name: /(?<![\w-])[\w-]+(?=: )/u, keyword: /@[\w-]+/u, number: NUMBER }],
  [/^sql$/, {
    comment: /--.*/u,
    string: /'[^']*'/u,
    name: /"[^"\n]*"/u,
    number: NUMBER,
    keyword: /\b[A-Z][A-Z_]+\b/u,
  }],
  [/^(py|sh|rb)$/, {
    comment: HASH,
    string: new RegExp(`"""[^]*?"""|${QUOTED.source}`, "u"),
    name: /@[\w.]+/u,
    number: NUMBER,
    keyword: words(`and as assert async await class def do done elif else esac except False fi finally for from if import
      in is lambda None not or pass raise return then True try while with yield`),
  }],
  [/^(c|h|cpp|cs|go|java|kt|rs|swift|proto|[cm]?[jt]sx?)$/, {
    comment: SLASHES,
    string: QUOTED,
    number: NUMBER,
    keyword: words(`async await bool break case class const default else enum export false float fn for foreach func
      function if import in int interface let namespace new nil null override package private protected pub public
      readonly return sealed static string struct switch this true type using var void while`),
  }],
  [/^md$/, { keyword: /^#{1,6} .*/u, string: /`[^`\n]+`/u }],
  [/^capy$/, {
    comment: /^\s*#.*/u,
    string: QUOTED,
    name: /\$\{[^}\n]{0,200}\}/u,
    keyword: /(?<=^[ \t]{0,80})(?:export |arg )?[a-z_]+(?= |$)/u,
  }],
];

const PAINTERS = LANGUAGES.map(([extensions, tokens]) => ({ extensions, paint: painter(tokens) }));

/** @type {(path: string) => Painter} */
export function painterOf(path) {
  const extension = path.slice(path.lastIndexOf(".") + 1).toLowerCase();
  return PAINTERS.find(({ extensions }) => extensions.test(extension))?.paint ?? plain;
}

/** @type {(keywords: Set<string>) => Painter} */
export function scriptPainter(keywords) {
  const tokens = { comment: /^\s*#.*/u, string: /"(?:[^"\\]|\\.)*"?/u, keyword: /^\s*[\p{L}\p{N}_-]+/u, number: NUMBER };
  return painter(tokens, (kind, text) => kind !== "keyword" || keywords.has(text.trim()));
}

/** @type {Painter} */
function plain(text) {
  return [new Text(text)];
}

/**
 * @param {Record<string, RegExp>} tokens By the class that colours them. None has a capturing group.
 * @param {(kind: string, text: string) => boolean} isMeant
 * @returns {Painter}
 */
function painter(tokens, isMeant = () => true) {
  const kinds = Object.keys(tokens);
  const pattern = new RegExp(kinds.map((kind) => `(${tokens[kind].source})`).join("|"), "gmu");
  return (text) => {
    /** @type {Node[]} */
    const nodes = [];
    let end = 0;
    for (const found of text.matchAll(pattern)) {
      const kind = kinds[found.indexOf(found[0], 1) - 1];
      if (!isMeant(kind, found[0])) continue;
      nodes.push(new Text(text.slice(end, found.index)), make("span", kind, found[0]));
      end = found.index + found[0].length;
    }
    return [...nodes, new Text(text.slice(end))];
  };
}
