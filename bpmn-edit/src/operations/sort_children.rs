use bpmn_ir::{Element, Handle, Kind, ModelError, Transaction};

use super::find_optional;

arguments! {
    /// Puts XML elements in the order that BPMN's schema requires.
    ///
    /// Elements that the schema lets stand in any order, such as the tasks and flows of a process, keep theirs.
    SortChildren {} optional {
        /// The id of the element whose contents are sorted, at every depth. Without it, the whole file is sorted.
        element_id within: String,
    }
}

impl Default for SortChildren {
    fn default() -> Self {
        Self::new()
    }
}

impl SortChildren {
    pub(super) const EXAMPLE: &str = r#"{"element_id": "pack"}"#;

    pub(super) fn apply(&self, tx: &mut Transaction<'_>) -> Result<(), ModelError> {
        let top = find_optional(tx.model(), &self.element_id)?.unwrap_or(tx.model().root().handle());
        let unsorted = tx.element(top)?.descendants().filter(|&parent| !ranked(parent).is_sorted_by_key(|it| it.0));
        for parent in unsorted.map(Element::handle).collect::<Vec<_>>() {
            sort(tx, parent)?;
        }
        Ok(())
    }
}

/// Moves the children of one rank after another. The flow elements of a scope stay if the others can move instead.
fn sort(tx: &mut Transaction<'_>, parent: Handle) -> Result<(), ModelError> {
    let mut ranks: Vec<_> = ranked(tx.element(parent)?).map(|(rank, _)| rank).collect();
    ranks.sort_unstable();
    ranks.dedup();
    let bulk = tx.element(parent)?.kind().rank_of(Kind::Task);
    for rank in ranks {
        let children: Vec<_> = ranked(tx.element(parent)?).collect();
        // `relocate` moves what precedes the flow elements to the front, and all else to the back.
        let is_misplaced = if bulk.is_some_and(|bulk| rank < bulk) {
            children.iter().skip_while(|other| other.0 <= rank).any(|other| other.0 == rank)
        } else {
            children.iter().skip_while(|other| other.0 != rank).any(|other| other.0 < rank)
        };
        if is_misplaced {
            for &(_, child) in children.iter().filter(|child| child.0 == rank) {
                tx.relocate(child, parent, None)?;
            }
        }
    }
    Ok(())
}

/// Returns the children that the schema allows in an element, each with its position in the schema's order.
fn ranked(parent: Element<'_>) -> impl Iterator<Item = (usize, Handle)> {
    parent.children().filter_map(move |child| Some((parent.kind().rank_of(child.kind())?, child.handle())))
}
