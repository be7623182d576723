//! The memory of an editor over many edits. The row `max alloc` has the most bytes that it held at once.

use bpmn::edit::{AddElement, DeleteElement, Editor};
use bpmn::ir::{Kind, outline::Step};

#[global_allocator]
static ALLOCATOR: divan::AllocProfiler = divan::AllocProfiler::system();

fn main() {
    divan::main();
}

fn order() -> Editor {
    bpmn::editor(bpmn::xml::read_str(include_str!("../examples/order.bpmn")).expect("the example can be read"))
}

/// Adds a task and deletes it again, in turns.
fn edit(mut editor: Editor, edits: usize) {
    for round in 0..edits / 2 {
        let id = format!("step_{round}");
        let task = Step::new(Kind::Task).with_id(&id).with_label(format!("Step {round}"));
        editor.apply(&[AddElement::new(task).after("check").into()]).expect("a task can be added");
        editor.apply(&[DeleteElement::new(id).into()]).expect("it can be deleted");
    }
}

#[divan::bench(args = [2_000, 10_000], sample_count = 1, sample_size = 1)]
fn whole_history(edits: usize) {
    edit(order(), edits);
}

#[divan::bench(args = [2_000, 10_000], consts = [0, 100], sample_count = 1, sample_size = 1)]
fn limited_history<const STEPS: usize>(edits: usize) {
    edit(order().with_max_history(STEPS), edits);
}
