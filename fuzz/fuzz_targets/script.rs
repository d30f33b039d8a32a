//! A library and a script, with a line of `=====` between them, give output or an error, and the same one twice.
#![no_main]

use capy::{Library, Limits};

libfuzzer_sys::fuzz_target!(|text: &str| {
    let Some((library, script)) = text.split_once("\n=====\n") else { return };
    let limits = Limits { steps: 50_000, memory_bytes: 1 << 20, ..Limits::default() };
    let Ok(library) = Library::builder().classic(text.starts_with("#classic")).limits(limits).load(library) else {
        return;
    };
    let outcome = || library.job().run(script).map(|output| format!("{output:?}")).map_err(|error| error.to_string());
    assert_eq!(outcome(), outcome());
});
