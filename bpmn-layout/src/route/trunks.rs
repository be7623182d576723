//! The very long lines that flows with a common end share. A further flow on such a line adds nothing to the drawing
//! there, so its obstacles are not counted again. Otherwise each branch of a vast split would look at all the others.

use rustc_hash::FxHashMap;

use crate::canvas::{Line, Link};
use crate::geometry::{Heading, Rect, segments};

/// A shorter segment is always looked at in full.
const LEAST_LENGTH: f64 = 8000.0;

/// The line that a segment lies on, and one end of its flow.
#[derive(PartialEq, Eq, Hash)]
struct Key {
    /// 0 for the source, and 1 for the target.
    side: usize,
    node: usize,
    is_message: bool,
    heading: Heading,
    /// The bits of the coordinate that is the same all along the line.
    offset: u64,
}

/// Where the routed stretches of each line begin and end, in the local coordinates of its heading. A split has two on
/// one line: above the gateway and below it.
#[derive(Default)]
pub(super) struct Trunks(FxHashMap<Key, Vec<(f64, f64)>>);

impl Trunks {
    /// Records the long segments of a routed flow.
    pub fn add(&mut self, link: &Link) {
        for segment in segments(&link.points).map(|(a, b)| Rect::spanning(a, b)) {
            let Some((heading, line)) = long_line(segment) else { continue };
            for key in keys(link, heading, line) {
                let stretches = self.0.entry(key).or_default();
                match stretches.iter_mut().find(|stretch| overlaps(**stretch, line)) {
                    Some((from, to)) => (*from, *to) = (from.min(line.left), to.max(line.right)),
                    None => stretches.push((line.left, line.right)),
                }
            }
        }
    }

    /// Returns the parts of a horizontal or vertical segment of `link` that lie on no trunk of its siblings.
    pub fn unshared(&self, link: &Link, segment: Rect) -> [Option<Rect>; 2] {
        let whole = [Some(segment), None];
        let Some((heading, line)) = long_line(segment) else { return whole };
        let mut trunks = keys(link, heading, line).filter_map(|key| self.0.get(&key)).flatten();
        let Some(&(from, to)) = trunks.find(|stretch| overlaps(**stretch, line)) else { return whole };
        let parts = [Rect { right: from, ..line }, Rect { left: to, ..line }];
        parts.map(|part| (part.width() > 0.0).then(|| heading.page_rect(part)))
    }
}

/// Returns the heading of a long horizontal or vertical segment, and the segment in its local coordinates.
fn long_line(segment: Rect) -> Option<(Heading, Rect)> {
    let heading = if segment.top == segment.bottom { Heading::Right } else { Heading::Down };
    let line = heading.local_rect(segment);
    (line.width() >= LEAST_LENGTH && line.top == line.bottom).then_some((heading, line))
}

fn overlaps((from, to): (f64, f64), line: Rect) -> bool {
    from < line.right && line.left < to
}

fn keys(link: &Link, heading: Heading, line: Rect) -> impl Iterator<Item = Key> {
    let is_message = link.line == Line::Message;
    let key = move |side: usize| {
        Some(Key { side, node: link.ends[side].node()?, is_message, heading, offset: line.top.to_bits() })
    };
    (0..2).filter_map(key)
}
