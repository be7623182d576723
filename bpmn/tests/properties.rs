//! What holds for every edit of every model, tried with seeded random batches.

mod support;

use std::collections::{BTreeMap, HashSet};

use bpmn::edit::{Editor, Operation, ReplaceProcess, Report};
use bpmn::ir::outline::Outline;
use bpmn::ir::{Element, Event, Extensions, FlowNode, Handle, Kind, Model, Problem, SequenceFlow, Severity};
use fastrand::Rng;
use support::{files, random, schema_errors, vanished};

/// The operations whose arguments say where flows lead or what a node is, and so can ask for an error.
const FREE: [&str; 14] = [
    "add_element",
    "add_branch",
    "attach_event",
    "connect",
    "delete_element",
    "disconnect",
    "move_element",
    "redirect_branch",
    "remove_branch",
    "repair_reference",
    "replace_process",
    "swap_elements",
    "update_branch",
    "update_element",
];
/// The errors that arguments can ask for, such as a task behind an event-based gateway. An editor refuses them.
const ASKED_FOR: [&str; 6] =
    ["ad-hoc-sub-process", "event-based-gateway", "event-sub-process", "event-trigger", "link-pair", "message-flow"];

/// Returns whether the arguments of a batch asked for an error.
fn is_asked_for(problem: &Problem, batch: &[Operation], [old, new]: [&Model; 2], was_sound: bool) -> bool {
    let is_free = batch.iter().any(|operation| FREE.contains(&operation.name()));
    if ["deadlock", "livelock"].contains(&problem.rule()) {
        // These show far from their cause.
        let skips_a_message = batch.iter().any(|operation| operation.name() == "make_optional")
            && problem.message().contains("for a message");
        return is_free || skips_a_message || !was_sound;
    }
    let arguments = serde_json::to_string(batch).unwrap();
    let is_named = |element: &Element<'_>| element.id().is_some_and(|id| arguments.contains(&format!("\"{id}\"")));
    // Naming a flow or a part of an element names what it joins or belongs to.
    let named = old.root().descendants().filter(is_named).flat_map(|it| {
        let neighbours =
            it.cast().into_iter().flat_map(|node: FlowNode<'_>| [node.incoming(), node.outgoing()]).flatten();
        let ends = neighbours.filter_map(|flow| flow.ends()).chain(it.ends()).flat_map(<[_; 2]>::from);
        let partners = it.cast::<Event<'_>>().and(it.parent()).into_iter();
        ends.chain(partners).chain([it]).collect::<Vec<_>>()
    });
    let named: HashSet<_> = named.map(Element::handle).collect();
    let involved = problem.elements().iter().flat_map(|id| new.with_id(id)).map(Element::handle);
    let is_given = |handle| named.contains(&handle) || is_free && old.get(handle).is_none_or(|it| it.is_removed());
    ASKED_FOR.contains(&problem.rule()) && involved.chain([problem.culprit()]).any(is_given)
}

/// Faults of the wiring, found without the index that the product uses.
fn faults(model: &Model) -> HashSet<(&'static str, Handle)> {
    let all = || model.root().descendants().filter(|element| element.kind() != Kind::Foreign);
    let ids: HashSet<_> = all().filter_map(Element::id).collect();
    let is_known = |text: &str| ids.contains(text) || text.rsplit(':').next().is_some_and(|id| ids.contains(id));
    let mut faults = HashSet::new();
    let mut note = |fault, element: Element<'_>, holds: bool| faults.extend(holds.then_some((fault, element.handle())));
    for element in all() {
        note("dangling reference", element, element.references().any(|r| !is_known(r.text()) && !r.may_be_external()));
    }
    for flow in model.all::<SequenceFlow>() {
        for (end, list) in [(flow.source(), Kind::Outgoing), (flow.target(), Kind::Incoming)] {
            let Some(end) = end else { continue };
            note("flow across scopes", *flow, end.parent() != flow.parent());
            let is_listed =
                end.children_of(list).any(|entry| flow.id().is_some_and(|id| entry.text().trim().ends_with(id)));
            note("flow missing from a list", *flow, end.child(list).is_some() && !is_listed);
        }
        note(
            "flow into a start",
            *flow,
            flow.target().is_some_and(|t| matches!(t.kind(), Kind::StartEvent | Kind::BoundaryEvent)),
        );
        note("flow out of an end", *flow, flow.source().is_some_and(|source| source.kind() == Kind::EndEvent));
    }
    for node in model.all::<FlowNode>() {
        note("default of another node", *node, node.default_flow().is_some_and(|flow| flow.source() != Some(node)));
        note(
            "lane of another pool",
            *node,
            node.lane().is_some_and(|lane| !node.ancestors().any(|a| Some(a) == lane.scope())),
        );
        note(
            "host in another scope",
            *node,
            node.cast().and_then(Event::host).is_some_and(|host| host.parent() != node.parent()),
        );
        let stray = |list, flows: Vec<SequenceFlow<'_>>| {
            node.children_of(list)
                .any(|entry| !flows.iter().any(|flow| flow.id().is_some_and(|id| entry.text().trim().ends_with(id))))
        };
        note(
            "stray entry in a list",
            *node,
            stray(Kind::Incoming, node.incoming()) || stray(Kind::Outgoing, node.outgoing()),
        );
    }
    faults
}

/// All that a model says, whatever its spelling.
fn meaning(model: &Model) -> Vec<String> {
    let line = |e: Element<'_>| {
        let attributes: Vec<_> = e.attributes().filter(|a| a.name() != "type").collect();
        format!("{} {} {} {attributes:?} {:?}", e.ancestors().count(), e.namespace(), e.local_name(), e.text().trim())
    };
    model.root().descendants().map(line).collect()
}

/// A model's own outline changes nothing in it, and builds a model with the same nodes and flows.
fn check_outline(model: &Model, context: &str) {
    let none = Extensions::new();
    let (outline, _) = Outline::of(model, &none).unwrap();
    let parsed = Outline::parse(&serde_json::to_string(&outline).unwrap(), &none)
        .unwrap_or_else(|error| panic!("{error}: {context}"));
    let outcome = Editor::new(model.clone()).apply(&[ReplaceProcess::from(parsed.clone()).into()]);
    assert!(
        outcome.as_ref().is_ok_and(|outcome| outcome.changes().is_empty()),
        "its own outline gives {outcome:?}: {context}"
    );
    let graph = |model: &Model| {
        let name = |end: Element<'_>| {
            format!(
                "{:?} {:?} {:?}",
                end.kind(),
                end.label(),
                end.cast().and_then(FlowNode::lane).map(|lane| lane.label())
            )
        };
        let flows =
            model.processes().flat_map(|process| process.descendants()).filter_map(Element::cast::<SequenceFlow>);
        let mut flows: Vec<_> =
            flows.filter_map(|f| Some((name(f.ends()?.0), name(f.ends()?.1), f.label().map(str::to_owned)))).collect();
        flows.sort();
        flows
    };
    assert!(graph(&parsed.to_model(&none).unwrap()) == graph(model), "its outline builds another graph: {context}");
}

/// Applies random batches, and counts the operations of those that were accepted.
fn exercise(
    model: Model,
    rng: &mut Rng,
    rounds: usize,
    context: &str,
    accepted: &mut BTreeMap<&'static str, usize>,
) -> Editor {
    check_outline(&model, context);
    // With problems allowed, so that no check can hide a fault of an operation by refusing it.
    let mut editor = bpmn::editor(model).with_problems_allowed(true);
    let mut states = vec![bpmn::xml::write(editor.model())];
    for _ in 0..rounds {
        let batch = random::batch(rng, editor.model());
        let context = format!("{context}: {}", serde_json::to_string(&batch).unwrap());
        let (old_faults, old_problems) = (faults(editor.model()), editor.check());
        let old = editor.model().clone();
        let outcome = editor.apply(&batch);
        let written = bpmn::xml::write(editor.model());
        let Some(outcome) = outcome.ok().filter(|outcome| !outcome.changes().is_empty()) else {
            assert!(Some(&written) == states.last(), "a refusal changed the file: {context}");
            continue;
        };
        batch.iter().for_each(|operation| *accepted.entry(operation.name()).or_default() += 1);
        let model = editor.model();
        let is_old = |&(fault, handle): &(_, Handle)| old_faults.contains(&(fault, handle));
        // A node whose list was incomplete passes that on to the flows that are led to it.
        let is_excused = |(fault, _): &(&str, _)| {
            *fault == "flow missing from a list" && old_faults.iter().any(|old| old.0 == *fault)
        };
        let new: Vec<_> =
            faults(model).into_iter().filter(|f| !is_old(f) && !is_excused(f)).map(|f| (f.0, model.get(f.1))).collect();
        assert!(new.is_empty(), "{new:?} after {context}");
        assert!(
            meaning(&bpmn::xml::read(&written).unwrap()) == meaning(model),
            "reads back as something else: {context}"
        );
        assert_eq!(Editor::new(bpmn::xml::read(&written).unwrap()).basis(), editor.basis(), "{context}");
        let report = serde_json::json!(outcome.report());
        assert_eq!(serde_json::json!(serde_json::from_value::<Report>(report.clone()).unwrap()), report, "{context}");
        assert!(!outcome.report().differences().is_empty(), "a change went untold: {context}");
        assert_eq!(vanished::unsaid(&old, model, outcome.report()), [""; 0], "vanished unsaid: {context}");

        check_outline(model, &context);

        let key = |problem: &Problem| (problem.rule().to_owned(), problem.culprit());
        let known: HashSet<_> = old_problems.iter().chain(outcome.report().problems()).map(key).collect();
        // The finding for a missing id passes to the next reference when the first goes. New ones are faults above.
        let is_stale = |problem: &Problem| problem.rule() == "unresolved-reference";
        let is_known =
            |problem: &_| known.contains(&key(problem)) || is_stale(problem) && old_problems.iter().any(is_stale);
        let missed: Vec<_> = editor.check().into_iter().filter(|problem| !is_known(problem)).collect();
        assert!(missed.is_empty(), "only a full check finds {missed:?} after {context}");
        let was_sound =
            !old_problems.iter().any(|it| ["deadlock", "livelock", "unsafe", "undecided"].contains(&it.rule()));
        // Steps that have a way out of their own cannot be made parallel soundly, and the operation says where.
        let is_torn = outcome.report().notes().iter().any(|note| note.starts_with("a path leaves the parallel steps"));
        let is_fair = |problem: &Problem| {
            problem.severity() != Severity::Error || is_asked_for(problem, &batch, [&old, model], was_sound && !is_torn)
        };
        assert!(outcome.report().problems().iter().all(is_fair), "{}{context}", outcome.report());
        states.push(written);
    }
    for state in states.iter().rev().skip(1) {
        editor.undo().unwrap();
        assert!(bpmn::xml::write(editor.model()) == *state, "undo did not restore the bytes: {context}");
    }
    assert!(editor.undo().is_none());
    for state in &states[1..] {
        editor.redo().unwrap();
        assert!(bpmn::xml::write(editor.model()) == *state, "redo did not restore the bytes: {context}");
    }
    editor
}

fn seeds(usual: u64) -> std::ops::Range<u64> {
    0..std::env::var("BPMN_SEEDS").map_or(usual, |count| count.parse().unwrap())
}

#[test]
fn random_batches_on_random_models() {
    let mut accepted = BTreeMap::new();
    for seed in seeds(100) {
        let mut rng = Rng::with_seed(seed);
        _ = exercise(random::model(&mut rng), &mut rng, 10, &format!("seed {seed}"), &mut accepted);
    }
    for function in Operation::NAMES {
        assert!(accepted.get(function).is_some_and(|&count| count >= 3), "`{function}` is hardly tried: {accepted:?}");
    }
}

/// An editor that frees storage does all that one without a limit does, for as many steps back as its limit allows.
#[test]
fn a_limit_on_the_history_changes_nothing_else() {
    let elements = |editor: &Editor| editor.model().root().descendants().map(Element::handle).collect::<Vec<_>>();
    let nodes = |editor: &Editor| bpmn::ir::syntax::tree(editor.model()).nodes.len();
    let mut freed = 0;
    for seed in seeds(8) {
        let (mut rng, limit) = (Rng::with_seed(seed), seed as usize % 4);
        let mut whole = bpmn::editor(random::model(&mut rng)).with_problems_allowed(true);
        let mut limited = whole.fork().with_max_history(limit);
        let (mut undoable, mut redoable) = (0, 0);
        for round in 0..60 {
            let (context, held) = (format!("seed {seed}, round {round}"), elements(&limited));
            match rng.usize(..6) {
                0 if undoable == 0 => assert!(limited.undo().is_none(), "{context}"),
                0 => {
                    assert!(whole.undo().unwrap().iter().eq(&limited.undo().unwrap()), "{context}");
                    (undoable, redoable) = (undoable - 1, redoable + 1);
                }
                1 if redoable > 0 => {
                    assert!(whole.redo().unwrap().iter().eq(&limited.redo().unwrap()), "{context}");
                    (undoable, redoable) = (undoable + 1, redoable - 1);
                }
                _ => {
                    let (batch, revision) = (random::batch(&mut rng, whole.model()), whole.model().revision());
                    let reports = [&mut whole, &mut limited].map(|it| it.apply(&batch).map(|it| it.report().clone()));
                    assert_eq!(reports[0], reports[1], "{context}");
                    if whole.model().revision() != revision {
                        (undoable, redoable) = (limit.min(undoable + 1), 0);
                    }
                }
            }
            assert!(bpmn::xml::write(limited.model()) == bpmn::xml::write(whole.model()), "{context}");
            assert_eq!(elements(&limited), elements(&whole), "{context}");
            assert!(held.iter().all(|&handle| limited.model().get(handle).is_some()), "{context}");
        }
        freed += usize::from(nodes(&limited) < nodes(&whole));
    }
    assert!(freed * 2 > seeds(8).count(), "storage was freed for only {freed} seeds");
}

#[test]
#[ignore = "needs xmllint, and BPMN_XSD to name BPMN20.xsd"]
fn random_results_pass_the_schema() {
    for seed in seeds(120) {
        let mut rng = Rng::with_seed(seed);
        let editor = exercise(random::model(&mut rng), &mut rng, 10, &format!("seed {seed}"), &mut BTreeMap::new());
        assert_eq!(schema_errors(&bpmn::xml::write(editor.model())), None, "seed {seed}");
    }
}

#[test]
#[ignore = "needs xmllint, BPMN_XSD, and BPMN_CORPUS to name a folder of BPMN files"]
#[allow(clippy::print_stdout, reason = "the counts are the result")]
fn random_batches_on_a_corpus() {
    let (mut accepted, mut read, mut failed) = (BTreeMap::new(), 0, Vec::new());
    for (seed, path) in files(std::env::var("BPMN_CORPUS").unwrap().as_ref()).iter().enumerate() {
        let bytes = std::fs::read(path).unwrap();
        let Ok(model) = bpmn::xml::read(&bytes) else { continue };
        let attempt = std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| {
            let editor =
                exercise(model, &mut Rng::with_seed(seed as u64), 12, &path.display().to_string(), &mut accepted);
            let errors = schema_errors(&bpmn::xml::write(editor.model())).filter(|_| schema_errors(&bytes).is_none());
            assert_eq!(errors, None, "{}", path.display());
        }));
        read += 1;
        failed.extend(attempt.is_err().then_some(path.clone()));
    }
    println!("{read} files; accepted operations: {accepted:?}");
    assert!(read > 0 && failed.is_empty(), "{failed:#?}");
}
