//! What the model is told. The fixed text comes first and the request last, so that servers can cache the start.

use bpmn_edit::Report;
use bpmn_ir::{Element, Event, FlowNode, Kind, Model, Problem};

pub(crate) const SYSTEM: &str = include_str!("system.txt");

pub(crate) fn request(model: &Model, request: &str) -> String {
    let lines: Vec<_> = model.root().descendants().filter_map(line).collect();
    format!("<diagram>\n{}\n</diagram>\n\nRequest: {request}", lines.join("\n"))
}

pub(crate) fn correction(fault: &str) -> String {
    format!("Nothing was changed, because {fault}\n\nReply with the whole corrected batch.")
}

/// The nodes that an edit leaves cut off, if there are any.
pub(crate) fn doubts(report: &Report) -> Option<String> {
    let loose: Vec<_> =
        report.problems().iter().filter(|problem| problem.rule() == "unreachable").map(Problem::to_string).collect();
    (!loose.is_empty()).then(|| format!("the edit leaves loose ends:\n{}", loose.join("\n")))
}

fn line(element: Element<'_>) -> Option<String> {
    let label = |element: Element<'_>| element.label().map(|label| format!(" {label:?}")).unwrap_or_default();
    let mut line = format!("{} {}{}", element.id()?, element.kind().name(), label(element));
    let Some(node) = element.cast::<FlowNode<'_>>() else {
        return matches!(element.kind(), Kind::Lane | Kind::Participant).then_some(line);
    };
    let places =
        [("lane", node.lane().map(Element::from)), ("on", node.cast().and_then(Event::host).map(Element::from))];
    line.extend(places.iter().filter_map(|(word, place)| Some(format!(" {word} {}", (*place)?.id()?))));
    let flows = node.outgoing();
    for flow in &flows {
        let target = flow.target()?;
        let id = flow.id().filter(|_| flows.len() > 1 || target.incoming().len() > 1).map(|id| format!(" flow {id}"));
        line += &format!("\n  {}{} -> {}", id.unwrap_or_default(), label(flow.element()), target.id()?);
    }
    Some(line)
}
