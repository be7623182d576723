//! Keys: the prefixes of variable names, which must be legal in both FEEL and Python.

use bpmn_ir::{FlowNode, Handle};
use rustc_hash::{FxHashMap, FxHashSet};

#[derive(Default)]
pub(super) struct Keys {
    taken: FxHashSet<String>,
}

impl Keys {
    /// A key for each node, and a note for each that had to be numbered. An id that is legal is its own key.
    pub(super) fn of_nodes(&mut self, nodes: &[FlowNode<'_>]) -> (FxHashMap<Handle, String>, Vec<String>) {
        let mut named: Vec<_> = nodes.iter().map(|node| (node, node.id().unwrap_or("step"))).collect();
        named.sort_by_cached_key(|(_, id)| legal(id) != *id);
        let (mut keys, mut notes) = (FxHashMap::default(), Vec::new());
        for (node, id) in named {
            let key = self.fresh(id);
            if key != legal(id) && node.id().is_some() {
                notes.push(format!("the variables of {node} start with `{key}`, since `{}` is taken", legal(id)));
            }
            keys.insert(node.handle(), key);
        }
        (keys, notes)
    }

    pub(super) fn fresh(&mut self, id: &str) -> String {
        let plain = legal(id);
        let mut candidates = std::iter::once(plain.clone()).chain((2..).map(|twin| format!("{plain}_{twin}")));
        candidates.find(|candidate| self.taken.insert(candidate.clone())).unwrap_or_default()
    }
}

fn legal(id: &str) -> String {
    let plain = id.replace(|c: char| !c.is_ascii_alphanumeric(), "_");
    if plain.starts_with(|c: char| c.is_ascii_digit()) { format!("_{plain}") } else { plain }
}
