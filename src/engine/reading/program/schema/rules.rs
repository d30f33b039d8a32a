//! The keywords of a schema, compiled.

use std::ops::RangeInclusive;

use compact_str::CompactString;
use foldhash::HashMap;
use serde_json::Value as Json;

use super::Index;
use super::pattern::SchemaPattern;
use crate::engine::ground::diagnostic::Fallible;
use crate::engine::ground::limits::Budget;

/// A value must pass each rule that is about its kind.
#[derive(Default)]
pub(super) struct Subschema(pub Vec<Constraint>);

pub(super) enum Constraint {
    Never,
    Reference(usize),
    /// A bit for each of [`TYPES`].
    Types(u8),
    Values(Vec<Json>),
    Bound(Measure, Relation, f64),
    Pattern(SchemaPattern),
    Required(Vec<CompactString>),
    Keys(Keys),
    KeyNames(Subschema),
    /// What a map must pass if it has the key.
    Dependent(CompactString, Subschema),
    /// For the first items, and for the rest.
    Items(Vec<Subschema>, Option<Subschema>),
    /// With how many items must pass it.
    Contains(Subschema, RangeInclusive<usize>),
    Unique,
    All(Vec<Subschema>),
    Any(Vec<Subschema>),
    One(Vec<Subschema>),
    Not(Subschema),
    /// The test, and what follows if it is passed and if it is not.
    If(Box<[Subschema; 3]>),
    /// For the keys, and for the items, that no other rule is about.
    Unevaluated(Option<Subschema>, Option<Subschema>),
}

pub(super) struct Keys {
    pub named: HashMap<CompactString, Subschema>,
    pub matched: Vec<(SchemaPattern, Subschema)>,
    pub others: Option<Subschema>,
}

/// Each name in a schema, and in a message.
pub(super) const TYPES: [(&str, &str); 7] = [
    ("string", "a string"),
    ("integer", "an int"),
    ("number", "a number"),
    ("boolean", "a bool"),
    ("array", "a list"),
    ("object", "a map"),
    ("null", "null"),
];

#[derive(Clone, Copy)]
pub(super) enum Measure {
    Number,
    Characters,
    Items,
    Keys,
}

#[derive(Clone, Copy)]
pub(super) enum Relation {
    AtLeast,
    AtMost,
    Above,
    Below,
    MultipleOf,
}

const BOUNDS: [(&str, Measure, Relation); 11] = [
    ("minimum", Measure::Number, Relation::AtLeast),
    ("maximum", Measure::Number, Relation::AtMost),
    ("exclusiveMinimum", Measure::Number, Relation::Above),
    ("exclusiveMaximum", Measure::Number, Relation::Below),
    ("multipleOf", Measure::Number, Relation::MultipleOf),
    ("minLength", Measure::Characters, Relation::AtLeast),
    ("maxLength", Measure::Characters, Relation::AtMost),
    ("minItems", Measure::Items, Relation::AtLeast),
    ("maxItems", Measure::Items, Relation::AtMost),
    ("minProperties", Measure::Keys, Relation::AtLeast),
    ("maxProperties", Measure::Keys, Relation::AtMost),
];

impl Subschema {
    pub fn new(schema: &Json, index: &Index) -> Result<Self, String> {
        let keywords = match schema {
            Json::Object(keywords) => keywords,
            Json::Bool(passes) => return Ok(Self(Vec::from_iter((!passes).then_some(Constraint::Never)))),
            _ => return Err("a schema in it is neither an object nor a bool".into()),
        };
        let node = |schema: &Json| Self::new(schema, index);
        let optional = |keyword: &str| keywords.get(keyword).map(node).transpose();
        let listed = |keyword: &str| schema[keyword].as_array().map(|all| all.iter().map(node).collect()).transpose();
        let entries = |keyword: &str| schema[keyword].as_object().into_iter().flatten();
        let names = |list: &Json| Some(list.as_array()?.iter().filter_map(Json::as_str).map(Into::into).collect());

        let mut rules = Vec::from_iter(types(schema).map(Constraint::Types));
        rules.extend(keywords.get("const").map(|value| Constraint::Values(vec![value.clone()])));
        rules.extend(schema["enum"].as_array().cloned().map(Constraint::Values));
        // Within one file, a dynamic reference has only one place to lead to.
        for reference in ["$ref", "$dynamicRef", "$recursiveRef"].iter().filter_map(|keyword| schema[keyword].as_str())
        {
            rules.push(Constraint::Reference(index.locate(reference)?));
        }
        rules.extend(BOUNDS.iter().filter_map(|&(keyword, measure, relation)| {
            // Draft 4 has a bool here, which is about the plain bound.
            let limit = match (&schema[keyword], relation) {
                (Json::Bool(true), Relation::Above) => &schema["minimum"],
                (Json::Bool(true), Relation::Below) => &schema["maximum"],
                (limit, _) => limit,
            };
            Some(Constraint::Bound(measure, relation, limit.as_f64()?))
        }));
        rules.extend(schema["pattern"].as_str().map(SchemaPattern::new).map(Constraint::Pattern));

        // An unknown key is often a missing one misspelt, so it is looked for first.
        let keys = Keys {
            named: entries("properties").map(|(key, it)| Ok((key.into(), node(it)?))).collect::<Result<_, String>>()?,
            matched: (entries("patternProperties").map(|(source, it)| Ok((SchemaPattern::new(source), node(it)?))))
                .collect::<Result<_, String>>()?,
            others: optional("additionalProperties")?,
        };
        if !keys.named.is_empty() || !keys.matched.is_empty() || keys.others.is_some() {
            rules.push(Constraint::Keys(keys));
        }
        rules.extend(names(&schema["required"]).map(Constraint::Required));
        rules.extend(optional("propertyNames")?.map(Constraint::KeyNames));
        for (key, wanted) in ["dependencies", "dependentRequired", "dependentSchemas"].into_iter().flat_map(entries) {
            let wanted =
                names(wanted).map_or_else(|| node(wanted), |keys| Ok(Self(vec![Constraint::Required(keys)])))?;
            rules.push(Constraint::Dependent(key.into(), wanted));
        }

        let (first, rest) =
            if schema["items"].is_array() { ("items", "additionalItems") } else { ("prefixItems", "items") };
        match (listed(first)?, optional(rest)?) {
            (None, None) => {}
            (first, rest) => rules.push(Constraint::Items(first.unwrap_or_default(), rest)),
        }
        let count = |keyword: &str| schema[keyword].as_f64().map(|count| count as usize);
        let counts = count("minContains").unwrap_or(1)..=count("maxContains").unwrap_or(usize::MAX);
        rules.extend(optional("contains")?.map(|wanted| Constraint::Contains(wanted, counts)));
        rules.extend((schema["uniqueItems"] == true).then_some(Constraint::Unique));

        rules.extend(listed("allOf")?.map(Constraint::All));
        rules.extend(listed("anyOf")?.map(Constraint::Any));
        rules.extend(listed("oneOf")?.map(Constraint::One));
        rules.extend(optional("not")?.map(Constraint::Not));
        if let Some(test) = optional("if")? {
            let (passed, failed) = (optional("then")?.unwrap_or_default(), optional("else")?.unwrap_or_default());
            rules.push(Constraint::If(Box::new([test, passed, failed])));
        }
        let (keys, items) = (optional("unevaluatedProperties")?, optional("unevaluatedItems")?);
        rules.extend((keys.is_some() || items.is_some()).then(|| Constraint::Unevaluated(keys, items)));
        Ok(Self(rules))
    }

    pub fn is_never(&self) -> bool {
        matches!(self.0[..], [Constraint::Never])
    }
}

fn types(schema: &Json) -> Option<u8> {
    // A name of another dialect, such as `any`, may admit anything.
    let bit = |name: &str| TYPES.iter().position(|(known, _)| *known == name).map_or(u8::MAX, |place| 1 << place);
    let bits = match &schema["type"] {
        _ if schema["x-kubernetes-int-or-string"] == true => bit("integer") | bit("string"),
        Json::String(name) => bit(name),
        Json::Array(names) => names.iter().filter_map(Json::as_str).map(bit).fold(0, |all, one| all | one),
        _ => 0,
    };
    (bits != 0 && bits != u8::MAX).then(|| if schema["nullable"] == true { bits | bit("null") } else { bits })
}

impl Keys {
    /// The nodes that the value of `key` must pass.
    #[inline(always)]
    pub fn each_for<'s>(&'s self, key: &str, budget: &Budget<'_>) -> Fallible<impl Iterator<Item = &'s Subschema>> {
        let (named, mut matched) = (self.named.get(key), Vec::new());
        for (pattern, node) in &self.matched {
            if pattern.is_match(key, budget)? {
                matched.push(node);
            }
        }
        Ok(named.or_else(|| self.others.as_ref().filter(|_| matched.is_empty())).into_iter().chain(matched))
    }
}
