//! Each job on a file of the corpus's median size, and of 10 and 100 times that: its time and its peak memory.

use std::hint::black_box;

use bpmn::edit::AddElement;
use bpmn::ir::outline::{Outline, Step};
use bpmn::ir::{Extensions, Kind, Model, ModelError, Task};
use bpmn::layout::AutoLayout;
use bpmn::render::Renderer;
use divan::Bencher;

#[global_allocator]
static ALLOCATOR: divan::AllocProfiler = divan::AllocProfiler::system();

/// Twenty of these nodes make a file of 18 kB.
const NODES: [usize; 3] = [20, 200, 2_000];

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
    let end = tx.add(process, Kind::EndEvent)?;
    tx.connect(previous, end)?;
    tx.commit();
    bpmn::drawn(model, &Extensions::new())
}

fn file(nodes: usize) -> Vec<u8> {
    bpmn::xml::write(&stages(nodes).expect("the stages are a legal model"))
}

fn model(file: &[u8]) -> Model {
    bpmn::xml::read(file).expect("the file can be read")
}

/// Gives each run a model that was just read, so that no index is built already.
fn on_a_model<R>(bencher: Bencher<'_, '_>, nodes: usize, job: impl Fn(&mut Model) -> R) {
    let file = file(nodes);
    bencher.with_inputs(|| model(&file)).bench_local_refs(job);
}

/// The peer of `read_and_write`: every event and attribute, and nothing kept.
#[divan::bench(args = NODES)]
fn quick_xml_pass(bencher: Bencher<'_, '_>, nodes: usize) {
    use quick_xml::events::Event;
    let file = file(nodes);
    bencher.counter(divan::counter::BytesCount::of_slice(&file)).bench_local(|| {
        let mut reader = quick_xml::Reader::from_reader(&file[..]);
        loop {
            match reader.read_event().expect("the file is well-formed") {
                Event::Start(tag) | Event::Empty(tag) => tag.attributes().for_each(|it| _ = black_box(it)),
                Event::Eof => break,
                other => _ = black_box(other),
            }
        }
    });
}

/// The same with the attributes left unread.
#[divan::bench(args = NODES)]
fn quick_xml_tags(bencher: Bencher<'_, '_>, nodes: usize) {
    let file = file(nodes);
    bencher.bench_local(|| {
        let mut reader = quick_xml::Reader::from_reader(&file[..]);
        while black_box(reader.read_event()).is_ok_and(|event| event != quick_xml::events::Event::Eof) {}
    });
}

#[divan::bench(args = NODES)]
fn read_and_write(bencher: Bencher<'_, '_>, nodes: usize) {
    let file = file(nodes);
    bencher.bench_local(|| bpmn::xml::write(&model(&file)));
}

#[divan::bench(args = NODES)]
fn read(bencher: Bencher<'_, '_>, nodes: usize) {
    let file = file(nodes);
    bencher.bench_local(|| model(&file));
}

#[divan::bench(args = NODES)]
fn write(bencher: Bencher<'_, '_>, nodes: usize) {
    on_a_model(bencher, nodes, |model| bpmn::xml::write(model));
}

/// Inserts a task in the middle, with checks and layout.
#[divan::bench(args = NODES, sample_count = 20)]
fn edit(bencher: Bencher<'_, '_>, nodes: usize) {
    let file = file(nodes);
    let middle = model(&file).all::<Task<'_>>().nth(nodes / 4).and_then(|task| task.id().map(str::to_owned));
    let batch = [AddElement::new(Step::new(Kind::Task).with_label("New")).after(middle.unwrap_or_default()).into()];
    let editors = bencher.with_inputs(|| bpmn::editor(model(&file)));
    editors.bench_local_refs(|editor| editor.apply(&batch).expect("the task can be added"));
}

#[divan::bench(args = NODES)]
fn outline(bencher: Bencher<'_, '_>, nodes: usize) {
    on_a_model(bencher, nodes, |model| Outline::of(model, &Extensions::new()).expect("the model is flat"));
}

#[divan::bench(args = NODES)]
fn check(bencher: Bencher<'_, '_>, nodes: usize) {
    let file = file(nodes);
    bencher.with_inputs(|| bpmn::editor(model(&file))).bench_local_refs(|editor| editor.check());
}

#[divan::bench(args = NODES, sample_count = 20)]
fn layout(bencher: Bencher<'_, '_>, nodes: usize) {
    on_a_model(bencher, nodes, |model| {
        let mut tx = model.transaction();
        AutoLayout::new().draw(&mut tx).expect("the model can be drawn");
        tx.commit()
    });
}

#[divan::bench(args = NODES, sample_count = 20)]
fn render(bencher: Bencher<'_, '_>, nodes: usize) {
    on_a_model(bencher, nodes, |model| Renderer::new().render(model).expect("the model has a drawing").svg());
}
