//! Decides which parameter each value of a call is for.

use super::signature::Signature;
use super::sketch;
use crate::procedure::Misfit;
use crate::wording::{nearest, quoted};
use crate::{Code, Diagnostic};

/// The parameter for each value, given its key if it has one. `None` stands for all the arguments as one object.
///
/// Values without keys go to the required parameters in the schema's order. Any more go to the first optional ones,
/// each in its place in that order.
pub(super) fn bind(tool: &Signature, keys: &[Option<&str>]) -> Result<Vec<Option<String>>, Misfit> {
    if tool.is_open() && matches!(keys, [None | Some("arguments")]) {
        return Ok(vec![None]);
    }
    let fields = &tool.parameters.fields;
    let misfit = |argument: Option<usize>, fault: String, meant: Option<&str>| {
        let meant = meant.map(|key| format!("did you mean `{key}`?\n")).unwrap_or_default();
        let error = Diagnostic::error(Code::Input, format!("{} {fault}", quoted(&tool.keyword)));
        Misfit { argument, error: Box::new(error.with_help(format!("{meant}the form is `{}`", sketch::usage(tool)))) }
    };
    let (mut names, mut is_keyed) = (vec![None; keys.len()], vec![false; fields.len()]);
    for (index, key) in keys.iter().enumerate().filter_map(|(index, key)| Some((index, (*key)?))) {
        let position = tool.keys.iter().position(|known| known == key);
        if position.is_none() && tool.parameters.rest.is_none() {
            let meant = nearest(key, tool.keys.iter().map(String::as_str));
            return Err(misfit(Some(index), format!("has no parameter {}", quoted(key)), meant));
        }
        position.iter().for_each(|&position| is_keyed[position] = true);
        names[index] = Some(position.map_or(key, |position| &fields[position].name).to_owned());
    }

    let unkeyed: Vec<_> = (0..keys.len()).filter(|&index| keys[index].is_none()).collect();
    let required: Vec<_> = (0..fields.len()).filter(|&at| fields[at].required && !is_keyed[at]).collect();
    if let Some(&missing) = required.get(unkeyed.len()) {
        return Err(misfit(None, format!("needs a value for {}", quoted(&tool.keys[missing])), None));
    }
    // Past a parameter that has its key, a spare value is more likely that parameter's than the next one's.
    let optional = (0..fields.len()).take_while(|&at| !is_keyed[at]).filter(|&at| !fields[at].required);
    let mut positions: Vec<_> = optional.take(unkeyed.len() - required.len()).chain(required).collect();
    if let Some(&spare) = unkeyed.get(positions.len()) {
        return Err(misfit(Some(spare), "has no parameter left for this value".to_owned(), None));
    }
    positions.sort_unstable();
    for (index, position) in unkeyed.into_iter().zip(positions) {
        names[index] = Some(fields[position].name.clone());
    }
    Ok(names)
}
