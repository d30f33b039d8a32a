//! Any text is a library or an error, and formatting a library keeps it one.
#![no_main]

use capy::{Library, Limits};

libfuzzer_sys::fuzz_target!(|text: &str| {
    let limits = Limits { steps: 1_000_000, ..Limits::default() };
    let load = |text: &str| Library::builder().classic(text.starts_with("#classic")).limits(limits).load(text);
    let formatted = capy::format(text);
    match load(text) {
        Err(error) => drop(error.to_string()),
        Ok(library) => {
            drop((library.report(), library.markdown()));
            let formatted = formatted.expect("a valid library can be formatted");
            assert_eq!(capy::format(&formatted).ok().as_ref(), Some(&formatted));
            assert!(Library::builder().classic(library.is_classic()).load(&formatted).is_ok());
        }
    }
});
