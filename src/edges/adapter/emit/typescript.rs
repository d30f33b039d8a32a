//! Writes a server's tools as TypeScript: as declarations, or as a module that calls them.

use serde_json::{Value, json};

use crate::edges::adapter::tools::Toolset;
use crate::edges::adapter::tools::names::{TakenNames, identifier, type_name};
use crate::edges::adapter::tools::shape::{Object, SchemaField, ToolSchema, ValueShape};
use crate::edges::adapter::tools::signature::Signature;

/// Words that cannot name a function or a parameter in strict mode.
const KEYWORDS: &str = "arguments await break case catch class const continue debugger default delete do else enum \
    eval export extends false finally for function if implements import in instanceof interface let new null package \
    private protected public return static super switch this throw true try typeof var void while with yield";

/// Global variables of browsers and Node.js, with which a namespace of the same name would clash.
const GLOBALS: &str = "caches closed console crypto document event external frames global globalThis history length \
    location module name navigator opener orientation origin parent performance process require scheduler screen \
    self status toolbar top undefined window";

const RESULT_TYPE: &str = "    /** What a call gives back. */
    interface ToolResult<Structured = unknown> {
        content: { type: string; text?: string; [key: string]: unknown }[];
        structuredContent?: Structured;
        isError?: boolean;
    }
";

/// What a module needs to make its calls. Its own names start with `$`, as no tool's function does.
const RUNTIME: &str = include_str!("runtime.ts");
/// The names that it uses or exports besides.
const RUNTIME_NAMES: &str = "Array Error JSON Map Object Promise String close undefined";

/// One namespace with two overloads for each tool: positional, and with one object.
pub(super) fn declarations(toolset: &Toolset) -> String {
    let mut namespaces = TakenNames::reserving(KEYWORDS);
    namespaces.reserve(GLOBALS);
    let namespace = namespaces.claim(&identifier(&toolset.name));
    let body = members(toolset, TakenNames::reserving(KEYWORDS), "", |_, _| String::new());
    format!("{}declare namespace {namespace} {{\n{body}}}\n", comment(&toolset.description, 0))
}

/// A module that exports the same functions, and makes their calls through `capy` with these `arguments`.
pub(super) fn module(toolset: &Toolset, arguments: &[String]) -> String {
    let mut names = TakenNames::reserving(KEYWORDS);
    names.reserve(RUNTIME_NAMES);
    let body = members(toolset, names, "export ", |tool, function| {
        let parameters: Vec<_> = tool.parameters.fields.iter().map(|field| &field.name).collect();
        let first = tool.parameters.fields.first().map(|field| tool.input.resolve(&field.shape));
        let may_be_object = !matches!(
            first,
            Some(ValueShape::String | ValueShape::Number(_) | ValueShape::Boolean | ValueShape::List(_))
        );
        let about = literal(&json!([tool.direct_name, parameters, may_be_object]));
        let call = format!("return $call({}, values);", &about[1..about.len() - 1]);
        format!("    export function {function}(...values: unknown[]): Promise<unknown> {{\n        {call}\n    }}\n")
    });
    let body: String = body.lines().map(|line| line.strip_prefix("    ").unwrap_or(line).to_owned() + "\n").collect();
    format!("{RUNTIME}\nconst $arguments: string[] = {};\n\n{body}", literal(&json!(arguments)))
}

fn members(toolset: &Toolset, mut names: TakenNames, export: &str, body: fn(&Signature, &str) -> String) -> String {
    let functions = names.claim_all(toolset.signatures.iter().map(|tool| tool.planned_name()), identifier);
    let mut types = TakenNames::reserving("Promise Record ToolResult");
    let mut text = RESULT_TYPE.replace("interface", &format!("{export}interface"));
    for (signature, function) in toolset.signatures.iter().zip(&functions) {
        text += &format!("\n{}{}", tool(signature, function, &mut types, export), body(signature, function));
    }
    text
}

fn tool(signature: &Signature, function: &str, types: &mut TakenNames, export: &str) -> String {
    let input = Printer::new(&signature.input, function, types);
    let mut text = input.aliases();
    let mut result = "ToolResult".to_owned();
    if let Some(schema) = &signature.output {
        let output = Printer::new(schema, &format!("{function} result"), types);
        text += &output.aliases();
        result += &format!("<{}>", output.shape(&schema.root, 1));
    }
    let mut about = signature.description.clone();
    if function != signature.planned_name() {
        about += &format!("\n\nCalls the tool {}.", Value::from(signature.planned_name()));
    }
    let declare = |comment: &str, parameters: &str| {
        format!("{comment}    {export}function {function}({parameters}): Promise<{result}>;\n")
    };

    let fields = &signature.parameters.fields;
    if fields.is_empty() {
        return text + &declare(&comment(&about, 1), &format!("args?: {}", input.object(&signature.parameters, 1)));
    }
    let names = TakenNames::reserving(KEYWORDS).claim_all(fields.iter().map(|field| field.name.as_str()), identifier);
    let mut lines = comment_lines(&about);
    for (name, field) in names.iter().zip(fields).filter(|(_, field)| !field.about().is_empty()) {
        lines.push(format!("@param {name} {}", comment_lines(&field.about()).join(" ")));
    }
    text += &declare(&comment_block(&lines, 1), &input.positional(fields, &names));
    text + &declare(&comment(&about, 1), &format!("args: {}", input.shape(&signature.input.root, 1)))
}

/// Prints the shapes of one schema.
struct Printer<'a> {
    schema: &'a ToolSchema,
    /// The name of each definition's type alias.
    aliases: Vec<String>,
}

impl<'a> Printer<'a> {
    fn new(schema: &'a ToolSchema, owner: &str, types: &mut TakenNames) -> Self {
        let names = schema.definitions.iter().map(|definition| type_name(&format!("{owner} {}", definition.name)));
        Self { schema, aliases: names.map(|name| types.claim(&name)).collect() }
    }

    fn aliases(&self) -> String {
        let aliases = self.schema.definitions.iter().zip(&self.aliases).map(|(definition, name)| {
            format!("{}    type {name} = {};\n", comment(&definition.description, 1), self.shape(&definition.shape, 1))
        });
        aliases.collect()
    }

    /// An optional parameter before a required one is skipped by passing `undefined`.
    fn positional(&self, fields: &[SchemaField], names: &[String]) -> String {
        let needed = fields.iter().rposition(|field| field.required).map_or(0, |last| last + 1);
        let parameters = fields.iter().zip(names).enumerate().map(|(index, (field, name))| {
            let shape = self.shape(&field.shape, 1);
            match (field.required, index < needed) {
                (true, _) => format!("{name}: {shape}"),
                (false, true) => format!("{name}: {shape} | undefined"),
                (false, false) => format!("{name}?: {shape}"),
            }
        });
        parameters.collect::<Vec<_>>().join(", ")
    }

    fn shape(&self, shape: &ValueShape, depth: usize) -> String {
        let joined = |parts: &[ValueShape], operator: &str| {
            parts.iter().map(|part| self.operand(part, depth)).collect::<Vec<_>>().join(operator)
        };
        match shape {
            ValueShape::Unknown => "unknown".to_owned(),
            ValueShape::Null => "null".to_owned(),
            ValueShape::Boolean => "boolean".to_owned(),
            ValueShape::String => "string".to_owned(),
            ValueShape::Number(_) => "number".to_owned(),
            ValueShape::Literal(value) => literal(value),
            ValueShape::List(item) => format!("{}[]", self.operand(item, depth)),
            ValueShape::Object(object) => self.object(object, depth),
            ValueShape::Union(parts) => joined(parts, " | "),
            ValueShape::Intersection(parts) => joined(parts, " & "),
            ValueShape::Defined(index) => self.aliases[*index].clone(),
        }
    }

    fn operand(&self, shape: &ValueShape, depth: usize) -> String {
        let text = self.shape(shape, depth);
        if matches!(shape, ValueShape::Union(_) | ValueShape::Intersection(_)) { format!("({text})") } else { text }
    }

    fn object(&self, object: &Object, depth: usize) -> String {
        if object.fields.is_empty() {
            let rest = object.rest.as_deref().unwrap_or(&ValueShape::Unknown);
            return format!("{{ [key: string]: {} }}", self.shape(rest, depth));
        }
        let indent = "    ".repeat(depth);
        let mut text = "{\n".to_owned();
        for field @ SchemaField { name, required, shape, .. } in &object.fields {
            let key = if identifier(name) == *name { name.clone() } else { literal(&name.as_str().into()) };
            let mark = if *required { "" } else { "?" };
            text += &comment(&field.about(), depth + 1);
            text += &format!("{indent}    {key}{mark}: {};\n", self.shape(shape, depth + 1));
        }
        if object.rest.is_some() {
            // An index signature has to admit every named field too.
            text += &format!("{indent}    [key: string]: unknown;\n");
        }
        text + &indent + "}"
    }
}

/// JSON, but for the two characters that end a line in TypeScript only.
fn literal(value: &Value) -> String {
    value.to_string().replace('\u{2028}', "\\u2028").replace('\u{2029}', "\\u2029")
}

fn comment(prose: &str, depth: usize) -> String {
    comment_block(&comment_lines(prose), depth)
}

/// The lines of `prose`, in which nothing can end the comment or be read as a tag or a compiler directive.
fn comment_lines(prose: &str) -> Vec<String> {
    prose.trim().replace("*/", "*\\/").replace('@', "\\@").lines().map(str::to_owned).collect()
}

fn comment_block(lines: &[String], depth: usize) -> String {
    let indent = "    ".repeat(depth);
    match lines {
        [] => String::new(),
        [line] => format!("{indent}/** {line} */\n"),
        _ => {
            let body = lines.iter().map(|line| format!("{indent} * {line}").trim_end().to_owned() + "\n");
            format!("{indent}/**\n{}{indent} */\n", body.collect::<String>())
        }
    }
}
