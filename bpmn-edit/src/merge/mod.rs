//! Merges what two sides did to one base, by meaning.
//!
//! 1. `versions` finds each XML node in the three models, and `ids` gives each its id in the result.
//! 2. `regions` groups the additions, removals and rewirings that stand or fall together, and `presence` decides
//!    which nodes the result has. `neighbours` combines two changes to one flow, and `settings` finds changes to one
//!    element that exclude each other.
//! 3. `build` writes a tree of those nodes in their sides' spelling, with `tags` for their values and `order` for their
//!    order.
//! 4. `geometry` combines the moves of both drawings, and the layout mends what collides.
//! 5. `errors` finds the errors that neither side had.
//!
//! `disputes` decides each conflict on the way, and `words` describes it. The sides are kept in an order that does not
//! depend on which is ours, so only a conflict can make the result depend on that.

mod build;
mod conflict;
mod disputes;
mod errors;
mod geometry;
mod ids;
mod lines;
mod neighbours;
mod order;
mod parts;
mod presence;
mod regions;
mod settings;
mod tags;
mod versions;
mod words;

use bpmn_ir::{Handle, Model, ModelError, Transaction};
pub use conflict::{Choice, Choices, Conflict, ConflictKind, Merge};
use disputes::{Disputes, Overruled};
use presence::Presence;
use regions::Regions;
use versions::{Entry, SIDES, Versions};

use crate::pipeline::Pipeline;

/// A merged model, and where its nodes came from.
struct Draft {
    model: Model,
    /// The node for each entry that the model has.
    handles: Vec<Option<Handle>>,
    disputes: Disputes,
    notes: Vec<String>,
}

pub(crate) fn merge(pipeline: &Pipeline, models: [&Model; 3], choices: &Choices) -> Result<Merge, ModelError> {
    let versions = Versions::of(models);
    let regions = Regions::of(&versions);
    let draft = |overruled: &Overruled| draft(pipeline, &versions, &regions, Disputes::new(choices, overruled));
    let Draft { model, disputes, notes, .. } = errors::settle(pipeline, &versions, draft)?;
    let conflicts = words::conflicts(&versions, disputes.into_list());
    choices.require_known(&conflicts)?;
    Ok(Merge { model, conflicts, notes })
}

fn draft(
    pipeline: &Pipeline,
    versions: &Versions<'_>,
    regions: &Regions,
    mut disputes: Disputes,
) -> Result<Draft, ModelError> {
    settings::settle(versions, &mut disputes);
    let ids = ids::assign(versions, &mut disputes);
    let presence = Presence::decide(versions, regions, &mut disputes);
    let (mut model, handles) = build::build(versions, &ids, &presence, &mut disputes);
    let mut tx = pipeline.begin(&mut model);
    ids.notes(versions, &handles).into_iter().for_each(|note| tx.note(note));
    drop_dangling(&mut tx, versions, &ids, &handles)?;
    geometry::combine(&mut tx, versions, &presence, &handles)?;
    presence.chains.iter().try_for_each(|chain| chain.connect(&mut tx, &handles))?;
    for step in presence.dropped.iter().filter_map(|&step| handles[step]) {
        neighbours::drop_step(&mut tx, step)?;
    }
    if let Some(layout) = &pipeline.layout {
        layout.mend(&mut tx, &SIDES.map(|side| versions.models[side]))?;
    }
    let notes = tx.commit().notes().to_vec();
    Ok(Draft { model, handles, disputes, notes })
}

/// Removes the references to what the result lacks, such as a new label's to a font that the other side removed.
fn drop_dangling(
    tx: &mut Transaction<'_>,
    versions: &Versions<'_>,
    ids: &ids::Ids,
    handles: &[Option<Handle>],
) -> Result<(), ModelError> {
    for id in versions.entries().filter(|&entry| handles[entry].is_none()).filter_map(|entry| ids.of(entry)) {
        let dangles = |model: &Model| {
            model.with_id(id).next().is_none()
                && model.stale_references(id).any(|it| it.attribute() != Some("calledElement"))
        };
        if dangles(tx.model()) && !SIDES.iter().any(|&side| dangles(versions.models[side])) {
            tx.repair_reference(id, None)?;
        }
    }
    Ok(())
}

/// The side whose value the result takes, or `None` if both changed the base's in different ways.
fn three_way<T: PartialEq>([base, first, second]: &[T; 3]) -> Option<usize> {
    match () {
        _ if first == second || second == base => Some(1),
        _ if first == base => Some(2),
        _ => None,
    }
}

/// The handle of an entry in the result, if it is there.
fn built(tx: &Transaction<'_>, handles: &[Option<Handle>], entry: Entry) -> Option<Handle> {
    handles[entry].filter(|&handle| tx.element(handle).is_ok())
}
