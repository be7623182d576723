//! The hash of a model's content, which ties a proposal to the state that it was made for.
//!
//! Stored proposals carry it, so what is hashed, and how, must never change.

use std::sync::{Arc, Mutex, PoisonError};

use bpmn_ir::{Element, Model, Revision};
use rustc_hash::FxHashMap;

const XSI: &str = "http://www.w3.org/2001/XMLSchema-instance";
const FNV_OFFSET: u64 = 0xCBF2_9CE4_8422_2325;
const FNV_PRIME: u64 = 0x0100_0000_01B3;

/// Remembers the hash of the last state that was asked about. Clones share it, so an editor and its forks hash a state
/// only once.
#[derive(Clone, Default)]
pub(crate) struct BasisCache(Arc<Mutex<Option<(Revision, u64)>>>);

impl BasisCache {
    pub(crate) fn of(&self, model: &Model) -> String {
        let lock = || self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let known = lock().filter(|(revision, _)| *revision == model.revision());
        let hash = known.map_or_else(|| hash(model), |(_, hash)| hash);
        *lock() = Some((model.revision(), hash));
        format!("{hash:016x}")
    }
}

/// Hashes the elements, attributes and texts. It leaves out what the writer chooses, such as prefixes and indentation,
/// so that a model and the file written from it agree.
fn hash(model: &Model) -> u64 {
    let mut hasher = ContentHasher { state: FNV_OFFSET, namespaces: FxHashMap::default() };
    for element in model.root().descendants() {
        hasher.element(element);
    }
    hasher.state
}

/// Hashes with 64-bit FNV-1a, which unlike the standard hasher is the same in every Rust release.
struct ContentHasher<'m> {
    state: u64,
    /// A number for each namespace that was met, which is quicker to hash than its URI.
    namespaces: FxHashMap<&'m str, usize>,
}

impl<'m> ContentHasher<'m> {
    fn element(&mut self, element: Element<'m>) {
        self.name(element.namespace(), element.local_name());
        self.number(element.attributes().count());
        for attribute in element.attributes() {
            let (namespace, value) = (attribute.namespace().unwrap_or_default(), attribute.value());
            self.name(namespace, attribute.name());
            let has_prefix = attribute.name() == "type" && namespace == XSI;
            self.text(value.rsplit(':').next().filter(|_| has_prefix).unwrap_or(value));
        }
        // In document order, the counts of children determine the tree.
        let children = element.children().count();
        self.number(children);
        match children {
            0 => self.text(element.text().trim()),
            // Indentation between children becomes a part of the text when the file is read again.
            _ => self.text(&element.text().split_whitespace().collect::<String>()),
        }
    }

    fn name(&mut self, namespace: &'m str, local: &str) {
        let count = self.namespaces.len();
        let number = *self.namespaces.entry(namespace).or_insert(count);
        self.number(number);
        if number == count {
            self.text(namespace);
        }
        self.text(local);
    }

    fn number(&mut self, number: usize) {
        self.write(&(number as u32).to_le_bytes());
    }

    fn text(&mut self, text: &str) {
        self.write(text.as_bytes());
        // No UTF-8 text has this byte.
        self.write(&[0xFF]);
    }

    fn write(&mut self, bytes: &[u8]) {
        for &byte in bytes {
            self.state = (self.state ^ u64::from(byte)).wrapping_mul(FNV_PRIME);
        }
    }
}
