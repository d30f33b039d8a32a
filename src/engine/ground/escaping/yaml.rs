//! Follows YAML, whose quotes and brackets count only at the start of a value, and whose blocks end by their indent.

use super::Rewriter;
use super::landing::comments::{cleaned, continued};
use super::landing::values::{ValueFormat, ValueWriter, YAML_SINGLE, is_fragment};
use super::landing::{Decision, Objection, Replacement, content_of};
use super::piece::Piece;
use super::quoting::Around;
use super::scanner::{first_line, indentation, last_line};
use super::syntax::data::JSON_TEXT;
use crate::engine::ground::data::scalar::{is_plain_yaml, needs_escape};
use crate::engine::ground::diagnostic::Fallible;

#[derive(Clone, Copy, PartialEq, Eq)]
enum YamlState {
    /// Where a key or a value may start.
    Between,
    Plain,
    /// The name of an anchor, an alias or a tag.
    Property,
    Quoted(u8),
    Comment,
    /// The rest of the line that opens a block scalar.
    Header,
    /// With the indent of its content, once a line has shown it.
    Block(Option<usize>),
}

struct Yaml {
    at: usize,
    state: YamlState,
    /// Where the current scalar starts, or its content if it is quoted.
    start: usize,
    line_start: usize,
    flow_depth: usize,
    /// The column of the key or the dash that the current value belongs to.
    parent: Option<usize>,
    /// Whether the last value was plain and ended with its line, so that a deeper line continues it.
    may_continue: bool,
    is_continued: bool,
    /// The indent that the header of a block scalar gives.
    given_indent: Option<usize>,
    is_escaping: bool,
}

/// Reads a whole output, or the front matter of one.
pub(super) fn read(reader: &mut Rewriter<'_, '_, '_>, is_front_matter: bool) -> Fallible<()> {
    let mut yaml = Yaml {
        at: 0,
        state: YamlState::Between,
        start: 0,
        line_start: 0,
        flow_depth: 0,
        parent: None,
        may_continue: false,
        is_continued: false,
        given_indent: None,
        is_escaping: false,
    };
    loop {
        if is_front_matter && let Some(end) = reader.draft.library_text().find("\n---\n") {
            return reader.draft.keep_up_to(reader.draft.done() + end + "\n---\n".len());
        }
        let Some(piece) = reader.draft.next_piece()? else { return Ok(()) };
        reader.draft.keep_up_to(piece.bytes.start)?;
        yaml.read(reader.draft.written());
        let (verdict, place) = yaml.land(&piece, reader);
        // Only a plain scalar is rewritten from its start, so only that is read again.
        let is_token = matches!(yaml.state, YamlState::Between | YamlState::Plain);
        let start = if yaml.state == YamlState::Plain { yaml.start } else { yaml.at };
        if !reader.apply(&piece, verdict, (place, false))? {
            let written = reader.draft.written();
            if is_token {
                (yaml.state, yaml.at) = (YamlState::Between, start);
            } else {
                yaml.line_start = written[yaml.at..].rfind('\n').map_or(yaml.line_start, |at| yaml.at + at + 1);
                yaml.at = written.len();
                yaml.is_escaping = false;
                if yaml.state == YamlState::Comment && written.ends_with('\n') {
                    yaml.state = YamlState::Between;
                }
            }
        }
    }
}

impl Yaml {
    fn read(&mut self, text: &str) {
        let bytes = text.as_bytes();
        self.is_escaping = false;
        while let Some(&byte) = bytes.get(self.at) {
            let (at, next) = (self.at, bytes.get(self.at + 1).copied());
            let is_blank_next = next.is_some_and(|next| next.is_ascii_whitespace());
            self.at += 1;
            match (self.state, byte) {
                (YamlState::Quoted(b'"'), b'\\') if next == Some(b'\n') => {}
                (YamlState::Quoted(b'"'), b'\\') => {
                    (self.at, self.is_escaping) = (bytes.len().min(at + 2), next.is_none())
                }
                (YamlState::Quoted(b'\''), b'\'') if next == Some(b'\'') => self.at += 1,
                (YamlState::Quoted(quote), _) if byte == quote => {
                    (self.state, self.start) = (YamlState::Between, self.start - 1)
                }
                (_, b'\n') => self.next_line(),
                (YamlState::Block(indent), _) if byte != b' ' && byte != b'\r' => {
                    if self.enters_block(indent, bytes, at) {
                        self.at = memchr::memchr(b'\n', &bytes[at..]).map_or(bytes.len(), |length| at + length);
                    } else {
                        self.at = at;
                    }
                }
                (YamlState::Header, b'1'..=b'9') if !bytes[self.start..at].contains(&b' ') => {
                    self.given_indent = Some(self.parent.unwrap_or(0) + usize::from(byte - b'0'));
                }
                (YamlState::Property, b' ' | b',' | b']' | b'}') => (self.state, self.at) = (YamlState::Between, at),
                (YamlState::Plain, b'#') if bytes[at - 1].is_ascii_whitespace() => self.state = YamlState::Comment,
                (YamlState::Between, b'#') => self.state = YamlState::Comment,
                (YamlState::Plain | YamlState::Between, b':')
                    if is_blank_next || (self.flow_depth > 0 && self.state == YamlState::Between) =>
                {
                    self.state = YamlState::Between;
                    self.adopt(self.start);
                }
                (YamlState::Plain | YamlState::Between, b',' | b']' | b'}') if self.flow_depth > 0 => {
                    self.state = YamlState::Between;
                    self.flow_depth -= usize::from(byte != b',');
                }
                (YamlState::Between, b' ' | b'\t' | b'\r') => {}
                (YamlState::Between, _) => self.begin(bytes, at, is_blank_next),
                _ => {}
            }
        }
    }

    fn next_line(&mut self) {
        self.line_start = self.at;
        match self.state {
            YamlState::Header => self.state = YamlState::Block(self.given_indent),
            YamlState::Block(_) | YamlState::Quoted(_) => {}
            YamlState::Between => {}
            state => (self.state, self.may_continue) = (YamlState::Between, state == YamlState::Plain),
        }
    }

    /// Whether the text at `at` belongs to the block scalar, which ends if not.
    fn enters_block(&mut self, indent: Option<usize>, bytes: &[u8], at: usize) -> bool {
        let column = bytes[self.line_start..at].iter().take_while(|byte| **byte == b' ').count();
        let is_inside = indent.map_or(self.parent.is_none_or(|parent| column > parent), |indent| column >= indent);
        self.state = if is_inside { YamlState::Block(indent.or(Some(column))) } else { YamlState::Between };
        is_inside
    }

    fn adopt(&mut self, start: usize) {
        if self.flow_depth == 0 {
            self.parent = Some(start.saturating_sub(self.line_start));
        }
        self.may_continue = false;
    }

    fn continues_at(&self, at: usize) -> bool {
        self.may_continue && self.flow_depth == 0 && self.parent.is_some_and(|parent| at - self.line_start > parent)
    }

    fn begin(&mut self, bytes: &[u8], at: usize, is_blank_next: bool) {
        self.is_continued = self.continues_at(at);
        (self.start, self.may_continue) = (at, false);
        match bytes[at] {
            _ if self.is_continued => self.state = YamlState::Plain,
            b'-' | b'?' if is_blank_next => self.adopt(at),
            b'-' if at == self.line_start && matches!(bytes[at..], [b'-', b'-', b'-', b' ' | b'\n' | b'\r', ..]) => {
                (self.at, self.parent, self.flow_depth) = (at + 3, None, 0);
            }
            quote @ (b'"' | b'\'') => (self.state, self.start) = (YamlState::Quoted(quote), at + 1),
            b'[' | b'{' => self.flow_depth += 1,
            b'|' | b'>' if self.flow_depth == 0 => (self.state, self.given_indent) = (YamlState::Header, None),
            b'&' | b'*' | b'!' => self.state = YamlState::Property,
            _ => self.state = YamlState::Plain,
        }
    }

    fn land<'t>(
        &mut self,
        piece: &Piece<'t>,
        reader: &Rewriter<'_, 't, '_>,
    ) -> (Decision<Replacement<'static>>, &'static str) {
        let (before, after) = (reader.draft.written(), &reader.draft.source()[piece.bytes.end..]);
        let text = |text: String| Replacement::Text { text: text.into(), replaced: piece.bytes.clone() };
        if let YamlState::Block(indent) = self.state {
            // The lines of a body bring their own indent.
            let own =
                if piece.is_code() && before.len() == self.line_start { indentation(&piece.laid_out) } else { "" };
            let line = [&before[self.line_start..before.floor_char_boundary(self.line_start + 512)], own].concat();
            let is_first = indent.is_none();
            let line_start = std::mem::take(&mut self.line_start);
            let is_inside = self.enters_block(indent, line.as_bytes(), line.len());
            self.line_start = line_start;
            if let (true, YamlState::Block(Some(indent))) = (is_inside, self.state) {
                return (
                    in_block(piece, indent, indentation(&line).len(), is_first, after).map(text),
                    "a YAML block scalar",
                );
            }
        }
        match self.state {
            YamlState::Quoted(quote) => {
                let (quoting, close) = if quote == b'"' { (JSON_TEXT, "\"") } else { (YAML_SINGLE, "'") };
                let around = Around { before: &before[self.start..], after, close, outer: &[] };
                let written = match content_of(piece, around) {
                    _ if self.is_escaping => {
                        Err(Objection::new("the library writes a backslash right before it: write two"))
                    }
                    (_, Some(spelled)) if quoting.reads(spelled, around) => Ok(spelled.to_owned()),
                    (value, _) => quoting.write(&value, around).map(Into::into).map_err(|character| {
                        Objection::of(character, "have the library write double quotes around it, or none")
                    }),
                };
                (written.map(text), "YAML's quotes")
            }
            YamlState::Comment => {
                let marker = format!("{}#", indentation(last_line(before)));
                (Ok(text(continued(&cleaned(&piece.text), Some(&marker), piece.is_code()))), "a comment")
            }
            YamlState::Header if first_line(&before[self.start..]).contains('#') => {
                (Ok(text(continued(&cleaned(&piece.text), None, piece.is_code()))), "a comment")
            }
            YamlState::Header | YamlState::Property => {
                let is_name = piece.text.chars().all(|it| it.is_alphanumeric() || "_-./".contains(it));
                let verdict =
                    (is_name || piece.is_code()).then(|| Replacement::Code(piece.laid_out.to_string().into()));
                (verdict.ok_or_else(|| Objection::new("only a name can stand there")), "a YAML anchor, tag or header")
            }
            _ => (self.in_plain(piece, reader, after), "YAML"),
        }
    }

    fn in_plain<'t>(
        &mut self,
        piece: &Piece<'t>,
        reader: &Rewriter<'_, 't, '_>,
        after: &str,
    ) -> Decision<Replacement<'static>> {
        let (before, is_in_flow) = (reader.draft.written(), self.flow_depth > 0);
        let is_started = self.state == YamlState::Plain;
        let is_nothing =
            piece.text.is_empty() && last_line(before).trim().is_empty() && !after.starts_with(':') && !is_in_flow;
        if is_nothing || is_fragment(piece, before, after) {
            return Ok(Replacement::Code(piece.laid_out.to_string().into()));
        }
        let length = if is_started { before.len() - self.start } else { 0 };
        let is_continued = if is_started { self.is_continued } else { self.continues_at(before.len()) };
        self.may_continue = is_continued;
        // The start of this scalar is code, or text that has been written already.
        let is_settled = length > reader.draft.since_last_piece().len();
        let token = reader.draft.token(piece, if is_settled { 0 } else { length }, |text, is_last| {
            let bytes = text.as_bytes();
            (0..bytes.len()).find(|&at| match bytes[at] {
                b'\n' | b'\r' => true,
                b':' => bytes.get(at + 1).map_or(is_last, u8::is_ascii_whitespace),
                b'#' => at > 0 && bytes[at - 1].is_ascii_whitespace(),
                b',' | b']' | b'}' => is_in_flow,
                _ => false,
            })
        });
        let rest = &reader.draft.source()[token.bytes.end..];
        let next_line = rest.strip_prefix('\n').map(|rest| first_line(rest.trim_start_matches('\n')));
        let goes_on = !is_in_flow
            && next_line.zip(self.parent).is_some_and(|(line, parent)| {
                indentation(line).len() > parent && !line.trim().is_empty() && !line.trim().starts_with('#')
            });
        let values =
            ValueWriter::new(ValueFormat::Yaml { is_in_flow }, None).between(&before[..before.len() - length], rest);
        let written = values.token(&token)?;
        let source = &reader.draft.source()[token.bytes.clone()];
        if is_settled || is_continued || (goes_on && written.starts_with('"') && written != source) {
            if !is_plain_yaml(&format!("x {source} x"), is_in_flow)
                || source.ends_with(':')
                || (goes_on && !is_continued && !is_plain_yaml(&format!("{source} x"), false))
            {
                return Err(Objection::new(
                    "it is a part of a plain value that cannot be put in quotes: have the library write the quotes, or a block with `>-`",
                ));
            }
            return Ok(Replacement::Text { text: source.to_owned().into(), replaced: token.bytes });
        }
        Ok(Replacement::Text { text: written.into(), replaced: token.bytes })
    }
}

/// Text for a line with `column` blanks, in a block whose content has `indent`.
fn in_block(piece: &Piece<'_>, indent: usize, column: usize, is_first: bool, after: &str) -> Decision<String> {
    if let Some(character) = piece.text.chars().find(|it| needs_escape(*it) && !"\n\t".contains(*it)) {
        return Err(Objection::of(
            character,
            "have the library write it as a plain value, which is quoted when it must be",
        ));
    }
    let is_deep = |line: &str| line.is_empty() || line.bytes().take_while(|byte| *byte == b' ').count() >= indent;
    if piece.laid_out.len() > piece.text.len() && piece.laid_out.split('\n').skip(1).all(is_deep) && piece.is_code() {
        return Ok(piece.laid_out.to_string());
    }
    let text = if piece.is_spelled() { piece.value() } else { piece.text.clone() };
    if is_first && text.trim_start_matches('\n').starts_with([' ', '\t']) {
        return Err(Objection::of(
            ' ',
            "spaces at its start would be read as the block's indent: leave them out, or have the library write `|2`",
        ));
    }
    let margin = " ".repeat(column);
    let mut out = String::new();
    for line in text.split_inclusive('\n') {
        out.extend([if out.is_empty() || line == "\n" { "" } else { &margin }, line]);
    }
    // What the library writes next on that line must stay in the block.
    let goes_on = text.ends_with('\n') && !piece.is_code() && !after.starts_with('\n') && !after.is_empty();
    Ok(out + if goes_on { &margin } else { "" })
}
