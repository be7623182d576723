//! The differences between two models that share no history.

use std::collections::BTreeMap;
use std::fmt;

use bpmn_ir::Model;
use schemars::JsonSchema;
use serde::Serialize;

use super::compare::compare_all;
use super::sentence::drawing_verb;
use super::{Difference, DifferenceKind, geometry};
use crate::Field;
use crate::matching::Matching;

/// The differences between two BPMN models, as [`diff`] finds them. It displays as one line for each, with changes to
/// the drawing last. Long runs of changes to vendor data or the drawing end in a count of those left out.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, JsonSchema)]
pub struct Diff {
    differences: Vec<Difference>,
    drawing: Vec<Difference>,
    changed_ids: Vec<ChangedId>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, JsonSchema)]
struct ChangedId {
    old_id: Option<String>,
    new_id: Option<String>,
}

/// Compares two models. Elements are matched by id, then by label and neighbours, since some tools make new ids.
///
/// ```
/// let read = |inside: &str| {
///     let open = r#"<definitions xmlns="http://www.omg.org/spec/BPMN/20100524/MODEL">"#;
///     bpmn_xml::read_str(&format!("{open}<process>{inside}</process></definitions>"))
/// };
/// let diff = bpmn_edit::diff(&read("<task id='a' name='Pack'/>")?, &read("<userTask id='b' name='Pack'/>")?);
/// assert_eq!(diff.differences()[0].to_string(), r#"retyped task "Pack" (a) to user task"#);
/// assert_eq!(diff.differences()[0].new_id(), Some("b"));
/// assert_eq!(diff.differences()[0].fields()[0].new_values(), [bpmn_edit::FieldValue::Text("user task".into())]);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub fn diff(old: &Model, new: &Model) -> Diff {
    let matching = Matching::of(old, new);
    let all = compare_all(&matching.pairs, new, &|handle| matching.forward(handle));
    let (respaced, differences): (Vec<_>, _) = all.into_iter().partition(|d| d.kind() == DifferenceKind::Drawing);
    let elements: Vec<_> =
        matching.matched().filter_map(|(was, now)| old.get(was.handle).zip(new.get(now.handle))).collect();
    let mut drawing = geometry::redrawn(&elements);
    drawing.extend(respaced);
    let changed_ids = matching.matched().filter(|(old, new)| old.id != new.id);
    let changed_ids = changed_ids.map(|(old, new)| ChangedId { old_id: old.id.clone(), new_id: new.id.clone() });
    Diff { differences, drawing, changed_ids: changed_ids.collect() }
}

impl Diff {
    /// Returns the differences in meaning, ordered by [`DifferenceKind`]. Changed ids and changes to the drawing are
    /// not among them.
    pub fn differences(&self) -> &[Difference] {
        &self.differences
    }

    /// Returns the differences that affect only the drawing, such as a moved shape, for the elements that both compared
    /// BPMN models have.
    pub fn drawing(&self) -> &[Difference] {
        &self.drawing
    }

    /// Returns the old and the new id of each element that the two compared BPMN models have under different ids. An id
    /// is `None` if the element has none in that model.
    pub fn changed_ids(&self) -> impl ExactSizeIterator<Item = (Option<&str>, Option<&str>)> {
        self.changed_ids.iter().map(|ids| (ids.old_id.as_deref(), ids.new_id.as_deref()))
    }

    /// Returns whether the two compared models agree in meaning, ids and drawing.
    pub fn is_empty(&self) -> bool {
        self.differences.is_empty() && self.drawing.is_empty() && self.changed_ids.is_empty()
    }
}

impl fmt::Display for Diff {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.differences.is_empty() {
            writeln!(out, "{}", if self.is_empty() { "no differences" } else { "no differences in meaning" })?;
        }
        // Another tool's export has other vendor data on every element, which would bury the rest.
        let (vendor, others): (Vec<_>, Vec<_>) =
            self.differences.iter().partition(|d| d.fields()[0].field() == Field::Vendor);
        others.iter().try_for_each(|difference| writeln!(out, "{difference}"))?;
        write_some(out, "", &vendor, 10, "changed the vendor data in", " places")?;
        if let Some((old, new)) = self.changed_ids().next() {
            let [old, new] = [old, new].map(|id| id.unwrap_or("none"));
            match self.changed_ids.len() {
                1 => writeln!(out, "1 element has another id: {new} for {old}")?,
                count => writeln!(out, "{count} elements have other ids, such as {new} for {old}")?,
            }
        }
        let mut by_verb = BTreeMap::<_, Vec<_>>::new();
        for difference in &self.drawing {
            by_verb.entry(drawing_verb(&difference.fields()[0])).or_default().push(difference);
        }
        if !by_verb.is_empty() {
            writeln!(out, "in the drawing only:")?;
        }
        by_verb.iter().try_for_each(|(verb, lines)| write_some(out, "  ", lines, 5, verb, ""))
    }
}

/// Writes at most `most` lines. If there are more differences, the last line counts the rest.
fn write_some(
    out: &mut fmt::Formatter<'_>,
    indent: &str,
    lines: &[&Difference],
    most: usize,
    verb: &str,
    unit: &str,
) -> fmt::Result {
    let shown = if lines.len() > most { most - 1 } else { lines.len() };
    lines[..shown].iter().try_for_each(|difference| writeln!(out, "{indent}{difference}"))?;
    if shown < lines.len() { writeln!(out, "{indent}{verb} {} more{unit}", lines.len() - shown) } else { Ok(()) }
}
