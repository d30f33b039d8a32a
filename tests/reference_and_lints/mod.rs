//! What a library says about itself, its lints and its open holes.

mod bounds;
mod describe;
mod lints;
mod sealed;
mod silent;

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
