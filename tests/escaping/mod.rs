//! Script text stays text in every kind of output. `tests/interop/escaping` has real compilers read more of it.

mod places;
mod properties;

use capy::Library;

/// A library whose function `f` captures `v` as this type, or by these rules, and writes this template.
#[track_caller]
fn library(head: &str, kind: &str, template: &str) -> Library {
    let (declared, kind) =
        if kind.contains(' ') { (format!("type t\n{kind}\nend"), "t") } else { (String::new(), kind) };
    let text = format!("{head}\n{declared}\nfunction f\n arg capture v {kind}\n template\n{template}\n end\nend\n");
    Library::new(&text).unwrap_or_else(|error| panic!("{error}\nin\n{text}"))
}
