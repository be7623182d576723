//! A diff reports any one attribute or text that was changed, swapped or removed, and the report of an edit names all
//! that the edit dropped. Both are tried at random, from the seed `BPMN_SEED`.

mod support;

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use bpmn::edit::{Diff, diff};
use bpmn::ir::text::one_line;
use bpmn::ir::{Element, FlowNode, Handle, Kind, Model};
use fastrand::Rng;
use support::{files, random, vanished};

/// An attribute of an element, or its text if the name is empty.
#[derive(Clone, Copy, Debug)]
struct Slot<'m> {
    element: Element<'m>,
    namespace: Option<&'m str>,
    name: &'m str,
}

/// A slot and the value that it is to have.
type Write<'m> = (Slot<'m>, Option<String>);

impl<'m> Slot<'m> {
    fn of(element: Element<'m>) -> impl Iterator<Item = Self> {
        let text = (!element.text().trim().is_empty()).then_some((None, ""));
        let names = element.attributes().map(|it| (it.namespace(), it.name())).chain(text);
        names.map(move |(namespace, name)| Self { element, namespace, name })
    }

    fn value(self) -> Option<String> {
        match (self.namespace, self.name) {
            (_, "") => Some(self.element.text().into_owned()).filter(|text| !text.trim().is_empty()),
            (None, name) => self.element.attribute(name).map(str::to_owned),
            (Some(namespace), name) => self.element.attribute_in(namespace, name).map(str::to_owned),
        }
    }

    fn is_in_drawing(self) -> bool {
        self.element.kind().is_drawing() || self.element.ancestors().any(|it| it.kind().is_drawing())
    }
}

/// Another value of the same sort: the other truth value, a larger number, or a text with one more letter somewhere.
fn altered(rng: &mut Rng, value: &str) -> String {
    match (value, value.parse::<f64>()) {
        ("true", _) => "false".to_owned(),
        ("false", _) => "true".to_owned(),
        (_, Ok(number)) if number.abs() < 1e9 => (number + 17.0).to_string(),
        _ => {
            let mut letters: Vec<_> = value.chars().collect();
            letters.insert(rng.usize(..=letters.len()), 'q');
            letters.into_iter().collect()
        }
    }
}

/// Changes or removes the value of a slot, or swaps it with that of a like element, which may have none.
fn mutation<'m>(rng: &mut Rng, slot: Slot<'m>) -> Option<(&'static str, Vec<Write<'m>>)> {
    let value = slot.value()?;
    match rng.u8(..3) {
        0 => Some(("change", vec![(slot, Some(altered(rng, &value)))])),
        1 => Some(("remove", vec![(slot, None)])),
        _ => {
            // Half of all swaps are between siblings, as in a list of mappings.
            let around = slot.element.parent().filter(|_| rng.bool()).unwrap_or(slot.element.model().root());
            let like = around.descendants().filter(|it| it.local_name() == slot.element.local_name());
            let others = like.map(|element| Slot { element, ..slot });
            let others: Vec<_> =
                others.filter(|it| it.value() != slot.value() && it.is_in_drawing() == slot.is_in_drawing()).collect();
            let other = *rng.choice(&others)?;
            Some(("swap", vec![(slot, other.value()), (other, Some(value))]))
        }
    }
}

fn mutated(model: &Model, writes: &[Write<'_>]) -> Model {
    let mut copy = model.clone();
    let mut tx = copy.transaction();
    for (slot, value) in writes {
        let (element, value) = (slot.element.handle(), value.as_deref());
        match (slot.namespace, slot.name) {
            (_, "") => tx.set_text(element, value.unwrap_or_default()),
            (None, name) => tx.set_attribute(element, name, value),
            (Some(namespace), name) => tx.set_attribute_in(element, namespace, name, value),
        }
        .unwrap();
    }
    tx.commit();
    copy
}

/// The entry of the list in docs/diff.md under which a diff may pass over a write, if there is one.
fn excuse((slot, new): &Write<'_>, after: &Model) -> Option<&'static str> {
    let Slot { element, namespace, name } = *slot;
    let values = [slot.value(), new.clone()];
    if slot.is_in_drawing() {
        return drawing_excuse(*slot, &values, after);
    }
    let trimmed = values.clone().map(|value| value.map(|value| value.trim().to_owned()));
    let named = |model: &Model| {
        let mut references = model.get(element.handle())?.references();
        Some(references.find(|it| it.attribute().unwrap_or_default() == name)?.target()?.handle())
    };
    if values.iter().flatten().all(|value| vanished::says_nothing(element, namespace, name, value)) {
        Some("bookkeeping and defaults")
    } else if name.is_empty() && trimmed[0] == trimmed[1] {
        Some("white space")
    } else if named(element.model()).is_some_and(|target| named(after) == Some(target)) {
        Some("the prefix of a reference")
    } else if element.kind() == Kind::FlowNodeRef && lanes(element.model()) == lanes(after) {
        Some("a lane's entry that puts nothing in another lane")
    } else {
        None
    }
}

/// Whether a swap only exchanges two siblings that are otherwise equal, whose order has no meaning.
fn is_reordering(writes: &[Write<'_>]) -> bool {
    let [(one, _), (other, _)] = writes else { return false };
    let rest = |slot: &Slot<'_>| {
        let slots = slot.element.descendants().flat_map(Slot::of);
        let others = slots.filter(|it| (it.element, it.name) != (slot.element, slot.name));
        let values = others.filter_map(|it| Some((it, it.value()?)));
        let telling = values.filter(|(it, value)| !vanished::says_nothing(it.element, it.namespace, it.name, value));
        telling.map(|(it, value)| format!("{} {} {value}", it.element.local_name(), it.name)).collect::<BTreeSet<_>>()
    };
    let is_standard = one.element.kind() != Kind::Foreign && !one.is_in_drawing();
    // The list in docs/diff.md passes over which process or collaboration holds a note, a group or a data store.
    let floats = |it: Element<'_>| {
        (it.kind().is_artifact() || it.kind() == Kind::DataStoreReference)
            && it.parent().is_some_and(|parent| matches!(parent.kind(), Kind::Process | Kind::Collaboration))
    };
    let are_siblings = one.element.parent() == other.element.parent() || floats(one.element) && floats(other.element);
    is_standard && are_siblings && rest(one) == rest(other)
}

/// The lane of each node: its own, or else that of its host or sub-process.
fn lanes(model: &Model) -> Vec<Option<Handle>> {
    let lane = |node: FlowNode<'_>| {
        let carrier = node.target_of("attachedToRef").or(node.parent()).and_then(Element::cast::<FlowNode<'_>>);
        Some(node.lane().or_else(|| carrier?.lane())?.handle())
    };
    model.all::<FlowNode<'_>>().map(lane).collect()
}

fn drawing_excuse(slot: Slot<'_>, values: &[Option<String>; 2], after: &Model) -> Option<&'static str> {
    let Slot { element, namespace, name } = slot;
    let holders = || std::iter::once(element).chain(element.ancestors());
    let Some(drawn) = holders().find(|it| matches!(it.kind(), Kind::Shape | Kind::Edge)) else {
        return Some("diagrams, planes and fonts");
    };
    let subject = drawn.target_of("bpmnElement");
    let is_shown =
        |it: Element<'_>| vanished::stands_alone(it) || matches!(it.kind(), Kind::DataInput | Kind::DataOutput);
    let Some(subject) = subject.filter(|it| is_shown(*it)).map(Element::kind) else {
        return Some("a shape that shows no element");
    };
    let numbers = values.clone().map(|value| value?.trim().parse::<f64>().ok());
    let is_label = element.parent().is_some_and(|parent| parent.kind() == Kind::Label);
    // A label is compared by its centre, which moves half as far as its size changes.
    let slack = if is_label && matches!(name, "width" | "height") { 2.0 } else { 1.0 };
    let is_flag = |applies: bool, default: &str| {
        let [was, now] = values.clone().map(|value| value.unwrap_or(default.to_owned()));
        (!applies || was == now).then_some("a flag that changes nothing")
    };
    let is_incomplete = |model: &Model| {
        let has = |name| model.get(element.handle()).is_some_and(|bounds| bounds.attribute(name).is_some());
        !["x", "y", "width", "height"].into_iter().all(has)
    };
    let colours = |model: &Model| {
        let attributes = model.get(element.handle()).into_iter().flat_map(Element::attributes);
        let is_fill = |name| matches!(name, "fill" | "background-color");
        let colours = attributes.filter(|it| it.namespace().is_some());
        colours.map(|it| (is_fill(it.name()), it.value().to_lowercase())).collect::<BTreeSet<_>>()
    };
    match (name, numbers) {
        _ if holders().any(|it| matches!(it.kind(), Kind::Foreign | Kind::DrawingExtension)) => {
            Some("vendor elements in the drawing")
        }
        _ if namespace.is_some_and(|it| it.ends_with("XMLSchema-instance")) => Some("bookkeeping and defaults"),
        _ if namespace.is_some() => {
            (colours(element.model()) == colours(after)).then_some("a colour that is given twice")
        }
        ("id" | "labelStyle" | "sourceElement" | "targetElement" | "choreographyActivityShape", _) => {
            Some("ids in the drawing, and references to them")
        }
        (_, [Some(was), Some(now)]) if (was - now).abs() <= slack => Some("one pixel"),
        _ if is_label && [element.model(), after].into_iter().any(is_incomplete) => {
            Some("a label's place that a file does not give in full")
        }
        ("isExpanded", _) => is_flag(subject.is_sub_process(), "false"),
        ("isHorizontal", _) => is_flag(matches!(subject, Kind::Participant | Kind::Lane), "true"),
        ("isMarkerVisible", _) => is_flag(subject == Kind::ExclusiveGateway, "false"),
        ("isMessageVisible", _) => is_flag(subject == Kind::Participant, "false"),
        _ => None,
    }
}

/// Whether a diff reports a write where it belongs. A value that is no reference must be among the values in its data.
fn reports(diff: &Diff, (slot, new): &Write<'_>, is_swap: bool) -> bool {
    let is_id = slot.name == "id" && slot.element.kind() != Kind::Foreign;
    let is_reference = slot.element.references().any(|it| it.attribute().unwrap_or_default() == slot.name);
    if slot.is_in_drawing() || is_id {
        return !diff.is_empty();
    } else if is_reference || slot.value().is_none() {
        // Swapping the only references to two equal elements is the same as swapping their ids.
        let is_renumbered = is_swap && diff.changed_ids().any(|ids| ids == (slot.value().as_deref(), new.as_deref()));
        return !diff.differences().is_empty() || is_renumbered;
    }
    let respaced = diff.drawing().iter().filter(|_| slot.name == "name");
    let data = serde_json::to_string(&Vec::from_iter(diff.differences().iter().chain(respaced))).unwrap();
    let is_in_data = |value: &String| data.contains(serde_json::to_string(value.trim()).unwrap().trim_matches('"'));
    let is_label = |value: &String| slot.name == "name" && is_in_data(&one_line(value).to_string());
    // Swapping what tells two like elements apart is the same as swapping their places, their ids or all their rest.
    let has_other_id = slot.element.id().is_some() && diff.changed_ids().any(|(old, _)| old == slot.element.id());
    let is_equivalent = is_swap && (data.contains("keyed_path") || data.contains("list_order") || has_other_id);
    is_equivalent || [slot.value(), new.clone()].iter().flatten().any(|value| is_in_data(value) || is_label(value))
}

/// How often each thing happened, and the failures in words.
#[derive(Default)]
struct Tally {
    counts: BTreeMap<String, usize>,
    failures: Vec<String>,
}

impl Tally {
    fn count(&mut self, what: String) {
        *self.counts.entry(what).or_default() += 1;
    }

    /// Tries one mutation after another, three in four of them outside the drawing.
    fn mutate(&mut self, rng: &mut Rng, model: &Model, path: &Path, rounds: usize) {
        assert!(diff(model, model).is_empty(), "{} differs from itself", path.display());
        let (drawing, meaning): (Vec<_>, Vec<_>) =
            model.root().descendants().flat_map(Slot::of).partition(|slot| slot.is_in_drawing());
        for _ in 0..rounds {
            let (area, slots) = if rng.u8(..4) == 0 { ("drawing", &drawing) } else { ("model", &meaning) };
            let Some((how, writes)) = rng.choice(slots).and_then(|&slot| mutation(rng, slot)) else { continue };
            let after = mutated(model, &writes);
            let (excused, due): (Vec<_>, Vec<_>) = writes.iter().partition(|write| excuse(write, &after).is_some());
            if due.is_empty() {
                self.count(format!("{area}, on the list: {}", excuse(excused[0], &after).unwrap()));
                continue;
            }
            let diff = diff(model, &after);
            if due.iter().any(|write| reports(&diff, write, how == "swap")) {
                self.count(format!("{area}, reported: {how}"));
            } else if is_reordering(&writes) {
                self.count(format!("{area}, on the list: the order of elements"));
            } else {
                let words = writes.iter().map(|(slot, new)| {
                    format!("{} {}: {:?} to {new:?}", slot.element.located(), slot.name, slot.value())
                });
                self.failures.push(format!("{}: {how} {:?} gives {diff}", path.display(), Vec::from_iter(words)));
            }
        }
    }

    fn edit(&mut self, rng: &mut Rng, model: Model, path: &Path, rounds: usize) {
        let mut editor = bpmn::editor(model).with_problems_allowed(true);
        for _ in 0..rounds {
            let (before, batch) = (editor.model().clone(), random::batch(rng, editor.model()));
            let Ok(outcome) = editor.apply(&batch) else { continue };
            self.count("batches".to_owned());
            let unsaid = vanished::unsaid(&before, editor.model(), outcome.report());
            if !unsaid.is_empty() {
                let batch = serde_json::to_string(&batch).unwrap();
                self.failures.push(format!("{}: {unsaid:?} after {batch}", path.display()));
            }
        }
    }

    #[allow(clippy::print_stdout, reason = "the counts are the result")]
    fn conclude(&self) {
        println!("{:#?}", self.counts);
        assert!(!self.counts.is_empty(), "nothing was tried");
        assert!(self.failures.is_empty(), "{} failures:\n{}", self.failures.len(), self.failures.join("\n"));
    }
}

fn number(variable: &str, usual: usize) -> usize {
    std::env::var(variable).map_or(usual, |number| number.parse().unwrap())
}

/// Calls `attempt` with each model in the folders that can be read.
fn try_each(folders: impl IntoIterator<Item = PathBuf>, attempt: impl Fn(&mut Tally, &mut Rng, Model, &Path)) {
    let (mut tally, mut seeds) = (Tally::default(), Rng::with_seed(number("BPMN_SEED", 0) as u64));
    for path in folders.into_iter().flat_map(|folder| files(&folder)) {
        if let Ok(model) = bpmn::xml::read(&std::fs::read(&path).unwrap()) {
            attempt(&mut tally, &mut seeds.fork(), model, &path);
        }
    }
    tally.conclude();
}

fn our_folders() -> [PathBuf; 2] {
    ["../examples", "tests/cases"].map(|folder| Path::new(env!("CARGO_MANIFEST_DIR")).join(folder))
}

fn corpus_folders() -> Vec<PathBuf> {
    std::env::split_paths(&std::env::var_os("BPMN_CORPUS").expect("BPMN_CORPUS should name folders")).collect()
}

#[test]
fn a_diff_reports_any_mutation_of_our_files() {
    try_each(our_folders(), |tally, rng, model, path| tally.mutate(rng, &model, path, 40));
}

#[test]
#[ignore = "needs BPMN_CORPUS to name folders of BPMN files, separated as in PATH"]
fn a_diff_reports_any_mutation_of_a_corpus() {
    try_each(corpus_folders(), |tally, rng, model, path| tally.mutate(rng, &model, path, number("BPMN_ROUNDS", 8)));
}

#[test]
fn a_report_names_what_vanished_from_our_files() {
    try_each(our_folders(), |tally, rng, model, path| tally.edit(rng, model, path, 20));
}

#[test]
#[ignore = "needs BPMN_CORPUS to name folders of BPMN files, separated as in PATH"]
fn a_report_names_what_vanished_from_a_corpus() {
    try_each(corpus_folders(), |tally, rng, model, path| tally.edit(rng, model, path, number("BPMN_ROUNDS", 8)));
}

#[test]
fn a_report_names_what_vanished_from_random_models() {
    let (mut tally, mut rng) = (Tally::default(), Rng::with_seed(number("BPMN_SEED", 0) as u64));
    for round in 0..20 {
        let model = random::model(&mut rng);
        tally.edit(&mut rng, model, Path::new(&format!("model {round}")), 10);
    }
    tally.conclude();
}

#[test]
fn a_loss_that_a_report_lacks_is_found() {
    let mut editor = bpmn::edit::Editor::new(bpmn::xml::read(&support::bytes("../examples/order.bpmn")).unwrap());
    let before = editor.model().clone();
    let outcome = editor.edit(|tx| tx.remove(tx.model().find("check")?.handle())).unwrap();
    assert_eq!(vanished::unsaid(&before, editor.model(), outcome.report()), [""; 0]);
    let unsaid = vanished::unsaid(&before, editor.model(), &bpmn::edit::Report::default());
    assert!(unsaid.iter().any(|loss| loss.ends_with(r#"topic = "credit-check""#)), "{unsaid:?}");
}
