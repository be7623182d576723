//! Which lanes and pools have another place among their siblings.

use std::collections::HashMap;

use super::{Difference, DifferenceKind};
use crate::FieldValue::Count;
use crate::facts::{Facts, Field, FieldChange, Forward};

/// Compares the order of the members that both states have. The drawn order comes first, since people see that one.
pub(super) fn reordered(old: &Facts, new: &Facts, forward: Forward<'_>) -> Vec<Difference> {
    let places: HashMap<_, _> = new.members.iter().enumerate().map(|(at, member)| (member.handle, at)).collect();
    let kept: Vec<_> = old.members.iter().filter_map(|was| Some((was, *places.get(&forward(was.handle)?)?))).collect();
    let listed: Vec<_> = kept.iter().enumerate().map(|(was, (_, now))| (was as f64, *now as f64)).collect();
    let drawn: Option<Vec<_>> = kept.iter().map(|(was, now)| was.offset.zip(new.members[*now].offset)).collect();
    let compare = |offsets: &[(f64, f64)], kind, field| -> Vec<_> {
        let (before, after) = (ranks(offsets, |pair| pair.0), ranks(offsets, |pair| pair.1));
        let shifted = (0..kept.len()).filter(|&at| before[at] != after[at]).map(|at| {
            let (was, now) = (kept[at].0, &new.members[kept[at].1]);
            let change = FieldChange::new(field, [Count(before[at])], [Count(after[at])]);
            Difference::new(kind, Some(now.name.clone()), [was.id.as_deref(), now.id.as_deref()], vec![change])
        });
        shifted.collect()
    };
    let visible = compare(drawn.as_ref().unwrap_or(&listed), DifferenceKind::Moved, Field::Order);
    if visible.is_empty() { compare(&listed, DifferenceKind::Changed, Field::FileOrder) } else { visible }
}

/// The place of each member, from 1, when sorted by its old or its new offset.
fn ranks(offsets: &[(f64, f64)], side: fn(&(f64, f64)) -> f64) -> Vec<usize> {
    let (mut sorted, mut ranks): (Vec<_>, _) = ((0..offsets.len()).collect(), vec![0; offsets.len()]);
    sorted.sort_by(|&a, &b| side(&offsets[a]).total_cmp(&side(&offsets[b])));
    for (rank, at) in sorted.into_iter().enumerate() {
        ranks[at] = rank + 1;
    }
    ranks
}
