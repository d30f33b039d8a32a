//! `api LIBRARY SCRIPT` prints the median seconds of pest's bare parse of the main file, of loading and of running.
//!
//! `LIBRARY` is a path, or the name of a bundled library.

use std::error::Error;
use std::hint::black_box;
use std::time::{Duration, Instant};
use std::{env, fs};

use capy::{Library, Limits, Source};
use pest::Parser;

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

#[derive(pest_derive::Parser)]
#[grammar = "../../grammar/library.pest"]
struct Grammar;

fn main() -> Result<(), Box<dyn Error>> {
    let [library, script] = &env::args().skip(1).collect::<Vec<_>>()[..] else { return Err("name two files".into()) };
    let source = if library.contains('/') { fs::read_to_string(library)?.into() } else { Source::bundled(library)? };
    let script = fs::read_to_string(script)?;
    let load = || Library::builder().limits(Limits::COMMAND_LINE).load(source.clone());
    let library = load()?;
    library.job().run(&script)?;
    let parse = median(|| Grammar::parse(Rule::library, source.text()).is_ok());
    println!("{parse} {} {}", median(load), median(|| library.job().run(&script)));
    Ok(())
}

fn median<T>(work: impl Fn() -> T) -> f64 {
    let (started, mut times) = (Instant::now(), Vec::new());
    while started.elapsed() < Duration::from_millis(400) {
        let start = Instant::now();
        let result = black_box(work());
        times.push(start.elapsed());
        drop(result);
    }
    times.sort();
    times[times.len() / 2].as_secs_f64()
}
