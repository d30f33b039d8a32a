//! What holds for every input, tried on the conformance cases and on seeded changes to them.

use capy::{Library, Limits};
use proptest::prelude::*;
use proptest::sample::{Index, select};
use proptest::test_runner::{Config, RngSeed, TestRunner};

use crate::conformance::case::{Case, cases};

const PIECES: &[&str] = &[
    "\n",
    " ",
    "\t",
    "\r",
    "\"",
    "'",
    "`",
    "\\",
    "${",
    "${>",
    "}",
    "{",
    "(",
    ")",
    "[",
    "]",
    ",",
    "=",
    "-",
    "|",
    "#",
    ".",
    "*",
    "+",
    "é",
    "日",
    "\u{feff}",
    "\0",
    "end",
    "\nend\n",
    "\ntemplate\n",
    "\nbare\n",
    "\nblock_dedent\n",
    "\narg flag f\n",
    "\narg option o word\n",
    "\ndefine x\n",
    "context",
    "children",
    "parent",
    "not ",
    "99999999999999999999",
    "-9223372036854775808",
];

/// Everything that a caller can see of a run.
fn outcome(library: &str, script: &str, classic: bool) -> String {
    let limits = Limits { steps: 200_000, memory_bytes: 1 << 20, ..Limits::default() };
    let output =
        Library::builder().classic(classic).limits(limits).load(library).and_then(|library| library.job().run(script));
    output.map_or_else(|error| error.to_string(), |output| format!("{output:?}"))
}

fn is_classic(case: &Case) -> bool {
    case.flags.iter().any(|flag| flag == "--classic")
}

fn runner(cases: u32) -> TestRunner {
    TestRunner::new(Config { cases, rng_seed: RngSeed::Fixed(7), failure_persistence: None, ..Config::default() })
}

fn edited(text: &str, edits: &[(Index, usize, &str)]) -> String {
    let mut text = text.to_owned();
    for (place, cut, piece) in edits {
        let start = text.floor_char_boundary(place.index(text.len() + 1));
        text.replace_range(start..text.floor_char_boundary(start + cut), piece);
    }
    text
}

#[test]
fn no_edit_of_a_library_or_a_script_causes_a_panic_or_names_a_grammar_rule() {
    let cases = cases();
    let edits = |most| prop::collection::vec((any::<Index>(), 0..4usize, select(PIECES)), 0..most);
    let result =
        runner(2500).run(&(any::<Index>(), edits(3), edits(5), any::<bool>()), |(case, library, script, classic)| {
            let case = case.get(&cases);
            let outcome = outcome(&edited(&case.library, &library), &edited(&case.script, &script), classic);
            prop_assert!(
                !["plain_string", "bare_word", "EOI", "line_end"].iter().any(|rule| outcome.contains(rule)),
                "{outcome}"
            );
            Ok(())
        });
    result.unwrap();
}

#[test]
fn any_text_is_a_library_or_an_error_with_a_place() {
    let result = runner(1000).run(&"\\PC{0,40}(\n\\PC{0,20}){0,3}", |text| {
        prop_assert!(
            Library::new(&text).err().is_none_or(|error| error.diagnostics().iter().all(|it| !it.labels.is_empty()))
        );
        Ok(())
    });
    result.unwrap();
}

#[test]
fn the_way_a_file_is_saved_changes_nothing() {
    let clean = |text: &str| !text.contains(['\r', '\u{feff}']);
    for case in cases().iter().filter(|case| clean(&case.library) && clean(&case.script)) {
        let saved = |text: &str| format!("\u{feff}{}", text.replace('\n', "\r\n"));
        let expected = outcome(&case.library, &case.script, is_classic(case));
        assert_eq!(outcome(&saved(&case.library), &saved(&case.script), is_classic(case)), expected, "{}", case.name);
    }
}

#[test]
fn indenting_in_another_way_changes_nothing() {
    // These take the blanks at the start of a line as data.
    let keeps_blanks = |case: &Case| {
        ["block_verbatim", "group_open", "col}", "col ", "define"]
            .iter()
            .any(|word| case.library.contains(word) || case.script.contains(word))
            || case.script.contains(['`', '\t', '\r', '\u{feff}'])
    };
    for case in cases().iter().filter(|case| case.output.is_some() && case.files.is_empty() && !keeps_blanks(case)) {
        let with_tabs = |line: &str| {
            "\t".repeat(line.len() - line.trim_start_matches(' ').len()) + line.trim_start_matches(' ') + " \n"
        };
        let script: String = case.script.lines().map(with_tabs).collect();
        let library = Library::builder().classic(is_classic(case)).load(&case.library).unwrap();
        if let Ok(expected) = library.run(&case.script) {
            assert_eq!(library.run(&script), Ok(expected), "{}", case.name);
        }
    }
}

#[test]
fn fifty_runs_give_one_result() {
    for case in cases().iter().step_by(9) {
        let first = outcome(&case.library, &case.script, is_classic(case));
        assert!((1..50).all(|_| outcome(&case.library, &case.script, is_classic(case)) == first), "{}", case.name);
    }
}
