//! Which attributes and texts refer to another element, and what happens to them when that element is removed.

use crate::resolved::Via;
use crate::syntax::{Content, Form, Tree};
use crate::{Element, Kind, Model};

/// A reference from one element to another by id, written in an attribute (such as `sourceRef`) or as an element's text
/// (such as `incoming`).
#[derive(Clone, Copy, Debug)]
pub struct Reference<'m> {
    holder: Element<'m>,
    attribute: Option<&'m str>,
    text: &'m str,
    rule: Rule,
}

/// The kinds of element that a reference may name, and what happens when its target is removed.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Rule {
    accepts: fn(Kind) -> bool,
    pub(crate) on_removal: OnRemoval,
}

/// What happens to a reference when its target is removed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum OnRemoval {
    /// The reference stays, since it may name something in another file.
    Keep,
    ClearAttribute,
    RemoveHolder,
    /// The holder is removed, and so is its parent if that has no other such reference.
    RemoveParent,
}

impl<'m> Reference<'m> {
    /// Returns the XML element that contains this reference to an id, in an attribute (such as `sourceRef`) or as its
    /// text.
    pub fn holder(&self) -> Element<'m> {
        self.holder
    }

    /// Returns the name of the attribute that contains this reference to an id, such as `sourceRef`, or `None` if the
    /// reference is the text of an element, such as `incoming`.
    pub fn attribute(&self) -> Option<&'m str> {
        self.attribute
    }

    /// Returns the referenced id as it is written in the file, which may include a namespace prefix.
    pub fn text(&self) -> &'m str {
        self.text
    }

    /// Returns the element whose id this reference names, or `None` if no element of a kind that it may point to has
    /// that id. Among duplicate ids, one in the same process or sub-process as the reference is preferred.
    pub fn target(&self) -> Option<Element<'m>> {
        let model = self.holder.model();
        let named = |id| {
            let mut fitting = model.with_id(id).filter(|element| (self.rule.accepts)(element.kind())).peekable();
            let first = fitting.next()?;
            if fitting.peek().is_none() {
                return Some(first);
            }
            // A shape has no scope to go by. If a node and a process share the id, the shape shows the node.
            let (scope, is_drawn) = (self.holder.scope(), self.holder.kind().is_drawn());
            let is_near = |element: &Element<'m>| match self.holder.kind() {
                _ if is_drawn => element.kind() != Kind::Process,
                Kind::Incoming => element.target_of("targetRef") == self.holder.parent(),
                Kind::Outgoing => element.target_of("sourceRef") == self.holder.parent(),
                _ => element.scope() == scope,
            };
            std::iter::once(first).chain(fitting).find(is_near).or(Some(first))
        };
        let local = || Some(without_prefix(self.text)).filter(|id| *id != self.text && self.other_file().is_none());
        named(self.text).or_else(|| named(local()?))
    }

    /// Returns the `targetNamespace` of the other file that this reference's prefix stands for, if it stands for one.
    /// Tools also put arbitrary prefixes on local references, so that namespace must be imported, except for a call.
    pub fn other_file(&self) -> Option<&'m str> {
        let (prefix, root) = (self.text.rsplit_once(':')?.0, self.holder.model().root());
        let mut declared =
            std::iter::once(self.holder).chain(self.holder.ancestors()).flat_map(Element::declared_namespaces);
        let (_, namespace) = declared.find(|(own, _)| *own == prefix)?;
        let is_imported = || {
            self.holder.model().has(Kind::Import)
                && root.children_of(Kind::Import).any(|import| import.attribute("namespace") == Some(namespace))
        };
        let is_own = root.attribute("targetNamespace").map(str::trim) == Some(namespace);
        (!is_own && (self.attribute == Some("calledElement") || is_imported())).then_some(namespace)
    }

    /// Returns whether the reference may point outside this file, as a `calledElement`, one in vendor data or a name
    /// in an imported namespace may.
    pub fn may_be_external(&self) -> bool {
        let imports = || self.holder.model().has(Kind::Import);
        self.rule.on_removal == OnRemoval::Keep
            || self.holder.kind() == Kind::Foreign
            || self.text.contains(':') && (imports() || matches!(self.attribute, Some("itemSubjectRef" | "itemRef")))
    }

    pub(crate) fn on_removal(&self) -> OnRemoval {
        self.rule.on_removal
    }
}

impl Model {
    /// Iterates over the dangling references to `id`: those that are written exactly as `id` and resolve to no element.
    pub fn stale_references<'m>(&'m self, id: &str) -> impl Iterator<Item = Reference<'m>> {
        let references = self.mentions(id).flat_map(Element::references);
        references.filter(move |reference| reference.text == id && reference.target().is_none())
    }

    pub(crate) fn mentions<'m>(&'m self, id: &str) -> impl Iterator<Item = Element<'m>> + use<'m> {
        self.index.mentions(&self.tree, id).iter().filter_map(move |&handle| {
            let node = self.tree.node(handle);
            Some(Element::new(self, if node.content.form == Form::Text { node.parent? } else { handle }))
        })
    }
}

impl<'m> Element<'m> {
    /// Iterates over the references that this element makes in its own attributes or text. Blank references are
    /// skipped.
    pub fn references(self) -> impl Iterator<Item = Reference<'m>> {
        let attributes = self.attributes().filter(|attribute| attribute.namespace().is_none());
        attributes
            .filter_map(move |attribute| self.reference_in(attribute.name(), attribute.value()))
            .chain(self.text_reference())
    }

    /// Iterates over all references to this element. Those read from the file come in document order, followed by newer
    /// ones in order of creation.
    pub fn referrers(self) -> impl Iterator<Item = Reference<'m>> {
        self.mentions().flat_map(Element::references).filter(move |reference| self.is_named_by(reference))
    }

    /// Iterates over the elements of a kind whose `attribute` refers to this element.
    pub(crate) fn referrers_by(self, kind: Kind, attribute: &'static str) -> impl Iterator<Item = Element<'m>> {
        let names_self = move |holder: &Element<'m>| holder.reference(attribute).is_some_and(|r| self.is_named_by(&r));
        self.holders(kind, Some(attribute), names_self)
    }

    /// Iterates over the elements of a kind whose text refers to this element.
    #[doc(hidden)]
    pub fn entries(self, kind: Kind) -> impl Iterator<Item = Element<'m>> {
        self.holders(kind, None, move |holder| holder.text_target() == Some(self))
    }

    /// Takes the holders from the resolved references if there are any, and otherwise tests each mention with `names_self`.
    fn holders(
        self,
        kind: Kind,
        attribute: Option<&'static str>,
        names_self: impl Fn(&Self) -> bool,
    ) -> impl Iterator<Item = Self> {
        let model = self.model();
        let mut resolved = model.resolved().zip(Via::of(attribute)).map(|(all, via)| all.holders(self, kind, via));
        let mut mentions = resolved.is_none().then(|| self.mentions());
        std::iter::from_fn(move || match &mut resolved {
            Some(holders) => holders.next().map(|holder| Element::new(model, holder)),
            None => mentions.as_mut()?.find(|holder| holder.kind() == kind && names_self(holder)),
        })
    }

    /// Returns the element that the reference in `attribute` names, if there is one.
    #[doc(hidden)]
    pub fn target_of(self, attribute: &'static str) -> Option<Element<'m>> {
        match self.model().resolved().zip(Via::of(Some(attribute))) {
            Some((all, via)) if !self.is_removed() => Some(Element::new(self.model(), all.target(self, via)?)),
            _ => self.reference(attribute)?.target(),
        }
    }

    pub(crate) fn text_target(self) -> Option<Element<'m>> {
        self.text_reference()?.target()
    }

    fn is_named_by(self, reference: &Reference<'m>) -> bool {
        let Some(id) = self.id().filter(|id| reference.text.ends_with(id)) else { return false };
        // A reference to the wrong kind of element does not resolve, but must still be updated when that element is
        // renamed or removed, unless it may be a key of another file that is spelled the same.
        reference.target().map_or(reference.text == id && !reference.may_be_external(), |target| target == self)
    }

    fn mentions(self) -> impl Iterator<Item = Element<'m>> {
        self.id().into_iter().flat_map(move |id| self.model().mentions(id))
    }

    fn reference(self, attribute: &'m str) -> Option<Reference<'m>> {
        self.reference_in(attribute, self.attribute(attribute)?)
    }

    fn reference_in(self, attribute: &'m str, value: &'m str) -> Option<Reference<'m>> {
        let rule = attribute_rule(self.kind(), attribute)?;
        let text = Some(trimmed(value)).filter(|text| !text.is_empty())?;
        Some(Reference { holder: self, attribute: Some(attribute), text, rule })
    }

    fn text_reference(self) -> Option<Reference<'m>> {
        if !has_text_reference(&self.model().tree, self.content()) {
            return None;
        }
        let text = self.texts().map(str::trim).find(|text| !text.is_empty())?;
        let rule = text_rule(self.kind(), self.parent()?.kind());
        Some(Reference { holder: self, attribute: None, text, rule })
    }
}

/// Strips the namespace prefix from a reference that is written as a qualified name.
pub(crate) fn without_prefix(text: &str) -> &str {
    // Every lookup of an id comes here, and ids are too short for a general search to pay.
    text.bytes().rposition(|byte| byte == b':').map_or(text, |colon| &text[colon + 1..])
}

/// Does what [`str::trim`] does, and quickly for an id, which hardly ever has space around it.
#[inline]
pub(crate) fn trimmed(text: &str) -> &str {
    match text.as_bytes() {
        [first, .., last] if first.is_ascii_graphic() && last.is_ascii_graphic() => text,
        _ => text.trim(),
    }
}

fn semantic(kind: Kind) -> bool {
    !kind.is_drawing()
}

fn sequence_flow(kind: Kind) -> bool {
    kind == Kind::SequenceFlow
}

pub(crate) fn attribute_rule(holder: Kind, attribute: &str) -> Option<Rule> {
    let (accepts, on_removal): (fn(Kind) -> bool, _) = match attribute {
        _ if holder == Kind::Foreign => return vendor_rule(attribute),
        "sourceRef" | "targetRef" if holder == Kind::SequenceFlow => (Kind::is_flow_node, OnRemoval::RemoveHolder),
        "attachedToRef" => (Kind::is_flow_node, OnRemoval::RemoveHolder),
        "bpmnElement" if holder == Kind::Plane => (semantic, OnRemoval::RemoveParent),
        "default" => (sequence_flow, OnRemoval::ClearAttribute),
        "processRef" => (|kind| kind == Kind::Process, OnRemoval::ClearAttribute),
        "calledElement" => (Kind::is_root_element, OnRemoval::Keep),
        "sourceElement" | "targetElement" | "labelStyle" | "choreographyActivityShape" => {
            (|_| true, OnRemoval::ClearAttribute)
        }
        "operationRef" if holder == Kind::IoBinding => (semantic, OnRemoval::RemoveHolder),
        "messageRef" if holder == Kind::CorrelationPropertyRetrievalExpression => (semantic, OnRemoval::RemoveHolder),
        "bpmnElement"
        | "sourceRef"
        | "targetRef"
        | "inputDataRef"
        | "outputDataRef"
        | "parameterRef"
        | "correlationKeyRef"
        | "correlationPropertyRef"
        | "initiatingParticipantRef"
        | "innerMessageFlowRef"
        | "outerMessageFlowRef"
        | "innerConversationNodeRef"
        | "outerConversationNodeRef" => (semantic, OnRemoval::RemoveHolder),
        "activityRef"
        | "dataObjectRef"
        | "dataStoreRef"
        | "messageRef"
        | "signalRef"
        | "errorRef"
        | "escalationRef"
        | "operationRef"
        | "itemRef"
        | "itemSubjectRef"
        | "categoryValueRef"
        | "partitionElementRef"
        | "oneBehaviorEventRef"
        | "noneBehaviorEventRef"
        | "definitionalCollaborationRef"
        | "calledChoreographyRef"
        | "calledCollaborationRef" => (semantic, OnRemoval::ClearAttribute),
        _ => return None,
    };
    Some(Rule { accepts, on_removal })
}

/// Returns the rule for an attribute of a vendor's element. Vendors keep BPMN's meaning where they borrow its name.
fn vendor_rule(attribute: &str) -> Option<Rule> {
    let accepts: fn(Kind) -> bool = match attribute {
        "errorRef" => |kind| kind == Kind::Error,
        "escalationRef" => |kind| kind == Kind::Escalation,
        "messageRef" => |kind| kind == Kind::Message,
        "signalRef" => |kind| kind == Kind::Signal,
        // BPSim, the standard for simulation data, names an element with this.
        "elementRef" => |kind| semantic(kind) && kind != Kind::Foreign,
        _ => return None,
    };
    Some(Rule { accepts, on_removal: OnRemoval::RemoveHolder })
}

/// Returns whether a vendor's attribute is named like a reference, whatever it may refer to.
pub(crate) fn looks_like_reference(attribute: &str) -> bool {
    attribute.ends_with("Ref") || attribute.ends_with("ref")
}

/// Returns whether a vendor's attribute has a name under which BPMN itself refers to an element.
pub(crate) fn is_borrowed_name(attribute: &str) -> bool {
    attribute.ends_with("Ref")
        && (attribute_rule(Kind::Task, attribute).or(vendor_rule(attribute)).is_some()
            || ["dataInputRef", "dataOutputRef", "flowNodeRef"].contains(&attribute))
}

/// Returns whether the text of an element is a reference. Some vendors list flow nodes as a lane does.
pub(crate) fn has_text_reference(tree: &Tree, element: &Content) -> bool {
    is_text_reference(element.kind) || element.kind == Kind::Foreign && tree.str(element.value) == "flowNodeRef"
}

/// Returns whether the text of this kind of element is a reference. This relies on `Kind` listing these variants
/// together.
pub(crate) fn is_text_reference(kind: Kind) -> bool {
    (Kind::Incoming..=Kind::CorrelationPropertyRef).contains(&kind)
}

fn text_rule(holder: Kind, parent: Kind) -> Rule {
    use Kind::*;
    let (accepts, on_removal): (fn(Kind) -> bool, _) = match (holder, parent) {
        (Incoming | Outgoing, _) => (sequence_flow, OnRemoval::RemoveHolder),
        (FlowNodeRef | Foreign, _) => (|kind| kind.is_flow_element() || kind.is_artifact(), OnRemoval::RemoveHolder),
        (SourceRef | TargetRef | InMessageRef | InnerParticipantRef | OuterParticipantRef, _)
        | (Source | Target, Relationship)
        | (MessageFlowRef, ChoreographyTask) => (|kind| kind == Diagram || semantic(kind), OnRemoval::RemoveParent),
        _ => (semantic, OnRemoval::RemoveHolder),
    };
    Rule { accepts, on_removal }
}
