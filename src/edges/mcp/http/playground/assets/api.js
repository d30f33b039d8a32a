// The questions that the page asks of the server.

/**
 * @typedef {{file: string, line: number, column: number, end_line: number, end_column: number, text: string}} Label
 * @typedef {{severity: "error" | "warning", message: string, labels: Label[], help: string | null}} Diagnostic
 * @typedef {{path: string, text: string}} TextFile
 * @typedef {{id: string, keywords: string[], brief: string, imports: boolean}} Reference
 *
 * @typedef {object} Library
 * @property {string} name
 * @property {string} stamp Changes with anything on the server that could change a result.
 * @property {{name: string, script: string}[]} examples
 * @property {(TextFile & {name: string})[]} sources The files that may be edited. Diagnostics use their `name`.
 * @property {Diagnostic[]} fault Why its latest save is not the version that runs.
 *
 * @typedef {{library: string, edits: Record<string, string>, script: string}} Work The edits are by a source's name.
 *
 * @typedef {object} Trial
 * @property {TextFile[]} [files] Absent if the run failed.
 * @property {"library" | "script" | "output" | "request"} [failed]
 * @property {Diagnostic[]} diagnostics
 * @property {number} omitted
 * @property {Reference} [reference] Absent if it is the known one.
 *
 * @typedef {Work & {source?: string, offset: number}} Place In a source or else in the script.
 * @typedef {{text: string, detail: string, description: string}} Suggestion
 * @typedef {{start: number, end: number, items: Suggestion[]}} Suggestions
 * @typedef {{start: number, code: string, notes: string[], items: string[]}} Card
 */

/** What a proxy answers for a server that it cannot reach, and what a full server does. */
const AWAY = [502, 503, 504];

/** A question that got no answer. */
export class Failure extends Error {
  /** @param {"down" | "token" | "refused"} kind @param {string} message */
  constructor(kind, message) {
    super(message);
    this.kind = kind;
  }
}

/**
 * `library` is absent if its stamp is the known one.
 * @type {(question: {library?: string, known?: string}, signal: AbortSignal, onHead: () => void) =>
 *   Promise<{locked: boolean, names: string[], library?: Library}>}
 */
export const open = (question, signal, onHead) => ask("open", question, signal, onHead);

/** @type {(work: Work & {known?: string}, signal: AbortSignal) => Promise<Trial>} */
export const run = (work, signal) => ask("run", work, signal);

/** @type {(place: Place, signal: AbortSignal) => Promise<Suggestions>} */
export const suggest = (place, signal) => ask("suggest", place, signal);

/** @type {(place: Place, signal: AbortSignal) => Promise<Card | null>} */
export const explain = (place, signal) => ask("explain", place, signal);

/**
 * @type {(work: Work & {name: string, data: string}, signal: AbortSignal) =>
 *   Promise<{script?: string, diagnostics: Diagnostic[]}>}
 */
export const importData = (work, signal) => ask("import", work, signal);

/** @type {string | null} */
let token = null;
try {
  token = sessionStorage.getItem("token");
} catch {
  // A browser may forbid storage. The token is then asked for at each visit.
}

/** @param {string} given */
export function useToken(given) {
  token = given;
  try {
    sessionStorage.setItem("token", given);
  } catch {
    // As above.
  }
}

export const hasToken = () => token !== null;

/** @type {(question: string, details: object, signal: AbortSignal, onHead?: () => void) => Promise<any>} */
async function ask(question, details, signal, onHead) {
  const headers = { "content-type": "application/json", ...(token && { authorization: `Bearer ${token}` }) };
  const down = () => Promise.reject(new Failure("down", "The server cannot be reached"));
  const request = { method: "POST", headers, body: JSON.stringify(details), signal };
  const response = await fetch(`api/${question}`, request).catch(down);
  onHead?.();
  if (response.ok) return response.json().catch(down);
  if (AWAY.includes(response.status)) return down();
  if (response.status === 401) throw new Failure("token", "The server needs a token");
  const refusal = await response.json().catch(() => null);
  throw new Failure("refused", refusal?.error?.message ?? `The server answered with the status ${response.status}`);
}
