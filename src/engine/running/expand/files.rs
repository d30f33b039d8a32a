//! Runs the file blocks, once the whole script has been evaluated.

use super::{Expander, Expansion, Frame, Inside};
use crate::engine::ground::diagnostic::Fallible;
use crate::engine::ground::limits::Lease;
use crate::engine::ground::output::{Output, OutputFile, Paths};
use crate::engine::ground::value::Value;
use crate::engine::reading::program::FileBlock;
use crate::engine::reading::program::body::{Body, Expr, Part};

/// What one more file costs to keep track of, beyond its text.
const BYTES_PER_FILE: usize = 1024;

impl Expansion<'_> {
    pub fn finish(self, frees_values: bool) -> Fallible<Output> {
        if !frees_values {
            std::mem::forget(self.expander.context.clone());
        }
        let Self { mut expander, out, children } = self;
        let program = expander.script.program;
        let mut paths = Paths::new(expander.script.sources);
        let main_path =
            program.settings.output_file.as_ref().map(|path| paths.main(&path.text, path.span)).transpose()?;
        let mut output = Output { main_path, ..Output::default() };
        if program.file_template.is_none() && program.files.is_empty() {
            output.main = Some(out.into_string());
            return Ok(output);
        }
        let inside = Inside { body: out.into_text()?, children: children.map(Value::from) };
        let frame = Frame { inside: Some(&inside), ..Frame::default() };
        let mut held = Lease::new(expander.budget);
        if let Some(template) = &program.file_template {
            expander.allot(template.slots)?;
            output.main = Some(
                expander
                    .file_text(template, &frame, &mut held)
                    .map_err(|problem| problem.within("in `file_template`"))?,
            );
        }
        for block in &program.files {
            expander.variables.clear();
            expander.allot(block.body.slots)?;
            let mut add = |expander: &mut _| {
                Expander::file(expander, block, &frame, &mut paths, &mut held).map(|file| output.files.push(file))
            };
            let added = expander.in_mode(false, |expander| {
                block.each.as_ref().map(|each| expander.visit(each, &frame, &mut add)).unwrap_or_else(|| add(expander))
            });
            added.map_err(|problem| {
                problem.or_at(block.name.span).within(format_args!("in file `{}`", block.name.text))
            })?;
        }
        Ok(output)
    }
}

impl<'a> Expander<'a> {
    fn file(
        &mut self,
        block: &'a FileBlock,
        frame: &Frame<'_, 'a>,
        paths: &mut Paths<'_>,
        held: &mut Lease<'a>,
    ) -> Fallible<OutputFile> {
        let path = self.value(&block.path, frame)?.into_text(self.budget)?;
        held.grow(BYTES_PER_FILE + path.as_str().len())?;
        let path = paths.file(path.as_str(), &spelled_text(&block.path), block.name.span)?;
        let text = self.in_mode(self.script.program.escapes_html_in(path.as_str()), |expander| {
            expander.file_text(&block.body, frame, held)
        })?;
        Ok(OutputFile { path, text, marks: block.marks })
    }

    fn file_text(&mut self, body: &'a Body, frame: &Frame<'_, 'a>, held: &mut Lease<'a>) -> Fallible<String> {
        let out = self.write_file(&body.statements, frame)?;
        let text = out.into_string();
        held.grow(text.len()).map(|()| text)
    }
}

/// A path as the library spells it, with a NUL, which no path can hold, for each hole.
fn spelled_text(path: &Expr) -> String {
    match path {
        Expr::Template(parts) => {
            parts.iter().map(|part| if let Part::Text(text) = part { &**text } else { "\0" }).collect()
        }
        Expr::Text(text) => text.to_string(),
        _ => String::new(),
    }
}
