//! Mends a drawing that was put together from others: finds its defects, and has what they are about placed or routed anew.

use std::collections::BTreeSet;

use bpmn_ir::{Element, Handle, Kind, Model, ModelError, Transaction};

use super::complete::undrawn;
use super::defects::{self, Defect, Fault};
use super::survey::{Reason, Work, is_link, is_node};
use crate::canvas::Canvas;

/// Making room for one node can crowd another.
const ROUNDS: usize = 3;

pub(crate) fn mend(tx: &mut Transaction<'_>, sources: &[&Model]) -> Result<(), ModelError> {
    let mut inherited: Option<BTreeSet<_>> = None;
    for _ in 0..ROUNDS {
        let model = tx.model();
        let mut found = defects(model);
        if !found.is_empty() {
            let of_source = |source: &&Model| Vec::from_iter(defects(source).into_iter().map(|it| by_ids(source, it)));
            let inherited = inherited.get_or_insert_with(|| sources.iter().flat_map(of_source).collect());
            found.retain(|&defect| !inherited.contains(&by_ids(model, defect)));
        }
        if found.is_empty() {
            break;
        }
        let work = work(model, sources, found);
        super::follow(tx, &work)?;
    }
    Ok(())
}

fn by_ids(model: &Model, (fault, element, other): Defect) -> (Fault, [Option<String>; 2]) {
    let mut ids = [Some(element), other].map(|it| Some(model.get(it?)?.id()?.to_owned()));
    ids.sort();
    (fault, ids)
}

fn work(model: &Model, sources: &[&Model], defects: Vec<Defect>) -> Work {
    // Of two nodes that collide, an annotation gives way, or else the one that only some of the sources have.
    let standing = |handle: &Handle| {
        let element = model.get(*handle);
        let id = element.and_then(Element::id).unwrap_or_default();
        let kind = element.map_or(Kind::Task, Element::kind);
        (
            kind.is_flow_node(),
            kind.is_sub_process(),
            sources.iter().filter(|it| it.with_id(id).next().is_some()).count(),
        )
    };
    let mut work = Work { keeps_gaps: true, ..Work::default() };
    for (fault, handle, other) in defects {
        let Some(kind) = model.get(handle).map(Element::kind) else { continue };
        if is_link(kind) {
            work.links.insert(handle, [false; 2]);
        } else if fault == Fault::Undrawn {
            work.nodes.insert(handle, Reason::Added);
        } else if !other.is_some_and(|other| work.nodes.contains_key(&other)) && !work.nodes.contains_key(&handle) {
            let yielding = other.into_iter().chain([handle]).min_by_key(standing).unwrap_or(handle);
            work.nodes.insert(yielding, Reason::Reordered);
        }
    }
    work
}

fn defects(model: &Model) -> Vec<Defect> {
    if !model.has_drawing() {
        return Vec::new();
    }
    let can_draw = |handle: &Handle| model.get(*handle).is_some_and(|it| is_node(it.kind()) || is_link(it.kind()));
    let mut defects: Vec<_> =
        undrawn(model).into_iter().filter(can_draw).map(|it| (Fault::Undrawn, it, None)).collect();
    defects.extend(model.diagrams().flat_map(|diagram| defects::on(&Canvas::read(diagram, &[], &[]))));
    defects
}
