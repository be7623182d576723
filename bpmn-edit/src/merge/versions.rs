//! Each XML node of the base and the two sides, as one entry for all its versions.

use bpmn_ir::syntax::{self, Content, Form, Tree};
use bpmn_ir::{Element, FlowNode, Handle, Kind, Model, SequenceFlow};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::facts::is_subject;
use crate::matching::{Matching, pair_lists};

/// An index into [`Versions::nodes`].
pub(super) type Entry = usize;

pub(super) const BASE: usize = 0;
pub(super) const SIDES: [usize; 2] = [1, 2];
pub(super) const DOCUMENT: Entry = 0;

pub(super) fn other(side: usize) -> usize {
    3 - side
}

/// What decides whether the result has an entry.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Role {
    /// What the sides did to it.
    Content,
    /// What it holds: it only wraps a list, as `extensionElements` does.
    Wrapper,
    /// The element that it lists or shows, as for `incoming` or a shape.
    Follower,
    /// The follower that it is in.
    Detail,
}

pub(super) struct Versions<'m> {
    /// The base and the two sides.
    pub(super) models: [&'m Model; 3],
    /// Which side is ours.
    pub(super) ours: usize,
    /// The node of each entry in each model. A part comes after the element that it is in.
    pub(super) nodes: Vec<[Option<Handle>; 3]>,
    pub(super) roles: Vec<Role>,
    by_node: [FxHashMap<Handle, Entry>; 3],
}

impl<'m> Versions<'m> {
    pub(super) fn of([base, ours, theirs]: [&'m Model; 3]) -> Self {
        let is_swapped = syntax::tree(ours).text > syntax::tree(theirs).text;
        let (models, ours) = if is_swapped { ([base, theirs, ours], 2) } else { ([base, ours, theirs], 1) };
        let mut versions = Self { models, ours, nodes: Vec::new(), roles: Vec::new(), by_node: Default::default() };
        versions.add([Some(Tree::DOCUMENT); 3], Role::Content);
        versions.pair_subjects();
        let mut parent = DOCUMENT;
        while parent < versions.nodes.len() {
            super::parts::pair_children(&mut versions, parent);
            parent += 1;
        }
        versions
    }

    pub(super) fn add(&mut self, nodes: [Option<Handle>; 3], role: Role) {
        for (side, node) in nodes.into_iter().enumerate() {
            self.by_node[side].extend(node.map(|node| (node, self.nodes.len())));
        }
        self.nodes.push(nodes);
        self.roles.push(role);
    }

    pub(super) fn entries(&self) -> std::ops::Range<Entry> {
        0..self.nodes.len()
    }

    pub(super) fn tree(&self, side: usize) -> &'m Tree {
        syntax::tree(self.models[side])
    }

    pub(super) fn has(&self, entry: Entry, side: usize) -> bool {
        self.nodes[entry][side].is_some()
    }

    /// The only side that has an entry, if just one has it.
    pub(super) fn sole_side(&self, entry: Entry) -> Option<usize> {
        SIDES.into_iter().find(|&side| self.has(entry, side) && !self.has(entry, other(side)))
    }

    pub(super) fn entry(&self, side: usize, node: Handle) -> Option<Entry> {
        self.by_node[side].get(&node).copied()
    }

    pub(super) fn content(&self, entry: Entry, side: usize) -> Option<&'m Content> {
        Some(&self.tree(side).node(self.nodes[entry][side]?).content)
    }

    pub(super) fn element(&self, entry: Entry, side: usize) -> Option<Element<'m>> {
        self.models[side].get(self.nodes[entry][side]?)
    }

    /// The entry's element in the first model that has it.
    pub(super) fn any(&self, entry: Entry) -> Option<Element<'m>> {
        (0..3).find_map(|side| self.element(entry, side))
    }

    pub(super) fn is(&self, entry: Entry, kind: Kind) -> bool {
        self.any(entry).is_some_and(|element| element.kind() == kind)
    }

    pub(super) fn parent(&self, entry: Entry, side: usize) -> Option<Entry> {
        self.entry(side, self.tree(side).node(self.nodes[entry][side]?).parent?)
    }

    pub(super) fn ancestors(&self, entry: Entry, side: usize) -> impl Iterator<Item = Entry> {
        std::iter::successors(self.parent(entry, side), move |&entry| self.parent(entry, side))
    }

    pub(super) fn children(&self, entry: Entry, side: usize) -> impl Iterator<Item = Entry> {
        let children = self.nodes[entry][side].into_iter().flat_map(move |node| self.tree(side).children(node));
        children.filter_map(move |child| self.entry(side, child))
    }

    /// The entry that an attribute of an entry refers to on a side.
    pub(super) fn target(&self, entry: Entry, side: usize, attribute: &'static str) -> Option<Entry> {
        self.entry(side, self.element(entry, side)?.target_of(attribute)?.handle())
    }

    /// The entry that a follower lists or shows on a side.
    pub(super) fn leader(&self, follower: Entry, side: usize) -> Option<Entry> {
        self.entry(side, leader(self.element(follower, side)?)?.handle())
    }

    /// The subject that an entry is or is a part of, or that its shape shows.
    pub(super) fn owner(&self, entry: Entry) -> Entry {
        let side = (0..3).find(|&side| self.has(entry, side)).unwrap_or(BASE);
        let owner = |entry: Entry| match self.element(entry, side)? {
            drawn if matches!(drawn.kind(), Kind::Shape | Kind::Edge) => self.leader(entry, side),
            element => is_subject(element).then_some(entry),
        };
        std::iter::once(entry).chain(self.ancestors(entry, side)).find_map(owner).unwrap_or(self.root())
    }

    pub(super) fn root(&self) -> Entry {
        DOCUMENT + 1
    }

    /// The text of a node that is no element.
    pub(super) fn text(&self, entry: Entry, side: usize) -> Option<&'m str> {
        let content = self.content(entry, side)?;
        let span = if content.form == Form::Text { Some(content.value) } else { content.start };
        Some(self.tree(side).str(span?))
    }

    fn subjects(&self, side: usize) -> impl Iterator<Item = Element<'m>> + use<'m> {
        self.models[side].root().descendants().filter(|element| is_subject(*element))
    }

    /// For each subject of the base that a side still has, its handle there.
    fn counterparts(&self, side: usize) -> FxHashMap<Handle, Handle> {
        let (matching, model) = (Matching::of(self.models[BASE], self.models[side]), self.models[side]);
        let mut forward: FxHashMap<_, _> = matching.matched().map(|(old, new)| (old.handle, new.handle)).collect();
        let mut matched: FxHashSet<_> = forward.values().copied().collect();
        // When a step is inserted into a branch, the old id may go to the flow after it. The branch is the flow before it.
        for old in self.models[BASE]
            .all::<SequenceFlow<'_>>()
            .filter(|flow| flow.condition().is_some() || flow.label().is_some())
        {
            let now = |handle: Handle| model.get(*forward.get(&handle)?);
            let source = old.source().and_then(|source| now(source.handle())?.cast::<FlowNode<'_>>());
            let is_alike = |flow: &SequenceFlow<'_>| (flow.label(), flow.condition()) == (old.label(), old.condition());
            let has_left = now(old.handle())
                .and_then(Element::cast)
                .is_none_or(|it: SequenceFlow<'_>| it.source() != source && !is_alike(&it));
            let heirs = source.filter(|_| has_left).map(FlowNode::outgoing).unwrap_or_default();
            if let Some(heir) = heirs.into_iter().filter(is_alike).find(|flow| matched.insert(flow.handle())) {
                forward.insert(old.handle(), heir.handle());
            }
        }
        forward
    }

    fn pair_subjects(&mut self) {
        let [first, second] = SIDES.map(|side| self.counterparts(side));
        for subject in self.subjects(BASE).map(Element::handle) {
            self.add([Some(subject), first.get(&subject).copied(), second.get(&subject).copied()], Role::Content);
        }
        let added =
            SIDES.map(|side| self.subjects(side).filter(|it| self.entry(side, it.handle()).is_none()).collect());
        let twins = self.twins(&added);
        let [first, second]: [Vec<Element<'m>>; 2] = added;
        for element in first.into_iter().map(Element::handle) {
            self.add([None, Some(element), twins.get(&element).copied()], Role::Content);
        }
        for element in second.into_iter().map(Element::handle) {
            if self.entry(2, element).is_none() {
                self.add([None, None, Some(element)], Role::Content);
            }
        }
    }

    /// Finds the subjects that both sides added, as after a cherry-pick. An id alone does not show that, since tools that
    /// count give two branches the same ids.
    fn twins(&self, added: &[Vec<Element<'m>>; 2]) -> FxHashMap<Handle, Handle> {
        let likeness = |pass: usize, list: usize, place: usize| {
            let element = added[list][place];
            let (kind, note) = (element.kind(), element.child(Kind::Text).map(Element::text));
            match kind {
                _ if pass == 0 => Some((kind, element.id(), element.label(), note)),
                // Both sides may have made the same pool or message, as a step to something else.
                Kind::Collaboration => Some((kind, None, None, None)),
                Kind::Participant => {
                    Some((kind, element.attribute("processRef"), None, None)).filter(|it| it.1.is_some())
                }
                Kind::Message | Kind::Signal => Some((kind, None, Some(element.label()?), None)),
                _ => None,
            }
        };
        let partners = pair_lists([added[0].len(), added[1].len()], 2, likeness);
        let pairs = partners.into_iter().zip(&added[1]).filter_map(|(at, second)| Some((added[0][at?], *second)));
        let pairs: Vec<_> = pairs.collect();
        let mut twins: FxHashMap<_, _> =
            pairs.iter().map(|(first, second)| (first.handle(), second.handle())).collect();
        // Taking one pair apart puts its neighbours in doubt.
        let mut doubtful: Vec<_> = pairs.iter().map(|pair| pair.0).collect();
        while let Some(first) = doubtful.pop() {
            let Some(second) = twins.get(&first.handle()).and_then(|&twin| self.models[2].get(twin)) else { continue };
            if !self.are_placed_alike(first, second, &twins) {
                twins.remove(&first.handle());
                let users = first.referrers().map(|reference| reference.holder());
                doubtful.extend(users.chain(neighbours(first)).chain(first.descendants()));
            }
        }
        twins
    }

    fn are_placed_alike(&self, first: Element<'m>, second: Element<'m>, twins: &FxHashMap<Handle, Handle>) -> bool {
        let counterpart = |element: Element<'m>| match self.entry(1, element.handle()) {
            Some(entry) => self.nodes[entry][2],
            None => twins.get(&element.handle()).copied(),
        };
        let ties = |element: Element<'m>| {
            let scope = element.ancestors().find(|outer| is_subject(*outer));
            let ends = element.ends();
            [scope, ends.map(|ends| ends.0), ends.map(|ends| ends.1), element.target_of("attachedToRef")]
        };
        let around: FxHashSet<_> = neighbours(second).map(Element::handle).collect();
        let is_beside = |neighbour| counterpart(neighbour).is_some_and(|it| around.contains(&it));
        ties(first).map(|tie| tie.map(counterpart)) == ties(second).map(|tie| tie.map(|it| Some(it.handle())))
            && (around.is_empty() || neighbours(first).next().is_none() || neighbours(first).any(is_beside))
    }
}

/// What a flow or association joins an element to.
fn neighbours(element: Element<'_>) -> impl Iterator<Item = Element<'_>> {
    let ends = element.referrers().filter_map(|reference| reference.holder().ends()).flat_map(<[_; 2]>::from);
    ends.filter(move |end| *end != element)
}

/// The element that a follower lists or shows.
pub(super) fn leader(follower: Element<'_>) -> Option<Element<'_>> {
    match follower.kind() {
        Kind::Diagram => follower.child(Kind::Plane)?.target_of("bpmnElement"),
        Kind::Shape | Kind::Edge => follower.target_of("bpmnElement"),
        _ => follower.references().next()?.target(),
    }
}
