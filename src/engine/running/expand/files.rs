//! Runs the file blocks, once the whole script has been evaluated.

use super::{Expander, Expansion, Frame, Inside};
use crate::engine::ground::diagnostic::Fallible;
use crate::engine::ground::escaping::{Judge, OutputKind, PATH};
use crate::engine::ground::limits::Lease;
use crate::engine::ground::output::{Output, OutputFile, Paths};
use crate::engine::ground::value::{Buffer, List, Offset, Value};
use crate::engine::reading::program::FileBlock;
use crate::engine::reading::program::body::Body;

/// What one more file costs to keep track of, beyond its text.
const BYTES_PER_FILE: usize = 1024;

impl<'a> Expansion<'a> {
    pub fn finish(self, frees_values: bool) -> Fallible<Output> {
        if !frees_values {
            std::mem::forget(self.expander.context.clone());
        }
        let Self { mut expander, out, children } = self;
        let output = Self::outputs(&mut expander, out, children)?;
        expander.refuse_risks().map(|()| output)
    }

    /// The documents of a trial, each with the path of its file.
    pub fn finish_trial(self) -> Fallible<Vec<(Value<'a>, String)>> {
        let Self { mut expander, out, children } = self;
        Self::outputs(&mut expander, out, children)?;
        Ok(expander.pending.kept.unwrap_or_default())
    }

    fn outputs(expander: &mut Expander<'a>, out: Buffer<'a>, children: Option<List<'a>>) -> Fallible<Output> {
        let program = expander.script.program;
        let mut paths = Paths::new(expander.script.sources);
        let main_path =
            program.settings.output_file.as_ref().map(|path| paths.main(&path.text, path.span)).transpose()?;
        let mut output = Output { main_path, ..Output::default() };
        if program.file_template.is_none() && program.files.is_empty() {
            output.main = Some(expander.settle(out, None)?);
            return Ok(output);
        }
        let inside = Inside { body: out.into_text()?, children: children.map(Value::from) };
        let frame = Frame { inside: Some(&inside), ..Frame::default() };
        let emitted = expander.emitted_since(Default::default())?;
        let mut held = Lease::new(expander.budget);
        if let Some(template) = &program.file_template {
            expander.begin_file(template, &emitted)?;
            // The word would mean nothing to the author of a script that is at fault.
            let text = expander.file_text(template, None, &frame, &mut held).map_err(|problem| {
                if problem.span().file == expander.script.file { problem } else { problem.within("in `file_template`") }
            });
            output.main = Some(text?);
        }
        for block in &program.files {
            expander.begin_file(&block.body, &emitted)?;
            let mut add = |expander: &mut _| {
                Expander::file(expander, block, &frame, &mut paths, &mut held).map(|file| output.files.push(file))
            };
            let added = expander.in_mode(false, |expander| {
                block.each.as_ref().map(|each| expander.visit(each, &frame, &mut add)).unwrap_or_else(|| add(expander))
            });
            added.map_err(|problem| match expander.is_error_placed {
                true => problem,
                false => problem.or_at(block.name.span).within(format_args!("in file `{}`", block.name.text)),
            })?;
        }
        output.main.take_if(|text| text.is_empty() && !output.files.is_empty());
        expander.refuse_unspent_edits().map(|()| output)
    }
}

impl<'a> Expander<'a> {
    fn begin_file(&mut self, body: &Body, emitted: &Value<'a>) -> Fallible<()> {
        self.variables.clear();
        self.allot(body.slots)?;
        if let Some(slot) = body.emitted {
            self.variables[slot as usize] = emitted.clone();
        }
        Ok(())
    }

    fn file(
        &mut self,
        block: &'a FileBlock,
        frame: &Frame<'_, 'a>,
        paths: &mut Paths<'_>,
        held: &mut Lease<'a>,
    ) -> Fallible<OutputFile> {
        let path = self.value(&block.path, frame)?.into_text(self.budget)?;
        held.grow(BYTES_PER_FILE + path.as_str().len())?;
        if self.script.program.escaping.is_sealed {
            self.escape(&PATH, path.clone().into_buffer(self.budget, false)?)?;
        }
        let path = paths.file(path.as_str(), &block.spelled_path(), block.name.span)?;
        let text = self.in_mode(self.script.program.escaping.escapes_html(Some(path.as_str())), |expander| {
            expander.file_text(&block.body, Some(path.as_str()), frame, held)
        })?;
        Ok(OutputFile { path, text, marks: block.marks })
    }

    fn file_text(
        &mut self,
        body: &'a Body,
        path: Option<&str>,
        frame: &Frame<'_, 'a>,
        held: &mut Lease<'a>,
    ) -> Fallible<String> {
        let start = self.pending.start();
        let mut out = self.write_file(&body.statements, frame)?;
        self.release_file(start, path.unwrap_or_default(), &mut out)?;
        let text = self.settle(out, path)?;
        held.grow(text.len()).map(|()| text)
    }

    /// The final text of an output, in which script text is escaped for where it has landed.
    fn settle(&self, out: Buffer<'a>, path: Option<&str>) -> Fallible<String> {
        let escaping = &self.script.program.escaping;
        let kind = escaping.kind(path, out.library_stretches().next().unwrap_or_default());
        if escaping.judges(kind) { self.escape(kind, out) } else { Ok(out.into_string()) }
    }

    fn escape(&self, kind: &'static OutputKind, out: Buffer<'a>) -> Fallible<String> {
        let locate = |origin: Offset| {
            let start = origin as usize;
            let line = self.script.text.get(start..).and_then(|rest| rest.lines().next());
            self.script.span(line.map_or(0..0, |line| start..start + line.trim_end().len()))
        };
        Judge { kind, only_checks: self.script.program.escaping.is_off, locate: &locate }.settle(out)
    }
}
