//! A reference must name an element of a fitting kind, and a flow must have both its ends.

use std::collections::{HashMap, HashSet};

use bpmn_ir::{Element, Fix, FlowNode, Kind, Reference, Severity};
use serde_json::json;

use super::support::{Edit, Findings, Rule, Wiring, is_executable, is_near, list, listers, sets};

pub(super) const RULE: Rule = Rule::error("unresolved-reference", check, suspects)
    .everywhere()
    .with_recheck(|element, findings| report(element, &[], findings))
    .with_fixes_for_each(fixes_for_each);

/// How many targets are offered for one stale reference.
const MOST_CHOICES: usize = 4;

fn suspects<'m>(edit: &Edit<'m>) -> Vec<Element<'m>> {
    // Removing an element takes the references to it along, but setting its id by hand does not.
    if let Some((element, _)) = edit.changes.iter().find(|(_, change)| sets(change, "id")) {
        return element.model().root().descendants().collect();
    }
    edit.changes.iter().filter(|(_, change)| !sets(change, "name")).map(|&(element, _)| element).collect()
}

/// All references to one missing id are one finding, at the one that matters most.
fn check(element: Element<'_>, findings: &mut Findings) {
    let model = element.model();
    let mut culprits = Vec::from_iter(blank_ends(element).next().map(|_| element));
    for id in element.dangling_references().map(|reference| reference.text()) {
        if model.with_id(id).next().is_some() {
            culprits.push(element);
        } else if !findings.missing.contains_key(id) {
            let holders = model.stale_references(id).filter(Reference::dangles).map(|reference| reference.holder());
            let rank = |holder: &Element<'_>| (ends(holder.kind()).is_empty(), holder.kind().is_drawing());
            let culprit = holders.min_by_key(rank).unwrap_or(element);
            findings.missing.insert(id.to_owned(), culprit.handle());
            culprits.push(culprit);
        }
    }
    for culprit in culprits {
        // An id that is reported together with this culprit's other ids needs no finding of its own.
        let ids = culprit.dangling_references().map(|reference| reference.text());
        let own: Vec<_> = ids
            .filter(|id| model.with_id(id).next().is_none())
            .filter(|&id| *findings.missing.entry(id.to_owned()).or_insert(culprit.handle()) == culprit.handle())
            .collect();
        let mut seen = HashSet::from([owner(culprit)]);
        let others = own.into_iter().flat_map(|id| model.stale_references(id)).map(|other| owner(other.holder()));
        report(culprit, &others.filter(|&other| seen.insert(other)).collect::<Vec<_>>(), findings);
    }
}

fn report(culprit: Element<'_>, others: &[Element<'_>], findings: &mut Findings) {
    let mut faults: Vec<_> = blank_ends(culprit).map(|name| format!("has no `{name}`")).collect();
    for reference in culprit.dangling_references() {
        let (id, place) = (reference.text(), reference.attribute().unwrap_or(culprit.local_name()));
        faults.push(match culprit.model().with_id(id).next() {
            Some(other) => format!("names {other} in `{place}`, where that kind of element does not fit"),
            None => format!("names `{id}` in `{place}`, and no element has that id"),
        });
    }
    if !faults.is_empty() {
        let also = if others.is_empty() { String::new() } else { format!(" (it is also named by {})", list(others)) };
        let cause = format!("{} {}{also}", owner(culprit), faults.join(", and "));
        let hint = "name an element that exists, or remove the reference";
        findings.report_as(severity(culprit), culprit, others, cause, hint);
    }
}

/// A finding is only a warning if all the references that it stands for are harmless.
fn severity(culprit: Element<'_>) -> Severity {
    let model = culprit.model();
    let is_harmless_everywhere = |reference: Reference<'_>| {
        // References to an element of the wrong kind are findings of their own.
        let is_missing = model.with_id(reference.text()).next().is_none();
        is_harmless(reference)
            && (!is_missing || model.stale_references(reference.text()).filter(Reference::dangles).all(is_harmless))
    };
    let is_warning = blank_ends(culprit).next().is_none() && culprit.dangling_references().all(is_harmless_everywhere);
    if is_warning { Severity::Warning } else { Severity::Error }
}

/// Returns whether viewers open, and engines run, a file in which this reference is stale.
fn is_harmless(reference: Reference<'_>) -> bool {
    let holder = reference.holder();
    match holder.kind() {
        // These lists only repeat the flows, but some engines go by them.
        Kind::Incoming | Kind::Outgoing => !is_executable(holder),
        Kind::MessageFlow => reference.attribute() == Some("messageRef"),
        kind => kind.is_drawing() || kind == Kind::Group,
    }
}

fn ends(kind: Kind) -> &'static [&'static str] {
    match kind {
        Kind::SequenceFlow | Kind::MessageFlow | Kind::Association => &["sourceRef", "targetRef"],
        Kind::BoundaryEvent => &["attachedToRef"],
        _ => &[],
    }
}

fn blank_ends(element: Element<'_>) -> impl Iterator<Item = &'static str> {
    ends(element.kind())
        .iter()
        .copied()
        .filter(move |name| element.attribute(name).is_none_or(|id| id.trim().is_empty()))
}

fn owner(holder: Element<'_>) -> Element<'_> {
    std::iter::once(holder)
        .chain(holder.ancestors())
        .find(|e| e.id().is_some() || e.kind().is_drawing())
        .unwrap_or(holder)
}

fn fixes_for_each(culprits: &[Element<'_>]) -> Vec<Vec<Fix>> {
    let mut candidates = Candidates::default();
    culprits.iter().map(|&culprit| fixes(culprit, &mut candidates)).collect()
}

/// Returns one fix for each way to repair all the culprit's references at once.
fn fixes<'m>(culprit: Element<'m>, candidates: &mut Candidates<'m>) -> Vec<Fix> {
    let (mut ways, mut seen) = (vec![Vec::new()], HashSet::new());
    for reference in culprit.dangling_references().filter(|reference| seen.insert(reference.text())) {
        let (id, choices) = (reference.text(), choices(reference, candidates));
        let extended = ways.iter().flat_map(|way| choices.iter().map(move |&to| [&way[..], &[(id, to)]].concat()));
        ways = extended.collect();
    }
    let is_bookkeeping = |id: &str| {
        culprit.model().stale_references(id).all(|reference| {
            let kind = reference.holder().kind();
            matches!(kind, Kind::Incoming | Kind::Outgoing | Kind::FlowNodeRef | Kind::Shape | Kind::Edge)
                || reference.attribute() == Some("default")
        })
    };
    let fix = |mut way: Vec<(&str, Option<Element<'_>>)>| {
        // Removing the culprit for one id may take the references to the next along.
        if let Some(&(id, _)) = way.iter().find(|(_, to)| to.is_none() && !ends(culprit.kind()).is_empty()) {
            way.retain(|&(other, to)| other == id || to.is_some());
        }
        let titles = way.iter().map(|(id, to)| match to {
            Some(to) => format!("let the references to `{id}` name {to}"),
            None if is_bookkeeping(id) => format!("remove the references to `{id}`"),
            None if ends(culprit.kind()).is_empty() => {
                format!("remove the references to `{id}`, with all that needs them")
            }
            None => format!("remove {culprit} and all else that names `{id}`"),
        });
        let drops_content = way.iter().any(|(id, to)| to.is_none() && !is_bookkeeping(id));
        let fix = Fix::new(titles.collect::<Vec<_>>().join(", and ")).with_consent_needed(drops_content);
        way.iter().try_fold(fix, |fix, (id, to)| {
            let arguments = match to {
                Some(to) => json!({"stale_id": id, "new_id": to.address()?}),
                None => json!({"stale_id": id}),
            };
            Some(fix.with_operation("repair_reference", arguments))
        })
    };
    ways.into_iter().filter(|way| !way.is_empty()).filter_map(fix).collect()
}

/// Returns the targets that a stale reference may have meant. `None` stands for removing it, and is offered only if
/// there is no likely target.
fn choices<'m>(reference: Reference<'m>, candidates: &mut Candidates<'m>) -> Vec<Option<Element<'m>>> {
    let (model, stale) = (reference.holder().model(), reference.text());
    let mut likely: Vec<_> = model.stale_references(stale).map(implied).find(|all| !all.is_empty()).unwrap_or_default();
    if likely.len() != 1 {
        let alike = candidates.alike(reference);
        likely = if alike.is_empty() { likely } else { alike };
    }
    if !likely.is_empty() {
        return likely.into_iter().take(MOST_CHOICES).map(Some).collect();
    }
    // Engines read some of these as a name or a code, and an error event without one catches every error.
    let subjects = ["messageRef", "signalRef", "errorRef", "escalationRef"];
    if model.stale_references(stale).any(|other| other.attribute().is_some_and(|name| subjects.contains(&name))) {
        return Vec::new();
    }
    candidates.loose(reference).iter().map(|&node| Some(node)).chain([None]).collect()
}

/// The elements that stale references may have meant. Like references share a list, since making one takes a pass over
/// the model.
#[derive(Default)]
struct Candidates<'m> {
    /// The elements that [fit](fits), each with the [`letters`] of its id.
    fitting: HashMap<Place<'m>, Vec<(Element<'m>, u64)>>,
    loose: HashMap<Place<'m>, Vec<Element<'m>>>,
}

/// What decides which elements fit a reference: its holder's kind, its name, and the element that they must belong to.
type Place<'m> = (Kind, &'m str, Option<Element<'m>>);

fn place(reference: Reference<'_>) -> Place<'_> {
    let holder = reference.holder();
    let name = reference.attribute().unwrap_or(holder.local_name());
    let context = match (holder.kind(), name) {
        (Kind::SequenceFlow, _) | (_, "attachedToRef") => holder.parent(),
        (_, "default") => Some(holder),
        _ => None,
    };
    (holder.kind(), name, context)
}

impl<'m> Candidates<'m> {
    /// Returns the first fitting elements whose id the reference could be a typing mistake for.
    fn alike(&mut self, reference: Reference<'m>) -> Vec<Element<'m>> {
        let (stale, model) = (reference.text(), reference.holder().model());
        let fitting = self.fitting.entry(place(reference)).or_insert_with(|| {
            let all = model.root().descendants().filter(|&other| fits(reference, other));
            all.filter_map(|other| Some((other, letters(other.id()?)))).collect()
        });
        // Each of at most two mistakes takes away one letter and brings in another.
        let own = letters(stale);
        let close = fitting.iter().filter(|(_, letters)| (letters ^ own).count_ones() <= 4).map(|&(other, _)| other);
        close.filter(|other| other.id().is_some_and(|id| is_near(id, stale))).take(MOST_CHOICES).collect()
    }

    /// Returns, for an end of a sequence flow, the first nodes of its scope that lack such a flow.
    fn loose(&mut self, reference: Reference<'m>) -> &[Element<'m>] {
        self.loose.entry(place(reference)).or_insert_with(|| {
            let holder = reference.holder();
            let wiring = holder.parent().and_then(Wiring::of).filter(|_| holder.kind() == Kind::SequenceFlow);
            match (wiring, reference.attribute()) {
                (Some(wiring), Some("targetRef")) => wiring.heads().take(MOST_CHOICES).map(Element::from).collect(),
                (Some(wiring), _) => wiring.tails().take(MOST_CHOICES).map(Element::from).collect(),
                _ => Vec::new(),
            }
        })
    }
}

/// Returns a bit for each letter in an id, whatever its case. Some letters share a bit.
fn letters(id: &str) -> u64 {
    let bit = |letter: char| letter.to_digit(36).unwrap_or(36 + u32::from(letter) % 28);
    id.to_lowercase().chars().fold(0, |bits, letter| bits | (1 << bit(letter)))
}

/// Returns the targets that the rest of the file implies, such as a node that lists the flow as `incoming`.
fn implied(reference: Reference<'_>) -> Vec<Element<'_>> {
    let holder = reference.holder();
    let nodes = |list| listers(holder, list).into_iter().map(Element::from).collect();
    match (holder.kind(), reference.attribute(), holder.parent().and_then(Element::cast::<FlowNode<'_>>)) {
        (Kind::SequenceFlow, Some("targetRef"), _) => nodes(Kind::Incoming),
        (Kind::SequenceFlow, Some("sourceRef"), _) => nodes(Kind::Outgoing),
        (list @ (Kind::Incoming | Kind::Outgoing), _, Some(node)) => {
            let flows = if list == Kind::Incoming { node.incoming() } else { node.outgoing() };
            flows.into_iter().map(Element::from).filter(|&flow| listers(flow, list).is_empty()).collect()
        }
        (Kind::Plane, ..) => {
            let model = holder.model();
            let drawn = holder.children().filter_map(|shape| model.find(shape.attribute("bpmnElement")?).ok());
            let mut subjects: Vec<_> =
                drawn.filter_map(|part| part.ancestors().find(|up| up.parent() == Some(model.root()))).collect();
            subjects.sort_by_key(|subject| subject.kind() != Kind::Collaboration);
            subjects.truncate(1);
            subjects
        }
        _ => Vec::new(),
    }
}

/// Returns whether an element with a similar id could be what a reference means.
fn fits(reference: Reference<'_>, other: Element<'_>) -> bool {
    let (holder, kind) = (reference.holder(), other.kind());
    match (holder.kind(), reference.attribute().unwrap_or(holder.local_name())) {
        (Kind::Incoming | Kind::Outgoing, _) => false,
        (Kind::SequenceFlow, _) | (_, "attachedToRef") => kind.is_flow_node() && other.parent() == holder.parent(),
        (Kind::FlowNodeRef, _) => other.cast::<FlowNode<'_>>().is_some_and(|node| node.lane().is_none()),
        (Kind::Shape, "bpmnElement") => !kind.is_drawing() && other.ends().is_none() && other.shapes().next().is_none(),
        (Kind::Edge, "bpmnElement") => other.ends().is_some() && other.edges().next().is_none(),
        (Kind::Plane, _) => kind.is_scope() || kind == Kind::Collaboration,
        (_, "default") => kind == Kind::SequenceFlow && other.ends().is_some_and(|(source, _)| source == holder),
        (_, "sourceRef" | "targetRef") => !kind.is_drawing(),
        (_, place) => place.strip_suffix("Ref") == Some(kind.name()),
    }
}
