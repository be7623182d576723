//! Questions that the checks of several engines ask.

use bpmn_ir::text::folded;
use bpmn_ir::{Element, Event, FlowNode, Kind, Trigger};

use crate::Engine;

/// Returns whether the engine looks at an element: it skips the processes that are not executable.
pub(super) fn is_deployed(engine: Engine, element: Element<'_>) -> bool {
    let process = std::iter::once(element).chain(element.ancestors()).find(|it| it.kind() == Kind::Process);
    let is_in_choreography = || element.ancestors().any(|outer| outer.kind() == Kind::Choreography);
    process.map_or_else(|| !is_in_choreography(), |it| it.flag("isExecutable").unwrap_or(engine == Engine::Flowable))
}

pub(super) fn trigger_of(element: Element<'_>) -> Option<Trigger<'_>> {
    element.cast::<Event<'_>>()?.triggers().next()
}

pub(super) fn trigger_kind(element: Element<'_>) -> Option<Kind> {
    trigger_of(element).map(|trigger| trigger.kind())
}

/// Returns an attribute that is not blank.
pub(super) fn filled<'m>(element: Element<'m>, name: &str) -> Option<&'m str> {
    element.attribute(name).filter(|value| !value.trim().is_empty())
}

pub(super) fn starts_of(scope: Element<'_>) -> impl Iterator<Item = Element<'_>> {
    scope.children_of(Kind::StartEvent)
}

pub(super) fn sources_of(node: FlowNode<'_>) -> impl Iterator<Item = FlowNode<'_>> {
    node.incoming().into_iter().filter_map(|flow| flow.source())
}

/// Iterates over the elements at which the associations from an element end.
pub(super) fn associated(element: Element<'_>) -> impl Iterator<Item = Element<'_>> {
    let links = element.referrers().map(|reference| reference.holder()).filter(|it| it.kind() == Kind::Association);
    links.filter_map(Element::ends).filter(move |(source, _)| *source == element).map(|(_, target)| target)
}

/// Makes a name from an element's label, or else its id, with `separator` between the words.
pub(super) fn made_up_name(element: Element<'_>, separator: &str) -> String {
    let words = |text: &str| {
        let text = folded(text);
        let words: Vec<_> = text.split(|c: char| !c.is_ascii_alphanumeric()).filter(|word| !word.is_empty()).collect();
        Some(words.join(separator)).filter(|name| name.starts_with(|c: char| c.is_ascii_alphabetic()))
    };
    element.label().and_then(words).or_else(|| words(element.id()?)).unwrap_or_else(|| "unnamed".to_owned())
}
