//! Inputs that are deep, long or explosive. Each runs on a small stack and under a budget of steps, so that anything
//! superlinear ends in a limit error and fails its test, however fast the machine is.

use capy::{Code, Error, Library, Limits};

use crate::support::Sandbox;

const STACK_BYTES: usize = 2 << 20;

fn on_a_small_stack<T: Send>(work: impl FnOnce() -> T + Send) -> T {
    std::thread::scope(|scope| {
        std::thread::Builder::new().stack_size(STACK_BYTES).spawn_scoped(scope, work).unwrap().join().unwrap()
    })
}

fn run_within(steps: u64, library: &str, script: &str) -> Result<String, Error> {
    let limits = Limits { steps, memory_bytes: 32 << 20, ..Limits::default() };
    on_a_small_stack(|| Library::builder().limits(limits).load(library)?.run(script))
}

fn run(library: &str, script: &str) -> Result<String, Error> {
    run_within(5_000_000, library, script)
}

#[track_caller]
fn assert_refused(result: Result<String, Error>, code: Code, words: &str) {
    let error = result.map(|output| output.len()).unwrap_err();
    assert!(error.has(code) && error.to_string().contains(words), "{error}");
}

fn body(statements: &str) -> String {
    format!("function go\n{statements}\nend\n")
}

fn nested_lines(header: &str, innermost: &str, closer: &str, depth: usize) -> String {
    let line = |level: usize, text: &str| {
        if text.is_empty() { String::new() } else { format!("{}{text}\n", " ".repeat(level)) }
    };
    let closers = (0..depth).rev().map(|level| line(level, closer));
    (0..depth).map(|level| line(level, header)).chain([line(depth, innermost)]).chain(closers).collect()
}

const TWINS: &str = "function a\n arg literal box\n block_closer stop\nend\nfunction b\n arg literal box\n block_closer end\n \
    write `(${body})`\nend\nfunction stop\nend\nfunction end\nend\n";

#[test]
fn two_block_functions_with_one_header() {
    assert_eq!(
        run_within(20_000, TWINS, &nested_lines("box", "", "end", 40)).unwrap(),
        "(".repeat(40) + &")".repeat(40)
    );
    assert_refused(run_within(50_000, TWINS, &nested_lines("box", "wrong", "stop", 40)), Code::NoMatch, "wrong");
}

#[test]
fn choices_with_a_shared_prefix() {
    let alternative = |name, close| {
        format!("function {name}\n arg literal (\n arg capture x a|b|n\n arg literal {close}\n write x\nend\n")
    };
    let library =
        alternative("a", "]") + &alternative("b", ")") + "function n\n bare\n arg capture v int\n write v\nend\n";
    assert_eq!(run_within(20_000, &library, &format!("{}7{}", "(".repeat(40), ")".repeat(40))).unwrap(), "7");
    assert_refused(run(&library, &"(".repeat(100_000)), Code::Nesting, "64");
}

#[test]
fn blocks_nest_to_the_limit() {
    assert_eq!(run(TWINS, &nested_lines("box", "", "end", 256)).unwrap().len(), 512);
    assert_refused(run(TWINS, &nested_lines("box", "", "end", 257)), Code::Nesting, "256");
    let braces = "function b\n block_open { close }\n write (len (toJSON parent) + len children)\nend\nfile_template\n write (len children)\nend\n";
    assert_eq!(run(braces, &("b {".repeat(250) + &"}".repeat(250))).unwrap(), "1");
    assert_refused(run(braces, &"b {".repeat(100_000)), Code::Nesting, "256");
}

#[test]
fn deep_and_long_script_expressions() {
    let library = body("arg capture x any\nwrite (len (toJSON x))");
    for open in ["[", "(", "{a:", "-", "not ", "(f ", "a["] {
        assert_refused(run(&library, &format!("go {}1", format!("{open} ").repeat(50_000))), Code::Nesting, "64");
    }
    assert_eq!(
        run(&library, &format!("go {}1{}", "(f ".repeat(63), ")".repeat(63))).unwrap(),
        (63 * 4 + 3).to_string()
    );
    assert_eq!(run(&library, &format!("go 0{}", " + 1".repeat(50_000))).unwrap(), "5");
}

#[test]
fn deep_and_long_library_text() {
    let deep = |open: &str, close: &str, depth| {
        run(&body(&format!("write {}1{}", open.repeat(depth), close.repeat(depth))), "go")
    };
    for (open, close) in
        [("(", ")"), ("[", "]"), ("{a: ", "}"), ("context[", "]"), ("(trim ", ")"), ("not ", ""), ("", " | trim")]
    {
        deep(open, close, 64).unwrap();
        assert_refused(deep(open, close, 65), Code::Nesting, "64");
        assert_refused(deep(open, close, 5_000), Code::Nesting, "64");
    }
    assert_refused(run(&body(&("if true\n".repeat(5_000) + &"end\n".repeat(5_000))), "go"), Code::Nesting, "64");
    assert_refused(run(&format!("context\n a {}\nend", "[".repeat(5_000)), ""), Code::Nesting, "64");
    assert_eq!(run(&body(&format!("write (0{})", " + 1".repeat(20_000))), "go").unwrap(), "20000");
    assert_eq!(
        run(&body(&format!("if false\n{}else\nwrite 1\nend", "else if false\n".repeat(10_000))), "go").unwrap(),
        "1"
    );
}

#[test]
fn the_deepest_evaluation_fits_the_stack() {
    let wrapped = |inner: &str| {
        format!("{}write {}{inner}{}\n{}", "if 1\n".repeat(60), "(trim ".repeat(60), ")".repeat(60), "end\n".repeat(60))
    };
    let macros: String =
        (0..63).map(|level| format!("macro m{level}\n{}end\n", wrapped(&format!("(m{})", level + 1)))).collect();
    assert_eq!(run(&format!("{macros}macro m63\nwrite 7\nend\n{}", body(&wrapped("(m0)"))), "go").unwrap(), "7");
}

#[test]
fn long_chains_of_declarations() {
    let chain = |each: &dyn Fn(usize) -> String| (0..5_000).map(each).collect::<String>();
    assert_refused(
        run(&(chain(&|n| format!("type t{n}\nbase t{}\nend\n", n + 1)) + "type t5000\nend"), ""),
        Code::Nesting,
        "64",
    );
    assert_refused(
        run(&(chain(&|n| format!("macro m{n}\nwrite (m{})\nend\n", n + 1)) + "macro m5000\nend"), ""),
        Code::Nesting,
        "64",
    );
    let cycle = chain(&|n| format!("function f{n}\nbare\narg capture x f{}\nend\n", (n + 1) % 5_000));
    assert_refused(run(&cycle, ""), Code::Declaration, "left recursion");
}

#[test]
fn a_context_value_nested_at_run_time() {
    let library = body("set context.v [context.v]")
        + "file_template\nwrite (len (toJSONIndent context) > 0 and context.v == context.v)\nend";
    assert_eq!(run(&library, &"go\n".repeat(500)).unwrap(), "true");
    assert_refused(run(&library, &"go\n".repeat(50_000)), Code::Nesting, "512");
    assert_refused(run(&body(&format!("set context{} 1", ".a".repeat(20_000))), "go"), Code::Nesting, "512");
}

#[test]
fn values_that_explode() {
    let start = "context\n s ab\n l [1]\nend\n";
    for statement in [
        "set context.s (context.s + context.s)",
        "set context.s \"${context.s}${context.s}\"",
        "set context.l (concat context.l context.l)",
        "set context.s (replace \"a\" context.s context.s + \"a\")",
        "write (indent 9000000000000000000 \"x\")",
        "write (split (indent 5000000 \"x\") \"\")",
    ] {
        assert_refused(
            run(&(start.to_owned() + &body(statement)), &"go\n".repeat(100)),
            Code::Limit,
            "Limits::memory_bytes",
        );
    }
    let shared = start.to_owned() + &body("set context.l [context.l context.l]");
    for expression in ["context.l == context.l", "unique context.l", "context.l", "toYAML context.l"] {
        let library = format!("{shared}file_template\nwrite ({expression})\nend");
        assert_refused(run_within(300_000, &library, &"go\n".repeat(100)), Code::Limit, "Limits::steps");
    }
    let loops = "for x in [1 2 3 4 5 6 7 8 9]\n".repeat(20) + &"end\n".repeat(20);
    assert_refused(run_within(300_000, &body(&loops), "go"), Code::Limit, "Limits::steps");
    assert_refused(run("type T\npattern \"((a{999}){999}){999}\"\nend", ""), Code::Declaration, "limit");
}

#[test]
fn growing_the_context_is_linear() {
    let (rounds, script) = (100_000, "go\n".repeat(100_000));
    for statement in [
        "prepend context.v 1",
        "set context.v (context.v + \"x\")",
        "set context.v \"${context.v}x\"",
        "let before = context.v\nset context.v (before + \"x\")",
        "let before = context.v\nif len before >= 0\nappend context.v 1\nend",
        "for key in [line]\nlet seen = context.m\nif not seen[key]\nset context.m[key] true\nappend context.v 1\nend\nend",
    ] {
        let library = format!("context\n v \"\"\nend\n{}file_template\nwrite (len context.v)\nend", body(statement));
        assert_eq!(run_within(60 * rounds, &library, &script).unwrap(), rounds.to_string(), "{statement}");
    }
}

#[test]
fn thousands_of_errors_are_linear() {
    let library = body("arg capture x int");
    for line in ["nope\n", "go (\n", "go \"\n", "nope\n  nope\n"] {
        let error = run_within(2_000_000, &library, &line.repeat(20_000)).unwrap_err();
        assert!(!error.has(Code::Limit) && error.omitted() > 0, "{line:?}: {error}");
    }
}

#[test]
fn includes_and_imports_that_fan_out() {
    let mut sandbox = Sandbox::new().with("40.txt", "go\n").with("40.capy", body("write 1"));
    for level in 0..40 {
        let next = level + 1;
        sandbox = sandbox.with(format!("{level}.txt"), format!("use \"{next}.txt\"\n").repeat(2));
        sandbox = sandbox
            .with(format!("{level}.capy"), format!("import {next}.capy\n").repeat(2) + "preprocess\ninclude use\nend");
    }
    let library = on_a_small_stack(|| Library::from_file(sandbox.path("0.capy"))).unwrap();
    assert_eq!(library.run("use \"37.txt\"").unwrap(), "1".repeat(8));
    let job = library.job().limits(Limits { script_bytes: 1 << 20, ..Limits::default() });
    assert_refused(job.run("use \"0.txt\"").map(|_| String::new()), Code::Limit, "Limits::script_bytes");
}

#[test]
fn prose_in_a_tail_is_taken_as_typed() {
    let library = "comments\nline //\nend\n".to_owned() + &body("arg capture text tail\nwrite `${text}|`");
    for prose in ["it's the dogs' day", "'tis the '90s", "rock 'n roll", "smile :) or :-( [1", "naïve 日本語 }"] {
        assert_eq!(run(&library, &format!("go {prose}  // a ` in a comment\ngo x")).unwrap(), format!("{prose}|x|"));
    }
}

#[test]
fn a_library_of_broken_lines_is_given_up_on() {
    for (start, line) in [("function f\n", "write (((\n"), ("", "nonsense\n"), ("context\n", "a [[[\n")] {
        let limits = Limits { errors: 1000, ..Limits::default() };
        let error = Library::builder().limits(limits).load(start.to_owned() + &line.repeat(20_000)).unwrap_err();
        let last = error.diagnostics().last().unwrap();
        assert!(last.message.contains("the rest is not read") && last.labels[0].position.line < 600, "{last:?}");
    }
}

#[test]
fn spare_room_in_large_strings_does_not_use_up_the_limit() {
    let library = body("append context.kept `${indent 1100000 \"x\"}${indent 1100000 \"y\"}`")
        + "file_template\nwrite (len context.kept)\nend";
    assert_eq!(run(&library, &"go\n".repeat(6)).unwrap(), "6");
}

const COUNTED: &str =
    "function f\n arg capture n int\n arg capture text word\n write (regex_match text \"^a{${n}}$\")\nend";

#[test]
fn a_computed_pattern_is_compiled_once() {
    let script = "f 900 aaa\nf 3 aaa\n".repeat(500);
    assert_eq!(run_within(200_000, COUNTED, &script).unwrap(), "falsetrue".repeat(500));
}

#[test]
fn more_computed_patterns_than_are_kept_still_match_rightly() {
    let script: String = (0..300).map(|round| format!("f {} aaa\n", round % 100)).collect();
    let expected: String = (0..300).map(|round| (round % 100 == 3).to_string()).collect();
    assert_eq!(run(COUNTED, &script).unwrap(), expected);
}
