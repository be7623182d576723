//! A rename through the ready-made editor, checks and drawing included, in a small and in a large model, and what
//! a proposal and a fork cost on top.

use bpmn::edit::UpdateElement;
use bpmn::ir::outline::Step;
use bpmn::ir::{Bounds, Kind, Model, ModelError, Point};

fn main() {
    divan::main();
}

/// A drawn chain of tasks in a lane, as read from a file.
fn chain(tasks: usize) -> Result<Model, ModelError> {
    let mut model = Model::new();
    let mut tx = model.transaction();
    let process = tx.add(tx.model().root().handle(), Kind::Process)?;
    let lanes = tx.add(process, Kind::LaneSet)?;
    let (lane, diagram) = (tx.add(lanes, Kind::Lane)?, tx.add_diagram(process)?);
    let mut previous = tx.add(process, Kind::StartEvent)?;
    for number in 0..tasks {
        let (task, x) = (tx.add_with_id(process, Kind::Task, &format!("task_{number}"))?, 150.0 * number as f64);
        tx.set_lane(task, Some(lane))?;
        tx.add_shape(diagram, task, Bounds::new(x + 50.0, 0.0, 100.0, 80.0))?;
        let flow = tx.connect(previous, task)?;
        tx.add_edge(diagram, flow, &[Point::new(x, 40.0), Point::new(x + 50.0, 40.0)])?;
        previous = task;
    }
    tx.commit();
    Ok(bpmn::xml::read(&bpmn::xml::write(&model)).expect("what was written can be read"))
}

#[divan::bench(args = [300, 30_000], sample_count = 2000, sample_size = 10)]
fn rename(bencher: divan::Bencher<'_, '_>, tasks: usize) {
    let mut editor = bpmn::editor(chain(tasks).expect("a chain is a legal model"));
    let mut round = 0;
    // Another task each time, all over the model, so that no cache flatters the large one.
    let batch = || {
        round += 1;
        [UpdateElement::new(Step::update(format!("task_{}", round * 7919 % tasks)).with_label(format!("Name {round}")))
            .into()]
    };
    let batch = std::cell::RefCell::new(batch);
    bencher
        .with_inputs(|| batch.borrow_mut()())
        .bench_local_refs(|batch| editor.apply(batch).expect("a rename succeeds"));
}

/// The first proposal after an edit hashes the model, which this measures alone.
#[divan::bench(args = [300, 30_000], sample_count = 20, sample_size = 1)]
fn basis(bencher: divan::Bencher<'_, '_>, tasks: usize) {
    let model = chain(tasks).expect("a chain is a legal model");
    bencher.with_inputs(|| bpmn::edit::Editor::new(model.clone())).bench_local_refs(|editor| editor.basis());
}

#[divan::bench(args = [300, 30_000], sample_count = 20, sample_size = 1)]
fn fork(bencher: divan::Bencher<'_, '_>, tasks: usize) {
    let editor = bpmn::editor(chain(tasks).expect("a chain is a legal model"));
    bencher.bench_local(|| editor.fork());
}
