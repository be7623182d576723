//! Pairs the entries of two lists.

use std::hash::Hash;

use rustc_hash::FxHashMap;

/// For each place in the second of two lists with these lengths, the place of its partner in the first.
///
/// Each pass pairs, in order, those of the remaining entries that have the same `likeness`. That takes the pass, the
/// list and the place in it.
pub(crate) fn pair_lists<K: Hash + Eq>(
    lengths: [usize; 2],
    passes: usize,
    likeness: impl Fn(usize, usize, usize) -> Option<K>,
) -> Vec<Option<usize>> {
    let (mut is_taken, mut partners) = (vec![false; lengths[0]], vec![None; lengths[1]]);
    for pass in 0..passes {
        if !is_taken.contains(&false) || !partners.contains(&None) {
            break;
        }
        let mut waiting = FxHashMap::<K, Vec<usize>>::default();
        for place in (0..lengths[0]).rev().filter(|&place| !is_taken[place]) {
            if let Some(like) = likeness(pass, 0, place) {
                waiting.entry(like).or_default().push(place);
            }
        }
        for (place, partner) in partners.iter_mut().enumerate().filter(|(_, partner)| partner.is_none()) {
            *partner = likeness(pass, 1, place).and_then(|like| waiting.get_mut(&like)?.pop());
            if let Some(place) = *partner {
                is_taken[place] = true;
            }
        }
    }
    partners
}
