//! One thing that an element says, and how two of them are compared and shown.

use bpmn_ir::text::quoted;
use bpmn_ir::{Element, Handle};

use super::facts::{brief_name, owner};

/// Gives the new model's handle for an element of the old one, unless it is gone.
pub(super) type Forward<'f> = &'f dyn Fn(Handle) -> Option<Handle>;

pub(super) struct Value {
    /// As it is written in the file.
    pub(super) text: String,
    /// The namespace of vendor data.
    pub(super) namespace: String,
    pub(super) named: Option<Named>,
}

/// The element whose id a value is.
pub(super) struct Named {
    /// The element itself, or the subject that it is a part of.
    pub(super) subject: Handle,
    brief: String,
    full: String,
    is_part: bool,
    /// Whether BPMN makes it a reference. Other values may equal an id by chance.
    pub(super) is_reference: bool,
}

impl Value {
    pub(super) fn plain(text: impl Into<String>) -> Self {
        Self { text: text.into(), namespace: String::new(), named: None }
    }

    pub(super) fn reference(target: Element<'_>) -> Self {
        Self { named: Some(Named::of(target, true)), ..Self::plain(target.id().unwrap_or_default()) }
    }

    /// Vendors name elements too, and a tool that makes new ids changes those with them.
    pub(super) fn vendor(holder: Element<'_>, namespace: &str, text: &str) -> Self {
        let named = holder.model().with_id(text).next().map(|target| Named::of(target, false));
        Self { text: text.to_owned(), namespace: namespace.to_owned(), named }
    }

    pub(super) fn equals(&self, new: &Self, forward: Forward<'_>) -> bool {
        let is_same = match (&self.named, &new.named) {
            (Some(was), Some(now)) => {
                let is_same = forward(was.subject) == Some(now.subject) && was.part() == now.part();
                is_same || !was.is_reference && self.text == new.text
            }
            _ => self.text == new.text,
        };
        is_same && self.namespace == new.namespace
    }

    fn show(&self, is_quoted: bool, in_full: bool) -> String {
        match self.named.as_ref().filter(|named| named.is_reference) {
            Some(named) => if in_full { &named.full } else { &named.brief }.clone(),
            None if in_full && !self.namespace.is_empty() => format!("{} in {}", quoted(&self.text), self.namespace),
            None if !is_quoted => self.text.clone(),
            None if self.text.is_empty() => "empty".to_owned(),
            None => quoted(&self.text),
        }
    }
}

impl Named {
    fn of(target: Element<'_>, is_reference: bool) -> Self {
        let subject = owner(target).unwrap_or(target);
        let is_part = subject != target;
        let brief = match target.attribute("value").filter(|_| is_part) {
            Some(value) => quoted(value),
            None if is_part && target.label().is_none() => format!("an unnamed {}", target.kind()),
            None => brief_name(target),
        };
        Self { subject: subject.handle(), brief, full: target.to_string(), is_part, is_reference }
    }

    /// What tells a part from the other parts of its subject.
    fn part(&self) -> Option<&str> {
        self.is_part.then_some(&self.brief)
    }
}

pub(super) fn show(values: &[Value], is_quoted: bool) -> String {
    shorten(&join(values, is_quoted, false), 0)
}

/// Two differing values in words that differ too.
pub(super) fn contrast(old: &[Value], new: &[Value], is_quoted: bool) -> (String, String) {
    let both = |in_full| (join(old, is_quoted, in_full), join(new, is_quoted, in_full));
    let (was, now) = Some(both(false)).filter(|(was, now)| was != now).unwrap_or_else(|| both(true));
    let shared = was.chars().zip(now.chars()).take_while(|(a, b)| a == b).count();
    let skipped = if shared > LONGEST - LEAD { shared - LEAD } else { 0 };
    (shorten(&was, skipped), shorten(&now, skipped))
}

/// The most characters shown of a value, and how many of them come before the first that differs.
const LONGEST: usize = 120;
const LEAD: usize = 30;

fn join(values: &[Value], is_quoted: bool, in_full: bool) -> String {
    let shown: Vec<_> = values.iter().map(|value| value.show(is_quoted, in_full)).collect();
    if shown.is_empty() { "none".to_owned() } else { shown.join(", ") }
}

fn shorten(text: &str, skipped: usize) -> String {
    let mut rest = text.chars().skip(skipped);
    let kept: String = rest.by_ref().take(LONGEST).collect();
    format!("{}{kept}{}", if skipped > 0 { "…" } else { "" }, if rest.next().is_some() { "…" } else { "" })
}
