//! Questions about an element that both the rules and the soundness check ask.

use bpmn_ir::{Element, SubProcess};

pub(crate) fn is_event_sub_process(element: Element<'_>) -> bool {
    element.cast().is_some_and(SubProcess::is_triggered_by_event)
}
