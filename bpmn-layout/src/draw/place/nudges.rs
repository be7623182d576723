//! Small made-up costs that let the placer choose otherwise among options that it rates about the same.

/// The largest nudge. The placer estimates a crossing at 4.
const MOST: f64 = 5.0;

/// For each node, the number of the attempt whose choices it has. With 0 it gets no nudge.
pub(crate) struct Nudges(Vec<u32>);

impl Nudges {
    pub fn none(nodes: usize) -> Self {
        Self(vec![0; nodes])
    }

    pub fn varied(&self, nodes: impl Iterator<Item = usize>, attempt: usize) -> Self {
        let mut all = self.0.clone();
        nodes.for_each(|node| all[node] = attempt as u32);
        Self(all)
    }

    /// Returns what an option for a node costs on top of its own cost. It is the same on every run.
    pub(super) fn of(&self, node: usize, option: i32) -> f64 {
        if self.0[node] == 0 {
            return 0.0;
        }
        MOST * f64::from(scrambled([self.0[node], node as u32, option as u32])) / f64::from(u32::MAX)
    }
}

/// Mixes numbers as MurmurHash does. A library's hash may differ between platforms, and drawings must not.
fn scrambled(numbers: [u32; 3]) -> u32 {
    numbers.into_iter().fold(0, |hash, number| {
        let hash = (hash ^ number).wrapping_add(0x9e37_79b9).wrapping_mul(0x85eb_ca6b);
        let hash = (hash ^ (hash >> 13)).wrapping_mul(0xc2b2_ae35);
        hash ^ (hash >> 16)
    })
}
