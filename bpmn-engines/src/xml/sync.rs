//! Makes an element's XML say what a list of items says, and touches only what differs.

use bpmn_ir::{Element, Handle, Kind, ModelError, Transaction};

use super::item::{BPMN, STANDARD, STANDARD_ATTRIBUTES, STANDARD_ELEMENTS, attributes_of, elements_of};
use super::{Item, Part};
use crate::Engine;
use crate::engine::is_engine_namespace;

const XML_SCHEMA: &str = "http://www.w3.org/2001/XMLSchema";

type Done<T = ()> = Result<T, ModelError>;

/// Replaces the engines' attributes and elements of a BPMN element and its parts by `items`.
pub(crate) fn sync(tx: &mut Transaction<'_>, engine: Engine, element: Handle, items: &[Item]) -> Done {
    let namespace = engine.namespace_in(tx.model());
    let mut writer = Writer { tx, engine, namespace };
    for part in Part::ALL {
        let wanted: Vec<_> = items.iter().filter(|item| item.on == part).collect();
        let view = writer.tx.element(element)?;
        match (part.of(view).map(Element::handle), wanted.first()) {
            (Some(holder), _) => writer.holder(holder, &wanted)?,
            (None, Some(item)) => {
                return Err(ModelError::unsuitable(view, format!("needs {} to have `{}`", part.lacked(), item.name)));
            }
            (None, None) => {}
        }
    }
    Ok(())
}

struct Writer<'w, 'm> {
    tx: &'w mut Transaction<'m>,
    engine: Engine,
    /// The namespace of bare names.
    namespace: &'static str,
}

/// Splits `{URI}name`.
fn qualified(name: &str) -> Option<(&str, &str)> {
    name.strip_prefix('{')?.split_once('}')
}

impl Writer<'_, '_> {
    /// Returns the namespace and the local name for the name of an item.
    fn resolve<'n>(&self, name: &'n str) -> (&'n str, &'n str) {
        name.strip_prefix(STANDARD).map(|local| (BPMN, local)).or(qualified(name)).unwrap_or((self.namespace, name))
    }

    /// Refuses an item that would not be read back, since each write would then add it again.
    fn require_readable(&self, item: &Item) -> Done {
        let is_readable = match self.resolve(&item.name) {
            (BPMN, name) if item.is_element() => STANDARD_ELEMENTS.iter().any(|kind| kind.name() == name),
            (BPMN, name) => STANDARD_ATTRIBUTES.contains(&name),
            (namespace, _) => is_engine_namespace(namespace),
        };
        let advice = "use `set_vendor_attribute` or `set_vendor_element` for other XML";
        if is_readable {
            Ok(())
        } else {
            Err(ModelError::Arguments(format!("no engine reads `{}`; {advice}", item.name)))
        }
    }

    fn holder(&mut self, holder: Handle, items: &[&Item]) -> Done {
        items.iter().try_for_each(|item| self.require_readable(item))?;
        let (elements, attributes): (Vec<&Item>, Vec<&Item>) = items.iter().partition(|item| item.is_element());
        self.attributes(holder, &attributes)?;

        let view = self.tx.element(holder)?;
        let (old_vendor, old_standard) = elements_of(view).partition(|element| element.kind() == Kind::Foreign);
        let (old_vendor, old_standard) = (self.copies(old_vendor), self.copies(old_standard));
        let (standard, vendor): (Vec<_>, Vec<_>) = elements.into_iter().partition(|it| it.name.starts_with(STANDARD));
        let extensions = match view.child(Kind::ExtensionElements) {
            Some(extensions) => extensions.handle(),
            None if vendor.is_empty() => holder,
            None => self.tx.add(holder, Kind::ExtensionElements)?,
        };
        self.children(extensions, old_vendor, &vendor)?;
        self.children(holder, old_standard, &standard)
    }

    fn copies(&self, elements: Vec<Element<'_>>) -> Vec<(Handle, Item)> {
        elements.into_iter().filter_map(|old| Some((old.handle(), Item::copy(self.engine, old)?))).collect()
    }

    fn attributes(&mut self, holder: Handle, wanted: &[&Item]) -> Done {
        let old = attributes_of(self.engine, self.tx.element(holder)?);
        let old: Vec<_> = old.map(|(name, namespace, _)| (name, namespace.to_owned())).collect();
        for (name, namespace) in old.iter().filter(|(name, _)| wanted.iter().all(|item| item.name != *name)) {
            self.tx.set_attribute_in(holder, namespace, self.resolve(name).1, None)?;
        }
        for item in wanted {
            let (usual, local) = self.resolve(&item.name);
            let namespace = match old.iter().find(|(name, _)| *name == item.name) {
                Some((_, namespace)) => namespace,
                None if usual == BPMN => "",
                None => usual,
            };
            self.tx.set_attribute_in(holder, namespace, local, item.value.as_deref())?;
        }
        Ok(())
    }

    /// Turns the `old` children of `parent` into the `wanted` ones. Order matters only among those of one name.
    fn children(&mut self, parent: Handle, old: Vec<(Handle, Item)>, wanted: &[&Item]) -> Done {
        let matches = pair_up(&old, wanted);
        let mut previous = None;
        for (at, (item, was)) in wanted.iter().zip(&matches).enumerate() {
            let handle = match *was {
                Some(was) => old[was].0,
                None => {
                    // A new element goes in front of the next kept one of its name, so that their order is right.
                    let later = wanted[at..].iter().zip(&matches[at..]).filter(|(other, _)| other.name == item.name);
                    let next = later.filter_map(|(_, was)| Some(old[(*was)?].0)).next();
                    let after = self.place(parent, next, previous, at)?;
                    let (namespace, name) = self.resolve(&item.name);
                    self.tx.add_named(parent, after, namespace, name)?
                }
            };
            if was.is_none_or(|was| !is_same(&old[was].1, item)) {
                self.element(handle, item)?;
            }
            previous = Some(handle);
        }
        for (_, (handle, _)) in old.iter().enumerate().filter(|(at, _)| !matches.contains(&Some(*at))) {
            match self.tx.element(*handle)?.kind() {
                Kind::Foreign => self.tx.remove_vendor_element(*handle)?,
                _ => self.tx.remove(*handle)?,
            }
        }
        Ok(())
    }

    /// Returns the child of `parent` that a new one should follow, or `None` if it should come first.
    fn place(&self, parent: Handle, next: Option<Handle>, previous: Option<Handle>, at: usize) -> Done<Option<Handle>> {
        let parent = self.tx.element(parent)?;
        let siblings = parent.children().map(Element::handle);
        Ok(match next {
            Some(next) => siblings.take_while(|&sibling| sibling != next).last(),
            None if parent.kind() == Kind::ExtensionElements => siblings.last(),
            None => previous.filter(|_| at > 0),
        })
    }

    fn element(&mut self, handle: Handle, wanted: &Item) -> Done {
        if wanted.value.is_some() {
            return Err(ModelError::Arguments(format!("the child `{}` takes `text`, and no `value`", wanted.name)));
        }
        let view = self.tx.element(handle)?;
        let (old, children) =
            (Item::copy(self.engine, view).unwrap_or_default(), self.copies(view.children().collect()));
        let gone = old.attributes.keys().filter(|name| !wanted.attributes.contains_key(*name)).map(|name| (name, None));
        let changed = wanted.attributes.iter().filter(|(name, value)| old.attributes.get(*name) != Some(value));
        for (name, value) in gone.chain(changed.map(|(name, value)| (name, Some(value.as_str())))) {
            let (namespace, name) = qualified(name).unwrap_or(("", name));
            // A data type such as `xsd:string` is valid only where its prefix is declared.
            let prefix = value.and_then(|value| value.split_once(':')).map(|(prefix, _)| prefix);
            if let Some(prefix @ ("xsd" | "xs")) = prefix {
                self.tx.declare_namespace(prefix, XML_SCHEMA)?;
            }
            self.tx.set_attribute_in(handle, namespace, name, value)?;
        }
        if old.text != wanted.text {
            self.tx.set_text(handle, &wanted.text)?;
        }
        self.children(handle, children, &wanted.children.iter().collect::<Vec<_>>())
    }
}

fn is_same(one: &Item, other: &Item) -> bool {
    (&one.name, &one.attributes, &one.text, &one.children)
        == (&other.name, &other.attributes, &other.text, &other.children)
}

/// Chooses for each wanted element an old one of its name to keep: an equal one if possible, and else any. The pairs
/// of one name never cross, so the kept elements are in the wanted order already.
fn pair_up(old: &[(Handle, Item)], wanted: &[&Item]) -> Vec<Option<usize>> {
    let mut matches = vec![None; wanted.len()];
    for must_be_equal in [true, false] {
        for at in 0..wanted.len() {
            let kept = |other: usize| matches[other].filter(|_| wanted[other].name == wanted[at].name);
            let first = (0..at).rev().find_map(kept).map_or(0, |before| before + 1);
            let end = (at + 1..wanted.len()).find_map(kept).unwrap_or(old.len());
            let fits = |&was: &usize| {
                old[was].1.name == wanted[at].name && (!must_be_equal || is_same(&old[was].1, wanted[at]))
            };
            matches[at] = matches[at].or_else(|| (first..end).find(fits));
        }
    }
    matches
}
