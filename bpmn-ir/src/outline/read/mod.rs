//! Converts a model to its outline.

mod fields;
mod graph;
mod links;
mod nest;

use rustc_hash::{FxHashMap, FxHashSet};

pub(super) use fields::{branch_of, fields_of, host_keys};

use links::Links;

use super::{Outline, Step};
use crate::ids::looks_generated;
use crate::{Element, Extensions, Handle, Kind, Model, ModelError, Process, Scope, is_legal_id};

/// The JSON depth to which sub-processes and lanes may nest. It leaves a margin, since JSON parsers stop at 128 levels.
const DEEPEST: usize = 112;

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Naming {
    /// Every element is named by its id, if that is legal and unique.
    Ids,
    /// For the brief: long generated ids are replaced by short names, and every empty branch names its target.
    Short,
    /// As `Short`, but an id of any length stays if a person chose it, and so does that of a process.
    Chosen,
}

pub(crate) struct Reader<'m> {
    model: &'m Model,
    extensions: &'m Extensions,
    /// The extensions that also have data on flows and on the file.
    wide: Extensions,
    naming: Naming,
    links: Links<'m>,
    /// The name of each element that the outline shows.
    names: FxHashMap<Handle, String>,
    pub(crate) elements: FxHashMap<String, Handle>,
    pub(crate) notes: Vec<String>,
}

impl<'m> Reader<'m> {
    pub(crate) fn new(model: &'m Model, extensions: &'m Extensions, naming: Naming) -> Self {
        let (names, elements, notes) = Default::default();
        let wide = extensions.only(|extension| extension.covers_flows_and_file());
        let mut reader = Self { model, extensions, wide, naming, links: Links::of(model), names, elements, notes };
        let mut shown = reader.shown();
        // Of a process and a task with one id, the task keeps it.
        shown.sort_by_key(|element| !element.kind().is_flow_node());
        let mut uses = FxHashMap::default();
        for element in shown {
            let name = reader.choose_name(element, &mut uses);
            for extension in extensions.iter() {
                let Some((_, faults)) = crate::extension::read_valid(extension, element) else { continue };
                let (key, faults) = (extension.key(), faults.faults().iter());
                let note = |fault| format!("a part of `{key}` on {} is left out: {fault}", element.located());
                reader.notes.extend(faults.map(note));
            }
            reader.elements.insert(name.clone(), element.handle());
            reader.names.insert(element.handle(), name);
        }
        reader
    }

    /// Chooses an element's name in the outline: its id if that is usable, or else its short name. `uses` counts how
    /// often each short name was tried, since identical elements share one and must be numbered.
    fn choose_name(&mut self, element: Element<'m>, uses: &mut FxHashMap<&'m str, usize>) -> String {
        let model = self.model;
        let is_short = |id: &str| id.len() <= 8 || id.len() <= 24 && !id.contains(|c: char| c.is_ascii_digit());
        let is_chosen = |id: &str| element.kind() == Kind::Process || !looks_generated(id);
        let is_readable = |id: &str| is_short(id) || self.naming == Naming::Chosen && is_chosen(id);
        let usable = element.id().filter(|id| is_legal_id(id) && !self.elements.contains_key(*id));
        if let Some(id) = usable
            && (self.naming == Naming::Ids || is_readable(id) && model.only_with_id(id).is_some())
        {
            return id.to_owned();
        }
        let short = model.short_names().get(&element.handle()).map_or("element", String::as_str);
        let count = uses.entry(short).or_default();
        let name = loop {
            *count += 1;
            let name = if *count == 1 { short.to_owned() } else { format!("{short}_{count}") };
            if !self.elements.contains_key(&name) && model.with_id(&name).next().is_none() {
                break name;
            }
        };
        if element.id().is_some() && usable.is_none() {
            self.notes.push(format!("{} has an illegal or duplicate id, and goes by `{name}`", element.located()));
        }
        name
    }

    /// Collects the elements that get a step of their own, or that a step can refer to.
    fn shown(&mut self) -> Vec<Element<'m>> {
        let mut shown = Vec::new();
        let mut holders: FxHashSet<_> = [self.model.root()].into_iter().collect();
        for element in self.model.root().descendants() {
            let kind = element.kind();
            if !element.parent().is_some_and(|parent| holders.contains(&parent) && parent.kind().holds(kind)) {
                continue;
            }
            let is_subject = matches!(kind, Kind::Message | Kind::Signal | Kind::Error | Kind::Escalation);
            let is_host = |host: Element<'_>| host.kind().is_activity() && host.scope().is_some();
            if kind == Kind::BoundaryEvent && !element.target_of("attachedToRef").is_some_and(is_host) {
                self.notes.push(format!("{} is attached to no activity, and is left out", element.located()));
            } else if super::StepType(kind).is_known() || is_subject {
                shown.push(element);
                holders.insert(element);
            } else if matches!(kind, Kind::Collaboration | Kind::LaneSet | Kind::ChildLaneSet) {
                holders.insert(element);
            } else if kind == Kind::Choreography {
                self.notes.push(format!("{} is left out, since an outline holds only processes", element.located()));
            }
        }
        shown
    }

    fn name(&self, element: Element<'_>) -> Option<String> {
        self.names.get(&element.handle()).cloned()
    }

    fn is_shown(&self, element: Element<'_>) -> bool {
        self.names.contains_key(&element.handle())
    }

    fn step(&self, element: Element<'m>) -> Step {
        fields_of(element, self.extensions, &|named| self.name(named))
    }

    pub(crate) fn outline(&mut self) -> Result<Outline, ModelError> {
        let model = self.model;
        let collaborations = || model.root().children_of(Kind::Collaboration);
        let mut messages: FxHashMap<Option<Handle>, Vec<Step>> = FxHashMap::default();
        for flow in collaborations().flat_map(|collaboration| collaboration.children_of(Kind::MessageFlow)) {
            let sender = flow.ends().and_then(|(source, _)| {
                source.cast().or_else(|| source.ancestors().find_map(Element::cast).and_then(Process::pool))
            });
            let step = self.link(flow).map(|step| Step { kind: None, ..step });
            messages.entry(sender.map(|pool| pool.handle())).or_default().extend(step);
        }
        let (mut steps, mut done) = (Vec::new(), FxHashSet::default());
        for pool in model.pools() {
            let mut step = Step {
                message_flows: messages.remove(&Some(pool.handle())).and_then(non_empty),
                ..self.step(pool.element())
            };
            if let Some(process) = pool.process().filter(|process| self.is_shown(process.element())) {
                step.process_id = self.name(process.element());
                if done.insert(process) {
                    step.executable = process.is_executable().then_some(true);
                    self.fill(&mut step, *process, 4)?;
                }
            }
            steps.push(step);
        }
        for process in model.processes().filter(|process| !done.contains(process)) {
            let mut step = self.step(process.element());
            self.fill(&mut step, *process, 4)?;
            steps.push(step);
        }
        let mut outline = Outline { extra: host_keys(model.root()), ..Outline::default() };
        if let [only] = &mut steps[..]
            && only.kind == Some(Kind::Process.into())
            && only.extra.keys().all(|key| self.wide.iter().any(|extension| extension.key() == key))
        {
            let mut only = std::mem::take(only);
            outline.extra.append(&mut only.extra);
            let is_implied =
                |id: &String| id == "Process_1" && only.process.as_ref().is_some_and(|steps| !steps.is_empty());
            outline.process_id = only.id.clone().filter(|id| !is_implied(id));
            (outline.label, outline.documentation, outline.executable, outline.lanes) =
                (only.label, only.documentation, only.executable, only.lanes);
            steps = only.process.unwrap_or_default();
        } else {
            outline.extra.extend(self.wide.read(model.root()));
        }
        for collaboration in collaborations() {
            steps.extend(self.data_and_artifacts(collaboration));
        }
        let mut unsent: Vec<_> = messages.into_iter().collect();
        unsent.sort_by_key(|(sender, _)| *sender);
        outline.message_flows = non_empty(unsent.into_iter().flat_map(|(_, flows)| flows).collect());
        Ok(outline.with_process(steps))
    }

    /// Adds lanes and contents to the step of a pool, process or sub-process. `depth` counts levels of JSON.
    fn fill(&mut self, step: &mut Step, scope: Scope<'m>, depth: usize) -> Result<(), ModelError> {
        step.lanes = self.lanes(scope.element(), depth)?;
        let mut steps = self.nest(scope, depth)?;
        steps.extend(self.data_and_artifacts(scope.element()));
        step.process = Some(steps).filter(|steps| !steps.is_empty() || !scope.kind().is_sub_process());
        Ok(())
    }

    fn lanes(&self, holder: Element<'m>, depth: usize) -> Result<Option<Vec<Step>>, ModelError> {
        if depth > DEEPEST {
            let reason = "is nested too deep for an outline, which holds about 50 levels";
            return Err(ModelError::unsuitable(holder.located(), reason));
        }
        let sets = holder.children().filter(|set| matches!(set.kind(), Kind::LaneSet | Kind::ChildLaneSet));
        let lanes = sets.flat_map(|set| set.children_of(Kind::Lane)).filter(|&lane| self.is_shown(lane));
        let steps = lanes.map(|lane| Ok(Step { kind: None, lanes: self.lanes(lane, depth + 2)?, ..self.step(lane) }));
        Ok(non_empty(steps.collect::<Result<_, ModelError>>()?))
    }

    /// Returns steps for the data, annotations and associations directly inside an element.
    fn data_and_artifacts(&mut self, holder: Element<'m>) -> Vec<Step> {
        let step = |element: Element<'m>| match element.kind() {
            _ if !self.is_shown(element) => None,
            Kind::Association => self.link(element),
            Kind::TextAnnotation | Kind::DataObjectReference | Kind::DataStoreReference => Some(self.step(element)),
            _ => None,
        };
        holder.children().filter_map(step).collect()
    }

    /// Returns the step of a message flow or association, or leaves a note if the outline cannot name one of its ends.
    fn link(&mut self, link: Element<'m>) -> Option<Step> {
        let is_end = |end: Element<'m>| {
            self.is_shown(end) && super::StepType(end.kind()).is_known() && end.kind() != Kind::Association
        };
        let is_whole = |link: Element<'m>| link.ends().is_some_and(|(source, target)| is_end(source) && is_end(target));
        // An association may end at a message flow, which must then be shown too.
        let mut ends = link.ends().into_iter().flat_map(<[_; 2]>::from);
        if is_whole(link) && ends.all(|end| end.kind() != Kind::MessageFlow || is_whole(end)) {
            return Some(self.step(link));
        }
        self.notes.push(format!("{} ends at nothing that an outline can name, and is left out", link.located()));
        None
    }
}

fn non_empty<T>(list: Vec<T>) -> Option<Vec<T>> {
    Some(list).filter(|list| !list.is_empty())
}
