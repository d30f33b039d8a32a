//! What a library says about itself, its lints and its open holes.

mod bounds;
mod describe;
mod flow;
mod lints;
mod places;
mod sealed;

use capy::Library;

#[track_caller]
fn load(text: &str) -> Library {
    Library::new(text).unwrap_or_else(|error| panic!("{error}\nin\n{text:.2000}"))
}

/// The captures of a library's open holes, in order.
#[track_caller]
fn open_captures(text: &str) -> Vec<String> {
    load(text).open_holes().into_iter().map(|hole| hole.capture).collect()
}

/// A library with one function, whose capture `x` has this type or these rules, and which writes this template.
fn one_function(extension: &str, kind: &str, template: &str) -> String {
    let (declared, kind) =
        if kind.contains(' ') { (format!("type t\n{kind}\nend"), "t") } else { (String::new(), kind) };
    format!("extension {extension}\n{declared}\nfunction f\n arg capture x {kind}\n template\n{template}\n end\nend\n")
}

/// Checks where each template's free text lands unescaped; `""` stands for nowhere.
#[track_caller]
fn assert_places(extension: &str, kind: &str, cases: &[(&str, &str)]) {
    let wrong = cases.iter().filter_map(|&(template, expected)| {
        let holes = load(&one_function(extension, kind, template)).open_holes();
        let found = holes.first().map_or("", |hole| hole.place);
        (found != expected)
            .then(|| format!("{extension}, {kind}: {template}\n  expected {expected:?}, found {found:?}"))
    });
    let wrong: Vec<String> = wrong.collect();
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}
