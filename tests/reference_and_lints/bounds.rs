//! Large libraries are analysed in full, in time and memory that grow with their size.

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
fn macros_that_double_are_not_followed() {
    let macros = repeated(50, |n| format!("macro m{n} v\n write `${{m{0} v}}${{m{0} v}}`\nend\n", n + 1));
    let library = format!("{macros}macro m50 v\n write v\nend\nfunction f\n arg capture x any\n write (m0 x)\nend");
    assert_eq!(open_captures(&library), ["x"]);
}

#[test]
fn a_long_name_is_not_repeated_for_each_of_many_holes() {
    let captures = repeated(6000, |n| format!(" arg capture c{n} expr\n"));
    let holes = repeated(6000, |n| format!("${{c{n}}} "));
    let library =
        format!("extension sql\nfunction {}\n arg literal f\n{captures} write `{holes}`\nend\n", "n".repeat(100_000));
    let report = load(&library).report();
    assert_eq!(report.open_holes.last().unwrap().to_diagnostic().message, "5000 more open holes are not listed");
    assert!(serde_json::to_string(&report.open_holes).unwrap().len() < 3 * library.len());
    assert!(Library::new(library + "sealed").unwrap_err().to_string().len() < 100_000);
}
