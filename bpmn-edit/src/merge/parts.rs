//! Pairs the XML nodes inside an element across the three models.

use bpmn_ir::syntax::Form;
use bpmn_ir::{Element, Handle, Kind};

use super::versions::{BASE, Entry, Role, SIDES, Versions, leader};
use crate::facts::{entry_key, is_subject};
use crate::matching::{hash, pair_lists};

/// What two nodes must share to be paired. The passes run from the strongest evidence to the weakest.
#[derive(Clone, Copy, PartialEq)]
enum Evidence {
    /// What it lists or shows, or that its parent can have only one.
    Identity,
    Id,
    KeyAndContent,
    Key,
    Place,
    /// A key of which a list can have only one.
    UniqueKey,
    /// That there is usually only one of its name.
    Name,
}
use Evidence::*;

const WITH_BASE: &[Evidence] = &[Identity, Id, KeyAndContent, Key, Place];
const BETWEEN_SIDES: &[Evidence] = &[Identity, KeyAndContent, UniqueKey, Name];

/// Adds an entry for each child of `parent` that is no subject.
pub(super) fn pair_children(versions: &mut Versions<'_>, parent: Entry) {
    let lists = [0, 1, 2].map(|side| -> Vec<Handle> {
        let children = versions.nodes[parent][side].into_iter().flat_map(|node| versions.tree(side).children(node));
        children.filter(|&child| !versions.models[side].get(child).is_some_and(is_subject)).collect()
    });
    if lists.iter().all(Vec::is_empty) {
        return;
    }
    let pair = |sides: [usize; 2], lists: [&[Handle]; 2], passes: &[Evidence]| {
        let likeness =
            |pass: usize, list: usize, at: usize| likeness(versions, sides[list], lists[list][at], passes[pass]);
        pair_lists(lists.map(<[_]>::len), passes.len(), likeness)
    };
    let mut rows: Vec<_> = lists[BASE].iter().map(|&node| [Some(node), None, None]).collect();
    let mut added = [Vec::new(), Vec::new()];
    for side in SIDES {
        for (&node, partner) in lists[side].iter().zip(pair([BASE, side], [&lists[BASE], &lists[side]], WITH_BASE)) {
            match partner {
                Some(row) => rows[row][side] = Some(node),
                None => added[side - 1].push(node),
            }
        }
    }
    let first_added = rows.len();
    rows.extend(added[0].iter().map(|&node| [None, Some(node), None]));
    for (&node, partner) in added[1].iter().zip(pair(SIDES, [&added[0], &added[1]], BETWEEN_SIDES)) {
        match partner {
            Some(row) => rows[first_added + row][2] = Some(node),
            None => rows.push([None, None, Some(node)]),
        }
    }
    for row in rows {
        versions.add(row, role(versions, parent, row));
    }
}

fn role(versions: &Versions<'_>, parent: Entry, nodes: [Option<Handle>; 3]) -> Role {
    let elements = || (0..3).filter_map(|side| versions.models[side].get(nodes[side]?));
    let wraps_list = |element: Element<'_>| {
        element.attributes().next().is_none()
            && element.text().trim().is_empty()
            && element.children().all(|child| entry_key(child).is_some())
    };
    match elements().next().map(Element::kind) {
        Some(kind) if is_follower(kind) => Role::Follower,
        _ if matches!(versions.roles[parent], Role::Follower | Role::Detail) => Role::Detail,
        Some(Kind::ExtensionElements | Kind::LaneSet | Kind::ChildLaneSet) => Role::Wrapper,
        Some(Kind::Foreign) if elements().all(wraps_list) && elements().any(|it| it.children().next().is_some()) => {
            Role::Wrapper
        }
        _ => Role::Content,
    }
}

fn is_follower(kind: Kind) -> bool {
    matches!(kind, Kind::Incoming | Kind::Outgoing | Kind::FlowNodeRef | Kind::Diagram | Kind::Shape | Kind::Edge)
}

/// A hash that equal nodes share, or `None` if a node has no evidence of this sort.
fn likeness(versions: &Versions<'_>, side: usize, node: Handle, evidence: Evidence) -> Option<u64> {
    let Some(element) = versions.models[side].get(node) else {
        let (tree, content) = (versions.tree(side), versions.tree(side).node(node).content);
        let text = content.start.filter(|_| content.form == Form::Markup).map_or("", |span| tree.str(span));
        // A comment is known by its text. There is only one declaration of each sort.
        let declaration = ["<?xml ", "<!DOCTYPE"].into_iter().find(|start| text.starts_with(start));
        return (evidence == Identity).then(|| hash(declaration.unwrap_or(text)));
    };
    let (kind, key) = (element.kind(), || entry_key(element));
    let target = || leader(element).filter(|it| is_subject(*it)).and_then(|it| versions.entry(side, it.handle()));
    let own = match (evidence, kind) {
        // A route is taken whole from one side.
        (_, Kind::Waypoint) => return None,
        (Identity, Kind::Diagram) => hash(target()?),
        (Identity, _) if is_follower(kind) => {
            target().map_or_else(|| hash(element.references().map(|it| it.text()).next()), hash)
        }
        (Identity, Kind::Plane | Kind::Bounds | Kind::Label | Kind::ExtensionElements) => 0,
        (Identity, _) => return None,
        (_, _) if is_follower(kind) && kind != Kind::Diagram => return None,
        (Id, _) => hash(element.id().filter(|_| kind != Kind::Foreign)?),
        (KeyAndContent, _) => hash((key(), content(element))),
        (Key, _) => hash(key()?),
        (Place, _) => key().is_none().then_some(0)?,
        (UniqueKey, _) => hash(key().filter(|(name, _)| !name.starts_with("event"))?),
        // Without a target, these pass all variables or the business key.
        (Name, Kind::Foreign) if ["in", "out"].contains(&element.local_name()) && key().is_none() => {
            hash(element.attributes().map(|it| it.name()).collect::<Vec<_>>())
        }
        (Name, _) => (key().is_none() && !is_repeatable(element)).then_some(0)?,
    };
    Some(hash((element.namespace(), element.local_name(), own)))
}

/// A hash of all that is in an element, without its key and BPMN's ids.
fn content(element: Element<'_>) -> u64 {
    let key = entry_key(element).map(|(name, _)| name);
    let of_part = |part: Element<'_>| {
        let is_name = |name| part == element && Some(name) == key || name == "id" && part.kind() != Kind::Foreign;
        let attributes = part.attributes().filter(|it| !is_name(it.name()));
        let sum = attributes.map(|it| hash((it.name(), it.value()))).fold(0, u64::wrapping_add);
        hash((part.local_name(), sum, part.text().trim()))
    };
    element.descendants().fold(0, |all, part| hash((all, of_part(part))))
}

/// Whether two elements of this name that have no key are two entries of a list, and not one setting.
fn is_repeatable(element: Element<'_>) -> bool {
    use Kind::*;
    match element.kind() {
        Foreign => element.local_name() == "value" || element.local_name().ends_with("Listener"),
        Property | DataInput | DataOutput | Assignment | LabelStyle | Diagram | CategoryValue => true,
        _ => element.local_name().ends_with("Refs"),
    }
}
