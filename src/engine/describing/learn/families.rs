//! Sorts files by their shape, and finds what tells the shapes apart.

use std::cmp::Reverse;
use std::path::Path;

use foldhash::{HashMap, HashSet};
use serde_json::Value as Json;

use super::code::{step, string};
use super::names::{joined, label, singular, words};
use super::samples::Sample;
use super::{commonest, is_rare, tally};
use crate::engine::ground::data::compare::hash;

/// Keys deeper than this do not decide a file's shape.
const DEEPEST: usize = 8;

/// A file is compared with the first member of this many families.
const MOST_FAMILIES: usize = 256;

pub(super) struct Families<'s> {
    /// In the order in which a draft tries them.
    pub list: Vec<Family<'s>>,
    /// Whether each document is a member by itself, since the files are collections.
    pub by_document: bool,
}

pub(super) struct Family<'s> {
    pub name: String,
    pub members: Vec<&'s [Json]>,
    /// A condition on `documents` that its members meet, and as few as can be of the families after it.
    pub test: String,
}

pub(super) fn kind_of(document: &Json) -> Option<&str> {
    document["kind"].as_str()
}

pub(super) fn find<'s>(samples: &'s [Sample<'_>]) -> Families<'s> {
    let is_collection = |sample: &&Sample<'_>| {
        samples.len() == 1 || sample.documents.len() > 2 * tally(sample.documents.iter().map(kind_of)).len()
    };
    let by_document = 2 * samples.iter().filter(is_collection).count() > samples.len();
    let members_of = |sample: &'s Sample<'_>| {
        let size = if by_document { 1 } else { sample.documents.len() };
        sample.documents.chunks(size).map(move |member| (sample.source.name(), member))
    };
    let members: Vec<_> = samples.iter().flat_map(members_of).collect();
    let family = |group: Vec<usize>| {
        let (paths, members): (Vec<_>, Vec<_>) = group.iter().map(|&index| members[index]).unzip();
        Family { name: name_for(&paths, &members), members, test: String::new() }
    };
    let groups = group(&members.iter().map(|(_, member)| *member).collect::<Vec<_>>());
    let families = groups.into_iter().filter(|group| group.len() > 1).map(family).collect();
    Families { list: with_tests(families), by_document }
}

fn group(members: &[&[Json]]) -> Vec<Vec<usize>> {
    let mut uses = HashMap::<&str, usize>::default();
    for member in members {
        let mut keys = HashSet::default();
        member.iter().for_each(|document| each_key(document, 0, 0, &mut |_, key| u64::from(keys.insert(key))));
        keys.into_iter().for_each(|key| *uses.entry(key).or_default() += 1);
    }
    let mut groups = Vec::<(HashSet<u64>, Vec<usize>)>::new();
    for (index, member) in members.iter().enumerate() {
        let mut paths = HashSet::default();
        for document in *member {
            each_key(document, hash(kind_of(document)), 0, &mut |outer, key| {
                // A key that no other file has is a name, such as that of a job, or says nothing.
                let is_shared = uses[key] > 1;
                let path = hash((outer, Some(key).filter(|_| is_shared)));
                paths.extend(is_shared.then_some(path));
                path
            });
        }
        let likeness = |first: &HashSet<u64>| {
            let shared = paths.intersection(first).count();
            let (fewer, more) = (paths.len().min(first.len()), paths.len().max(first.len()));
            (shared > 0 && 5 * shared >= 3 * fewer && 4 * shared >= more).then(|| 1000 * shared / (fewer + more))
        };
        let alike = groups.iter().enumerate().filter_map(|(at, (first, _))| Some((likeness(first)?, Reverse(at))));
        match alike.max() {
            Some((_, Reverse(at))) => groups[at].1.push(index),
            None if groups.len() < MOST_FAMILIES => groups.push((paths, vec![index])),
            None => {}
        }
    }
    groups.into_iter().map(|(_, group)| group).collect()
}

/// `visit` gets what it gave for the key above.
fn each_key<'s>(value: &'s Json, outer: u64, depth: usize, visit: &mut impl FnMut(u64, &'s str) -> u64) {
    match value {
        _ if depth > DEEPEST => {}
        Json::Array(items) => items.iter().for_each(|item| each_key(item, outer, depth + 1, visit)),
        Json::Object(map) => map.iter().for_each(|(key, inner)| each_key(inner, visit(outer, key), depth + 1, visit)),
        _ => {}
    }
}

/// The kind of the first document, else the words that most file names have, else the name of the folder.
fn name_for(paths: &[&str], members: &[&[Json]]) -> String {
    let kind = commonest(members.iter().map(|member| kind_of(&member[0]))).and_then(|(kind, _)| label(kind?));
    let stems = paths.iter().filter_map(|path| Path::new(path).file_stem()?.to_str());
    let shared = tally(stems.flat_map(words)).into_iter().filter(|(_, count)| 4 * count > 3 * paths.len());
    let shared = shared.filter_map(|(word, _)| label(&word)).take(3).reduce(|name, word| joined(&name, &word));
    let folder = || Some(singular(&label(Path::new(paths.first()?).parent()?.file_name()?.to_str()?)?));
    kind.or(shared).or_else(folder).unwrap_or_else(|| "config".to_owned())
}

fn with_tests(mut families: Vec<Family<'_>>) -> Vec<Family<'_>> {
    families.sort_by_key(|family| Reverse(family.members.len()));
    let met: Vec<_> = families.iter().map(|it| tally(it.members.iter().flat_map(|member| tests_met(member)))).collect();
    let mut totals = HashMap::<&str, usize>::default();
    met.iter().flatten().for_each(|(test, count)| *totals.entry(test).or_default() += count);
    let (mut left, mut ordered) = (Vec::from_iter(families.into_iter().zip(&met)), Vec::new());
    while !left.is_empty() {
        // A test costs the members that fail it and the strangers that pass.
        let tests = left.iter().enumerate().flat_map(|(at, (family, met))| {
            let (size, totals) = (family.members.len(), &totals);
            let usual = met.iter().filter(move |(_, count)| !is_rare(*count, size));
            usual.map(move |(test, count)| (size - count + totals[test.as_str()] - count, at, test.as_str()))
        });
        let (_, at, test) = tests.min_by_key(|(cost, ..)| *cost).unwrap_or((0, 0, "true"));
        let test = test.to_owned();
        let (family, met) = left.remove(at);
        met.iter().for_each(|(test, count)| *totals.entry(test).or_default() -= count);
        ordered.push(Family { test, ..family });
    }
    ordered
}

/// Conditions that hold for a member, the plainest first.
fn tests_met(member: &[Json]) -> Vec<String> {
    let kinds = tally(member.iter().filter_map(kind_of));
    let mut tests: Vec<_> =
        kinds.iter().map(|(kind, _)| format!("where \"kind\" {} documents", string(kind))).collect();
    let mut level = vec![("documents[0]".to_owned(), &member[0])];
    for _ in 0..3 {
        let maps = level.iter().filter_map(|(path, value)| Some((path, value.as_object()?)));
        let entries = maps.flat_map(|(path, map)| map.iter().map(move |(key, inner)| (step(path, key), inner)));
        level = entries.filter(|(_, inner)| !inner.is_null()).collect();
        tests.extend(level.iter().map(|(path, _)| format!("{path} != null")));
    }
    tests
}
