//! Values from `serde_json`'s, and back.

use serde_json::Value as Json;

use crate::engine::ground::diagnostic::Fallible;
use crate::engine::ground::limits::{Budget, Lease};
use crate::engine::ground::value::{Key, List, Map, Mark, Number, Text, Value};
use crate::engine::reading::procedure::json_number;

impl<'a> Value<'a> {
    /// A whole number past 64 signed bits becomes its digits, since a float would round it.
    pub(crate) fn from_json(json: &Json, budget: &'a Budget<'a>) -> Fallible<Self> {
        let text = |text: &str| Text::copy_of(text, Mark::Script, budget);
        budget.step()?;
        Ok(match json {
            Json::Null => Self::Nil,
            Json::Bool(bool) => Self::Bool(*bool),
            Json::Number(number) => match (number.as_i64(), number.as_f64().filter(|_| number.is_f64())) {
                (Some(int), _) => Self::Int(int),
                (None, Some(float)) => Self::Float(float),
                (None, None) => text(&number.to_string())?.into(),
            },
            Json::String(string) => text(string)?.into(),
            Json::Array(items) => List::collect(items.iter().map(|item| Self::from_json(item, budget)), budget)?,
            Json::Object(fields) => {
                let mut map = Map::with_capacity(fields.len(), budget)?;
                for (key, item) in fields {
                    map.insert(Key::from(text(key)?), Self::from_json(item, budget)?)?;
                }
                map.into()
            }
        })
    }

    /// `lease` pays for the copy. A map keeps the order in which it was written.
    pub(super) fn to_json(&self, lease: &mut Lease<'_>) -> Fallible<Json> {
        lease.grow(size_of::<Json>())?;
        Ok(match self {
            Self::Bool(bool) => (*bool).into(),
            Self::Text(text) => lease.grow(text.as_str().len()).map(|()| text.as_str().into())?,
            Self::List(list) => list.iter().map(|item| item.to_json(lease)).collect::<Fallible<_>>()?,
            Self::Map(map) => {
                let fields = map.in_order().map(|(key, field)| {
                    lease.grow(size_of::<Json>() + key.as_str().len())?;
                    Ok((key.as_str().to_owned(), field.value.to_json(lease)?))
                });
                Json::Object(fields.collect::<Fallible<_>>()?)
            }
            other => match other.number() {
                Some(Number::Int(int)) => int.into(),
                Some(Number::Float(float)) => json_number(float),
                None => Json::Null,
            },
        })
    }
}
