//! The differences between two models that share no history.

use std::collections::{BTreeMap, HashSet};
use std::fmt;

use bpmn_ir::{Element, Kind, Model};
use schemars::JsonSchema;
use serde::Serialize;

use super::compare::compare_all;
use super::sentence::drawing_verb;
use super::{Difference, DifferenceKind, conditions, geometry};
use crate::Field;
use crate::matching::Matching;

/// The differences between two BPMN models, as [`diff`] finds them. It displays as a sentence for each, with changes
/// to the drawing last. Long runs of changes to the drawing end in a count of those left out.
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
    let mut matching = Matching::of(old, new);
    for pair in &mut matching.pairs {
        if let (Some(old), Some(new)) = pair
            && new.kind == Kind::Process
        {
            old.add_id_field(Field::ProcessId);
            new.add_id_field(Field::ProcessId);
        }
    }
    let forward = |handle| matching.forward(handle);
    let mut all = compare_all(&matching.pairs, new, &forward);
    let [was, now] = [old, new].map(|model| conditions::tests(model.root().descendants()));
    all.extend(conditions::reordered(&was, &now, new, &forward));
    // Added and removed flows are easier to follow once the nodes that they join have been named.
    all.sort_by_key(|difference| {
        let is_flow = difference.fields().iter().any(|change| change.field() == Field::Source);
        (difference.kind(), is_flow && difference.kind() <= DifferenceKind::Removed)
    });
    let (respaced, differences): (Vec<_>, _) = all.into_iter().partition(|d| d.kind() == DifferenceKind::Drawing);
    let subjects = matching.matched().filter_map(|(was, now)| old.get(was.handle).zip(new.get(now.handle)));
    let mut drawing = geometry::redrawn(&subjects.chain(drawn_parts(old, new)).collect::<Vec<_>>());
    drawing.extend(respaced);
    let changed_ids = matching.matched().filter(|(old, new)| old.id != new.id);
    let changed_ids = changed_ids.map(|(old, new)| ChangedId { old_id: old.id.clone(), new_id: new.id.clone() });
    Diff { differences, drawing, changed_ids: changed_ids.collect() }
}

/// The data inputs and outputs that both models have under one id. They have shapes, but are not matched by themselves.
fn drawn_parts<'m>(old: &'m Model, new: &'m Model) -> impl Iterator<Item = (Element<'m>, Element<'m>)> {
    let parts = new.root().descendants().filter(|part| matches!(part.kind(), Kind::DataInput | Kind::DataOutput));
    parts.filter_map(|now| Some((old.with_id(now.id()?).next().filter(|was| was.kind() == now.kind())?, now)))
}

impl Diff {
    /// Returns the differences in meaning, ordered by [`DifferenceKind`]. Changes to the drawing are not among them,
    /// nor are changed ids other than that of a process.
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
        // Another tool's export has other vendor data on every element, which must not bury the rest.
        let (vendor, others): (Vec<_>, Vec<_>) =
            self.differences.iter().partition(|d| matches!(d.fields()[0].field(), Field::Vendor | Field::ListOrder));
        others.iter().chain(&vendor).try_for_each(|difference| writeln!(out, "{difference}"))?;
        let processes = others.iter().filter(|d| d.fields()[0].field() == Field::ProcessId);
        let reported: HashSet<_> = processes.map(|d| (d.old_id(), d.new_id())).collect();
        let ids: Vec<_> = self.changed_ids().filter(|ids| !reported.contains(ids)).collect();
        let pair = |(old, new): &(Option<&str>, Option<&str>)| {
            format!("{} for {}", new.unwrap_or("none"), old.unwrap_or("none"))
        };
        match ids.len() {
            0 => {}
            1 => writeln!(out, "1 element has another id: {}", pair(&ids[0]))?,
            count @ 2..=5 => {
                writeln!(out, "{count} elements have other ids: {}", Vec::from_iter(ids.iter().map(pair)).join(", "))?;
            }
            count => writeln!(out, "{count} elements have other ids, such as {}", pair(&ids[0]))?,
        }
        let mut by_verb = BTreeMap::<_, Vec<_>>::new();
        for difference in &self.drawing {
            by_verb.entry(drawing_verb(&difference.fields()[0])).or_default().push(difference);
        }
        if !by_verb.is_empty() {
            writeln!(out, "in the drawing only:")?;
        }
        by_verb.iter().try_for_each(|(verb, lines)| write_some(out, lines, verb))
    }
}

/// Writes at most five lines of changes to the drawing. If there are more, the last line counts the rest.
fn write_some(out: &mut fmt::Formatter<'_>, lines: &[&Difference], verb: &str) -> fmt::Result {
    const MOST: usize = 5;
    let shown = if lines.len() > MOST { MOST - 1 } else { lines.len() };
    lines[..shown].iter().try_for_each(|difference| writeln!(out, "  {difference}"))?;
    if shown < lines.len() { writeln!(out, "  {verb} {} more", lines.len() - shown) } else { Ok(()) }
}
