//! Short names, which stand in for long, missing or duplicate ids.
//!
//! A short name is a prefix of a hash of its element's id, so it survives edits to other elements and never passes to
//! another element.

use rustc_hash::FxHashMap;

use crate::ids::{is_addressable, mix};
use crate::{Element, Handle, Model};

const SHORTEST: usize = 5;
/// No vowels, so that no name is a word; no `0`, `1` or `l`, which look like others.
const LETTERS: &[u8] = b"bcdfghjkmnpqrstvwxz";
const DIGITS: &[u8] = b"23456789";
const BOTH: &[u8] = b"bcdfghjkmnpqrstvwxz23456789";

type Code = [u8; 12];

/// Hashes an element's id into letters and digits. If the id is missing or not unique, the hash also covers the
/// element's name, ends and kind.
fn code(element: Element<'_>) -> Code {
    let id = element.id().unwrap_or_default();
    let is_unique = element.model().only_with_id(id).is_some();
    let mut texts = vec![id];
    if !is_unique {
        texts.extend(["name", "sourceRef", "targetRef"].map(|name| element.attribute(name).unwrap_or_default()));
        texts.push(element.kind().name());
    }
    let bytes = texts.into_iter().flat_map(|text| text.bytes().chain([0]));
    let mut hash = bytes.fold(0, |hash, byte| mix(hash, byte.into()));
    std::array::from_fn(|at| {
        let alphabet = *[LETTERS, DIGITS].get(at).unwrap_or(&BOTH);
        let letter = alphabet[(hash % alphabet.len() as u64) as usize];
        hash /= alphabet.len() as u64;
        letter
    })
}

/// Returns the elements that a short name may stand for.
pub(crate) fn lookup<'m>(model: &'m Model, name: &str) -> Vec<Element<'m>> {
    let name = name.as_bytes();
    if name.len() < SHORTEST || !name.iter().all(|letter| BOTH.contains(letter)) {
        return Vec::new();
    }
    model
        .root()
        .descendants()
        .filter(|&element| is_addressable(element.kind()) && code(element).starts_with(name))
        .collect()
}

/// Computes the short names of all elements that operations can refer to. Each is just long enough to be unique.
pub(crate) fn all(model: &Model) -> FxHashMap<Handle, String> {
    let elements = model.root().descendants().filter(|element| is_addressable(element.kind()));
    let mut codes: Vec<_> = elements.map(|element| (code(element), element.handle())).collect();
    codes.sort_unstable();
    let name = |at: usize| {
        let (code, handle) = &codes[at];
        let rivals = [at.wrapping_sub(1), at + 1]
            .map(|beside| codes.get(beside).map(|rival| rival.0).filter(|rival| rival != code));
        let is_free = |name: &&str| {
            rivals.iter().flatten().all(|rival| !rival.starts_with(name.as_bytes()))
                && model.with_id(name).next().is_none()
        };
        let name =
            (SHORTEST..=code.len()).filter_map(|length| std::str::from_utf8(&code[..length]).ok()).find(is_free)?;
        Some((*handle, name.to_owned()))
    };
    (0..codes.len()).filter_map(name).collect()
}
