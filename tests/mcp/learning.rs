//! What a model is told at first, and how it gets the rest.

use serde_json::json;

use super::client::Client;
use crate::support::Sandbox;

fn library_of(functions: usize) -> String {
    let function = |number| format!("# Stép 🎉 {number}.\nfunction step_{number} count:int\nend\n");
    "example\n  step_0 1\nend\n".to_owned() + &(0..functions).map(function).collect::<String>()
}

#[test]
fn a_description_fits_what_clients_show_and_says_how_to_get_the_rest() {
    for (functions, tells_how, is_whole) in [(3, false, true), (80, true, true), (500, true, false)] {
        let sandbox = Sandbox::new().with("steps.capy", library_of(functions));
        let mut client = Client::start(&sandbox, "steps.capy");
        let description = client.tools()[0]["description"].as_str().unwrap().to_owned();
        let brief = sandbox.run("docs steps.capy --brief").succeeds();
        assert!(brief.starts_with("Example:\nstep_0 1\n"));
        assert!(description.encode_utf16().count() <= 4096);
        assert_eq!(description.lines().next().unwrap().contains("help=true"), tells_how);
        assert_eq!(description.contains(&brief), is_whole);
        assert_eq!(description.ends_with("END"), tells_how && is_whole);
        assert_eq!(client.call("steps", json!({"script": "", "help": true})).text(), brief);
    }
}

#[test]
fn help_lists_what_may_come_next_and_writes_nothing() {
    let sandbox = Sandbox::new();
    let mut client = Client::start(&sandbox, "--allow-write .");
    let inputs = json!({"library": library_of(12), "script": "step_0 1\nstep_1", "help": true, "out": "a.txt"});
    let told = client.call("capy_run", inputs).text();
    assert_eq!(told.lines().count(), 3, "{told}");
    assert!(told.contains("step_10 <count: int> — Stép 🎉 10.\n"), "{told}");
    assert!(!sandbox.path("a.txt").exists());
}

#[test]
fn the_skills_are_prompts() {
    let sandbox = Sandbox::new();
    for (arguments, count) in [("", 2), ("page", 1)] {
        let mut client = Client::start(&sandbox, arguments);
        assert_eq!(client.ask("prompts/list", json!({}))["result"]["prompts"].as_array().unwrap().len(), count);
        let prompt = client.ask("prompts/get", json!({"name": "capy-mcp"}));
        assert!(prompt["result"]["messages"][0]["content"]["text"].as_str().unwrap().starts_with("# Using Capy"));
        assert_eq!(client.ask("prompts/get", json!({"name": "none"}))["error"]["code"], -32602);
    }
}
