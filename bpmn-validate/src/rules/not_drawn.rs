//! In a file with a drawing, viewers hide whatever has no shape or edge.

use std::collections::{HashMap, HashSet};

use bpmn_ir::{Change, Element, FlowNode, Kind, Pool, Process, Shape};

use super::support::{Edit, Findings, Rule, Wiring, has_twin, list};

pub(super) const RULE: Rule = Rule::warning("not-drawn", check, suspects);

fn suspects<'m>(edit: &Edit<'m>) -> Vec<Element<'m>> {
    let mut shown = edit.touched.clone();
    let mut suspects = Vec::new();
    for &(element, change) in &edit.changes {
        if matches!(element.kind(), Kind::Shape | Kind::Edge) {
            shown.extend(element.references().filter_map(|reference| reference.target()));
        }
        // The first shape of a file makes every other element count as not drawn.
        let is_first = || element.parent().and_then(|plane| plane.child(Kind::Shape)) == Some(element);
        if element.kind() == Kind::Shape && matches!(change, Change::Added(_)) && is_first() {
            suspects.extend(element.model().root().children());
        }
    }
    let pools = shown.iter().filter(|element| element.kind() == Kind::Participant);
    suspects.extend(pools.flat_map(|pool| pool.references()).filter_map(|reference| reference.target()));
    // A message flow counts as missing only once its ends are drawn.
    let messages: Vec<_> = shown.iter().flat_map(|end| end.message_flows()).map(Element::from).collect();
    let around =
        shown.into_iter().chain(messages).flat_map(|element| std::iter::once(element).chain(element.ancestors()));
    suspects.extend(around.collect::<HashSet<_>>().into_iter().flat_map(|outer| {
        let collaboration = outer.cast().and_then(Process::pool).and_then(|pool| pool.parent());
        std::iter::once(outer).chain(collaboration)
    }));
    suspects
}

fn check<'m>(element: Element<'m>, findings: &mut Findings) {
    let kind = element.kind();
    if !kind.is_scope() && kind != Kind::Collaboration || !element.model().has_drawing() {
        return;
    }
    let lanes =
        element.children_of(Kind::LaneSet).flat_map(Element::descendants).filter(|lane| lane.kind() == Kind::Lane);
    let is_visible = |child: &Element<'_>| {
        let kind = child.kind();
        kind.is_flow_node()
            || kind.is_data_reference()
            || matches!(kind, Kind::SequenceFlow | Kind::MessageFlow | Kind::Participant | Kind::TextAnnotation)
    };
    let (drawn, missing): (Vec<_>, Vec<_>) =
        element.children().filter(is_visible).chain(lanes).partition(|&child| is_drawn(child));
    if missing.is_empty() {
        return;
    } else if drawn.is_empty() {
        // An empty pool or sub-process is a collapsed one, and if it has no shape then that is the finding.
        // The same holds for a call activity, which stands for the process that it calls.
        let is_framed = element.referrers().any(|by| matches!(by.attribute(), Some("processRef" | "calledElement")));
        let is_due = kind == Kind::Process && !is_framed || element.shapes().any(Shape::is_expanded);
        if is_due {
            findings.report(element, &missing, format!("nothing in {element} is drawn"), WAY_OUT);
        }
        return;
    }
    let misnamed = element.cast().map(|scope| Wiring(scope).misnamed()).unwrap_or_default();
    let [leaving, entering] = [Kind::Outgoing, Kind::Incoming].map(|list| listing_stale(element, list));
    // Asking a node with many flows again for each of them would be quadratic.
    let mut known = HashMap::new();
    let mut is_shown = |end| *known.entry(end).or_insert_with(|| is_drawn(end));
    // The cause may lie in an end that is broken or not drawn, or in a stale id that the drawing shares.
    let mut is_excused = |part: Element<'m>| match part.kind() {
        Kind::SequenceFlow | Kind::MessageFlow => part.ends().is_none_or(|(source, target)| {
            !is_shown(source) || !is_shown(target) || leaving.contains(&source) && entering.contains(&target)
        }),
        // BPMN lets a pool's process be drawn without the frame.
        Kind::Participant => {
            part.cast().and_then(Pool::process).is_some_and(|process| process.children().any(is_drawn))
        }
        // The only lane of a pool shows as the pool itself.
        Kind::Lane => part.parent().is_some_and(|set| set.children_of(Kind::Lane).nth(1).is_none()),
        _ => false,
    };
    for part in missing.into_iter().filter(|&part| !has_twin(part) && !is_excused(part)) {
        let node = part.cast::<FlowNode<'_>>();
        if node.is_some_and(|node| misnamed.contains(&node)) {
            continue;
        }
        let flows = node.into_iter().flat_map(|node| [node.incoming(), node.outgoing()]).flatten().map(Element::from);
        let flows: Vec<_> =
            flows.chain(part.message_flows().map(Element::from)).filter(|&flow| !is_drawn(flow)).collect();
        let along = if flows.is_empty() { String::new() } else { format!(", along with {}", list(&flows)) };
        findings.report(part, &flows, format!("{part} is not drawn, so viewers hide it{along}"), WAY_OUT);
    }
}

const WAY_OUT: &str = "complete the drawing, or lay it out anew";

fn is_drawn(element: Element<'_>) -> bool {
    element.shapes().next().is_some() || element.edges().next().is_some()
}

/// Returns the nodes whose `incoming` or `outgoing` list, as `list` says, names a flow that does not exist.
fn listing_stale(scope: Element<'_>, list: Kind) -> HashSet<Element<'_>> {
    let is_listing =
        |node: &Element<'_>| node.children_of(list).flat_map(Element::dangling_references).next().is_some();
    scope.children().filter(|child| child.kind().is_flow_node()).filter(is_listing).collect()
}
