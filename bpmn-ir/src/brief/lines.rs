//! Turns an outline into the lines of a brief.

use std::fmt;

use rustc_hash::FxHashMap;

use crate::outline::read::Naming;
use crate::outline::{Branch, Outline, Step, is_host_key};
use crate::{Extensions, Handle, Kind, LoopKind, Model};

/// Expressions, annotation texts and other details are cut at this many characters. Labels never are.
const LONGEST: usize = 60;

#[derive(Clone, Debug)]
pub(super) struct Line {
    pub(super) depth: usize,
    pub(super) text: String,
    /// The element that the line is about.
    pub(super) element: Option<Handle>,
    /// Whether this is the element's own line, rather than a line for one of its branches or jumps.
    pub(super) is_element: bool,
}

impl fmt::Display for Line {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{:indent$}{}", "", self.text, indent = self.depth * 2)
    }
}

struct Printer<'p> {
    model: &'p Model,
    elements: &'p FxHashMap<String, Handle>,
    /// The names to print in place of ids, if any.
    labels: Option<&'p FxHashMap<Handle, String>>,
    extensions: &'p Extensions,
    naming: Naming,
    lines: Vec<Line>,
}

pub(super) fn of(
    outline: &Outline,
    model: &Model,
    elements: &FxHashMap<String, Handle>,
    labels: Option<&FxHashMap<Handle, String>>,
    extensions: &Extensions,
    naming: Naming,
) -> Vec<Line> {
    let mut printer = Printer { model, elements, labels, extensions, naming, lines: Vec::new() };
    if let Some(id) = printer.only_process(outline).filter(|_| naming == Naming::Chosen) {
        printer.extra_line(None, 0, printer.head(id, "process", outline.label.as_deref()).join(" "));
    } else if let Some(label) = &outline.label {
        printer.extra_line(None, 0, format!("process {}", quoted(label)));
    }
    let whole = model.processes().next().filter(|_| outline.process_id.is_some() || model.pools().next().is_none());
    let whole = whole.map_or(model.root(), Into::into);
    for extension in extensions.iter().filter(|extension| outline.extra.contains_key(extension.key())) {
        if let Some(text) = extension.brief(whole) {
            printer.extra_line(None, 0, text.replace('\n', " "));
        }
    }
    for steps in [&outline.lanes, &outline.process, &outline.message_flows] {
        printer.list(steps, 0);
    }
    printer.lines
}

/// Quotes a text on one line, so that no label can be mistaken for a line of the brief.
fn quoted(text: &str) -> String {
    crate::text::quoted(&crate::text::one_line(text))
}

fn clipped(text: &str) -> String {
    quoted(&text.char_indices().nth(LONGEST).map_or_else(|| text.to_owned(), |(end, _)| format!("{}…", &text[..end])))
}

impl<'p> Printer<'p> {
    /// Returns the name of the process that the outline as a whole stands for, if it does for one.
    fn only_process(&self, outline: &Outline) -> Option<&'p str> {
        let is_holder = |step: &Step| step.kind.is_some_and(|kind| matches!(kind.0, Kind::Process | Kind::Participant));
        let process = self.model.processes().next().filter(|_| !outline.process.iter().flatten().any(is_holder))?;
        self.elements.iter().find(|(_, element)| **element == process.handle()).map(|(name, _)| name.as_str())
    }

    fn handle(&self, id: &Option<String>) -> Option<Handle> {
        self.elements.get(id.as_ref()?).copied()
    }

    fn name(&self, id: &str) -> String {
        let label = self.labels.and_then(|labels| labels.get(self.elements.get(id)?));
        label.map_or_else(|| id.to_owned(), |label| quoted(label))
    }

    /// Returns the first words of an element's line.
    fn head(&self, id: &str, kind: &str, label: Option<&str>) -> Vec<String> {
        match self.labels {
            Some(_) => vec![kind.to_owned(), self.name(id)],
            None => [id.to_owned(), kind.to_owned()].into_iter().chain(label.map(quoted)).collect(),
        }
    }

    fn list(&mut self, steps: &Option<Vec<Step>>, depth: usize) {
        for step in steps.iter().flatten() {
            self.step(step, depth);
        }
    }

    /// Adds a line that is not an element's own, such as a branch or a jump.
    fn extra_line(&mut self, element: Option<Handle>, depth: usize, text: String) {
        self.lines.push(Line { depth, text, element, is_element: false });
    }

    fn step(&mut self, step: &Step, depth: usize) {
        let element = self.handle(&step.id);
        let Some(view) = element.and_then(|element| self.model.get(element)) else { return };
        let kind = view.kind();
        let id = step.id.as_deref().unwrap_or_default();
        let mut words = self.head(id, crate::outline::StepType(kind).word(), step.label.as_deref());
        words.extend(details(step, |id| self.name(id)));
        words.extend((kind == Kind::Participant && step.process_id.is_none()).then(|| "black box".to_owned()));
        words.extend(
            step.process_id.as_ref().filter(|_| self.naming == Naming::Chosen).map(|id| format!("process {id}")),
        );
        let lane = self.handle(&step.lane_id).filter(|_| kind.is_activity()).and_then(|lane| self.model.get(lane));
        if let Some(lane) = lane {
            let name = lane.label().map_or_else(|| step.lane_id.clone().unwrap_or_default(), quoted);
            words.push(format!("in {name}"));
        }
        let summaries = self.extensions.iter().filter_map(|extension| extension.brief(view));
        words.extend(summaries.map(|text| text.replace('\n', " ")));
        let text = format!("{}{}", if kind == Kind::BoundaryEvent { "on " } else { "" }, words.join(" "));
        self.lines.push(Line { depth, text, element, is_element: true });

        for steps in [&step.lanes, &step.process, &step.boundary_events, &step.message_flows] {
            self.list(steps, depth + 1);
        }
        let branches = step.branches.as_ref().map_or(&[][..], |branches| &branches.0);
        for branch in branches {
            self.branch(element, kind, branch, depth + 1);
        }
        if step.has_join.unwrap_or(kind == Kind::ParallelGateway && !branches.is_empty()) {
            let id = step.join_id.clone().or_else(|| Some(format!("{}-join", step.id.as_ref()?)));
            let element = self.handle(&id);
            let text = self.head(&id.unwrap_or_default(), "join", None).join(" ");
            self.lines.push(Line { depth, text, element, is_element: true });
        }
        self.list(&step.path, depth + 1);
        let depth = depth + usize::from(kind == Kind::BoundaryEvent);
        if let Some(next) = &step.next {
            self.extra_line(element, depth, format!("goto {}", self.name(next)));
        }
        if step.dead_end.is_some() {
            self.extra_line(element, depth, "stop".to_owned());
        }
    }

    fn branch(&mut self, source: Option<Handle>, kind: Kind, branch: &Branch, depth: usize) {
        let mut words = vec![if kind == Kind::ParallelGateway { "parallel" } else { "branch" }.to_owned()];
        words.extend(branch.condition.as_deref().map(quoted));
        let expression = branch.expression.as_deref().filter(|_| self.labels.is_none() || branch.condition.is_none());
        words.extend(expression.map(|expression| format!("if {}", clipped(expression))));
        words.extend(branch.is_default.filter(|&is| is).map(|_| "default".to_owned()));
        words.extend(
            branch.extra.iter().filter(|(key, _)| !is_host_key(key)).map(|(key, data)| format!("{key}={data}")),
        );
        let jump = branch.next.as_ref().map(|next| format!("goto {}", self.name(next)));
        if branch.path.as_ref().is_none_or(Vec::is_empty) {
            return self.extra_line(source, depth, format!("{}: {}", words.join(" "), jump.unwrap_or_default()));
        }
        self.extra_line(source, depth, format!("{}:", words.join(" ")));
        self.list(&branch.path, depth + 1);
        if let Some(jump) = jump {
            self.extra_line(source, depth + 1, jump);
        }
    }
}

/// Returns the words that follow an element's label on its line. `name` gives the printed name for an id.
fn details(step: &Step, name: impl Fn(&str) -> String) -> Vec<String> {
    let triggers = step.event_definition.iter().flat_map(|triggers| &triggers.0);
    let mut words: Vec<_> = triggers.map(|kind| kind.name().trim_end_matches("EventDefinition").to_owned()).collect();
    let subject = step.event_reference.as_ref().and_then(|subject| subject.name.as_ref().or(subject.code.as_ref()));
    let texts = [
        step.timer.as_ref().and_then(|timer| timer.value.as_ref()),
        subject,
        step.condition.as_ref(),
        step.link_name.as_ref(),
        step.text.as_ref(),
    ];
    let texts = texts.into_iter().flatten().filter(|&text| !text.is_empty() && Some(text) != step.label.as_ref());
    words.extend(texts.map(|text| clipped(text)));
    let repeats = step.repetition.as_ref().and_then(|repetition| repetition.kind);
    let marks = [
        (step.cancel_activity == Some(false), "non-interrupting"),
        (step.triggered_by_event.is_some(), "started by event"),
        (step.for_compensation.is_some(), "for compensation"),
        (repeats == Some(LoopKind::Standard), "loop"),
        (repeats == Some(LoopKind::Sequential), "multi-instance sequential"),
        (repeats == Some(LoopKind::Parallel), "multi-instance parallel"),
    ];
    words.extend(marks.into_iter().filter(|mark| mark.0).map(|mark| mark.1.to_owned()));
    words.extend(step.state.as_deref().map(|state| format!("state {}", quoted(state))));
    words.extend(step.called_element.as_deref().map(|process| format!("calls {}", clipped(process))));
    if let (Some(source), Some(target)) = (&step.source_ref, &step.target_ref) {
        words.push(format!("{} -> {}", name(source), name(target)));
    }
    for (verb, ids) in [("reads", &step.reads), ("writes", &step.writes)] {
        let Some(ids) = ids else { continue };
        words.push(format!("{verb} {}", ids.iter().map(|id| name(id)).collect::<Vec<_>>().join(",")));
    }
    words
}
