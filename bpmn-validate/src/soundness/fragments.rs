//! Fragments of traces of the original net, which the transitions of a reduced net stand for.

use bpmn_tokens::net::Place;

/// One thing that happens in the original net.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Effect {
    /// The transition with this index consumes its inputs.
    Fired(usize),
    /// The transition with this index puts a token in one of its output places.
    Marked(usize, Place),
}

/// An index into [`Fragments`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct Fragment(usize);

enum Part {
    Single(Effect),
    Sequence(Fragment, Fragment),
    /// Two fragments that lead to the same marking.
    Choice(Fragment, Fragment),
}

/// Fragments share their parts, so combining two costs the same however long they are.
#[derive(Default)]
pub(super) struct Fragments(Vec<Part>);

impl Fragments {
    pub(super) fn single(&mut self, effect: Effect) -> Fragment {
        self.add(Part::Single(effect))
    }

    pub(super) fn sequence(&mut self, first: Fragment, second: Fragment) -> Fragment {
        self.add(Part::Sequence(first, second))
    }

    pub(super) fn choice(&mut self, preferred: Fragment, other: Fragment) -> Fragment {
        self.add(Part::Choice(preferred, other))
    }

    /// Returns the effects of the fragments in order, taking the preferred side of each choice.
    pub(super) fn effects(&self, mut fragments: Vec<Fragment>) -> Vec<Effect> {
        let mut effects = Vec::new();
        fragments.reverse();
        while let Some(fragment) = fragments.pop() {
            match self.0[fragment.0] {
                Part::Single(effect) => effects.push(effect),
                Part::Sequence(first, second) => fragments.extend([second, first]),
                Part::Choice(preferred, _) => fragments.push(preferred),
            }
        }
        effects
    }

    /// Returns the transitions that fire in the fragments, on both sides of each choice and in no order.
    pub(super) fn transitions(&self, fragments: impl IntoIterator<Item = Fragment>) -> Vec<usize> {
        let (mut is_used, mut fired) = (vec![false; self.0.len()], Vec::new());
        for fragment in fragments {
            is_used[fragment.0] = true;
        }
        // A part refers only to earlier ones, so one pass backwards reaches them all.
        for (at, part) in self.0.iter().enumerate().rev() {
            match *part {
                _ if !is_used[at] => {}
                Part::Single(Effect::Fired(transition)) => fired.push(transition),
                Part::Single(Effect::Marked(..)) => {}
                Part::Sequence(one, other) | Part::Choice(one, other) => {
                    (is_used[one.0], is_used[other.0]) = (true, true)
                }
            }
        }
        fired
    }

    fn add(&mut self, part: Part) -> Fragment {
        self.0.push(part);
        Fragment(self.0.len() - 1)
    }
}
