//! The built-in helpers. The table in this file is all that the checker knows of them.

mod case;
mod encode;
mod host;
mod inflect;
mod lists;
mod markdown;
mod numbers;
mod strings;
mod yaml;

pub(crate) use host::Outside;
pub(crate) use markdown::markdown_text;

use crate::engine::ground::diagnostic::Fallible;
use crate::engine::ground::limits::Budget;
use crate::engine::ground::value::{Buffer, Kind, Notation, Number, Operator, Text, Value, run_error};
use crate::engine::reading::program::RecentPatterns;

pub(crate) struct Helper {
    pub name: &'static str,
    pub params: &'static [Param],
    /// The kind of every result, if there is one.
    pub returns: Option<Kind>,
    pub action: Action,
}

#[derive(Clone, Copy)]
pub(crate) enum Action {
    Compute(Compute),
    /// Makes a string piece by piece, so that it can go straight into the output.
    Render(Render),
}

type Compute = for<'a> fn(&Args<'_, 'a>) -> Fallible<Value<'a>>;
type Render = for<'a> fn(&Args<'_, 'a>, &mut Buffer<'a>) -> Fallible<()>;

/// What a parameter receives.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Param {
    /// Like `Printed`, but in a `write` a capture gives its text.
    Text,
    Printed,
    Any,
    Int,
    List,
    Map,
}

use Param::{Any, Int, List, Map, Printed};
const TEXT: Param = Param::Text;

const fn render(name: &'static str, params: &'static [Param], action: Render) -> Helper {
    Helper { name, params, returns: Some(Kind::Text), action: Action::Render(action) }
}

const fn compute(name: &'static str, params: &'static [Param], returns: Kind, action: Compute) -> Helper {
    Helper { name, params, returns: Some(returns), action: Action::Compute(action) }
}

/// A helper that gives back one of the values that it was handed.
const fn select(name: &'static str, params: &'static [Param], action: Compute) -> Helper {
    Helper { name, params, returns: None, action: Action::Compute(action) }
}

pub(crate) static HELPERS: &[Helper] = &[
    render("indent", &[Int, TEXT], strings::indent),
    render("upper", &[TEXT], case::upper),
    render("lower", &[TEXT], case::lower),
    render("pascalCase", &[TEXT], |args, out| case::join_capitalised(args.text(0), case::Start::Upper, out)),
    render("camelCase", &[TEXT], |args, out| case::join_capitalised(args.text(0), case::Start::LowerWord, out)),
    render("snakeCase", &[TEXT], |args, out| case::join_words(args.text(0), "_", out)),
    render("kebabCase", &[Printed], |args, out| case::join_words(args.text(0), "-", out)),
    render("dasherize", &[TEXT], case::dasherize),
    render("plural", &[Printed], inflect::plural),
    render("singular", &[Printed], inflect::singular),
    compute("unquote", &[TEXT], Kind::Text, strings::unquote),
    compute("decoded", &[TEXT], Kind::Text, |args| strings::decoded(args).map(Value::Text)),
    compute("unescape", &[TEXT], Kind::Text, strings::unescape),
    compute("trimPrefix", &[TEXT, TEXT], Kind::Text, strings::trim_prefix),
    compute("trimSuffix", &[TEXT, TEXT], Kind::Text, strings::trim_suffix),
    compute("trim", &[Printed], Kind::Text, strings::trim),
    render("replace", &[Printed, Printed, Printed], strings::replace),
    compute("startsWith", &[Printed, Printed], Kind::Bool, |args| {
        Ok(Value::Bool(args.str(1).starts_with(args.str(0))))
    }),
    compute("endsWith", &[Printed, Printed], Kind::Bool, |args| Ok(Value::Bool(args.str(1).ends_with(args.str(0))))),
    compute("contains", &[Any, Any], Kind::Bool, lists::contains),
    compute("regex_match", &[Printed, Printed], Kind::Bool, strings::regex_match),
    compute("split", &[TEXT, TEXT], Kind::List, strings::split),
    render("join", &[TEXT, List], lists::join),
    compute("nonEmpty", &[List], Kind::List, lists::non_empty),
    compute("len", &[Any], Kind::Int, |args| Ok(lists::len(args, |text| text.chars().count()))),
    compute("byteLen", &[Printed], Kind::Int, |args| Ok(Value::count(args.str(0).len()))),
    compute("keys", &[Map], Kind::List, lists::keys),
    compute("sort", &[List], Kind::List, lists::sort),
    compute("sortBy", &[Printed, List], Kind::List, lists::sort_by),
    compute("unique", &[List], Kind::List, lists::unique),
    compute("reverse", &[List], Kind::List, |args| args.collect(args.items(0).rev())),
    compute("concat", &[List, List], Kind::List, |args| args.collect(args.items(0).chain(args.items(1)))),
    compute("where", &[Printed, Any, List], Kind::List, lists::with_field_equal),
    compute("having", &[Printed, List], Kind::List, |args| lists::by_truth_of_field(args, true)),
    compute("lacking", &[Printed, List], Kind::List, |args| lists::by_truth_of_field(args, false)),
    compute("pluck", &[Printed, List], Kind::List, lists::pluck),
    select("first", &[List], |args| Ok(args.items(0).next().cloned().unwrap_or_default())),
    select("last", &[List], |args| Ok(args.items(0).next_back().cloned().unwrap_or_default())),
    select("default", &[Any, Any], lists::default),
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
    render("toJSON", &[Any], |args, out| encode::notation(Notation::Json, args, out)),
    render("toJSONIndent", &[Any], |args, out| encode::notation(Notation::IndentedJson, args, out)),
    render("toPyLit", &[Any], |args, out| encode::notation(Notation::Python, args, out)),
    render("toQuoted", &[Printed], |args, out| encode::notation(Notation::Json, args, out)),
    render("toYAML", &[Any], |args, out| yaml::write(args.value(0), out)),
    render("asString", &[TEXT], encode::as_string),
    render("escapeHtml", &[TEXT], |args, out| out.push_escaped(args.str(0))),
    render("escapeMarkdown", &[Printed], markdown::escape),
    render("safe", &[Printed], |args, out| out.push_output(args.str(0))),
    render("shellQuote", &[Printed], |args, out| encode::enclose(args.text(0), "'", "'\\''", out)),
    render("sqlString", &[Printed], |args, out| encode::enclose(args.text(0), "'", "''", out)),
    render("sqlIdent", &[Printed], |args, out| encode::enclose(args.text(0), "\"", "\"\"", out)),
    render("csvField", &[Printed], encode::csv_field),
    render("urlEncode", &[Printed], encode::url_encode),
    compute("arg", &[Int], Kind::Text, host::arg),
    compute("args", &[], Kind::List, host::args),
    compute("arg_count", &[], Kind::Int, |args| Ok(Value::count(args.outside.arguments.len()))),
    compute("env", &[Printed], Kind::Text, host::env),
    compute("read_file", &[Printed], Kind::Text, host::read_file),
    compute("os", &[], Kind::Text, |args| host::fact(crate::Fact::Os, args)),
    compute("arch", &[], Kind::Text, |args| host::fact(crate::Fact::Arch, args)),
    compute("cwd", &[], Kind::Text, |args| host::fact(crate::Fact::Cwd, args)),
    compute("home_dir", &[], Kind::Text, |args| host::fact(crate::Fact::HomeDir, args)),
];

/// What `--classic` puts in the place of helpers of the same names.
static CLASSIC: &[Helper] = &[
    render("snakeCase", &[TEXT], case::classic_snake_case),
    render("camelCase", &[TEXT], |args, out| case::join_capitalised(args.text(0), case::Start::LowerLetter, out)),
    compute("len", &[Any], Kind::Int, |args| Ok(lists::len(args, str::len))),
];

/// Stands in for a decoding helper whose argument is already decoded.
pub(crate) static PRINTED: Helper = compute("printed", &[Printed], Kind::Text, |args| Ok(args.value(0).clone()));

impl Helper {
    pub fn find(name: &str, classic: bool) -> Option<&'static Self> {
        CLASSIC.iter().filter(|_| classic).chain(HELPERS).find(|helper| helper.name == name)
    }

    /// Whether a call can read what lies outside the run.
    pub fn reads_host(&self) -> bool {
        matches!(self.name, "env" | "read_file" | "os" | "arch" | "cwd" | "home_dir")
    }

    pub fn mismatch(&self, index: usize, found: &str) -> String {
        format!("argument {} of `{}` must be {}, but is {found}", index + 1, self.name, self.params[index].name())
    }

    /// Turns an argument into what its parameter receives.
    #[inline(always)]
    pub fn convert<'a>(&self, index: usize, value: &mut Value<'a>, budget: &'a Budget<'a>) -> Fallible<()> {
        match (self.params[index], &*value) {
            (Param::Text | Printed | Any, Value::Text(text)) => budget.spend_on_bytes(text.as_str().len()),
            (Any, _)
            | (Int, Value::Int(_))
            | (List, Value::List(_) | Value::Nil)
            | (Map, Value::Map(_) | Value::Nil) => {}
            _ => return self.coerce(index, value, budget),
        }
        Ok(())
    }

    fn coerce<'a>(&self, index: usize, value: &mut Value<'a>, budget: &'a Budget<'a>) -> Fallible<()> {
        match self.params[index] {
            Param::Text | Printed => *value = std::mem::take(value).into_text(budget)?.into(),
            param => {
                let int = to_int(value, budget).filter(|_| param == Int);
                *value = Value::Int(int.ok_or_else(|| run_error(self.mismatch(index, &value.describe())))?);
            }
        }
        Ok(())
    }
}

impl Param {
    pub fn name(self) -> &'static str {
        match self {
            Self::Text | Printed => "a string",
            Any => "a value",
            Int => "a number that fits 64 bits",
            List => "a list",
            Map => "a map",
        }
    }

    pub fn may_accept(self, kind: Kind) -> bool {
        match self {
            Self::Text | Printed | Any => true,
            Int => matches!(kind, Kind::Nil | Kind::Int | Kind::Float | Kind::Text),
            List => matches!(kind, Kind::Nil | Kind::List),
            Map => matches!(kind, Kind::Nil | Kind::Map),
        }
    }
}

pub(crate) fn to_int(value: &Value<'_>, budget: &Budget<'_>) -> Option<i64> {
    let number = match value {
        Value::Nil => Number::Int(0),
        Value::Text(text) => {
            budget.spend_on_bytes(text.as_str().len());
            let typed = text.as_str().trim_matches([' ', '\t']);
            Number::parse(typed.strip_prefix('+').filter(|digits| !digits.starts_with('-')).unwrap_or(typed))?
        }
        other => other.number()?,
    };
    match number {
        Number::Int(int) => Some(int),
        Number::Float(float) => i64::try_from(float as i128).ok(),
    }
}

/// The arguments of one call, already converted for their parameters.
pub(crate) struct Args<'c, 'a> {
    pub values: &'c [Value<'a>],
    pub budget: &'a Budget<'a>,
    pub outside: &'c Outside<'a>,
    pub patterns: &'c RecentPatterns,
}

impl<'c, 'a> Args<'c, 'a> {
    fn value(&self, index: usize) -> &'c Value<'a> {
        &self.values[index]
    }

    fn text(&self, index: usize) -> &'c Text<'a> {
        match self.value(index) {
            Value::Text(text) => text,
            _ => &Text::Borrowed("", crate::engine::ground::value::Marking::Output),
        }
    }

    fn str(&self, index: usize) -> &'c str {
        self.text(index).as_str()
    }

    fn int(&self, index: usize) -> i64 {
        if let Value::Int(int) = self.value(index) { *int } else { 0 }
    }

    fn items(&self, index: usize) -> std::collections::vec_deque::Iter<'c, Value<'a>> {
        if let Value::List(list) = self.value(index) { list.iter() } else { Default::default() }
    }

    fn collect(&self, items: impl Iterator<Item = &'c Value<'a>>) -> Fallible<Value<'a>> {
        crate::engine::ground::value::List::collect(items.cloned().map(Ok), self.budget)
    }
}
