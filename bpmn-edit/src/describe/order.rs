//! The order of lanes and of pools.

use std::collections::HashMap;

use bpmn_ir::{Element, Handle, Kind};

use super::facts::Facts;
use super::value::Forward;
use super::{Difference, DifferenceKind};

/// A lane or pool among its siblings.
pub(super) struct Member {
    handle: Handle,
    id: Option<String>,
    name: String,
    /// How far down it is drawn, or how far right if it stands upright.
    offset: Option<f64>,
}

pub(super) fn members(element: Element<'_>) -> Vec<Member> {
    let sets = element.children().filter(|child| matches!(child.kind(), Kind::LaneSet | Kind::ChildLaneSet));
    let all = sets.flat_map(|set| set.children_of(Kind::Lane)).chain(element.children_of(Kind::Participant));
    all.map(|member| Member {
        handle: member.handle(),
        id: member.id().map(str::to_owned),
        name: member.to_string(),
        offset: member.shapes().find_map(|shape| shape.bounds().map(|b| if shape.is_horizontal() { b.y } else { b.x })),
    })
    .collect()
}

/// The members that stand elsewhere among those that both states have. The drawn order is the one that people see.
pub(super) fn reordered(old: &Facts, new: &Facts, forward: Forward<'_>) -> Vec<Difference> {
    let places: HashMap<_, _> = new.members.iter().enumerate().map(|(at, member)| (member.handle, at)).collect();
    let kept: Vec<_> = old.members.iter().filter_map(|was| Some((was, *places.get(&forward(was.handle)?)?))).collect();
    let listed: Vec<_> = kept.iter().enumerate().map(|(was, (_, now))| (was as f64, *now as f64)).collect();
    let drawn: Option<Vec<_>> = kept.iter().map(|(was, now)| was.offset.zip(new.members[*now].offset)).collect();
    let tell = |offsets: &[(f64, f64)], kind, remark: &str| -> Vec<_> {
        let (before, after) = (ranks(offsets, |pair| pair.0), ranks(offsets, |pair| pair.1));
        let shifted = (0..kept.len()).filter(|&at| before[at] != after[at]).map(|at| {
            let (was, now) = (kept[at].0, &new.members[kept[at].1]);
            let text = format!("moved {} from place {} to place {}{remark}", now.name, before[at], after[at]);
            Difference::new(kind, was.id.as_deref(), now.id.as_deref(), text)
        });
        shifted.collect()
    };
    let seen = tell(drawn.as_ref().unwrap_or(&listed), DifferenceKind::Moved, "");
    if seen.is_empty() { tell(&listed, DifferenceKind::Changed, " in the file, but not in the drawing") } else { seen }
}

/// The place of each, from 1.
fn ranks(offsets: &[(f64, f64)], side: fn(&(f64, f64)) -> f64) -> Vec<usize> {
    let (mut sorted, mut ranks): (Vec<_>, _) = ((0..offsets.len()).collect(), vec![0; offsets.len()]);
    sorted.sort_by(|&a, &b| side(&offsets[a]).total_cmp(&side(&offsets[b])));
    sorted.into_iter().enumerate().for_each(|(rank, at)| ranks[at] = rank + 1);
    ranks
}
