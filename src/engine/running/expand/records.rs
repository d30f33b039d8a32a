//! The maps that `parent` and `children` give.

use super::{Activation, Expander, Frame, Parent};
use crate::engine::ground::diagnostic::Fallible;
use crate::engine::ground::value::{List, Map, Origin, Text, Value};

impl<'a> Expander<'a> {
    pub(super) fn parent_record(&mut self, parent: Option<&Parent<'_, 'a>>) -> Fallible<Value<'a>> {
        let Some(parent) = parent else { return Ok(Value::Nil) };
        if let Some(record) = parent.record.get() {
            return Ok(record.clone());
        }
        let above = crate::engine::ground::limits::descend(parent.depth, || self.parent_record(parent.call.parent))?;
        let fields = [("function", Value::output(&parent.call.function.name)), ("parent", above)];
        let record = self.record(parent.call, parent.base, fields)?;
        Ok(parent.record.get_or_init(|| record).clone())
    }

    pub(super) fn child_record(
        &mut self,
        call: &Activation<'_, 'a>,
        frame: &Frame<'_, 'a>,
        output: Text<'a>,
    ) -> Fallible<Value<'a>> {
        let (body, children) = (frame.body(), self.children(frame)?);
        let fields = [
            ("body", body.into()),
            ("children", children),
            ("function", Value::output(&call.function.name)),
            ("output", output.into()),
        ];
        let mut record = self.record(call, frame.base, fields)?;
        if let Value::Map(map) = &mut record
            && self.script.program.documents.is_used
            && map.get("emitted").is_none()
        {
            Map::make_mut(map)?.insert(Text::output("emitted").into(), self.emitted_since(call.start)?)?;
        }
        Ok(record)
    }

    /// A call that opens no block has an empty list of them, which all such calls share.
    pub(super) fn children(&mut self, frame: &Frame<'_, 'a>) -> Fallible<Value<'a>> {
        if matches!(self.no_children, Value::Nil) {
            self.no_children = List::with_capacity(0, self.budget)?.into();
        }
        Ok(frame.inside.and_then(|inside| inside.children.as_ref()).unwrap_or(&self.no_children).clone())
    }

    /// The values of a call's captures, and those of `fields` that no capture is named like.
    fn record<const N: usize>(
        &mut self,
        call: &Activation<'_, 'a>,
        base: usize,
        fields: [(&'static str, Value<'a>); N],
    ) -> Fallible<Value<'a>> {
        let mut record = Map::with_capacity(N + call.function.captures.len(), self.budget)?;
        record.origin.set(Some(Origin::at(call.node.bytes().start)));
        for (name, value) in fields {
            record.insert(Text::output(name).into(), value)?;
        }
        for (index, capture) in call.function.captures.iter().enumerate() {
            let value = match self.capture_value(index, call, base) {
                // Nothing has asked for this value yet, so `1 / 0` is not an error and stands as it is spelled.
                Err(problem) if !problem.is_fatal() => {
                    self.blamed = None;
                    self.typed_text(index, call)?.into()
                }
                value => value?,
            };
            record.insert(Text::output(&capture.name).into(), value)?;
        }
        Ok(record.into())
    }
}
