//! Random models, and random operations on them.

use bpmn::edit::{Editor, Operation};
use bpmn::ir::outline::Outline;
use bpmn::ir::{Bounds, Element, FlowNode, Handle, Kind, Model, ModelError, Point, SequenceFlow, Transaction};
use fastrand::Rng;
use serde_json::{Value, json};

const STEPS: [Kind; 9] = [
    Kind::Task,
    Kind::UserTask,
    Kind::ScriptTask,
    Kind::CallActivity,
    Kind::SubProcess,
    Kind::IntermediateCatchEvent,
    Kind::ExclusiveGateway,
    Kind::ParallelGateway,
    Kind::InclusiveGateway,
];

/// An id that some models name and none has.
const STALE: &str = "gone";

fn pick<T: Copy>(rng: &mut Rng, items: &[T]) -> T {
    items[rng.usize(..items.len())]
}

/// One or two pools with lanes, loops, jumps, sub-processes, boundary events, notes and perhaps a drawing, as read from a file.
pub fn model(rng: &mut Rng) -> Model {
    let mut model = Model::new();
    let mut tx = model.transaction();
    fill(rng, &mut tx).unwrap();
    tx.commit();
    let text = bpmn::xml::write_string(&model);
    let text = if rng.bool() { text.replace('\n', "\r\n").replace('"', "'") } else { text };
    bpmn::xml::read_str(&text).unwrap()
}

fn fill(rng: &mut Rng, tx: &mut Transaction<'_>) -> Result<(), ModelError> {
    let root = tx.model().root().handle();
    let collaboration = tx.add(root, Kind::Collaboration)?;
    let mut speakers = Vec::new();
    for _ in 0..rng.usize(1..3) {
        let process = tx.add(root, Kind::Process)?;
        let (pool, id) = (tx.add(collaboration, Kind::Participant)?, tx.ensure_id(process)?);
        tx.set_attribute(pool, "processRef", Some(&id))?;
        let nodes = scope(rng, tx, process, 0)?;
        if rng.bool() {
            let set = tx.add(process, Kind::LaneSet)?;
            let lanes = [tx.add(set, Kind::Lane)?, tx.add(set, Kind::Lane)?];
            nodes.iter().try_for_each(|&node| tx.set_lane(node, Some(pick(rng, &lanes))))?;
        }
        let note = tx.add(process, Kind::TextAnnotation)?;
        link(tx, process, Kind::Association, pick(rng, &nodes), note)?;
        speakers.push(nodes.iter().copied().find(|&node| tx.element(node).unwrap().kind().is_task()).unwrap_or(pool));
    }
    if rng.u8(..3) == 0 {
        let message = tx.add(root, Kind::Message)?;
        tx.set_attribute(message, "itemRef", Some(STALE))?;
    }
    if let [sender, receiver] = speakers[..] {
        link(tx, collaboration, Kind::MessageFlow, sender, receiver)?;
    }
    if rng.bool() {
        let diagram = tx.add_diagram(collaboration)?;
        for node in tx.model().all::<FlowNode>().map(|node| node.handle()).collect::<Vec<_>>() {
            tx.add_shape(diagram, node, Bounds::new(rng.u16(..1200).into(), rng.u16(..600).into(), 100.0, 80.0))?;
        }
        let centre = |end: Element<'_>| end.shapes().next().and_then(|shape| shape.bounds()).map(Bounds::center);
        let lines = tx
            .model()
            .all::<SequenceFlow>()
            .filter_map(|f| Some((f.handle(), [centre(f.ends()?.0)?, centre(f.ends()?.1)?])));
        for (flow, points) in lines.collect::<Vec<(_, [Point; 2])>>() {
            tx.add_edge(diagram, flow, &points)?;
        }
    }
    Ok(())
}

fn link(
    tx: &mut Transaction<'_>,
    parent: Handle,
    kind: Kind,
    source: Handle,
    target: Handle,
) -> Result<(), ModelError> {
    let (link, source, target) = (tx.add(parent, kind)?, tx.ensure_id(source)?, tx.ensure_id(target)?);
    tx.set_attribute(link, "sourceRef", Some(&source))?;
    tx.set_attribute(link, "targetRef", Some(&target))
}

fn scope(rng: &mut Rng, tx: &mut Transaction<'_>, parent: Handle, depth: usize) -> Result<Vec<Handle>, ModelError> {
    let middle: Vec<_> = (0..rng.usize(1..9 - 3 * depth)).map(|_| pick(rng, &STEPS)).collect();
    let kinds = [&[Kind::StartEvent][..], &middle, &[Kind::EndEvent]].concat();
    let mut nodes = kinds.iter().map(|&kind| tx.add(parent, kind)).collect::<Result<Vec<_>, _>>()?;
    for (at, &kind) in kinds.iter().enumerate().take(kinds.len() - 1) {
        let (node, anywhere) = (nodes[at], pick(rng, &nodes[1..kinds.len()]));
        tx.connect(node, nodes[at + 1])?;
        tx.set_label(node, &format!("Step {depth}.{at}"))?;
        if kind == Kind::ParallelGateway && rng.bool() {
            let join = tx.add(parent, kind)?;
            tx.set_source(tx.view::<FlowNode>(node)?.outgoing()[0].handle(), join)?;
            for _ in 0..2 {
                let task = tx.add(parent, Kind::Task)?;
                tx.connect(node, task)?;
                tx.connect(task, join)?;
                nodes.push(task);
            }
            nodes.push(join);
        } else if kind.is_gateway() {
            let jump = tx.connect(node, anywhere)?;
            tx.set_label(jump, pick(rng, &["yes", "no", "again"]))?;
            tx.set_default(jump, kind.holds_default() && rng.bool())?;
        } else if kind == Kind::SubProcess && depth < 2 {
            scope(rng, tx, node, depth + 1)?;
        } else if kind.is_activity() && rng.u8(..3) == 0 {
            let (event, handler) = (tx.add(parent, Kind::BoundaryEvent)?, tx.add(parent, Kind::Task)?);
            tx.set_host(event, node)?;
            tx.add(event, Kind::TimerEventDefinition)?;
            tx.connect(event, handler)?;
            tx.connect(handler, anywhere)?;
            nodes.extend([event, handler]);
        }
    }
    Ok(nodes)
}

/// Picks arguments from a model: mostly fitting ones, and now and then anything at all.
struct Dice<'d> {
    rng: &'d mut Rng,
    model: &'d Model,
    elements: Vec<(Kind, &'d str)>,
}

impl Dice<'_> {
    fn id(&mut self, fits: fn(Kind) -> bool) -> String {
        let is_wild = self.rng.u8(..12) == 0;
        let ids: Vec<_> = self.elements.iter().filter(|(kind, _)| is_wild || fits(*kind)).map(|(_, id)| *id).collect();
        if ids.is_empty() { "missing".into() } else { pick(self.rng, &ids).into() }
    }

    fn node(&mut self) -> String {
        self.id(Kind::is_flow_node)
    }

    fn task(&mut self) -> String {
        self.id(Kind::is_task)
    }

    /// The ends of a flow.
    fn pair(&mut self, fits: fn(Kind) -> bool) -> [String; 2] {
        let ends = self
            .model
            .all::<SequenceFlow>()
            .filter_map(|flow| flow.ends())
            .filter(|(a, b)| fits(a.kind()) && fits(b.kind()));
        let pairs: Vec<_> = ends.filter_map(|(source, target)| Some([source.id()?, target.id()?])).collect();
        if pairs.is_empty() { [self.node(), self.node()] } else { pick(self.rng, &pairs).map(str::to_owned) }
    }

    fn run(&mut self, mut arguments: Value) -> Value {
        let [first, last] = self.pair(|kind| kind.is_activity() || kind.is_gateway());
        arguments["last_id"] = if self.rng.bool() { last } else { first.clone() }.into();
        arguments["first_id"] = first.into();
        arguments
    }

    /// The outline that the model would have after some other batch.
    fn other_outline(&mut self) -> Value {
        let mut editor = Editor::new(self.model.clone());
        for _ in 0..3 {
            let function = pick(self.rng, &Operation::NAMES[..20]);
            let _ = editor.call_tool(function, &self.arguments(function));
        }
        json!(Outline::of(editor.model(), editor.extensions()).unwrap().0)
    }

    fn flow(&mut self) -> String {
        self.id(|kind| kind == Kind::SequenceFlow)
    }

    fn lane(&mut self) -> String {
        self.id(|kind| kind == Kind::Lane)
    }

    fn label(&mut self) -> &'static str {
        pick(self.rng, &["Weigh", "a < b & \"c\" 'd'", "Größe\n検査 🔩", ""])
    }

    fn anchored(&mut self, mut arguments: Value) -> Value {
        let anchor = if self.rng.u8(..3) == 0 { self.flow() } else { self.node() };
        arguments[pick(self.rng, &["after_id", "before_id"])] = anchor.into();
        arguments
    }

    fn path(&mut self, depth: usize) -> Vec<Value> {
        (0..self.rng.usize(..3)).map(|_| self.step(depth + 1)).collect()
    }

    fn step(&mut self, depth: usize) -> Value {
        match self.rng.usize(..if depth < 2 { 12 } else { 6 }) {
            0..4 => json!({"type": pick(self.rng, &STEPS[..4]).name(), "label": self.label()}),
            4 => json!({"type": "intermediateCatchEvent", "timer": {"type": "duration", "value": "PT5M"}}),
            5 => {
                json!({"type": "endEvent", "eventDefinition": "errorEventDefinition", "event_reference": {"code": "E1"}})
            }
            6 => json!({"type": "parallelGateway", "branches": [self.path(depth), self.path(depth)]}),
            7 => json!({"type": "subProcess", "process": [{"type": "startEvent"}, self.step(2), {"type": "endEvent"}]}),
            8 => json!({"type": "userTask", "loop": {"type": "parallel", "cardinality": "3"}, "boundary_events": [
                {"eventDefinition": "conditionalEventDefinition", "condition": "late", "path": self.path(depth)},
            ]}),
            9 => {
                json!({"type": "exclusiveGateway", "branches": [{"condition": "back", "next": self.node()}, {"path": self.path(depth)}]})
            }
            _ => json!({"type": "inclusiveGateway", "has_join": self.rng.bool(), "branches": [
                {"condition": "big", "expression": "n > 2", "path": self.path(depth)},
                {"is_default": true, "path": self.path(depth)},
            ]}),
        }
    }

    fn arguments(&mut self, function: &str) -> Value {
        match function {
            "add_element" if self.rng.u8(..4) == 0 => match self.rng.u8(..5) {
                0 => json!({"element": {"type": "pool", "label": "Bank", "process": self.path(0)}}),
                1 => json!({"element": {"type": "lane"}, pick(self.rng, &["before_id", "parent_id"]): self.lane()}),
                2 => json!({"element": {"type": "lane"}, "parent_id": self.id(|kind| kind == Kind::Process)}),
                3 => json!({"element": {"type": "textAnnotation", "text": self.label()}, "after_id": self.node()}),
                _ => {
                    json!({"element": {"type": pick(self.rng, &["dataObject", "dataStore"])}, "after_id": self.task(), "before_id": self.task()})
                }
            },
            "move_element" if self.rng.u8(..6) == 0 => json!({"element_id": self.lane(), "before_id": self.lane()}),
            "add_branch" => {
                json!({"gateway_id": self.id(Kind::is_gateway), "branch": {"condition": "else", "path": self.path(1)}})
            }
            "remove_branch" => json!({"branch_condition": self.flow()}),
            "update_branch" => {
                json!({"branch_condition": self.flow(), "condition": self.label(), "is_default": self.rng.bool()})
            }
            "make_optional" | "make_loop" => self.run(json!({"condition": "yes", "expression": "ok"})),
            "make_parallel" => {
                let [first, last] = self.pair(|kind| kind.is_activity() || kind.is_gateway());
                json!({"first_id": first, "last_id": last})
            }
            "extract_subprocess" => self.run(json!({"label": "Part"})),
            "make_sequential" => json!({"gateway_id": self.id(|kind| kind == Kind::ParallelGateway)}),
            "inline_subprocess" => json!({"element_id": self.id(Kind::is_sub_process)}),
            "swap_elements" => json!({"first_id": self.node(), "second_id": self.node()}),
            "split_task" => json!({"element_id": self.task(), "labels": [self.label(), self.label()]}),
            "merge_tasks" => json!({"element_ids": self.pair(Kind::is_task), "label": self.label()}),
            "connect" => {
                json!({"source_id": self.node(), "target_id": self.id(|kind| kind.is_activity() || kind.is_data_reference())})
            }
            "disconnect" => {
                let [source, target] = self.pair(Kind::is_flow_node);
                json!({"source_id": source, "target_id": target})
            }
            "attach_event" if self.rng.bool() => {
                json!({"host_id": self.task(), "event": {"id": self.id(|kind| kind == Kind::BoundaryEvent)}})
            }
            "attach_event" => {
                json!({"host_id": self.task(), "event": {"timer": {"type": "cycle", "value": "R/P1D"}, "path": self.path(1)}})
            }
            "move_to_lane" => json!({"element_ids": [self.node()], "lane_id": self.lane()}),
            "rename_id" => json!({"element_id": self.id(|_| true), "new_id": format!("renamed_{}", self.rng.u32(..))}),
            "repair_reference" => json!({"stale_id": pick(self.rng, &[STALE, STALE, "missing"])}),
            "replace_process" => self.other_outline(),
            "add_element" => {
                let element = self.step(0);
                self.anchored(json!({"element": element}))
            }
            "move_element" => {
                let id = self.node();
                self.anchored(json!({"element_id": id}))
            }
            "delete_element" if self.rng.u8(..6) == 0 => {
                let [gateway, first] = self.pair(|kind| kind.is_gateway() || kind.is_task());
                json!({"element_id": gateway, "keep_branch": first})
            }
            "delete_element" => {
                json!({"element_id": if self.rng.u8(..4) == 0 { self.id(|_| true) } else { self.node() }})
            }
            "update_element" => json!({"new_element": match self.rng.u8(..4) {
                0 => json!({"id": self.node(), "label": self.label(), "documentation": self.label()}),
                1 => json!({"id": self.node(), "lane_id": self.lane()}),
                _ => json!({"id": self.node(), "type": pick(self.rng, &STEPS).name()}),
            }}),
            "redirect_branch" => json!({"branch_condition": self.flow(), "next_id": self.node()}),
            "set_property" => {
                let (property, fits): (_, fn(Kind) -> bool) = match self.rng.u8(..4) {
                    0 => ("called_process", |kind| kind == Kind::CallActivity),
                    1 => ("job_type", |kind| matches!(kind, Kind::ServiceTask | Kind::ScriptTask)),
                    _ => (pick(self.rng, &["assignee", "candidate_groups", "form"]), |kind| kind == Kind::UserTask),
                };
                let dialect = pick(self.rng, &["camunda7", "camunda8", "flowable", "activiti"]);
                json!({"element_id": self.id(fits), "property": property, "value": self.label(), "dialect": dialect})
            }
            "set_vendor_attribute" => {
                json!({"element_id": self.id(|_| true), "namespace": "urn:example:cost", "name": "unit", "value": self.label()})
            }
            "set_vendor_element" => {
                let mut arguments =
                    json!({"element_id": self.id(|_| true), "namespace": "urn:example:cost", "name": "cost"});
                match self.rng.u8(..4) {
                    0 => arguments["remove"] = true.into(),
                    1 => arguments["text"] = self.label().into(),
                    _ => {
                        arguments["children"] = json!([{"namespace": "urn:example:rate", "name": "rate", "attributes": {"per": self.label()}}])
                    }
                }
                arguments
            }
            other => panic!("the random tests have no arguments for `{other}`"),
        }
    }
}

/// One to three operations, each of which is meant for the model as it is before the first.
pub fn batch(rng: &mut Rng, model: &Model) -> Vec<Operation> {
    let named = model.root().descendants().filter(|e| !e.kind().is_drawing() && e.kind() != Kind::Foreign);
    let mut dice = Dice { elements: named.filter_map(|e| Some((e.kind(), e.id()?))).collect(), rng, model };
    let calls = (0..pick(dice.rng, &[1, 1, 1, 2, 3])).map(|_| {
        let function = pick(dice.rng, Operation::NAMES);
        json!({"function": function, "arguments": dice.arguments(function)})
    });
    Operation::decode_batch(&calls.collect(), &bpmn::ir::Extensions::new()).unwrap()
}
