//! What an embedder relies on beyond the language itself.

use std::cell::RefCell;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use capy::{Cancel, Code, Host, Library, Refusal, Reply, Request};
use serde_json::json;

use crate::support::Sandbox;

const CARD: &str = r#"
extension html
type Tone
    options plain loud
end
export function card
    arg capture title string
    arg capture slug word
    arg option tone Tone default plain
    arg option sizes int+ sep ","
    arg option data any
    arg flag wide
    block_closer end
    write `<div class="${tone}" id="${slug}">${decoded title}${toJSON [sizes data wide]}${body}`
end
function text
    within card
    arg capture words tail
    write `<p>${parent.slug}: ${words}</p>`
end
function end
    write "</div>"
end
"#;

fn call(inputs: serde_json::Value) -> Result<String, capy::Error> {
    Library::new(CARD).unwrap().job().call("card", inputs.as_object().unwrap()).map(|output| output.main.unwrap())
}

#[test]
fn a_call_gives_what_its_statement_would() {
    let script = "card \"A \\\"b\\\"\" x-1 tone=loud sizes=1,2 data={k: [1.5, null]} wide\n    text hi <you>\nend\n";
    let inputs = json!({
        "title": "A \"b\"", "slug": "x-1", "tone": "loud", "sizes": [1, 2.0], "data": {"k": [1.5, null]}, "wide": true,
        "body": "text hi <you>",
    });
    assert_eq!(call(inputs).unwrap(), Library::new(CARD).unwrap().run(script).unwrap());
}

#[test]
fn an_input_stays_a_value() {
    let output = call(json!({"title": "\"\nend\ntext x", "slug": "a wide"})).unwrap();
    assert_eq!(output, "<div class=\"plain\" id=\"a wide\">&quot;\nend\ntext x[null,null,false]</div>");
    for (name, value) in
        [("slug", json!(["a"])), ("tone", json!("odd")), ("sizes", json!([1.5])), ("body", json!("end"))]
    {
        let mut inputs = json!({"title": "t", "slug": "s"});
        inputs[name] = value;
        assert!(call(inputs).unwrap_err().to_string().contains(name), "{name}");
    }
}

#[test]
fn a_library_runs_on_many_threads() {
    let library = Library::new("function n\n    arg capture v int\n    write (v * 2)\nend").unwrap();
    std::thread::scope(|scope| {
        for number in 0..4 {
            let library = &library;
            scope.spawn(move || assert_eq!(library.run(format!("n {number}")).unwrap(), (number * 2).to_string()));
        }
    });
}

#[test]
fn progress_rises_until_a_run_is_cancelled() {
    let (library, cancel, seen) =
        (Library::new("function a\nend").unwrap(), Cancel::default(), RefCell::new(Vec::new()));
    let job = library.job().cancel(cancel.clone()).progress(|steps| {
        seen.borrow_mut().push(steps);
        if seen.borrow().len() == 3 {
            cancel.cancel();
        }
    });
    assert!(job.run("a\n".repeat(100_000)).unwrap_err().is_cancelled());
    assert!(seen.borrow().len() == 3 && seen.borrow().is_sorted_by(|earlier, later| earlier < later));
}

#[test]
fn checking_evaluates_nothing() {
    let library = Library::new("function a\n    error \"evaluated\"\nend").unwrap();
    assert_eq!(library.job().check("a").unwrap(), []);
    assert!(library.job().check("b").unwrap_err().has(Code::NoMatch));
}

#[test]
fn an_error_of_matching_wins_over_an_earlier_run_error() {
    let error = Library::new("function a\n    error \"evaluated\"\nend").unwrap().run("a\nb").unwrap_err();
    assert!(error.has(Code::NoMatch) && !error.has(Code::Run), "{error}");
}

#[test]
fn the_host_is_not_asked_for_a_faulty_script() {
    #[derive(Default)]
    struct Counting(AtomicUsize);
    impl Host for Counting {
        fn answer(&self, _: &Request) -> Result<Reply, Refusal> {
            Ok(Reply::Text(self.0.fetch_add(1, Ordering::Relaxed).to_string()))
        }
    }
    let library = Library::builder().host(Arc::new(Counting::default()));
    let library = library.load("function a\n    write (env \"X\")\nend").unwrap();
    library.run("a\nb").unwrap_err();
    assert_eq!(library.run("a\na").unwrap(), "01");
}

#[test]
fn a_library_from_a_file_imports_from_its_folder_only() {
    let sandbox =
        Sandbox::new().with("in/lib.capy", "import more.capy").with("in/more.capy", "function a\nwrite 1\nend");
    assert_eq!(Library::from_file(sandbox.path("in/lib.capy")).unwrap().run("a").unwrap(), "1");
    let sandbox = sandbox.with("in/out.capy", "import ../secret.capy").with("secret.capy", "hunter2");
    let error = Library::from_file(sandbox.path("in/out.capy")).unwrap_err().to_string();
    assert!(error.contains("outside the workspace") && !error.contains("hunter2"), "{error}");
}

#[test]
fn the_id_follows_the_content_and_the_dialect() {
    let id = |text: &str, classic| Library::builder().classic(classic).load(text).unwrap().id().to_owned();
    assert_eq!(id("name a\n", false), id("\u{feff}name a\r\n", false));
    assert_ne!(id("name a\n", false), id("name b\n", false));
    assert_ne!(id("name a\n", false), id("name a\n", true));
}

#[test]
fn run_refuses_to_drop_files() {
    assert!(Library::new("file \"a\"\nend").unwrap().run("").unwrap_err().has(Code::Usage));
}

#[test]
fn a_script_decides_between_one_text_and_files() {
    let library = capy::Library::new("import \"page\"\n").unwrap();
    assert!(library.run("page \"One\"").unwrap().contains("<h1>One</h1>"));
    let site = "site \"S\"\npage \"One\"\n  text \"a\"\npage \"Two\"\n  text \"b\"\n";
    assert!(library.run(site).unwrap_err().to_string().contains("several files"));
    let output = library.generate(site).unwrap();
    assert_eq!(output.main, None);
    assert_eq!(output.files.iter().map(|file| file.path.as_str()).collect::<Vec<_>>(), ["index.html", "two.html"]);
}
