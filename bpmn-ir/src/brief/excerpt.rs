//! Excerpts: the part of a brief that is nearest to some elements and fits in a size limit.

use std::fmt::Write;

use rustc_hash::FxHashMap;

use super::Brief;
use crate::{Element, Handle, Kind};

impl Brief<'_> {
    /// Returns as much of this text summary of a diagram as fits in `budget` bytes, preferring the elements in
    /// `around`, then their neighbours in the flow, and so on. If `around` is empty, the excerpt starts from the top.
    ///
    /// Each line comes with the lines that it is nested in, and each gap is marked with the number of elements left
    /// out. If the budget is too small for anything, that mark alone is returned and may exceed it.
    pub fn excerpt(&self, around: &[Handle], budget: usize) -> String {
        let nearness = self.nearness(around);
        let mut ranks: Vec<_> =
            self.lines.iter().map(|line| line.element.and_then(|e| nearness.get(&e)).copied().unwrap_or(0)).collect();
        // A line is needed as soon as any line inside it is.
        let mut inner: Vec<(usize, usize)> = Vec::new();
        for (line, rank) in self.lines.iter().zip(&mut ranks).rev() {
            while let Some((_, nested)) = inner.pop_if(|(depth, _)| *depth > line.depth) {
                *rank = nested.min(*rank);
            }
            inner.push((line.depth, *rank));
        }
        let whole = self.print(&ranks, usize::MAX);
        if whole.len() <= budget {
            return whole;
        }
        let (mut fits, mut too_many) = (0, nearness.len() + 1);
        while too_many - fits > 1 {
            let count = fits.midpoint(too_many);
            if self.print(&ranks, count).len() <= budget {
                fits = count;
            } else {
                too_many = count;
            }
        }
        self.print(&ranks, fits)
    }

    /// Numbers all elements in breadth-first order, starting from those in `around`.
    fn nearness(&self, around: &[Handle]) -> FxHashMap<Handle, usize> {
        let mut numbers = FxHashMap::default();
        let rest = self.lines.iter().filter_map(|line| line.element).map(|head| vec![head]);
        for mut found in std::iter::once(around.to_vec()).chain(rest) {
            let mut next = 0;
            while let Some(element) = found.get(next).and_then(|&handle| self.model.get(handle)) {
                next += 1;
                if !numbers.contains_key(&element.handle()) {
                    numbers.insert(element.handle(), numbers.len());
                    found.extend(neighbours(element));
                }
            }
        }
        numbers
    }

    /// Prints the lines whose rank is below `count`, and marks each gap.
    fn print(&self, ranks: &[usize], count: usize) -> String {
        let mut text = String::new();
        let lines: Vec<_> = self.lines.iter().zip(ranks).map(|(line, &rank)| (line, rank < count)).collect();
        for stretch in lines.chunk_by(|one, other| one.1 == other.1) {
            let elements = stretch.iter().filter(|(line, _)| line.is_element).count();
            // Writing to a string cannot fail.
            let _ = match stretch[0] {
                (_, true) => stretch.iter().try_for_each(|(line, _)| writeln!(text, "{line}")),
                (first, false) => writeln!(text, "{:1$}… {elements} left out", "", first.depth * 2),
            };
        }
        text
    }
}

/// Returns the elements that an element is connected to, attached to, lists or is listed by.
fn neighbours(element: Element<'_>) -> Vec<Handle> {
    let holders = element.referrers().map(|reference| reference.holder()).filter(|holder| !holder.kind().is_drawing());
    let parts = element.children().filter(|part| part.ends().is_some() || part.kind() == Kind::FlowNodeRef);
    let mut found = Vec::new();
    for link in holders.chain([element]).chain(parts) {
        match link.ends() {
            Some((source, target)) if link.kind() == Kind::SequenceFlow => found.extend([source, target]),
            Some((source, target)) => found.extend([source, target, link]),
            None => {
                let targets = link.references().filter_map(|reference| reference.target());
                found.extend(targets.chain([link]).filter(|element| element.kind().is_flow_node()));
            }
        }
    }
    found.into_iter().map(Element::handle).collect()
}
