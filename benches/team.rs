//! What a project adds to the check of its files, and a merge beside a diff.

use std::sync::Arc;

use bpmn::api::{Document, Options};
use bpmn::edit::{AddElement, Choices};
use bpmn::ir::outline::{Outline, Step};
use bpmn::ir::{Kind, Model};
use bpmn::project::{Exports, Index, ProjectRules};
use divan::Bencher;
use serde_json::{Value, json};

const FILES: usize = 2_000;
const NODES: [usize; 3] = [20, 200, 2_000];

fn main() {
    divan::main();
}

/// A drawn process of stages with ten nodes each, which calls the next process and sends it a message.
fn file(number: usize, nodes: usize) -> Vec<u8> {
    let next = (number + 1) % FILES;
    let stage = |stage: usize| {
        let task = |name: &str| json!({"type": "userTask", "id": format!("{name}_{stage}"), "label": format!("{name} {stage}")});
        let message =
            |kind: &str, to: usize| json!({"type": kind, "label": kind, "event_reference": {"name": format!("M{to}")}});
        vec![
            task("first"),
            json!({"type": "parallelGateway", "branches": [[task("left")], [task("right"), task("more")]]}),
            json!({"type": "callActivity", "label": "Call", "engine": {"called_process": format!("p{next}")}}),
            message("sendTask", next),
            message("receiveTask", number),
            task("last"),
        ]
    };
    let steps = [json!({"type": "startEvent"})].into_iter().chain((0..nodes / 10).flat_map(stage));
    let steps: Value = steps.chain([json!({"type": "endEvent"})]).collect();
    let outline = json!({"process_id": format!("p{number}"), "engine": {"platform": "camunda8"}, "process": steps});
    let extensions = Options::new().extensions().clone();
    let outline = Outline::parse(&outline.to_string(), &extensions).expect("the outline is legal");
    let model = outline.to_model(&extensions).and_then(|model| bpmn::drawn(model, &extensions));
    bpmn::xml::write(&model.expect("the outline can be built and drawn"))
}

fn read(file: &[u8]) -> Model {
    bpmn::xml::read(file).expect("what was written can be read")
}

/// As the command does it: for a project, each file is read twice, so that only one model is in memory at a time.
#[divan::bench(args = ["alone", "linked"], sample_count = 5, sample_size = 1)]
fn check(bencher: Bencher<'_, '_>, how: &str) {
    let (files, options): (Vec<_>, _) =
        ((0..FILES).map(|number| (number.to_string(), file(number, 20))).collect(), Options::new());
    bencher.bench_local(|| {
        let exports = files.iter().map(|(name, file)| (name.clone(), Exports::of(&read(file))));
        let index = (how == "linked").then(|| Arc::new(exports.collect::<Index>()));
        let problems = |(name, file): &(String, Vec<u8>)| {
            let rules = index.iter().map(|index| ProjectRules::new(index.clone(), name, &options));
            rules.fold(options.editor(read(file)), |editor, rules| editor.with_check(rules)).check_with_fixes().len()
        };
        files.iter().map(problems).sum::<usize>()
    });
}

/// A base, and two sides that each inserted a step and made room for it.
fn versions(nodes: usize) -> [Vec<u8>; 3] {
    let base = file(0, nodes);
    let side = |anchor: String| {
        let mut editor = bpmn::editor(read(&base));
        let step = Step::new(Kind::UserTask).with_label(&anchor);
        editor.apply(&[AddElement::new(step).after(anchor).into()]).expect("a step can be inserted");
        bpmn::xml::write(editor.model())
    };
    let (ours, theirs) = (side("first_0".to_owned()), side(format!("first_{}", nodes / 20)));
    [base, ours, theirs]
}

#[divan::bench(args = NODES)]
fn diff(bencher: Bencher<'_, '_>, nodes: usize) {
    let [base, ours, _] = versions(nodes);
    bencher.bench_local(|| bpmn::edit::diff(&read(&base), &read(&ours)).to_string());
}

#[divan::bench(args = NODES)]
fn merge(bencher: Bencher<'_, '_>, nodes: usize) {
    let ([base, ours, theirs], options) = (versions(nodes), Options::new());
    bencher.bench_local(|| {
        let merge = Document::new(read(&ours), options.clone()).merge(&read(&base), &read(&theirs), &Choices::new());
        let merge = merge.expect("the sides can be merged");
        assert!(merge.is_clean());
        bpmn::xml::write(merge.model())
    });
}
