//! Works out the kinds of a library's outputs, and which of its captures are code.

use std::collections::BTreeSet;

use regex_syntax::hir::{Class, Hir, HirKind, Look};

use super::Checker;
use crate::engine::ground::diagnostic::{Code, Problem, quoted};
use crate::engine::ground::escaping::OutputKind;
use crate::engine::ground::limits::Tracking;
use crate::engine::ground::value::Marking;
use crate::engine::reading::program::{Builtin, Capture, Escaping, KnownOutput, Program, Type, extension_of};
use crate::engine::reading::syntax::ast::Settings;

/// The owner and the name of each open hole that `sealed except` names.
pub(super) type Waivers<'c> = BTreeSet<(&'c str, &'c str)>;

pub(super) fn waivers(settings: &Settings) -> Waivers<'_> {
    settings.waivers.iter().map(|word| word.text.rsplit_once('.').unwrap_or(("", &word.text))).collect()
}

impl Checker<'_> {
    /// Whether the hole of this name, in what is being checked, may let code in.
    pub(super) fn may_open(&self, name: &str) -> bool {
        let owner = if matches!(self.owner.0, "file" | "file_template") { self.owner.0 } else { self.owner.1 };
        self.library.settings.sealed.is_none() || self.waivers.contains(&(owner, name))
    }

    /// What the text of a capture counts as. A `sealed` library is kept to its word here: nothing is code unless waived.
    pub(super) fn mark(&self, capture: &mut Capture, types: &[Type]) {
        let lineage =
            || std::iter::successors(capture.declared().map(|id| &types[id]), |it| it.base.map(|id| &types[id]));
        let is_listed = lineage().any(|declared| !declared.options.is_empty());
        capture.is_narrow = is_listed || lineage().any(|declared| declared.is_narrow);
        capture.is_sealed = !self.may_open(&capture.name);
        capture.marking = match capture.builtin() {
            Some(Builtin::Expr) if self.classic => Marking::Output,
            _ if self.classic => Marking::Script,
            Some(Builtin::Expr) if !capture.is_sealed => Marking::Expr,
            _ if capture.asks_for_code() && !capture.is_sealed => Marking::Code,
            _ if is_listed => Marking::Code,
            Some(Builtin::DottedIdent) => Marking::Checked,
            _ if capture.is_narrow => Marking::Checked,
            _ => Marking::Bare,
        };
    }

    pub(super) fn escaping(&mut self, program: &Program) -> Escaping {
        let settings = &program.settings;
        let word = settings.escape.as_ref().filter(|word| word.text != "none");
        let directive = word.and_then(|word| OutputKind::named(&word.text)).filter(|kind| kind.is_escaped);
        if let (Some(word), None) = (word, directive) {
            let problem = Problem::new(Code::Syntax, format!("Capy cannot escape for {}", quoted(&word.text)));
            let help = "`escape` takes `none`, or an extension such as `html`, `sql` or `sh`";
            self.report(problem.at(word.span).suggest(&word.text, OutputKind::words().chain(["none"])).help(help));
        }
        let main_path = settings.output_file.as_ref().map_or("", |path| &path.text);
        let extension = settings.extension.as_ref().map(|word| word.text.trim_start_matches('.'));
        let mut escaping = Escaping {
            directive,
            is_off: word.is_none() && (settings.escape.is_some() || self.classic),
            is_classic: self.classic,
            is_sealed: settings.sealed.is_some(),
            main: extension.map_or_else(|| OutputKind::of_path(main_path), OutputKind::named),
            ..Escaping::default()
        };
        let is_conf = escaping.main.is_none() && extension.unwrap_or(extension_of(main_path)) == "conf";
        if is_conf || program.files.iter().any(|file| file.name.text.ends_with(".conf")) {
            program.each_literal(&mut |text| escaping.conf = escaping.conf.or_else(|| OutputKind::of_conf(text)));
            escaping.main = escaping.main.or(escaping.conf.filter(|_| is_conf));
        }
        let mut directive_markers = BTreeSet::<&str>::new();
        for KnownOutput { path, kind, .. } in program.outputs(&escaping) {
            directive_markers.extend(kind.iter().flat_map(|kind| kind.directive_markers));
            let escapes_html = kind.is_none() && !self.classic || escaping.escapes_html(path.as_deref());
            let is_judged =
                kind.map_or(!self.classic && (escaping.is_sealed || !escaping.is_off), |kind| escaping.judges(kind));
            escaping.tracking = Tracking {
                keeps_marks: escaping.tracking.keeps_marks || is_judged || escapes_html || self.has_columns,
                has_columns: self.has_columns,
                minds_names: escaping.tracking.minds_names || self.classic || kind.is_none_or(|kind| kind.minds_names),
                has_markup: escaping.tracking.has_markup || escapes_html,
                has_sealed_data: escaping.tracking.has_sealed_data
                    || (escaping.is_sealed && kind.is_none_or(|kind| kind.minds_names)),
            };
        }
        if !directive_markers.is_empty() {
            // Marking every name is slow, so it is done only if one can follow the start of such a comment.
            program.each_literal(&mut |text| {
                let line = text.rsplit('\n').next().unwrap_or_default();
                escaping.tracking.minds_names |= directive_markers.iter().any(|marker| line.contains(marker));
            });
        }
        escaping
    }
}

/// Whether all that a pattern admits has a shape which its author spelled out: no quote, blank or backslash can stand
/// where a script likes.
pub(super) fn is_narrow(pattern: &Hir) -> bool {
    let looks = pattern.properties();
    looks.look_set_prefix().contains(Look::Start)
        && looks.look_set_suffix().contains(Look::End)
        && !is_free(pattern, false)
}

fn is_free(pattern: &Hir, is_repeated: bool) -> bool {
    let meets = |first: u32, last: u32| {
        first <= u32::from(' ') || "\"'\\`".chars().any(|it| (first..=last).contains(&it.into()))
    };
    match pattern.kind() {
        HirKind::Empty | HirKind::Look(_) => false,
        HirKind::Literal(literal) => is_repeated && literal.0.iter().any(|&byte| meets(byte.into(), byte.into())),
        HirKind::Class(Class::Unicode(class)) => class.iter().any(|it| meets(it.start().into(), it.end().into())),
        HirKind::Class(Class::Bytes(class)) => class.iter().any(|it| meets(it.start().into(), it.end().into())),
        HirKind::Repetition(repeated) => is_free(&repeated.sub, is_repeated || repeated.max != Some(1)),
        HirKind::Capture(group) => is_free(&group.sub, is_repeated),
        HirKind::Concat(parts) | HirKind::Alternation(parts) => parts.iter().any(|part| is_free(part, is_repeated)),
    }
}
