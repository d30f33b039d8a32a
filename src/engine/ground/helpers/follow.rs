//! The paths of a script of calls. There a missing field is an error, where a library's body gets nil.

use super::Args;
use crate::engine::ground::diagnostic::{Code, Fallible, Problem, count, listed, quoted};
use crate::engine::ground::value::Value;

/// Takes the readings of a name, the steps, and the name itself, or nil if a missing field is no error.
pub(super) fn follow<'a>(args: &Args<'_, 'a>) -> Fallible<Value<'a>> {
    let mut dead_end: Option<(usize, &Value<'a>)> = None;
    for reading in args.items(0) {
        let walk = args.items(1).enumerate().try_fold(reading, |value, (taken, step)| {
            let next = match (value, step) {
                (Value::Map(map), Value::Text(key)) => map.get(key.as_str()),
                (Value::Map(map), Value::Int(key)) => map.get(itoa::Buffer::new().format(*key)),
                (Value::List(list), _) => list.index_of(step).and_then(|index| list.get(index)),
                _ => None,
            };
            next.ok_or((taken, value))
        });
        match walk {
            Ok(value) => return Ok(value.clone()),
            Err(end) => dead_end = dead_end.filter(|(furthest, _)| *furthest > end.0).or(Some(end)),
        }
    }
    let Value::Text(name) = args.value(2) else { return Ok(Value::Nil) };
    let spell = |steps: usize| {
        let steps = args.items(1).take(steps).map(|step| match step {
            Value::Text(key) => format!(".{}", key.as_str()),
            Value::Int(index) => format!("[{index}]"),
            other => format!("[{}]", other.describe()),
        });
        quoted(&(name.as_str().to_owned() + &steps.collect::<String>()))
    };
    let (taken, holder) = dead_end.unwrap_or((0, &Value::Nil));
    let contents = match holder {
        Value::Map(map) if map.len() == 0 => "is an empty object".to_owned(),
        Value::Map(map) => format!("has only {}", listed(map.iter().map(|(key, _)| quoted(key.as_str())), "and")),
        Value::List(list) => format!("is a list of {}", count(list.len(), "item")),
        Value::Text(_) if taken == 0 => "is text that is not JSON".to_owned(),
        Value::Nil => "is null".to_owned(),
        other => format!("is {}", other.kind().with_article()),
    };
    let problem =
        Problem::new(Code::Reference, format!("cannot read {}: {} {contents}", spell(usize::MAX), spell(taken)));
    Err(problem.help("`if x.field` and `x.field ?? FALLBACK` allow for a missing field"))
}
