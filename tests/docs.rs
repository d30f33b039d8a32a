//! Runs the examples in README.md, docs/ and skills/. Each page runs from top to bottom in an empty folder.
//!
//! - A block with `file=PATH` in its info string is written there.
//! - A `console` block is a transcript: each `$ ` line is run by `sh`, and the lines after it must be what it prints.
//!   A line `...` stands for any lines.
//! - Any other `capy` block must load as a library.
//!
//! `CAPY_PAGE=tutorial cargo test docs` runs only the pages whose path contains the text.

use std::path::Path;

use pulldown_cmark::{CodeBlockKind, Event, Parser, Tag};
use walkdir::WalkDir;

use crate::support::{Ran, Sandbox};

struct Block {
    line: usize,
    info: String,
    text: String,
}

#[test]
fn examples_give_what_the_pages_say() {
    let (mut faults, mut blocks_run) = (Vec::new(), 0);
    for (path, page) in pages() {
        let sandbox = Sandbox::new();
        for block in blocks(&page) {
            let Some(result) = run(&block, &sandbox) else { continue };
            blocks_run += 1;
            faults.extend(result.err().map(|fault| format!("{path}:{}: {fault}", block.line)));
        }
    }
    assert!(blocks_run > 0 && faults.is_empty(), "{blocks_run} blocks ran\n{}", faults.join("\n\n"));
}

#[test]
fn links_lead_to_files() {
    let mut broken = Vec::new();
    for (path, page) in pages() {
        for event in Parser::new(&page) {
            let Event::Start(Tag::Link { dest_url, .. } | Tag::Image { dest_url, .. }) = event else { continue };
            let file = dest_url.split('#').next().unwrap_or_default();
            if !file.contains(':') && !root().join(&path).parent().unwrap().join(file).exists() {
                broken.push(format!("{path}: {dest_url}"));
            }
        }
    }
    assert!(broken.is_empty(), "{broken:#?}");
}

#[test]
fn an_ellipsis_stands_for_any_lines_and_nothing_else_does() {
    assert!(matches(&["a", "...", "c"], &["a", "c"]) && matches(&["...", "c"], &["c", "b", "c"]));
    assert!(!matches(&["a", "...", "c"], &["a", "c", "d"]) && !matches(&["a"], &["a", "b"]) && !matches(&["a"], &[]));
}

fn root() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR"))
}

fn pages() -> Vec<(String, String)> {
    let files = ["README.md", "docs", "skills"]
        .into_iter()
        .flat_map(|start| WalkDir::new(root().join(start)).sort_by_file_name());
    let paths = files.flatten().map(|file| file.path().strip_prefix(root()).unwrap().display().to_string());
    let filter = std::env::var("CAPY_PAGE").unwrap_or_default();
    let read = |path: String| (path.clone(), std::fs::read_to_string(root().join(path)).unwrap());
    paths.filter(|path| path.ends_with(".md") && path.contains(&filter)).map(read).collect()
}

fn blocks(page: &str) -> Vec<Block> {
    let mut events = Parser::new(page).into_offset_iter();
    let mut blocks = Vec::new();
    while let Some((event, bytes)) = events.next() {
        if let Event::Start(Tag::CodeBlock(CodeBlockKind::Fenced(info))) = event {
            let text = events
                .by_ref()
                .map_while(|(event, _)| if let Event::Text(text) = event { Some(text.to_string()) } else { None });
            blocks.push(Block {
                line: page[..bytes.start].matches('\n').count() + 1,
                info: info.to_string(),
                text: text.collect(),
            });
        }
    }
    blocks
}

/// `None` if the block is of a kind that is not run.
fn run(block: &Block, sandbox: &Sandbox) -> Option<Result<(), String>> {
    if let Some(path) = block.info.split_whitespace().find_map(|word| word.strip_prefix("file=")) {
        sandbox.write(path, &block.text);
        return Some(Ok(()));
    }
    match block.info.split_whitespace().next()? {
        "console" => Some(run_transcript(&block.text, sandbox)),
        "capy" => {
            sandbox.write(".block.capy", &block.text);
            let ran = sandbox.run("check .block.capy");
            Some(if ran.code == Some(0) { Ok(()) } else { Err(ran.stderr) })
        }
        _ => None,
    }
}

fn run_transcript(transcript: &str, sandbox: &Sandbox) -> Result<(), String> {
    let lines: Vec<&str> = transcript.lines().map(str::trim_end).collect();
    for step in lines.chunk_by(|_, next| !next.starts_with("$ ")) {
        let command = step[0].strip_prefix("$ ").ok_or("a transcript starts with `$ `")?;
        let printed = Ran::of(sandbox.command("sh").args(["-c", &format!("exec 2>&1\n{command}")]), "").stdout;
        let expected = step[1..].join("\n");
        let (expected, actual): (Vec<_>, Vec<_>) =
            (expected.trim_end().lines().collect(), printed.trim_end().lines().map(str::trim_end).collect());
        if !matches(&expected, &actual) {
            return Err(format!("`{command}` should print\n{}\nbut printed\n{printed}", expected.join("\n")));
        }
    }
    Ok(())
}

fn matches(expected: &[&str], actual: &[&str]) -> bool {
    match expected {
        [] => actual.is_empty(),
        ["...", rest @ ..] => (0..=actual.len()).any(|skipped| matches(rest, &actual[skipped..])),
        [line, rest @ ..] => actual.first() == Some(line) && matches(rest, &actual[1..]),
    }
}
