//! The job of the MiniJinja contenders.

use std::error::Error;
use std::io::{BufWriter, Write};
use std::{env, fs, io, process};

/// Renders the template that the first argument names, from the JSON file that the second does, to standard output.
pub fn render_with_minijinja() -> Result<(), Box<dyn Error>> {
    let mut paths = env::args().skip(1);
    let mut read = || fs::read_to_string(paths.next().unwrap_or_default());
    let (template, data) = (read()?, read()?);
    let facts: minijinja::Value = serde_json::from_str(&data)?;
    let environment = minijinja::Environment::new();
    let mut out = BufWriter::with_capacity(1 << 16, io::stdout().lock());
    environment.template_from_str(&template)?.render_captured_to(facts.clone(), &mut out)?;
    out.flush()?;
    // Freeing the facts is no part of the job.
    process::exit(0)
}
