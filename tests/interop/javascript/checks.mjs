// What must hold wherever the package runs. Each check gives the list of its faults.

export function conformance({ CapyError, Library }, cases) {
  const sorted = (files) => JSON.stringify(Object.entries(files).sort());
  const passes = (given) => {
    let output;
    try {
      output = new Library(given.library ?? "", { classic: given.classic }).generate(given.script, { args: given.args });
    } catch (error) {
      return error instanceof CapyError && "error" in given;
    }
    // Only a missing --out-dir may go unnoticed.
    if (given.error) return Object.keys(output.files).length > 0;
    return given.outputs ? sorted(output.files) === sorted(given.outputs) : output.main === given.output;
  };
  return cases.filter((given) => !passes(given)).map((given) => given.name);
}

export function deepNesting({ CapyError, Library }) {
  const outcome = (work) => {
    try {
      return work();
    } catch (error) {
      return error instanceof CapyError ? "refused" : String(error);
    }
  };
  const blocks = new Library("function a\n  block_open { close }\n  write `(${body})`\nend");
  const value = new Library("function v\n  arg capture x any\n  write (toJSON x)\nend");
  const nest = (open, close, depth) => open.repeat(depth) + close.repeat(depth);
  const wrapping = "function w\n  set context.x [context.x]\nend\nfile_template\n  write (toJSON context.x)\nend";
  const checks = [
    [() => blocks.run(nest("a { ", "} ", 250)), nest("(", ")", 250)],
    [() => blocks.run(nest("a { ", "} ", 100_000)), "refused"],
    [() => value.run(`v ${nest("[", "]", 60)}`), nest("[", "]", 60)],
    [() => value.run(`v ${nest("[", "]", 100_000)}`), "refused"],
    [() => new Library(`file_template\n  write (len ${nest("[", "]", 60)})\nend`).run(""), "1"],
    [() => new Library(`file_template\n  write ${nest("(", ")", 100_000)}\nend`), "refused"],
    [() => new Library(wrapping).run("w\n".repeat(500)).length, 1004],
    [() => new Library(wrapping).run("w\n".repeat(5000)), "refused"],
  ];
  return checks.flatMap(([work, expected], index) => (outcome(work) === expected ? [] : [`${index}: ${outcome(work)}`]));
}
