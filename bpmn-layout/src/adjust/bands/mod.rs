//! Redraws bands, which are pools and lanes, after some were added, reordered or removed. Nodes are placed afterwards.

mod lanes;
mod order;
mod pools;

use std::collections::BTreeSet;

use bpmn_ir::{Element, Handle, Kind, ModelError, Pool, Process, Transaction};

use super::planes::shown_on;
use super::survey::{Stack, Work, is_band};
use crate::canvas::{Canvas, State};
use crate::geometry::{Heading, Rect};
use crate::sizes::{GAP, HEADER};
use crate::space::Cut;

pub(super) fn restack(tx: &mut Transaction<'_>, work: &Work) -> Result<(), ModelError> {
    let mut stacks: Vec<_> = work.stacks.iter().collect();
    // Outer ones first, since lanes divide what is around them.
    stacks.sort_by_cached_key(|&(&holder, _)| tx.element(holder).ok().map(|holder| holder.ancestors().count()));
    for (&holder, stack) in stacks {
        for diagram in diagrams(tx.element(holder)?, stack) {
            let bands: Vec<_> = tx.element(holder)?.children().filter(|band| is_band(band.kind())).collect();
            let added: Vec<_> = bands.iter().copied().filter(|band| stack.added.contains(&band.handle())).collect();
            let mut canvas = Canvas::read(tx.view(diagram)?, &added, &[]);
            let index = |band: &Element<'_>| canvas.nodes.iter().position(|node| node.element == band.handle());
            let indices: Vec<_> = bands.iter().filter_map(index).collect();
            let Some(heading) = heading(&canvas, &indices) else { continue };
            canvas.turned(heading, |canvas| {
                if bands[0].kind() == Kind::Lane {
                    lanes::tile(canvas, &indices, stack);
                } else {
                    pools::stack(canvas, &indices, stack, bands[0].model());
                }
            });
            indices.iter().for_each(|&band| canvas.nodes[band].heading = heading);
            super::route_and_label(&mut canvas);
            canvas.write(tx, diagram)?;
        }
    }
    Ok(())
}

/// Returns the diagrams that show the pools of a collaboration or the lanes of a lane set, or else their contents.
fn diagrams(holder: Element<'_>, stack: &Stack) -> BTreeSet<Handle> {
    let bands = || holder.children().filter(|band| is_band(band.kind()));
    let own = |subject: Element<'_>| subject.diagrams().map(|diagram| diagram.handle()).collect::<BTreeSet<_>>();
    let contents = |scope: Element<'_>| -> BTreeSet<_> {
        scope.children().filter(|node| node.kind().is_flow_node()).flat_map(shown_on).chain(own(scope)).collect()
    };
    let beside: BTreeSet<_> = bands().flat_map(shown_on).collect();
    let Some(owner) = holder.parent() else { return beside };
    if !matches!(holder.kind(), Kind::LaneSet | Kind::ChildLaneSet) {
        let known = &beside | &own(holder);
        let processes = bands().filter_map(|pool| pool.cast::<Pool<'_>>()?.process());
        return if known.is_empty() { processes.flat_map(|p| contents(p.element())).take(1).collect() } else { known };
    }
    // A lane is not drawn alone where the others of its set are not.
    if bands().any(|lane| !stack.added.contains(&lane.handle())) {
        beside
    } else if owner.kind() == Kind::Lane {
        shown_on(owner)
    } else {
        let pool = owner.cast().and_then(Process::pool).map(|pool| shown_on(pool.element()));
        pool.filter(|diagrams| !diagrams.is_empty()).unwrap_or_else(|| contents(owner))
    }
}

/// Returns the direction of new bands: that of the bands beside or around them, or else that of their nodes. It is
/// never left or up, since headers are always at the left or the top.
fn heading(canvas: &Canvas, bands: &[usize]) -> Option<Heading> {
    let first = &canvas.nodes[*bands.first()?];
    let inside = canvas.placed().map(|(at, _)| at).filter(|&at| bands.iter().any(|&band| canvas.is_in(at, band)));
    let samples = bands.iter().copied().chain(first.lane.or(first.scope)).chain(inside).map(|at| &canvas.nodes[at]);
    let mut samples = samples.chain(&canvas.nodes).filter(|node| node.state == State::Placed);
    Some(if samples.next().is_some_and(|node| node.heading.is_vertical()) { Heading::Down } else { Heading::Right })
}

/// Returns the drawn ones of `bands`, from the top down.
fn drawn(canvas: &Canvas, bands: &[usize]) -> Vec<usize> {
    let mut drawn: Vec<_> = bands.iter().copied().filter(|&band| canvas.nodes[band].state == State::Placed).collect();
    drawn.sort_by(|&a, &b| canvas.nodes[a].rect.top.total_cmp(&canvas.nodes[b].rect.top));
    drawn
}

/// Returns the drawn band that a new one adjoins, and whether the new one goes below it. A band that is first or last
/// in the document is so in the drawing too, whatever the order of the others.
fn neighbour(canvas: &Canvas, bands: &[usize], at: usize) -> Option<(usize, bool)> {
    let (all, is_drawn) = (drawn(canvas, bands), |band: &&usize| canvas.nodes[**band].state == State::Placed);
    match (bands[..at].iter().rfind(is_drawn), bands[at..].iter().find(is_drawn)) {
        (Some(&previous), Some(_)) => Some((previous, true)),
        (Some(_), None) => Some((*all.last()?, true)),
        (None, _) => Some((*all.first()?, false)),
    }
}

/// Returns the bounds of a band around nodes, with room for its header and their labels.
pub(super) fn around(nodes: Rect) -> Rect {
    let rect = nodes.grown(GAP * 0.8);
    Rect { left: rect.left - HEADER, ..rect }
}

/// Places a band around what is drawn already. If it reaches negative coordinates, the whole drawing is shifted.
fn wrap(canvas: &mut Canvas, band: usize, rect: Rect) {
    let old = canvas.extent(|_| true).unwrap_or(rect);
    canvas.put(band, rect);
    if rect.left < 0.0 && old.left >= 0.0 {
        Cut::new(f64::NEG_INFINITY, -rect.left, false).open(canvas);
    }
    if rect.top < 0.0 && old.top >= 0.0 {
        Cut::new(f64::NEG_INFINITY, -rect.top, false).open_horizontal(canvas);
    }
}
