//! `api LIBRARY [SCRIPT]` prints, in seconds, the fastest of many runs of pest's bare parse, of loading and of running.

use std::error::Error;
use std::hint::black_box;
use std::time::{Duration, Instant};
use std::{env, fs};

use pest::Parser;

#[derive(pest_derive::Parser)]
#[grammar = "../../grammar/library.pest"]
struct Grammar;

fn main() -> Result<(), Box<dyn Error>> {
    let mut texts = env::args().skip(1).map(fs::read_to_string);
    let text = texts.next().ok_or("name a library")??;
    let script = texts.next().transpose()?.unwrap_or_default();
    let load = || capy::Library::builder().limits(capy::Limits::COMMAND_LINE).load(&text);
    let library = load()?;
    library.job().run(&script)?;
    let parse = fastest(|| Grammar::parse(Rule::library, &text).is_ok());
    println!("{parse} {} {}", fastest(load), fastest(|| library.job().run(&script)));
    Ok(())
}

fn fastest<T>(work: impl Fn() -> T) -> f64 {
    let (started, mut best) = (Instant::now(), Duration::MAX);
    while started.elapsed() < Duration::from_millis(400) {
        let start = Instant::now();
        let result = black_box(work());
        best = best.min(start.elapsed());
        drop(result);
    }
    best.as_secs_f64()
}
