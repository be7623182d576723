//! Adjusts an existing drawing to an edit.

mod bands;
mod block;
mod boundary;
mod candidates;
mod close;
mod complete;
mod fragment;
mod groups;
mod headers;
mod mend;
mod moves;
mod place;
mod planes;
mod pull;
mod relabel;
mod room;
mod selection;
mod survey;
mod unplace;

use bpmn_ir::{Changes, ModelError, Transaction};

use crate::canvas::Canvas;
use crate::{labels, route};
pub(crate) use complete::complete;
pub(crate) use mend::mend;
pub(crate) use selection::arrange;

pub(crate) fn adjust(tx: &mut Transaction<'_>, changes: &Changes) -> Result<(), ModelError> {
    if let Some(work) = survey::survey(tx, changes) {
        follow(tx, &work)?;
    }
    headers::make_room(tx, changes)
}

fn follow(tx: &mut Transaction<'_>, work: &survey::Work) -> Result<(), ModelError> {
    bands::restack(tx, work)?;
    for part in planes::distribute(tx, work)? {
        let mut canvas = part.read(tx)?;
        let old = canvas.clone();
        let origins = unplace::unplace(&mut canvas, tx.model(), work, &part);
        place::place_pending(&mut canvas, &origins);
        route::route_pending(&mut canvas);
        groups::keep_members(&old, &mut canvas);
        relabel::place(&old, &mut canvas);
        if !canvas.gaps.is_empty() {
            let open = canvas.clone();
            close::close_gaps(&mut canvas, &work.links);
            route::route_pending(&mut canvas);
            pull::pull_branches(&mut canvas, &work.links);
            relabel::place(&open, &mut canvas);
        }
        canvas.write(tx, part.diagram)?;
    }
    planes::tidy(tx, work)
}

fn route_and_label(canvas: &mut Canvas) {
    route::route_pending(canvas);
    labels::place_stale(canvas);
}
