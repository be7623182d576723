//! A new drawing of a small and of a large model with lanes, branches and loops.

use bpmn::ir::{Kind, Model, ModelError};
use bpmn::layout::AutoLayout;

fn main() {
    divan::main();
}

/// Stages of ten nodes in three lanes, each with a parallel block and a loop around it.
fn stages(nodes: usize) -> Result<Model, ModelError> {
    use Kind::{ExclusiveGateway as Choice, ParallelGateway as Fork, Task};
    const KINDS: [Kind; 10] = [Choice, Task, Fork, Task, Task, Task, Fork, Task, Choice, Task];
    const LANES: [usize; 10] = [0, 0, 0, 0, 0, 1, 0, 2, 2, 1];
    const FLOWS: [(usize, usize); 12] =
        [(0, 1), (1, 2), (2, 3), (2, 4), (2, 5), (3, 6), (4, 6), (5, 6), (6, 7), (7, 8), (8, 9), (8, 0)];
    let mut model = Model::new();
    let mut tx = model.transaction();
    let process = tx.add(tx.model().root().handle(), Kind::Process)?;
    let set = tx.add(process, Kind::LaneSet)?;
    let lanes = [tx.add(set, Kind::Lane)?, tx.add(set, Kind::Lane)?, tx.add(set, Kind::Lane)?];
    let mut previous = tx.add(process, Kind::StartEvent)?;
    for stage in 0..nodes / KINDS.len() {
        let mut added = Vec::new();
        for (kind, lane) in KINDS.into_iter().zip(LANES) {
            let node = tx.add(process, kind)?;
            tx.set_label(node, &format!("Step {} of stage {stage}", added.len()))?;
            tx.set_lane(node, Some(lanes[(lane + stage) % lanes.len()]))?;
            added.push(node);
        }
        tx.connect(previous, added[0])?;
        for (from, to) in FLOWS {
            tx.connect(added[from], added[to])?;
        }
        previous = added[9];
    }
    tx.commit();
    Ok(model)
}

#[divan::bench(args = [100, 1_000], sample_count = 30)]
fn layout(bencher: divan::Bencher<'_, '_>, nodes: usize) {
    let model = stages(nodes).expect("the stages are a legal model");
    bencher.with_inputs(|| model.clone()).bench_local_refs(|model| {
        let mut tx = model.transaction();
        AutoLayout::new().draw(&mut tx).expect("the model can be drawn");
        tx.commit()
    });
}
