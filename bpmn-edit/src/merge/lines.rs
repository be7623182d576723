//! Merges a long text by its lines.

use std::ops::Range;

use crate::describe::align;

/// Some lines of the base, and those that a side has in their place.
type Hunk<'t> = (Range<usize>, Vec<&'t str>);

/// Returns the text with both sides' changes, or `None` if they changed the same line, or one inserted beside the other's change.
pub(super) fn merge([base, first, second]: [&str; 3]) -> Option<String> {
    let base: Vec<_> = base.split('\n').collect();
    let mut hunks = [first, second].map(|side| hunks(&base, &side.split('\n').collect::<Vec<_>>())).concat();
    hunks.sort_by_key(|(range, _)| (range.start, range.end));
    hunks.dedup();
    // Where two changes touch, a line that one adds may be the same as one that the other adds.
    let adds = |(old, new): &Hunk<'_>| new.len() > old.len();
    let collide = |[one, next]: [&Hunk<'_>; 2]| {
        one.0.end > next.0.start || one.0.end == next.0.start && (adds(one) || adds(next))
    };
    if hunks.windows(2).any(|pair| collide([&pair[0], &pair[1]])) {
        return None;
    }
    let (mut lines, mut done) = (Vec::new(), 0);
    for (range, new) in hunks {
        lines.extend(base[done..range.start].iter().copied().chain(new));
        done = range.end;
    }
    lines.extend(&base[done..]);
    Some(lines.join("\n"))
}

fn hunks<'t>(base: &[&'t str], side: &[&'t str]) -> Vec<Hunk<'t>> {
    let (mut hunks, mut at) = (Vec::new(), 0);
    for run in align(base, side).chunk_by(|a, b| (a.0 == ' ') == (b.0 == ' ')) {
        let old = run.iter().filter(|(mark, _)| *mark != '+').count();
        if run[0].0 != ' ' {
            hunks.push((at..at + old, run.iter().filter(|(mark, _)| *mark == '+').map(|(_, line)| *line).collect()));
        }
        at += old;
    }
    hunks
}
