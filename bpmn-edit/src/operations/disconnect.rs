use bpmn_ir::{Element, Kind, ModelError, Transaction};

use super::connect::links_between;

arguments! {
    /// Removes the link from one element to another, whatever its kind, and nothing else.
    Disconnect {
        /// The id of the element at which the flow or association to remove starts.
        source_id: String => "Where the link starts.",
        /// The id of the element at which the flow or association to remove ends.
        target_id: String => "Where it ends.",
    } optional {}
}

impl Disconnect {
    pub(super) const EXAMPLE: &str = r#"{"source_id": "decline", "target_id": "customer"}"#;

    pub(super) fn apply(&self, tx: &mut Transaction<'_>) -> Result<(), ModelError> {
        let (source, target) = (tx.model().find(&self.source_id)?, tx.model().find(&self.target_id)?);
        let mut links = links_between(source, target);
        // An association shows no direction, so either will do.
        links.extend(
            links_between(target, source)
                .into_iter()
                .filter(|link| link.kind() == Kind::Association && source != target),
        );
        match links[..] {
            [link] => tx.remove(link.handle()),
            [] => Err(ModelError::unsuitable(source, format!("has no link to {target}"))),
            _ => Err(ModelError::ambiguous(
                format!("several links lead from {source} to {target}; delete one by its id"),
                links.iter().map(Element::to_string),
            )),
        }
    }
}
