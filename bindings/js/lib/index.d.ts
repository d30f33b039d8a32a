/** A place that a diagnostic points at. Lines and columns count from 1. */
export interface Label {
  file: string;
  line: number;
  column: number;
  end_line: number;
  end_column: number;
  text: string;
  source_line: string;
}

/** One error or warning. Its first label is its own place. */
export interface Diagnostic {
  severity: "error" | "warning";
  code: string;
  message: string;
  labels: Label[];
  help: string | null;
}

/** Bounds on loading and on each run. One that is left out keeps its default. */
export interface Limits {
  library_bytes?: number;
  script_bytes?: number;
  memory_bytes?: number;
  steps?: number;
  errors?: number;
}

export interface Options {
  /** Reads the library, and its scripts, as the Go engine does. */
  classic?: boolean;
  limits?: Limits;
  /** The library's risks that scripts may take, or `["all"]`. */
  allowRisk?: string[];
}

/** All that a run has computed. */
export interface Output {
  main: string | null;
  /** The text of each file, by its path. */
  files: Record<string, string>;
  warnings: Diagnostic[];
}

/** Every mistake in a library or a script. Its message is the report that the command line prints. */
export class CapyError extends Error {
  constructor(report: string, diagnostics: Diagnostic[]);
  diagnostics: Diagnostic[];
}

/** A library that has passed every check. */
export class Library {
  constructor(text: string, options?: Options);
  /** One of the bundled libraries. */
  static named(name: string, options?: Options): Library;
  /** Libraries with one id give the same output. */
  get id(): string;
  /** Runs a script and gives its main output. For a library that writes several files, use `generate`. */
  run(script: string): string;
  /** Runs a script and gives all its files and warnings. */
  generate(script: string, options?: { args?: string[] }): Output;
  /** Gives what one statement of a function would. The inputs are bound as values, never pasted into a script. */
  call(name: string, inputs: Record<string, unknown>): Output;
  /** Checks a script without running it, and gives its warnings. */
  check(script: string): Diagnostic[];
  /** What a model must read to write a script. */
  brief(): string;
  /** A grammar that keeps a model to the library's statements. */
  grammar(format: "lark" | "gbnf"): string;
  /** The functions and types as data. */
  describe(): Record<string, unknown>;
  /** Frees its memory now, and not when it is collected. */
  free(): void;
}
