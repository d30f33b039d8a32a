//! Large libraries are analysed in full, and hostile ones are given up on.

use capy::Library;

use super::{load, open_captures};

fn repeated(count: usize, piece: impl Fn(usize) -> String) -> String {
    (0..count).map(piece).collect()
}

#[test]
fn three_thousand_nesting_functions_are_not_too_complex() {
    let functions = repeated(3000, |n| {
        format!(
            "function f{n}\n arg literal \"do\"\n arg literal \"w{n}\"\n arg capture text any\n block_dedent\n set context.k{n} text\n \
             write `<p title=\"${{parent.text}} ${{context.k{n}}}\">${{len children}}${{body}}</p>`\nend\n"
        )
    });
    let library = load(&format!("extension html\nsealed\n{functions}"));
    assert_eq!(library.warnings(), []);
}

#[test]
fn macros_that_double_are_followed_once() {
    let macros = repeated(50, |n| format!("macro m{n} v\n write `${{m{0} v}}${{m{0} v}}`\nend\n", n + 1));
    let library = format!("{macros}macro m50 v\n write v\nend\nfunction f\n arg capture x any\n write (m0 x)\nend");
    assert_eq!(open_captures(&library), ["x"]);
}

#[test]
fn what_cannot_be_followed_is_never_called_sealed() {
    let macros =
        repeated(50, |n| format!("macro m{n} v\n write `${{m{0} (v + \"a\")}}${{m{0} (v + \"b\")}}`\nend\n", n + 1));
    let doubling = format!("{macros}macro m50 v\nend\nfunction f\n write (m0 \"\")\nend\n");
    let deep =
        format!("function f\n arg capture v any\n{} write v\nend\n", repeated(20_000, |_| " let v = `a${v}`\n".into()));
    for library in [doubling, deep] {
        assert_eq!(open_captures(&library), [""]);
        assert!(Library::new(library + "sealed").unwrap_err().to_string().contains("too complex"));
    }
}
