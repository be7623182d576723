//! Adjusts an existing drawing to an edit.

mod alternatives;
mod bands;
mod block;
mod boundary;
mod candidates;
mod close;
mod complete;
mod defects;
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
        let old = part.read(tx)?;
        let best = alternatives::best(&old, tx.model(), work, &part);
        if work.is_selection {
            for pair in groups::changed_memberships(&old, &best) {
                let [group, shape] = pair.map(|at| tx.element(best.nodes[at].element));
                tx.note(format!("{} has crossed the border of {}", shape?, group?));
            }
        }
        best.write(tx, part.diagram)?;
    }
    planes::tidy(tx, work)
}

fn route_and_label(canvas: &mut Canvas) {
    route::route_pending(canvas);
    labels::place_stale(canvas);
}
