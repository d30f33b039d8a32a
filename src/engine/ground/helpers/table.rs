//! Every built-in helper, one to a row. Nothing else in the crate knows a helper by its name.

use super::Param::{self, Any, Int, List, Map, Printed};
use super::case::Initial;
use super::{
    Action, Compute, Helper, Quirk, Render, case, columns, documents, encode, follow, host, inflect, lists, markdown,
    numbers, parse, strings, yaml,
};
use crate::engine::ground::data::merge::merged;
use crate::engine::ground::host::Fact;
use crate::engine::ground::value::{Kind, Layout, Mark, Notation, Operator, Value};

const TEXT: Param = Param::Text;

/// What a path in a script of calls becomes. No text can spell its name.
pub(crate) static FOLLOW: Helper = select("follow path", &[List, List, Any], follow::follow);

pub(super) static ROWS: &[Helper] = &[
    render("indent", &[Int, TEXT], strings::indent),
    render("columns", &[Printed], columns::align).with(Quirk::Aligns),
    render("upper", &[TEXT], case::upper),
    render("lower", &[TEXT], case::lower),
    render("pascalCase", &[TEXT], |args, out| case::join_capitalised(args.text(0), Initial::Upper, out)),
    render("pascalCase", &[TEXT], |args, out| case::classic_capitalised(args.text(0), Initial::Upper, out))
        .in_classic(),
    render("camelCase", &[TEXT], |args, out| case::join_capitalised(args.text(0), Initial::Lower, out)),
    render("camelCase", &[TEXT], |args, out| case::classic_capitalised(args.text(0), Initial::Lower, out)).in_classic(),
    render("snakeCase", &[TEXT], |args, out| case::join_words(args.text(0), "_", out)).with(Quirk::Encodes),
    render("snakeCase", &[TEXT], case::classic_snake_case).in_classic(),
    render("kebabCase", &[Printed], |args, out| case::join_words(args.text(0), "-", out)).with(Quirk::Encodes),
    render("dasherize", &[TEXT], case::dasherize),
    render("plural", &[Printed], inflect::plural),
    render("singular", &[Printed], inflect::singular),
    compute("unquote", &[TEXT], Kind::Text, strings::unquote).with(UNWRAPS),
    compute("decoded", &[TEXT], Kind::Text, strings::decoded::<false>).with(DECODES),
    compute("decoded", &[TEXT], Kind::Text, strings::decoded::<true>).with(DECODES).in_classic(),
    compute("unescape", &[TEXT], Kind::Text, strings::unescape::<false>).with(UNWRAPS),
    compute("unescape", &[TEXT], Kind::Text, strings::unescape::<true>).with(UNWRAPS).in_classic(),
    compute("trimPrefix", &[TEXT, TEXT], Kind::Text, strings::trim_prefix),
    compute("trimSuffix", &[TEXT, TEXT], Kind::Text, strings::trim_suffix),
    compute("trim", &[Printed], Kind::Text, strings::trim),
    render("replace", &[Printed, Printed, Printed], strings::replace),
    compute("startsWith", &[Printed, Printed], Kind::Bool, |args| {
        Ok(Value::Bool(args.str(1).starts_with(args.str(0))))
    }),
    compute("endsWith", &[Printed, Printed], Kind::Bool, |args| Ok(Value::Bool(args.str(1).ends_with(args.str(0))))),
    compute("contains", &[Any, Any], Kind::Bool, lists::contains).with(Quirk::Inspects),
    compute("regex_match", &[Printed, Printed], Kind::Bool, strings::regex_match).with(Quirk::MatchesPattern),
    compute("split", &[TEXT, TEXT], Kind::List, strings::split),
    render("join", &[TEXT, List], lists::join),
    compute("nonEmpty", &[List], Kind::List, lists::non_empty),
    compute("len", &[Any], Kind::Int, |args| lists::len(args, |text| text.chars().count())).with(Quirk::Inspects),
    compute("len", &[Any], Kind::Int, |args| lists::len(args, str::len)).with(Quirk::Inspects).in_classic(),
    compute("byteLen", &[Printed], Kind::Int, |args| Ok(Value::count(args.str(0).len()))),
    compute("keys", &[Map], Kind::List, lists::keys),
    compute("sort", &[List], Kind::List, lists::sort).with(Quirk::KeepsItems),
    compute("sortBy", &[Printed, List], Kind::List, lists::sort_by).with(Quirk::KeepsItems),
    compute("unique", &[List], Kind::List, lists::unique).with(Quirk::KeepsItems),
    compute("reverse", &[List], Kind::List, |args| args.collect(args.items(0).rev())).with(Quirk::KeepsItems),
    compute("concat", &[List, List], Kind::List, |args| args.collect(args.items(0).chain(args.items(1)))),
    compute("where", &[Printed, Any, List], Kind::List, lists::with_field_equal).with(Quirk::KeepsItems),
    compute("having", &[Printed, List], Kind::List, |args| lists::by_truth_of_field(args, true))
        .with(Quirk::KeepsItems),
    compute("lacking", &[Printed, List], Kind::List, |args| lists::by_truth_of_field(args, false))
        .with(Quirk::KeepsItems),
    compute("pluck", &[Printed, List], Kind::List, lists::pluck).with(Quirk::Plucks),
    select("first", &[List], |args| Ok(args.items(0).next().cloned().unwrap_or_default())).with(Quirk::TakesItem),
    select("last", &[List], |args| Ok(args.items(0).next_back().cloned().unwrap_or_default())).with(Quirk::TakesItem),
    select("default", &[Any, Any], lists::default).with(Quirk::Defaults),
    select("choose", &[Any, Any, Any], |args| Ok(args.value(if args.value(0).is_truthy() { 1 } else { 2 }).clone())),
    compute("kind", &[Any], Kind::Text, |args| Ok(Value::output(args.value(0).kind().name()))),
    compute("add", &[Int, Int], Kind::Int, |args| numbers::arithmetic(Operator::Add, args)),
    compute("sub", &[Int, Int], Kind::Int, |args| numbers::arithmetic(Operator::Subtract, args)),
    compute("mul", &[Int, Int], Kind::Int, |args| numbers::arithmetic(Operator::Multiply, args)),
    compute("div", &[Int, Int], Kind::Int, |args| numbers::arithmetic(Operator::Divide, args)),
    compute("mod", &[Int, Int], Kind::Int, |args| numbers::arithmetic(Operator::Remainder, args)),
    compute("align", &[Int, Int], Kind::Int, numbers::align),
    compute("percent", &[Int, Int], Kind::Int, numbers::percent),
    render("stars", &[Int], numbers::stars),
    render("toJSON", &[Any], |args, out| encode::notation(Notation::Json, args, out)).with(Quirk::ClassicTakesText),
    render("toJSONIndent", &[Any], |args, out| encode::notation(Notation::IndentedJson, args, out))
        .with(Quirk::ClassicTakesText),
    render("toPyLit", &[Any], |args, out| encode::notation(Notation::Python, args, out)).with(Quirk::ClassicTakesText),
    TO_QUOTED,
    render("toYAML", &[Any], |args, out| yaml::write(args.value(0), out)).with(Quirk::Encodes),
    render("asString", &[TEXT], encode::as_string::<false>).with(REQUOTES),
    render("asString", &[TEXT], encode::as_string::<true>).with(REQUOTES).in_classic(),
    render("escapeHtml", &[TEXT], |args, out| out.push_escaped(args.text(0))).with(Quirk::Encodes),
    render("escapeMarkdown", &[Printed], markdown::escape).with(Quirk::Encodes),
    render("safe", &[Printed], |args, out| out.push_output(args.str(0))).with(Quirk::Trusts),
    render("shellQuote", &[Printed], |args, out| encode::enclose(args, ["'", "'\\''"], Mark::Shell, out))
        .with(Quirk::Encodes),
    render("sqlString", &[Printed], |args, out| encode::enclose(args, ["'", "''"], Mark::Enclosed, out))
        .with(Quirk::Encodes),
    render("sqlIdent", &[Printed], |args, out| encode::enclose(args, ["\"", "\"\""], Mark::Enclosed, out))
        .with(Quirk::Encodes),
    render("csvField", &[Printed], encode::csv_field).with(Quirk::Encodes),
    render("urlEncode", &[Printed], encode::url_encode).with(Quirk::Encodes),
    render("checksum", &[Printed], |args, out| out.push_output(&blake3::hash(args.str(0).as_bytes()).to_hex()[..16]))
        .with(Quirk::Encodes),
    compute("merged", &[List], Kind::Map, |args| merged(args.value(0), args.budget)),
    compute("entries", &[Map], Kind::List, documents::entries),
    select("filled", &[Any], documents::filled),
    select("flow", &[Any], |args| documents::laid_out(Layout::Flow, args)),
    select("spaced", &[Any], |args| documents::laid_out(Layout::Spaced, args)),
    select("part", &[Printed, Map], documents::part),
    select("own", &[Map], documents::own),
    render("toScript", &[Any], documents::to_script),
    row("fromJSON", &[Printed], None, Action::Compute(parse::from_json)),
    row("fromYAML", &[Printed], None, Action::Compute(parse::from_yaml)),
    compute("fromYAMLAll", &[Printed], Kind::List, parse::from_yaml_all),
    compute("fromCSV", &[Printed], Kind::List, parse::from_csv),
    compute("arg", &[Int], Kind::Text, host::arg),
    compute("args", &[], Kind::List, host::args),
    compute("arg_count", &[], Kind::Int, |args| Ok(Value::count(args.outside.arguments.read().len()))),
    compute("env", &[Printed], Kind::Text, host::env).with(Quirk::ReadsHost),
    compute("read_file", &[Printed], Kind::Text, host::read_file).with(Quirk::ReadsHost),
    compute("os", &[], Kind::Text, |args| host::fact(Fact::Os, args)).with(Quirk::ReadsHost),
    compute("arch", &[], Kind::Text, |args| host::fact(Fact::Arch, args)).with(Quirk::ReadsHost),
    compute("cwd", &[], Kind::Text, |args| host::fact(Fact::Cwd, args)).with(Quirk::ReadsHost),
    compute("home_dir", &[], Kind::Text, |args| host::fact(Fact::HomeDir, args)).with(Quirk::ReadsHost),
];

const DECODES: Quirk = Quirk::Decodes { fully: true, then: None };
const UNWRAPS: Quirk = Quirk::Decodes { fully: false, then: None };
const REQUOTES: Quirk = Quirk::Decodes { fully: true, then: Some(&TO_QUOTED) };

const TO_QUOTED: Helper = render("toQuoted", &[Printed], |args, out| encode::notation(Notation::Json, args, out))
    .with(Quirk::ClassicTakesText);

/// Stands in for a decoding helper whose argument is already decoded.
pub(crate) static PRINTED: Helper = compute("printed", &[Printed], Kind::Text, |args| Ok(args.value(0).clone()));

/// Stands in for a `safe` that a sealed library does not waive, so that nothing rests on reading its argument right.
pub(crate) static SEALED_SAFE: Helper =
    compute("safe", &[Printed], Kind::Text, |args| Ok(args.value(0).clone())).with(Quirk::Trusts);

const fn render(name: &'static str, params: &'static [Param], action: Render) -> Helper {
    row(name, params, Some(Kind::Text), Action::Render(action))
}

const fn compute(name: &'static str, params: &'static [Param], returns: Kind, action: Compute) -> Helper {
    row(name, params, Some(returns), Action::Compute(action))
}

/// A helper that gives back one of the values that it was handed.
const fn select(name: &'static str, params: &'static [Param], action: Compute) -> Helper {
    row(name, params, None, Action::Compute(action))
}

const fn row(name: &'static str, params: &'static [Param], returns: Option<Kind>, action: Action) -> Helper {
    Helper { name, params, returns, action, quirk: Quirk::None, is_classic: false }
}

impl Helper {
    const fn with(self, quirk: Quirk) -> Self {
        Self { quirk, ..self }
    }

    const fn in_classic(self) -> Self {
        Self { is_classic: true, ..self }
    }
}
