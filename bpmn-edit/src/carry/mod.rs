//! Carries the changes that were made on a canvas back into the file.
//!
//! A canvas writes a file in its own way, and without what it cannot hold. Comparing two of its writings with each other
//! leaves only what the user changed, and just that is then done to the file.

mod pairs;
mod values;

use bpmn_ir::{Element, Handle, Kind, Model, ModelError, Point, Shape, Transaction};
use pairs::{Hashed, is_ordered, pair};
use rustc_hash::{FxHashMap, FxHashSet};

/// Does to the model of `tx` what turned `before` into `after`. `renamed` has the ids that changed, old and new.
pub(crate) fn carry(
    tx: &mut Transaction<'_>,
    before: &Model,
    after: &Model,
    renamed: &[(&str, &str)],
) -> Result<(), ModelError> {
    let mut before = before.clone();
    let mut earlier = before.transaction();
    for &(old, new) in renamed {
        // An element whose new id is taken, as in a swap, passes for one that was removed and added.
        let find =
            |model: &Model| Some(model.with_id(old).next()?.handle()).filter(|_| model.with_id(new).count() == 0);
        if let (Some(own), Some(written)) = (find(tx.model()), find(earlier.model())) {
            tx.rename_id(own, new)?;
            earlier.rename_id(written, new)?;
        }
    }
    earlier.commit();

    let (before, after, file) = (Hashed::of(&before), Hashed::of(after), tx.model());
    let has = |kind: Kind| file.root().descendants().any(|element| element.kind() == kind);
    let unlisted = [Kind::Incoming, Kind::Outgoing, Kind::CategoryValueRef]
        .into_iter()
        .filter(|&list| has(Kind::SequenceFlow) && !has(list));
    let mut carrier = Carrier {
        unlisted: unlisted.collect(),
        in_file: pair(&Hashed::of(file), &before),
        in_before: pair(&before, &after),
        before,
        after,
        tx,
    };
    carrier.update()?;
    carrier.remove()
}

struct Carrier<'c, 't, 'm> {
    tx: &'c mut Transaction<'t>,
    before: Hashed<'m>,
    after: Hashed<'m>,
    /// For an element of `after`, the same one in `before`.
    in_before: FxHashMap<Handle, Handle>,
    /// For an element of `before`, the same one in the file.
    in_file: FxHashMap<Handle, Handle>,
    /// The lists of flows and of groups that the file does without. Half a list would be wrong.
    unlisted: Vec<Kind>,
}

/// An element of `after` with its counterpart in the file.
struct Visit<'m> {
    new: Element<'m>,
    own: Handle,
    /// Whether it is in a part that the canvas made up on import, such as an empty plane for a collapsed sub-process.
    /// The file must then take all its values, and not only the changed ones.
    is_made_up: bool,
    /// What to add to the canvas's coordinates to get the file's.
    offset: Point,
}

impl<'m> Carrier<'_, '_, 'm> {
    fn old(&self, new: Element<'m>) -> Option<Element<'m>> {
        self.before.model.get(*self.in_before.get(&new.handle())?)
    }

    fn is_unchanged(&self, new: Element<'m>) -> bool {
        self.old(new).is_some_and(|old| self.before.hash(old) == self.after.hash(new))
    }

    /// Whether this is the shape of a retyped node. The canvas makes that anew, without the old one's styles.
    fn is_replaced(&self, new: Element<'m>) -> bool {
        let subject = new.cast().and_then(Shape::subject);
        subject.is_some_and(|subject| self.old(subject).is_some_and(|old| old.kind() != subject.kind()))
    }

    fn update(&mut self) -> Result<(), ModelError> {
        let own = self.tx.model().root().handle();
        let mut open =
            vec![Visit { new: self.after.model.root(), own, is_made_up: false, offset: Point::new(0.0, 0.0) }];
        while let Some(visit) = open.pop() {
            if visit.is_made_up || !self.is_unchanged(visit.new) {
                self.update_values(&visit)?;
                open.extend(self.place_children(&visit)?.into_iter().rev());
            }
        }
        Ok(())
    }

    /// Adds and moves children, so that each follows those that precede it on the canvas. Returns them all.
    fn place_children(&mut self, parent: &Visit<'m>) -> Result<Vec<Visit<'m>>, ModelError> {
        let rank = |child: Element<'_>| parent.new.kind().rank_of(child.kind());
        let old_parent = self.old(parent.new);
        let places_in = |parent: Element<'_>| parent.children().map(Element::handle).zip(1_usize..).collect();
        let places: FxHashMap<_, _> = places_in(self.tx.element(parent.own)?);
        let old_places: FxHashMap<_, _> = old_parent.map(places_in).unwrap_or_default();
        // For each rank in the schema's order: the last child so far with its place in the file, and the last old place.
        let (mut latest, mut old_latest) = (FxHashMap::<_, (usize, Handle)>::default(), FxHashMap::default());
        let mut visits = Vec::new();
        for new in parent.new.children().filter(|child| !self.unlisted.contains(&child.kind())).collect::<Vec<_>>() {
            let old = self.old(new);
            let old_place = old.and_then(|old| old_places.get(&old.handle()).copied());
            let reached = old_latest.entry(rank(new)).or_insert(0);
            let is_reordered = is_ordered(new) && old_place.is_some_and(|place| place < *reached);
            *reached = old_place.unwrap_or_default().max(*reached);

            let own = old.and_then(|old| self.in_file.get(&old.handle()).copied());
            let (last_place, last) = latest.get(&rank(new)).copied().unzip();
            let is_made_up = parent.is_made_up || old.is_some() && own.is_none();
            let stays = !parent.is_made_up && old_place.is_some();
            let place = own.and_then(|own| places.get(&own).copied());
            let own = match own {
                None if stays && self.is_unchanged(new) || is_empty_label(new) => continue,
                None => {
                    if let Some(visit) = self.borrowed_plane(new) {
                        visits.push(visit);
                        continue;
                    }
                    self.declare(new.namespace())?;
                    let after = self.place_for(parent.own, new, last)?;
                    self.tx.add_like(parent.own, after, new)?
                }
                Some(own) if !is_reordered && (stays || place.is_some()) => {
                    if let Some(place) = place.filter(|&place| Some(place) > last_place) {
                        latest.insert(rank(new), (place, own));
                    }
                    visits.push(Visit { new, own, is_made_up, offset: parent.offset });
                    continue;
                }
                Some(own) => {
                    let after = self.place_for(parent.own, new, last)?;
                    self.tx.move_after(own, parent.own, after).map(|()| own)?
                }
            };
            latest.insert(rank(new), (last_place.unwrap_or_default(), own));
            visits.push(Visit { new, own, is_made_up, offset: parent.offset });
        }
        Ok(visits)
    }

    /// Some files draw the contents of a collapsed sub-process beside it. bpmn-js moves those to a new diagram and shifts
    /// them, so changes to that `diagram` belong on the file's plane, shifted back.
    fn borrowed_plane(&self, diagram: Element<'m>) -> Option<Visit<'m>> {
        let new = diagram.child(Kind::Plane)?;
        self.old(new)?.children_as().find_map(|shape: Shape<'m>| {
            let own: Shape<'_> = self.tx.view(*self.in_file.get(&shape.handle())?).ok()?;
            let (from, to) = (shape.bounds()?, own.bounds()?);
            let offset = Point::new(to.x - from.x, to.y - from.y);
            Some(Visit { new, own: own.parent()?.handle(), is_made_up: false, offset })
        })
    }

    /// Returns the child of `parent` that `new` is to follow. Without a `last` of its rank, that is one of a lower rank.
    fn place_for(&self, parent: Handle, new: Element<'_>, last: Option<Handle>) -> Result<Option<Handle>, ModelError> {
        let parent = self.tx.element(parent)?;
        let rank = |child: Element<'_>| parent.kind().rank_of(child.kind());
        let precedes =
            |child: &Element<'_>| rank(*child).is_some() && rank(new).is_none_or(|own| rank(*child) < Some(own));
        Ok(last.or_else(|| parent.children().filter(precedes).last().map(Element::handle)))
    }

    /// Comes last, so that what stays has been moved out, and no longer refers to what goes.
    fn remove(&mut self) -> Result<(), ModelError> {
        let kept: FxHashSet<_> = self.in_before.values().collect();
        let shapes = self.after.model.diagrams().flat_map(|diagram| diagram.shapes()).map(Element::from);
        let replaced: FxHashSet<_> =
            shapes.filter(|&shape| self.is_replaced(shape)).map(|shape| self.old(shape)).collect();
        let is_styling = |part: Element<'_>| {
            matches!(part.kind(), Kind::Label | Kind::DrawingExtension) && !kept.contains(&part.handle())
        };
        for old in self.before.model.root().descendants().filter(|old| !kept.contains(&old.handle())) {
            let Some(own) = self.in_file.get(&old.handle()).and_then(|&own| self.tx.element(own).ok()) else {
                continue;
            };
            // What the canvas could not hold is still in there.
            let is_shared = own.kind() == Kind::ExtensionElements && own.children().count() > old.children().count();
            let is_style = std::iter::once(old)
                .chain(old.ancestors())
                .any(|part| is_styling(part) && replaced.contains(&part.parent()));
            if !is_shared && !is_style {
                self.tx.remove(own.handle())?;
            }
        }
        Ok(())
    }
}

/// bpmn-js adds such a label to each shape that it renames.
fn is_empty_label(element: Element<'_>) -> bool {
    element.kind() == Kind::Label && element.children().next().is_none() && element.attributes().next().is_none()
}
