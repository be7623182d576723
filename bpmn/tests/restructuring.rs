//! Extracting steps into a sub-process, and inlining that again, allows the same runs as before.

mod support;

use std::collections::{BTreeMap, BTreeSet, HashSet};

use bpmn::edit::{Editor, ExtractSubprocess, InlineSubprocess};
use bpmn::ir::{FlowNode, Handle, Model, SubProcess};
use bpmn::tokens::{Game, Marking, MoveKind, Options};
use bpmn::validate::Soundness;
use fastrand::Rng;
use support::{files, random};

/// The most states of one comparison.
const BUDGET: usize = 3000;

type States = BTreeSet<Marking>;

/// Returns the states that `states` reach without a task, and those that each task then leads to.
fn after_each_task(model: &Model, game: &Game, mut states: States) -> Option<(bool, BTreeMap<Handle, States>)> {
    let (mut open, mut next) = (Vec::from_iter(states.clone()), BTreeMap::<_, States>::new());
    while let Some(marking) = open.pop() {
        for step in game.enabled_moves(&marking) {
            let is_task = model.get(step.element()).is_some_and(|node| node.kind().is_task());
            if is_task && step.kind() != MoveKind::Start {
                next.entry(step.element()).or_default().insert(step.fire());
            } else if states.insert(step.fire()) {
                open.push(step.fire());
            }
        }
        (states.len() < BUDGET).then_some(())?;
    }
    Some((states.iter().any(|marking| game.is_final(marking)), next))
}

/// Returns whether two models can do the same tasks in the same orders and then end, or `None` if they are too large.
fn have_same_runs(old: &Model, new: &Model) -> Option<bool> {
    let games = [old, new].map(|model| Game::new(model, Options::new()));
    let mut open = vec![[0, 1].map(|at| States::from([games[at].initial_marking()]))];
    let (mut seen, mut work) = (HashSet::new(), 0);
    while let Some([was, now]) = open.pop() {
        work += was.len() + now.len();
        let ((could_end, was), (can_end, now)) =
            (after_each_task(old, &games[0], was)?, after_each_task(new, &games[1], now)?);
        if could_end != can_end || !was.keys().eq(now.keys()) {
            return Some(false);
        }
        let pairs = was.into_values().zip(now.into_values()).map(<[_; 2]>::from);
        open.extend(pairs.filter(|pair| seen.insert(pair.clone())));
        (work < BUDGET).then_some(())?;
    }
    Some(true)
}

#[derive(Debug, Default)]
struct Tally {
    same: usize,
    refused: usize,
    too_large: usize,
    different: Vec<String>,
}

impl Tally {
    fn compare(&mut self, old: &Model, new: &Model, context: String) {
        match have_same_runs(old, new) {
            Some(true) => self.same += 1,
            Some(false) => self.different.push(context),
            None => self.too_large += 1,
        }
    }

    /// Inlines each sub-process, and extracts and inlines each sequence of up to `longest` steps.
    fn restructure(&mut self, model: &Model, longest: usize, name: &str) {
        // Where a model can get stuck or has two tokens on a flow, a sub-process has no one meaning.
        if !bpmn::ir::Check::check(&Soundness::new(), model).is_empty() {
            return;
        }
        let inline = |tally: &mut Self, mut editor: Editor, id: &str, context: String| match editor
            .apply(&[InlineSubprocess::new(id).into()])
        {
            Ok(_) => tally.compare(model, editor.model(), format!("{context}, inlined")),
            Err(_) => tally.refused += 1,
        };
        for id in model.all::<SubProcess>().filter_map(|sub_process| sub_process.id()) {
            inline(self, Editor::new(model.clone()), id, format!("{name}: {id}"));
        }
        for first in model.all::<FlowNode>().filter(|node| node.can_be_entered() && node.can_be_left()) {
            let onward =
                std::iter::successors(Some(first), |node| node.meeting_point().or(node.outgoing().first()?.target()));
            for (first, last) in onward.take(longest).filter_map(|last| first.id().zip(last.id())) {
                let (mut editor, context) = (Editor::new(model.clone()), format!("{name}: {first} to {last}"));
                if editor.apply(&[ExtractSubprocess::new(first, "Part").until(last).with_id("part").into()]).is_err() {
                    self.refused += 1;
                    continue;
                }
                self.compare(model, editor.model(), context.clone());
                inline(self, editor, "part", context);
            }
        }
    }
}

#[test]
fn the_comparison_sees_another_order() {
    let mut editor = Editor::new(bpmn::xml::read(&support::bytes("../examples/order.bpmn")).unwrap());
    let before = editor.model().clone();
    editor.apply(&[bpmn::edit::SwapElements::new("pack", "ship").into()]).unwrap();
    assert_eq!(have_same_runs(&before, editor.model()), Some(false));
}

#[test]
fn on_random_models() {
    let mut tally = Tally::default();
    for seed in 0..60 {
        tally.restructure(&random::model(&mut Rng::with_seed(seed)), 3, &format!("seed {seed}"));
    }
    assert!(tally.same > 100 && tally.different.is_empty(), "{tally:#?}");
}

#[test]
#[ignore = "needs BPMN_CORPUS to name a folder of BPMN files"]
#[allow(clippy::print_stdout, reason = "the counts are the result")]
fn on_a_corpus() {
    let setting = |name, usual| std::env::var(name).map_or(usual, |number| number.parse().unwrap());
    let (mut tally, paths) = (Tally::default(), files(std::env::var("BPMN_CORPUS").unwrap().as_ref()));
    for path in paths.iter().skip(setting("BPMN_SKIP", 0)).step_by(setting("BPMN_EVERY", 10)) {
        let model = bpmn::xml::read(&std::fs::read(path).unwrap()).ok();
        if let Some(model) = model.filter(|model| model.all::<FlowNode>().count() <= 60) {
            tally.restructure(&model, 60, &path.display().to_string());
        }
    }
    println!("{tally:#?}");
    assert!(tally.same > 0 && tally.different.is_empty());
}
