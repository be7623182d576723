//! What holds for every merge, tried with two seeded random batches on one model.

mod support;

use std::collections::{BTreeSet, HashMap, HashSet};

use bpmn::edit::{Choice, Choices, Merge};
use bpmn::ir::{Element, FlowNode, Kind, Model, SequenceFlow};
use bpmn::xml::{read, write};
use fastrand::Rng;
use support::{files, random, schema_errors};

/// The base after some batches, with the base's handles. With a `mark`, the new ids are the side's own.
fn side(rng: &mut Rng, base: &Model, mark: Option<&str>) -> Model {
    let mut editor = bpmn::editor(base.clone());
    let mut wanted = rng.usize(1..3);
    for _ in 0..20 {
        if wanted > 0 && editor.apply(&random::batch(rng, editor.model())).is_ok() {
            wanted -= 1;
        }
    }
    let mut model = editor.into_model();
    let is_new = |it: &Element<'_>| {
        let is_made_up = |id| base.get(it.handle()).is_none() || base.with_id(id).next().is_none();
        it.kind() != Kind::Foreign && it.id().is_some_and(is_made_up)
    };
    let new: Vec<_> =
        model.root().descendants().filter(is_new).map(|it| (it.handle(), it.id().unwrap().to_owned())).collect();
    let mut tx = model.transaction();
    for (handle, id) in new.into_iter().filter(|_| mark.is_some()) {
        _ = tx.rename_id(handle, &format!("{id}_{}", mark.unwrap()));
    }
    tx.commit();
    model
}

/// All that a model says, as sentences that name each element by `name`. It knows nothing of how a merge works.
fn facts(model: &Model, name: &dyn Fn(&str) -> String) -> BTreeSet<String> {
    let mut facts = BTreeSet::new();
    let is_derived = |it: &Element<'_>| {
        it.kind().is_drawing() || matches!(it.kind(), Kind::Incoming | Kind::Outgoing | Kind::FlowNodeRef)
    };
    for element in
        model.root().descendants().skip(1).filter(|it| !is_derived(it) && !it.ancestors().any(|it| is_derived(&it)))
    {
        let is_named = |it: &Element<'_>| {
            it.kind() != Kind::Foreign
                && !it.kind().is_trigger()
                && it.id().is_some()
                && !it.local_name().ends_with("aneSet")
        };
        let owner = std::iter::once(element).chain(element.ancestors()).find(is_named).unwrap_or(model.root());
        let who = name(owner.id().unwrap_or_default());
        let part = if owner == element { "" } else { element.local_name() };
        if owner == element {
            facts.insert(format!("{who} is a {}", element.kind()));
            facts.extend(
                element
                    .scope()
                    .filter(|_| element.kind().is_flow_node())
                    .map(|it| format!("{who} in {}", name(it.id().unwrap_or_default()))),
            );
            facts.extend(
                element
                    .cast()
                    .and_then(FlowNode::lane)
                    .map(|it| format!("{who} by {}", name(it.id().unwrap_or_default()))),
            );
        } else if element.kind().is_trigger() {
            facts.insert(format!("{who} has a {part}"));
        }
        let said = element.attributes().filter(|it| {
            !["id", "gatewayDirection"].contains(&it.name()) && !it.value().ends_with("tFormalExpression")
        });
        facts.extend(said.map(|it| format!("{who} {part} {}={}", it.name(), name(it.value()))));
        facts.extend(element.text().trim().lines().map(|line| format!("{who} {part} says {}", name(line))));
    }
    facts
}

/// Each side's new facts are in the result, and those that it dropped are not.
fn assert_has_both(base: &Model, sides: [&Model; 2], merged: &Model, context: &str) {
    // An element of the base is known by its id there, whichever it has now.
    let mut old_ids = HashMap::new();
    for element in base.root().descendants().filter(|it| it.id().is_some()) {
        let now = sides.iter().filter_map(|side| side.get(element.handle())?.id());
        old_ids.extend(now.map(|id| (id.to_owned(), element.id().unwrap().to_owned())));
    }
    // A new flow that does an old one's job is that flow.
    for diff in sides.map(|side| bpmn::edit::diff(base, side)) {
        // Where two equal branches changed places, the ids no longer say which is which.
        if diff.changed_ids().any(|(_, new)| new.is_some_and(|new| base.with_id(new).next().is_some())) {
            return;
        }
        let pairs = diff.changed_ids().filter_map(|(old, new)| new.zip(old));
        old_ids.extend(
            pairs.filter(|(new, _)| base.with_id(new).next().is_none()).map(|(new, old)| (new.into(), old.into())),
        );
    }
    let name = |text: &str| old_ids.get(text).cloned().unwrap_or_else(|| text.to_owned());
    let [before, ours, theirs, after] = [base, sides[0], sides[1], merged].map(|model| facts(model, &name));
    let wanted = &(&(&ours - &before) | &(&theirs - &before)) | &(&ours & &theirs);
    // Where both sides made the same thing, such as a pool for the process, one serves for both.
    let is_shared =
        |fact: &&String| ["Collaboration", "Participant", "Message", "Signal"].iter().any(|it| fact.contains(it));
    let wrong: Vec<_> = wanted
        .symmetric_difference(&after)
        .filter(|fact| !is_shared(fact))
        .map(|it| (after.contains(it), it))
        .collect();
    assert!(wrong.is_empty(), "made up (true) or lost (false): {wrong:#?}\n{context}");
}

/// The result opens, and has no duplicate id or dangling reference that neither side has.
fn assert_whole(merge: &Merge, sides: [&Model; 2], context: &str) -> Model {
    let merged = read(&write(merge.model())).unwrap_or_else(|error| panic!("{error}: {context}"));
    let faults = |model: &Model| -> HashSet<String> {
        let all = || model.root().descendants().filter(|it| it.kind() != Kind::Foreign);
        let duplicates = all().filter_map(Element::id).filter(|id| model.with_id(id).count() > 1);
        let stale = all().flat_map(Element::references).filter(|it| it.target().is_none() && !it.may_be_external());
        duplicates.chain(stale.map(|it| it.text())).map(str::to_owned).collect()
    };
    let new = &faults(&merged) - &(&faults(sides[0]) | &faults(sides[1]));
    assert!(new.is_empty(), "{new:?} are duplicate or dangle: {context}\n{merge}");
    merged
}

/// Returns the result, and whether it is clean.
fn exercise(base: &Model, rng: &mut Rng, context: &str) -> (Model, bool) {
    let are_marked = rng.bool();
    let edited = ["o", "t"].map(|mark| side(rng, base, are_marked.then_some(mark)));
    let [ours, theirs] = edited.each_ref().map(|model| read(&write(model)).unwrap());
    let context =
        &format!("{context}\nours:\n{}theirs:\n{}", bpmn::edit::diff(base, &ours), bpmn::edit::diff(base, &theirs));
    let merge = |ours: &Model, theirs: &Model, choices: &Choices| {
        bpmn::editor(ours.clone()).merge(base, theirs, choices).unwrap_or_else(|error| panic!("{error}: {context}"))
    };
    let none = Choices::new();
    for (one, other) in [(&ours, base), (&ours, &ours)] {
        let alone = merge(one, other, &none);
        assert!(
            alone.conflicts().is_empty() && write(alone.model()) == write(&ours),
            "one side is not exact: {context}\n{alone}"
        );
    }

    let (forth, back) = (merge(&ours, &theirs, &none), merge(&theirs, &ours, &none));
    let merged = assert_whole(&forth, [&ours, &theirs], context);
    assert_eq!(forth.is_clean(), back.is_clean(), "{context}");
    if forth.is_clean() {
        assert!(write(forth.model()) == write(back.model()), "it depends on which side is ours: {context}");
        // The facts go by ids.
        if are_marked && base.all::<SequenceFlow<'_>>().all(|flow| flow.id().is_some()) {
            assert_has_both(base, edited.each_ref(), &merged, context);
        }
        return (merged, true);
    }
    // Until someone decides, each step that a side added is in the file.
    let labels = |model: &Model| {
        model
            .all::<FlowNode<'_>>()
            .filter_map(|it| Some(format!("{:?}", (it.id()?, it.label()))))
            .collect::<BTreeSet<_>>()
    };
    for side in edited.iter().filter(|_| are_marked) {
        let added = side.all::<FlowNode<'_>>().filter(|it| base.get(it.handle()).is_none()).filter_map(|it| it.id());
        let lost: Vec<_> = added.filter(|id| merged.with_id(id).next().is_none()).collect();
        assert!(lost.is_empty(), "{lost:?} are not among {:?}: {context}\n{forth}", labels(&merged));
    }
    for (choice, mirrored) in [(Choice::Ours, Choice::Theirs), (Choice::Theirs, Choice::Ours)] {
        let taken = merge(&ours, &theirs, &none.clone().with_others(choice));
        assert!(taken.is_clean(), "{context}");
        assert_whole(&taken, [&ours, &theirs], context);
        let same = merge(&theirs, &ours, &none.clone().with_others(mirrored));
        assert!(write(taken.model()) == write(same.model()), "taking a side depends on its name: {context}");
    }
    (merged, false)
}

fn first_seed() -> u64 {
    std::env::var("BPMN_FIRST_SEED").map_or(0, |seed| seed.parse().unwrap())
}

#[test]
fn two_random_batches_merge_or_conflict() {
    let first = first_seed();
    let seeds = std::env::var("BPMN_SEEDS").map_or(40, |count| count.parse().unwrap());
    let mut clean = 0;
    for seed in first..first + seeds {
        let mut rng = Rng::with_seed(seed);
        clean += u64::from(exercise(&random::model(&mut rng), &mut rng, &format!("seed {seed}")).1);
    }
    assert!(clean > seeds / 2 && clean < seeds, "{clean} of {seeds} are clean");
}

#[test]
#[ignore = "needs xmllint, BPMN_XSD, and BPMN_CORPUS to name a folder of BPMN files"]
#[allow(clippy::print_stdout, reason = "the counts are the result")]
fn two_random_batches_on_a_corpus() {
    let (mut counts, mut failed) = ([0; 2], Vec::new());
    for (path, seed) in files(std::env::var("BPMN_CORPUS").unwrap().as_ref()).iter().zip(first_seed()..) {
        let bytes = std::fs::read(path).unwrap();
        let Some(base) = read(&bytes).ok().filter(|model| model.all::<FlowNode<'_>>().count() <= 300) else { continue };
        let attempt = std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| {
            let (merged, is_clean) = exercise(&base, &mut Rng::with_seed(seed), &path.display().to_string());
            let errors = schema_errors(&write(&merged)).filter(|_| is_clean && schema_errors(&bytes).is_none());
            assert_eq!(errors, None, "{}", path.display());
            is_clean
        }));
        attempt.map_or_else(|_| failed.push(path.clone()), |is_clean| counts[usize::from(is_clean)] += 1);
    }
    println!("{} clean, {} with conflicts, {} failed", counts[1], counts[0], failed.len());
    assert!(counts[1] > 0 && failed.is_empty(), "{failed:#?}");
}
