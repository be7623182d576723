//! The references that most walks follow, resolved once for a pass over the whole model.
//!
//! Building this takes time in proportion to the file, and any change drops it. So only a whole check asks for it, and
//! edits go by the [index](crate::index).

use std::sync::Arc;

use crate::{Element, Handle, Kind, Model, Reference};

/// Where a reference is written.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Via {
    Text,
    Source,
    Target,
    Drawn,
    Host,
    Process,
}

impl Via {
    /// `None` as the attribute stands for an element's text.
    #[inline]
    pub(crate) fn of(attribute: Option<&str>) -> Option<Self> {
        match attribute {
            None => Some(Self::Text),
            Some("sourceRef") => Some(Self::Source),
            Some("targetRef") => Some(Self::Target),
            Some("bpmnElement") => Some(Self::Drawn),
            Some("attachedToRef") => Some(Self::Host),
            Some("processRef") => Some(Self::Process),
            Some(_) => None,
        }
    }
}

struct Link {
    holder: Handle,
    holder_kind: Kind,
    via: Via,
    target: Handle,
    /// The next link to the same target.
    next: u32,
}

/// Stands for no link.
const NONE: u32 = u32::MAX;

/// It exists only for a model in which no id is used twice and no reference dangles.
pub(crate) struct Resolved {
    /// In the order of their holders' handles, as the index gives them.
    links: Vec<Link>,
    /// For each slot of the tree, the first link from that node and the first link to it.
    firsts: Vec<[u32; 2]>,
}

impl Resolved {
    fn of(model: &Model) -> Option<Self> {
        if model.index.has_shared_id(&model.tree) {
            return None;
        }
        let mut links = Vec::new();
        for holder in model.root().descendants().filter(|holder| holder.kind() != Kind::Foreign) {
            for reference in holder.references() {
                match (reference.target(), Via::of(reference.attribute())) {
                    (Some(target), Some(via)) => links.push(Link {
                        holder: holder.handle(),
                        holder_kind: holder.kind(),
                        via,
                        target: target.handle(),
                        next: NONE,
                    }),
                    (None, _) if !reference.may_be_external() => return None,
                    _ => {}
                }
            }
        }
        links.sort_by_key(|link| link.holder);
        let mut firsts = vec![[NONE; 2]; model.tree.nodes.len()];
        for (at, link) in links.iter_mut().enumerate().rev() {
            firsts[slot(model, link.holder)][0] = at as u32;
            link.next = std::mem::replace(&mut firsts[slot(model, link.target)][1], at as u32);
        }
        Some(Self { links, firsts })
    }

    fn first(&self, element: Element<'_>, side: usize) -> usize {
        self.firsts.get(slot(element.model(), element.handle())).map_or(NONE, |firsts| firsts[side]) as usize
    }

    pub(crate) fn target(&self, holder: Element<'_>, via: Via) -> Option<Handle> {
        let mut own = self.links.get(self.first(holder, 0)..)?.iter().take_while(|link| link.holder == holder.handle());
        own.find(|link| link.via == via).map(|link| link.target)
    }

    pub(crate) fn holders(&self, target: Element<'_>, kind: Kind, via: Via) -> impl Iterator<Item = Handle> + use<'_> {
        let all = std::iter::successors(self.links.get(self.first(target, 1)), |it| self.links.get(it.next as usize));
        all.filter(move |link| link.via == via && link.holder_kind == kind).map(|link| link.holder)
    }
}

fn slot(model: &Model, handle: Handle) -> usize {
    model.tree.slots.of(handle.index())
}

impl<'m> Element<'m> {
    /// Iterates over the elements that have this element's id, itself included, if there may be more than one.
    #[doc(hidden)]
    pub fn id_sharers(self) -> impl Iterator<Item = Element<'m>> {
        let id = self.model().resolved().is_none().then(|| self.id()).flatten();
        id.into_iter().flat_map(move |id| self.model().with_id(id))
    }

    /// Iterates over this element's references that [dangle](Reference::dangles).
    #[doc(hidden)]
    pub fn dangling_references(self) -> impl Iterator<Item = Reference<'m>> {
        let references = self.model().resolved().is_none().then(|| self.references());
        references.into_iter().flatten().filter(Reference::dangles)
    }
}

impl Reference<'_> {
    /// Whether this names no element, and cannot name one in another file.
    #[doc(hidden)]
    pub fn dangles(&self) -> bool {
        self.target().is_none() && !self.may_be_external()
    }
}

impl Model {
    /// Makes following references faster until the next change.
    #[doc(hidden)]
    pub fn resolve_references(&self) {
        if self.index.resolved.get().is_none() {
            // Resolving asks whether this is set, so it cannot run inside `get_or_init`.
            _ = self.index.resolved.set(Resolved::of(self).map(Arc::new));
        }
    }

    /// Whether [`Model::resolve_references`] has found that no id is used twice and that no reference dangles.
    #[doc(hidden)]
    pub fn is_resolved(&self) -> bool {
        self.resolved().is_some()
    }

    #[inline]
    pub(crate) fn resolved(&self) -> Option<&Resolved> {
        self.index.resolved.get()?.as_deref()
    }
}
