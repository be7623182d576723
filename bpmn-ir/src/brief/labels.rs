//! Unique names for elements, made from their labels.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::{Element, Handle, Kind, Model};

/// Names each element by its label, or by a word for its kind if it has none. Repeated names are numbered.
pub(super) fn distinct(model: &Model, elements: impl Iterator<Item = Handle>) -> Vec<(String, Handle)> {
    let elements: Vec<_> = elements.filter_map(|element| model.get(element)).collect();
    let labels: FxHashSet<_> = elements.iter().copied().filter_map(label).collect();
    let mut counts = FxHashMap::<String, usize>::default();
    let mut name = |element: Element<'_>| {
        let own = label(element);
        let stem = own.clone().unwrap_or_else(|| word(element.kind()));
        let count = counts.entry(stem.clone()).or_default();
        loop {
            *count += 1;
            let name = if *count == 1 { stem.clone() } else { format!("{stem} {count}") };
            if own.as_ref() == Some(&name) || !labels.contains(&name) {
                return name;
            }
        }
    };
    elements.into_iter().map(|element| (name(element), element.handle())).collect()
}

fn label(element: Element<'_>) -> Option<String> {
    Some(crate::text::one_line(element.label()?))
}

fn word(kind: Kind) -> String {
    match kind {
        Kind::StartEvent => "start".to_owned(),
        Kind::EndEvent => "end".to_owned(),
        _ if kind.is_gateway() => "gateway".to_owned(),
        _ if kind.is_event() => "event".to_owned(),
        _ => kind.to_string(),
    }
}
