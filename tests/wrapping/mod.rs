//! Wrapping servers, as far as it needs no other program. `tests/interop/wrap` has real servers and faulty ones.

mod commands;
mod configs;
mod plans;
mod scripts;
mod sources;

use capy::adapter::Toolset;

/// Tools whose names, descriptions and schemas are hard to write down.
fn awkward() -> Toolset {
    let tools = serde_json::from_str(include_str!("awkward-tools.json")).unwrap();
    Toolset::from_tools("awkward", "Tools with \"odd\" names.\nend", tools).unwrap()
}
