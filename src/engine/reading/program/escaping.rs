//! The kind of each output of a library, and so how script text is escaped in it.

use std::cell::OnceCell;

use super::body::{Body, Expr, Part, StatementKind};
use super::{FileBlock, Program, extension_of};
use crate::engine::ground::escaping::{OutputKind, UNKNOWN};
use crate::engine::ground::limits::Tracking;

#[derive(Default)]
pub(crate) struct Escaping {
    /// What an `escape` line names.
    pub directive: Option<&'static OutputKind>,
    /// Under `escape none`, and under `--classic` without `escape html`.
    pub is_off: bool,
    pub is_classic: bool,
    pub is_sealed: bool,
    /// The kind of the main output, if `extension` or `output_file` tells it.
    pub main: Option<&'static OutputKind>,
    /// The kind of a `.conf` file, if the library's text tells it.
    pub conf: Option<&'static OutputKind>,
    pub tracking: Tracking,
}

impl Escaping {
    /// By the name of an output. `None` is the main one.
    pub fn named(&self, path: Option<&str>) -> Option<&'static OutputKind> {
        path.map_or(self.main, |path| OutputKind::of_path(path).or(self.conf.filter(|_| extension_of(path) == "conf")))
    }

    /// Whether script text is escaped for markup as soon as it is written.
    pub fn escapes_html(&self, path: Option<&str>) -> bool {
        let by_name = || self.named(path).filter(|_| !self.is_classic);
        !self.is_off && self.directive.or_else(by_name).is_some_and(|kind| kind.is_markup)
    }

    /// The kind of an output that starts with this text of the library's.
    pub fn kind(&self, path: Option<&str>, start: &str) -> &'static OutputKind {
        let named = self.named(path).or_else(|| OutputKind::of_shebang(start));
        match (self.directive, named) {
            (Some(directive), _) if path.is_none() && !directive.is_markup => directive,
            (Some(directive), Some(named)) if directive.is_dialect_of(named) => directive,
            (_, Some(named)) if named.is_escaped => named,
            (directive, named) => directive.or(named).unwrap_or(&UNKNOWN),
        }
    }

    /// Whether an output of this kind is read at all once it is finished.
    pub fn judges(&self, kind: &OutputKind) -> bool {
        !self.is_classic && (self.is_sealed || (kind.is_escaped && !self.is_off))
    }
}

/// One output of a library, as far as it is known without a script.
pub(crate) struct KnownOutput<'p> {
    /// With `x` for each hole. `None` for the main output.
    pub path: Option<String>,
    pub block: Option<&'p FileBlock>,
    /// `None` if a script chooses it.
    pub kind: Option<&'static OutputKind>,
}

impl Program {
    pub fn outputs(&self, escaping: &Escaping) -> Vec<KnownOutput<'_>> {
        let any_shebang = OnceCell::new();
        let kind = |path: Option<&str>, body: Option<&Body>| {
            let mut start = None;
            if escaping.named(path).is_none() {
                body.into_iter()
                    .for_each(|body| body.each_literal(&mut |text| start = start.take().or_else(|| shebang(text))));
                // A function may write the first line.
                let has_start = body.is_some_and(|body| matches!(body.statements.first().map(|it| &it.kind), Some(StatementKind::Write(parts)) if matches!(parts.first(), Some(Part::Text(_)))));
                if start.is_none() && !has_start {
                    let find = || {
                        let mut found = None;
                        self.each_literal(&mut |text| found = found.take().or_else(|| shebang(text)));
                        found
                    };
                    start.clone_from(any_shebang.get_or_init(find));
                }
            }
            escaping.kind(path, &start.unwrap_or_default())
        };
        let has_main = self.file_template.is_some() || self.files.is_empty();
        let main = has_main.then(|| KnownOutput {
            path: None,
            block: None,
            kind: Some(kind(None, self.file_template.as_ref())),
        });
        let files = self.files.iter().map(|block| {
            let spelled = block.spelled_path();
            let name = spelled.rsplit('/').next().unwrap_or_default();
            let is_chosen = name.is_empty() || name.rsplit('.').next().is_some_and(|end| end.contains('\0'));
            let path = spelled.replace('\0', "x");
            KnownOutput {
                kind: (!is_chosen).then(|| kind(Some(&path), Some(&block.body))),
                path: Some(path),
                block: Some(block),
            }
        });
        main.into_iter().chain(files).collect()
    }

    pub fn each_literal(&self, visit: &mut dyn FnMut(&str)) {
        self.bodies().for_each(|body| body.each_literal(visit));
        self.context.iter().for_each(|(_, value)| value.walk(&mut |expr| literals_of(expr, visit)));
    }

    fn bodies(&self) -> impl Iterator<Item = &Body> {
        (self.functions.iter().map(|function| &function.body))
            .chain(self.macros.iter().map(|declared| &declared.body))
            .chain(&self.file_template)
            .chain(self.files.iter().map(|block| &block.body))
    }
}

fn shebang(text: &str) -> Option<String> {
    text.starts_with("#!").then(|| text.lines().next().unwrap_or_default().chars().take(200).collect())
}

impl FileBlock {
    /// The path as the library spells it, with a NUL, which no path can hold, for each hole.
    pub fn spelled_path(&self) -> String {
        match &self.path {
            Expr::Template(parts) => {
                parts.iter().map(|part| if let Part::Text(text) = part { &**text } else { "\0" }).collect()
            }
            path => path.as_text().to_owned(),
        }
    }
}

impl Body {
    fn each_literal(&self, visit: &mut dyn FnMut(&str)) {
        for statement in &self.statements {
            statement.walk(&mut |inner| {
                if let StatementKind::Write(parts) = &inner.kind {
                    literals_among(parts, visit)
                }
            });
        }
        self.walk_exprs(&mut |expr| literals_of(expr, visit));
    }
}

fn literals_of(expr: &Expr, visit: &mut dyn FnMut(&str)) {
    match expr {
        Expr::Text(text) => visit(text),
        Expr::Template(parts) => literals_among(parts, visit),
        _ => {}
    }
}

fn literals_among(parts: &[Part], visit: &mut dyn FnMut(&str)) {
    for part in parts {
        if let Part::Text(text) = part {
            visit(text);
        }
    }
}
