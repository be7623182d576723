//! Compares alignments, relations and paths with plain searches of every state, on seeded random models.

#[path = "../../bpmn-validate/src/soundness/random.rs"]
mod random;
mod support;

use std::collections::{BTreeSet, HashSet, VecDeque};

use bpmn::ir::{FlowNode, Handle, Kind, Model};
use bpmn::replay::{Log, Replayer};
use bpmn::tokens::{Explorer, Game, Marking, Move, MoveKind, Options, Status};
use bpmn::validate::{Soundness, Verdict};
use fastrand::Rng;

/// Models with more states are passed over.
const MOST_STATES: usize = 1500;

/// Returns the random models that are small enough for a plain search, with all their markings.
fn models() -> impl Iterator<Item = (u64, Model, Game, Vec<Marking>)> {
    let seeds = std::env::var("BPMN_SEEDS").map_or(200, |count| count.parse().unwrap());
    (0..seeds).filter_map(|seed| {
        let xml = random::random_model(seed).replace("ask id='", "ask name='Work' id='");
        let pieces = xml.split("<sequenceFlow").zip(0..).map(|(piece, at)| match at {
            0 => piece.to_owned(),
            _ => format!("<sequenceFlow id='f{at}'{piece}"),
        });
        let model = bpmn::xml::read_str(&pieces.collect::<String>()).unwrap();
        let game = Game::new(&model, Options::new());
        let markings =
            reach(&game, (), |(), _| Some(()), MOST_STATES)?.into_iter().map(|(marking, ())| marking).collect();
        Some((seed, model, game, markings))
    })
}

/// Returns every pair of a marking and the state of an observer, which may rule a move out.
fn reach<S: Copy + Eq + std::hash::Hash>(
    game: &Game,
    start: S,
    observe: impl Fn(S, &Move<'_>) -> Option<S>,
    most: usize,
) -> Option<HashSet<(Marking, S)>> {
    let (mut seen, mut open) = (HashSet::new(), vec![(game.initial_marking(), start)]);
    while let Some((marking, state)) = open.pop() {
        if seen.len() > most || game.tokens(&marking).count() > 40 {
            return None;
        } else if seen.insert((marking.clone(), state)) {
            open.extend(
                game.enabled_moves(&marking).iter().filter_map(|step| Some((step.fire(), observe(state, step)?))),
            );
        }
    }
    Some(seen)
}

fn id(model: &Model, node: Handle) -> &str {
    model.get(node).unwrap().id().unwrap()
}

fn tasks(model: &Model) -> Vec<Handle> {
    model.all::<FlowNode<'_>>().filter(|node| node.kind().is_task()).map(|node| node.handle()).collect()
}

/// The fewest deviations, by a breadth-first search with moves that cost nothing or one.
fn fewest_deviations(game: &Game, tasks: &[Handle], trace: &[Handle]) -> Option<usize> {
    let (mut seen, mut open) = (HashSet::new(), VecDeque::from([(game.initial_marking(), 0, 0)]));
    while let Some((marking, done, cost)) = open.pop_front() {
        if done == trace.len() && game.is_final(&marking) {
            return Some(cost);
        } else if !seen.insert((marking.clone(), done)) {
            continue;
        }
        for step in game.enabled_moves(&marking) {
            if !tasks.contains(&step.element()) || step.kind() == MoveKind::Start {
                open.push_front((step.fire(), done, cost));
                continue;
            }
            open.push_back((step.fire(), done, cost + 1));
            if trace.get(done) == Some(&step.element()) {
                open.push_front((step.fire(), done + 1, cost));
            }
        }
        open.extend((done < trace.len()).then(|| (marking.clone(), done + 1, cost + 1)));
    }
    None
}

/// The tasks of a random run, with some of them dropped, added and swapped.
fn noisy_trace(game: &Game, tasks: &[Handle], rng: &mut Rng) -> Vec<Handle> {
    let (mut marking, mut trace) = (game.initial_marking(), Vec::new());
    for _ in 0..40 {
        let Some(step) = rng.choice(game.enabled_moves(&marking)) else { break };
        trace.extend(Some(step.element()).filter(|node| tasks.contains(node) && step.kind() != MoveKind::Start));
        marking = step.fire();
    }
    for _ in 0..rng.u8(..4) {
        if !trace.is_empty() && rng.bool() {
            trace.remove(rng.usize(..trace.len()));
        } else {
            trace.insert(rng.usize(..=trace.len()), *rng.choice(tasks).unwrap());
        }
    }
    trace
}

#[test]
fn alignments_are_optimal() {
    let mut costs = BTreeSet::new();
    for (seed, model, game, _) in models() {
        let (tasks, mut rng) = (tasks(&model), Rng::with_seed(seed));
        for _ in 0..5 {
            let trace = noisy_trace(&game, &tasks, &mut rng);
            // A case plays only the processes that it has events of, and the plain search plays all.
            let process = |task: &Handle| {
                model.get(*task).unwrap().ancestors().find(|it| it.kind() == Kind::Process).map(|it| it.handle())
            };
            if trace.iter().map(process).collect::<HashSet<_>>().len() < model.processes().count() {
                continue;
            }
            let log = Log::from_cases([("case", trace.iter().map(|&task| (id(&model, task), None)))]);
            let found = Replayer::new().replay(&model, &log).unwrap();
            let expected = fewest_deviations(&game, &tasks, &trace);
            assert_eq!((found.undecided_cases() == 0).then(|| found.deviations()), expected, "seed {seed}: {log:?}");
            costs.insert(expected);
        }
    }
    assert!([None, Some(0), Some(1), Some(2), Some(3), Some(4)].iter().all(|cost| costs.contains(cost)), "{costs:?}");
}

#[test]
fn relations_agree_with_every_run() {
    let mut answers = BTreeSet::new();
    for (seed, model, game, _) in models().filter(|(_, model, ..)| tasks(model).len() > 1) {
        // Processes that exchange no messages are asked about alone.
        if bpmn::tokens::translate::groups(&model).0.len() > 1 {
            continue;
        }
        let pair = Rng::with_seed(seed).choose_multiple(tasks(&model), 2);
        let happens =
            |step: &Move<'_>, which: usize| step.element() == pair[which] && step.kind() != MoveKind::Complete;
        let in_order =
            reach(&game, 0, |seen, step| Some(seen + usize::from(seen < 2 && happens(step, seen))), usize::MAX);
        let alone = reach(&game, false, |seen, step| (!happens(step, 1)).then(|| seen || happens(step, 0)), usize::MAX);
        let expected = [
            in_order.unwrap().iter().any(|(_, seen)| *seen == 2),
            alone.unwrap().iter().any(|(marking, seen)| *seen && game.is_final(marking)),
        ];
        let [first, second] = [0, 1].map(|which| id(&model, pair[which]));
        let relation = Explorer::new(&model).relation(first, second).unwrap();
        let found = [relation.first_then_second(), relation.first_without_second()].map(|it| it.is_possible());
        assert_eq!(found, expected.map(Some), "seed {seed}: {first} and {second}");
        let around = Explorer::new(&model).neighbours(first).unwrap();
        assert!(expected[0] || !around.later().iter().any(|it| it == second), "seed {seed}");
        assert_eq!(
            Some(around.beside().iter().any(|it| it == second)),
            relation.side_by_side().is_possible(),
            "seed {seed}"
        );
        answers.insert(expected);
    }
    assert_eq!(answers.len(), 4);
}

/// Holds that each path that ends is a case without deviations, and returns the flows of all paths.
fn replay_paths(model: &Model, name: &str) -> BTreeSet<String> {
    let paths = Explorer::new(model).paths();
    assert_eq!(paths.undecided(), [""; 0], "{name}");
    let ended = paths.paths().iter().filter(|path| path.status() == Status::Finished && !path.trace().is_empty());
    let log = Log::from_cases(ended.map(|path| ("case", path.trace().iter().map(|id| (id, None)))));
    if log.cases() > 0 {
        let found = Replayer::new().replay(model, &log).unwrap();
        assert_eq!(found.fitting_cases(), found.cases(), "{name}: {found}");
    }
    let is_sequence_flow = |id: &&String| model.find(id).unwrap().kind() == Kind::SequenceFlow;
    paths.paths().iter().flat_map(|path| path.flows()).filter(is_sequence_flow).cloned().collect()
}

fn marked_flows(model: &Model, game: &Game, markings: impl IntoIterator<Item = Marking>) -> BTreeSet<String> {
    let tokens = markings.into_iter().flat_map(|marking| game.tokens(&marking).collect::<Vec<_>>());
    let flows = tokens.collect::<HashSet<_>>().into_iter().map(|token| model.get(token).unwrap());
    flows.filter(|flow| flow.kind() == Kind::SequenceFlow).map(|flow| flow.address().unwrap().into_owned()).collect()
}

#[test]
fn paths_take_every_flow_that_can_be_taken_and_fit() {
    let mut count = 0;
    for (seed, model, game, markings) in models() {
        assert_eq!(replay_paths(&model, &format!("seed {seed}")), marked_flows(&model, &game, markings), "seed {seed}");
        count += 1;
    }
    assert!(count > 50);
}

#[test]
#[ignore = "needs a folder of BPMN files in BPMN_CORPUS"]
#[expect(clippy::print_stdout, reason = "it is a measurement too")]
fn paths_on_a_corpus() {
    let (mut sound, mut compared, mut paths, mut failed) = (0, 0, 0, Vec::new());
    for file in support::files(std::env::var("BPMN_CORPUS").unwrap().as_ref()) {
        let Ok(model) = bpmn::xml::read(&std::fs::read(&file).unwrap()) else { continue };
        if model.all::<FlowNode<'_>>().next().is_none() || Soundness::new().analyze(&model).verdict() != Verdict::Sound
        {
            continue;
        }
        let (name, game) = (file.display().to_string(), Game::new(&model, Options::new()));
        let all = reach(&game, (), |(), _| Some(()), 50_000);
        let listed = Explorer::new(&model).paths();
        (sound, compared, paths) = (sound + 1, compared + usize::from(all.is_some()), paths + listed.paths().len());
        let check = || {
            assert!(listed.paths().iter().all(|path| path.status() == Status::Finished), "{name}: {listed}");
            let taken = replay_paths(&model, &name);
            match all {
                Some(all) => assert_eq!(taken, marked_flows(&model, &game, all.into_iter().map(|it| it.0)), "{name}"),
                None => println!("{name}: too many states to compare; {} flows are untaken", listed.untaken().len()),
            }
        };
        failed.extend(std::panic::catch_unwind(std::panic::AssertUnwindSafe(check)).is_err().then_some(file));
    }
    println!("{sound} sound files, {paths} paths, {compared} files compared with all their states");
    assert!(failed.is_empty(), "{failed:#?}");
}
