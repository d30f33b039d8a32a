//! `capy::format` keeps comments, is idempotent and never changes what a library writes.

use capy::{Library, format};
use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::{Config, RngSeed};

use crate::conformance::{assert_all_pass, case, run_in_process};

#[test]
fn layout() {
    let formatted = format(include_str!("messy.capy.txt")).unwrap();
    assert_eq!(format(&formatted).unwrap(), formatted);
    insta::assert_snapshot!(formatted);
}

#[test]
fn conformance_libraries_write_the_same_once_formatted() {
    assert_all_pass(|case, sandbox| {
        // Formatting moves the places that an expected error points at.
        if case.error.is_none() {
            sandbox.write("lib.capy", checked_format(&case.library).unwrap());
        }
        run_in_process(case, sandbox)
    });
}

/// Formats `text` if it has no syntax error, and asserts what holds of every result.
fn checked_format(text: &str) -> Option<String> {
    let formatted = format(text).ok()?;
    assert_eq!(format(&formatted).as_ref(), Ok(&formatted), "formatting {text:?} again changed it");
    let visible = |text: &str| text.replace([' ', '\t', '\r', '\n', '\u{feff}'], "");
    assert_eq!(visible(&formatted), visible(text), "more than blanks changed");
    Some(formatted)
}

/// What the library writes in each dialect, or the kinds of its errors.
fn behaviour(library: &str, script: &str) -> [Result<String, Vec<capy::Code>>; 2] {
    [false, true].map(|classic| {
        let result = Library::builder().classic(classic).load(library).and_then(|library| library.run(script));
        result.map_err(|error| error.diagnostics().iter().map(|diagnostic| diagnostic.code).collect())
    })
}

fn assert_harmless(library: &str, script: &str) {
    if let Some(formatted) = checked_format(library) {
        assert_eq!(behaviour(&formatted, script), behaviour(library, script), "{formatted}");
    }
}

/// Arithmetic and calls in which `~` marks each place where blanks may or may not stand.
fn expression() -> impl Strategy<Value = String> {
    let operand =
        select(&["1", "-2", "n", "context.xs[~0~]", "(~add n~-1~)", "len~[~n~,~-1~]", "(~#c\n~n~|~mul 2~\n\n)"][..]);
    operand.prop_map(String::from).prop_recursive(3, 8, 2, |inner| {
        (inner.clone(), select(&["~+~", "~-~", "~*~", "~-~-~"][..]), inner, any::<bool>()).prop_map(
            |(left, operator, right, is_grouped)| {
                if is_grouped { format!("(~{left}{operator}{right}~)") } else { format!("{left}{operator}{right}") }
            },
        )
    })
}

fn statement() -> impl Strategy<Value = String> {
    let lines = prop::collection::vec(select(&["~", "~a~", "~~# b", "   ~end", "~${~n~}\r~", "~${> n}"][..]), 0..4);
    prop_oneof![
        expression().prop_map(|value| format!("~write {value}~# c~\n~write `;~\n~`\n")),
        expression()
            .prop_map(|value| format!("~let v~=~{value}\n~if v~<~-1~\n~\n~write {{~k~:~v~}}\n~else\n~write 0\n~end\n")),
        lines.prop_map(|lines| format!(
            "template~\n{}end~\n",
            lines.iter().map(|line| format!("{line}\n")).collect::<String>()
        )),
    ]
}

proptest! {
    #![proptest_config(Config { cases: 400, rng_seed: RngSeed::Fixed(7), failure_persistence: None, ..Config::default() })]

    #[test]
    fn any_spacing_of_generated_libraries_is_harmless(
        statements in prop::collection::vec(statement(), 1..4),
        blanks in prop::collection::vec(select(&["", "", " ", " ", "  ", "\t"][..]), 97),
    ) {
        let marked = format!("context\n~xs [~5~]\nend\nfunction f\n~arg capture n int\n{}~end", statements.concat());
        let library: String = marked.split('~').zip(blanks.iter().cycle()).flat_map(|(piece, blank)| [piece, blank]).collect();
        assert_harmless(&library, "f 3");
    }

    #[test]
    fn any_edit_of_a_conformance_library_is_harmless(
        (library, script) in select(case::cases().into_iter().map(|case| (case.library, case.script)).collect::<Vec<_>>()),
        edits in prop::collection::vec((any::<prop::sample::Index>(), select(&[" ", "\t", "\n", "\n\n", " # c\n", "\r", "-", "é"][..])), 1..4),
    ) {
        let mut library = library;
        for (place, text) in edits {
            library.insert_str(library.floor_char_boundary(place.index(library.len() + 1)), text);
        }
        assert_harmless(&library, &script);
    }
}
