//! Helpers that read what lies outside the library and its script.

use std::cell::Cell;
use std::path::Path;

use super::Args;
use crate::engine::ground::diagnostic::{Code, Fallible, Problem};
use crate::engine::ground::host::{Fact, Host, Reply, Request};
use crate::engine::ground::source::normalise;
use crate::engine::ground::value::{List, Mark, Text, Value};

/// What a request to the host counts as, since it may take many system calls.
const STEPS_PER_REQUEST: usize = 1000;

/// What follows the script on a command line.
#[derive(Clone, Default)]
pub(crate) struct Arguments {
    words: Vec<String>,
    pub were_read: Cell<bool>,
}

impl Arguments {
    pub fn new(words: Vec<String>) -> Self {
        Self { words, ..Self::default() }
    }

    pub fn read(&self) -> &[String] {
        self.were_read.set(true);
        &self.words
    }
}

/// What whoever started a run has given it.
#[derive(Clone, Copy)]
pub(crate) struct Outside<'a> {
    pub host: &'a dyn Host,
    pub arguments: &'a Arguments,
    /// The script's folder.
    pub folder: Option<&'a Path>,
}

pub(super) fn arg<'a>(args: &Args<'_, 'a>) -> Fallible<Value<'a>> {
    let argument = usize::try_from(args.int(0)).ok().and_then(|index| args.outside.arguments.read().get(index));
    argument.map_or(Ok(Value::output("")), |argument| typed(argument, args))
}

pub(super) fn args<'a>(args: &Args<'_, 'a>) -> Fallible<Value<'a>> {
    List::collect(args.outside.arguments.read().iter().map(|argument| typed(argument, args)), args.budget)
}

/// A copy, since text that is borrowed from outside the script counts as the library's once it is a key.
fn typed<'a>(argument: &str, args: &Args<'_, 'a>) -> Fallible<Value<'a>> {
    Text::copy_of(argument, if argument.is_empty() { Mark::Script } else { Mark::Bare }, args.budget).map(Value::Text)
}

pub(super) fn env<'a>(args: &Args<'_, 'a>) -> Fallible<Value<'a>> {
    ask("env", &Request::Env { name: args.str(0).to_owned() }, args)
}

pub(super) fn read_file<'a>(args: &Args<'_, 'a>) -> Fallible<Value<'a>> {
    let (folder, max_bytes) = (args.outside.folder.map(Path::to_owned), args.budget.limits().memory_bytes);
    ask("read_file", &Request::File { folder, path: args.str(0).to_owned(), max_bytes }, args)
}

pub(super) fn fact<'a>(fact: Fact, args: &Args<'_, 'a>) -> Fallible<Value<'a>> {
    ask(["os", "arch", "cwd", "home_dir"][fact as usize], &Request::System { fact }, args)
}

fn ask<'a>(helper: &str, request: &Request, args: &Args<'_, 'a>) -> Fallible<Value<'a>> {
    args.budget.spend(STEPS_PER_REQUEST);
    let reply = args.outside.host.answer(request);
    let text = match reply
        .map_err(|refusal| Problem::from(refusal.into_diagnostic(Code::Host)).within(format_args!("`{helper}`")))?
    {
        Reply::File(file) => normalise(file.text.into()),
        Reply::Text(text) => text.into(),
    };
    Text::copy_of(&text, Mark::Script, args.budget).map(Value::Text)
}
