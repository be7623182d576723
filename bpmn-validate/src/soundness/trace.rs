//! What a step of a reduced net stands for in the whole one.

use super::net::Place;

/// One thing that happens in the whole net.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Happening {
    Fired(usize),
    /// A token appears on an output of this transition.
    Marked(usize, Place),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct Trace(usize);

enum Part {
    One(Happening),
    Then(Trace, Trace),
    /// The second is another way to the same result.
    Or(Trace, Trace),
}

/// Traces share their parts, so joining two costs the same however long they are.
#[derive(Default)]
pub(super) struct Traces(Vec<Part>);

impl Traces {
    pub(super) fn one(&mut self, happening: Happening) -> Trace {
        self.add(Part::One(happening))
    }

    pub(super) fn then(&mut self, first: Trace, second: Trace) -> Trace {
        self.add(Part::Then(first, second))
    }

    pub(super) fn or(&mut self, usual: Trace, other: Trace) -> Trace {
        self.add(Part::Or(usual, other))
    }

    /// One way through the traces, in order.
    pub(super) fn run(&self, mut traces: Vec<Trace>) -> Vec<Happening> {
        let mut run = Vec::new();
        traces.reverse();
        while let Some(trace) = traces.pop() {
            match self.0[trace.0] {
                Part::One(happening) => run.push(happening),
                Part::Then(first, second) => traces.extend([second, first]),
                Part::Or(usual, _) => traces.push(usual),
            }
        }
        run
    }

    /// The transitions on any way through the traces, in no order.
    pub(super) fn fired(&self, traces: impl IntoIterator<Item = Trace>) -> impl Iterator<Item = usize> {
        let (mut is_used, mut fired) = (vec![false; self.0.len()], Vec::new());
        traces.into_iter().for_each(|trace| is_used[trace.0] = true);
        // A part is made of earlier ones only.
        for (at, part) in self.0.iter().enumerate().rev() {
            match *part {
                _ if !is_used[at] => {}
                Part::One(Happening::Fired(transition)) => fired.push(transition),
                Part::One(Happening::Marked(..)) => {}
                Part::Then(one, other) | Part::Or(one, other) => (is_used[one.0], is_used[other.0]) = (true, true),
            }
        }
        fired.into_iter()
    }

    fn add(&mut self, part: Part) -> Trace {
        self.0.push(part);
        Trace(self.0.len() - 1)
    }
}
