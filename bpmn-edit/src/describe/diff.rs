//! The differences between two models that share no history.

use std::collections::{BTreeMap, HashMap};
use std::fmt;

use bpmn_ir::Model;
use schemars::JsonSchema;
use serde::Serialize;

use super::facts::{Aspect, Facts, is_subject};
use super::{Difference, DifferenceKind, Pair, VENDOR, compare_all, geometry, matching};

/// How one model differs from another. It displays as one line for each difference, with the drawing's last,
/// and only counts the rest where those of vendor data or the drawing are many.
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

/// Compares two models. Elements are matched by id, then by label and neighbours, since tools make new ids.
///
/// ```
/// let read = |inside: &str| {
///     let open = r#"<definitions xmlns="http://www.omg.org/spec/BPMN/20100524/MODEL">"#;
///     bpmn_xml::read_str(&format!("{open}<process>{inside}</process></definitions>"))
/// };
/// let diff = bpmn_edit::diff(&read("<task id='a' name='Pack'/>")?, &read("<userTask id='b' name='Pack'/>")?);
/// assert_eq!(diff.differences()[0].to_string(), r#"retyped task "Pack" (a) to user task"#);
/// assert_eq!(diff.differences()[0].new_id(), Some("b"));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub fn diff(old: &Model, new: &Model) -> Diff {
    let [olds, news] = [old, new].map(|model| -> Vec<_> {
        let mut all: Vec<_> = model.root().descendants().filter(|e| is_subject(*e)).map(Facts::of).collect();
        // Ids are told once for all elements.
        all.iter_mut().for_each(|facts| drop(facts.values.remove(&Aspect::Id)));
        all
    });
    let partners = matching::partners(&olds, &news);
    let mut olds: Vec<_> = olds.into_iter().map(Some).collect();
    let mut pairs: Vec<Pair> =
        news.into_iter().zip(partners).map(|(new, old)| (old.and_then(|old| olds[old].take()), Some(new))).collect();
    pairs.extend(olds.into_iter().flatten().map(|old| (Some(old), None)));

    let matched: Vec<_> = pairs.iter().filter_map(|(old, new)| old.as_ref().zip(new.as_ref())).collect();
    let forward: HashMap<_, _> = matched.iter().map(|(old, new)| (old.handle, new.handle)).collect();
    let all = compare_all(&pairs, new, &|handle| forward.get(&handle).copied());
    let (respaced, differences): (Vec<_>, _) = all.into_iter().partition(|d| d.kind == DifferenceKind::Drawing);
    let elements: Vec<_> =
        matched.iter().filter_map(|(was, now)| old.get(was.handle).zip(new.get(now.handle))).collect();
    let changed_ids = matched.iter().filter(|(old, new)| old.id != new.id);
    Diff {
        differences,
        drawing: [geometry::redrawn(&elements), respaced].concat(),
        changed_ids: changed_ids
            .map(|(old, new)| ChangedId { old_id: old.id.clone(), new_id: new.id.clone() })
            .collect(),
    }
}

impl Diff {
    /// What differs in meaning, ordered by [`DifferenceKind`]. Other ids and another drawing are not among it.
    pub fn differences(&self) -> &[Difference] {
        &self.differences
    }

    /// What differs only in the drawing, for the elements that both models have.
    pub fn drawing(&self) -> &[Difference] {
        &self.drawing
    }

    /// The old and the new id of each element that has another now.
    pub fn changed_ids(&self) -> impl ExactSizeIterator<Item = (Option<&str>, Option<&str>)> {
        self.changed_ids.iter().map(|ids| (ids.old_id.as_deref(), ids.new_id.as_deref()))
    }

    /// Whether the models agree in meaning, ids and drawing.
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
        let (vendor, others): (Vec<_>, Vec<_>) = self.differences.iter().partition(|d| d.text.starts_with(VENDOR));
        others.iter().try_for_each(|difference| writeln!(out, "{difference}"))?;
        write_some(out, "", &vendor, 10, &format!("{VENDOR} in"), " places")?;
        if let Some((old, new)) = self.changed_ids().next() {
            let [old, new] = [old, new].map(|id| id.unwrap_or("none"));
            match self.changed_ids.len() {
                1 => writeln!(out, "1 element has another id: {new} for {old}")?,
                count => writeln!(out, "{count} elements have other ids, such as {new} for {old}")?,
            }
        }
        let mut sorts = BTreeMap::<_, Vec<_>>::new();
        for difference in &self.drawing {
            sorts.entry(difference.text.split(' ').next().unwrap_or_default()).or_default().push(difference);
        }
        if !sorts.is_empty() {
            writeln!(out, "in the drawing only:")?;
        }
        sorts.iter().try_for_each(|(verb, lines)| write_some(out, "  ", lines, 5, verb, ""))
    }
}

/// Writes `most` lines at most, of which the last then counts the rest.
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
