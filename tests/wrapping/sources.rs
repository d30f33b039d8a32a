//! The generated library and declarations.

use capy::adapter::Toolset;
use serde_json::json;

use super::awkward;

#[test]
fn library() {
    insta::assert_snapshot!(awkward().manifest().library);
}

#[test]
fn declarations() {
    insta::assert_snapshot!(awkward().manifest().declarations);
}

#[test]
fn the_library_has_one_function_for_each_tool_and_nothing_to_review() {
    let toolset = awkward();
    let library = toolset.library().unwrap();
    let names: Vec<_> = library.describe().functions.into_iter().map(|function| function.name).collect();
    assert_eq!(names[toolset.tools().len()..], ["keep_", "help"]);
    assert_eq!(library.warnings(), []);
    assert!(library.open_holes().is_empty());
}

#[test]
fn the_brief_has_the_opening_sentences_of_a_long_description() {
    let description = format!("Sends mail. It cannot be undone. {}. The last word.", "Very ".repeat(40));
    let tools = json!([{"name": "send", "description": description, "inputSchema": {"type": "object"}}]);
    let toolset = Toolset::from_tools("mail", "", serde_json::from_value(tools).unwrap()).unwrap();
    assert!(toolset.library().unwrap().brief().contains("Sends mail. It cannot be undone …\n"));
    assert!(toolset.manifest().library.contains("last word."));
}

#[test]
fn no_tools_is_an_error() {
    let error = Toolset::from_tools("empty", "", Vec::new()).err().unwrap();
    assert!(error.to_string().contains("has no tools"), "{error}");
}
