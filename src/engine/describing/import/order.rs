//! The few maps in which the order of the keys has a meaning: their readers take the first key that fits.

use crate::engine::ground::limits::descend;
use crate::engine::ground::value::{Map, Value};

/// Whether that is so for all the maps under a key. These are the keys of Node, TypeScript and Jest.
pub(super) fn counts_under(key: &str) -> bool {
    matches!(key, "exports" | "imports" | "typesVersions" | "moduleNameMapper")
}

/// Whether `made` has the order of `wanted`, once its other keys are removed and those that it lacks are added last.
pub(super) fn is_reached(made: &Map<'_>, wanted: &Map<'_>) -> bool {
    let kept = made.in_order().map(|(key, _)| key.as_str()).filter(|key| wanted.field(key).is_some());
    kept.zip(wanted.in_order()).all(|(own, (key, _))| own == key.as_str())
}

/// Whether two values with the same data agree in the order too, wherever it counts.
pub(super) fn agrees(made: &Value<'_>, wanted: &Value<'_>, counts: bool) -> bool {
    descend(usize::MAX, || match (made, wanted) {
        (Value::List(made), Value::List(wanted)) => {
            made.iter().zip(wanted.iter()).all(|(made, wanted)| agrees(made, wanted, counts))
        }
        (Value::Map(made), Value::Map(wanted)) => {
            (!counts || is_reached(made, wanted))
                && wanted.in_order().all(|(key, field)| {
                    let counts = counts || counts_under(key.as_str());
                    made.field(key.as_str()).is_some_and(|own| agrees(&own.value, &field.value, counts))
                })
        }
        _ => true,
    })
}
