use bpmn_ir::outline::Branch;
use bpmn_ir::{Activity, Element, FlowNode, Kind, ModelError, Transaction};

arguments! {
    /// Links two elements, with the kind of link that fits them.
    ///
    /// That is a sequence flow within a process, a message flow between pools, a data association from or to a data
    /// object or store, and an association to an annotation or a compensation handler.
    Connect {
        /// The id of the element at which the new flow or association starts.
        source_id: String => "Where the link starts.",
        /// The id of the element at which the new flow or association ends.
        target_id: String => "Where it ends.",
    } optional {
        /// The label of the new sequence flow or message flow.
        label with_label: String => "The name on a sequence flow or message flow.",
        /// The condition expression of the new sequence flow, which an engine evaluates to decide whether to take it.
        expression with_expression: String => "The formal condition of a sequence flow.",
    }
}

impl Connect {
    pub(super) const EXAMPLE: &str = r#"{"source_id": "ship", "target_id": "customer", "label": "Dispatch note"}"#;

    pub(super) fn apply(&self, tx: &mut Transaction<'_>) -> Result<(), ModelError> {
        let (source, target) = (tx.model().find(&self.source_id)?, tx.model().find(&self.target_id)?);
        let is_duplicate = |link: &Element<'_>| link.label() == self.label.as_deref();
        if let Some(link) = links_between(source, target).into_iter().find(is_duplicate) {
            return Err(ModelError::unsuitable(link, format!("leads from {source} to {target} already")));
        }
        let either = |is: fn(Kind) -> bool| is(source.kind()) || is(target.kind());
        let process = |end: Element<'_>| end.cast().and_then(FlowNode::process).map(|process| process.handle());
        let compensates =
            source.kind() == Kind::BoundaryEvent && target.cast().is_some_and(Activity::is_for_compensation);
        let (from, to) = (source.handle(), target.handle());
        let link = if compensates || either(|kind| kind == Kind::TextAnnotation) {
            let link = tx.add_association(from, to)?;
            tx.set_attribute(link, "associationDirection", compensates.then_some("One"))?;
            link
        } else if either(Kind::is_data_reference) {
            tx.add_data_association(from, to)?
        } else if either(|kind| kind == Kind::Participant)
            || process(source).zip(process(target)).is_some_and(|(one, other)| one != other)
        {
            tx.add_message_flow(from, to)?
        } else {
            tx.connect(from, to)?
        };
        tx.set_label(link, self.label.as_deref().unwrap_or_default())?;
        let Some(expression) = &self.expression else { return Ok(()) };
        tx.describe_flow(link, &Branch::default().with_expression(expression))
    }
}

/// Every flow, association and data association from `source` to `target`.
pub(super) fn links_between<'m>(source: Element<'m>, target: Element<'m>) -> Vec<Element<'m>> {
    let holders = source.referrers().map(|reference| reference.holder());
    let mut links: Vec<_> = holders
        .chain(source.children())
        .chain(target.children())
        .filter(|link| link.ends() == Some((source, target)))
        .collect();
    links.dedup();
    links
}
