//! What a long-running host needs: forks, stored proposals, a bounded history, and operations and fixes of its own.

mod support;

use bpmn::api::{Options, Session};
use bpmn::assistant::{Assistant, vocabulary};
use bpmn::edit::{CustomCall, DeleteElement, EditError, Editor, Operation, Proposal, SchemaStyle, Tool};
use bpmn::ir::{Check, CustomOperation, Extensions, Fix, FlowNode, Model, ModelError, Problem, Severity};
use bpmn::ir::{Transaction, syntax};
use bpmn::llm::Scripted;
use serde_json::{Value, json};
use support::{call, text};

const ORDER: &str = include_str!("../../examples/order.bpmn");
const NOTIFY: &str = include_str!("../../examples/notify-sales.json");

fn open(xml: &str) -> Editor {
    options().editor(bpmn::xml::read_str(xml).unwrap())
}

fn options() -> Options {
    Options::new().with_extensions(Options::new().extensions().clone().try_with_operation(shout()).unwrap())
}

/// Writes a label in capitals.
struct Shout {
    name: &'static str,
    schema: Value,
}

fn shout() -> Shout {
    let properties = json!({"element_id": {"type": "string"}});
    let schema =
        json!({"type": "object", "properties": properties, "required": ["element_id"], "additionalProperties": false});
    Shout { name: "x_shout", schema }
}

impl CustomOperation for Shout {
    fn name(&self) -> &'static str {
        self.name
    }

    fn description(&self) -> &str {
        "Writes a label in capitals."
    }

    fn schema(&self) -> Value {
        self.schema.clone()
    }

    fn apply(&self, tx: &mut Transaction<'_>, arguments: &Value) -> Result<(), ModelError> {
        let element = tx.model().find(arguments["element_id"].as_str().unwrap())?;
        let (handle, label) = (element.handle(), element.label().unwrap_or_default().to_uppercase());
        tx.set_label(handle, &label)
    }
}

fn shout_at(id: &str) -> Operation {
    CustomCall::new("x_shout", json!({"element_id": id})).into()
}

/// Warns of the label of `check` until it is in capitals, and offers the given fixes.
struct TooQuiet(Vec<Fix>);

impl Check for TooQuiet {
    fn check(&self, model: &Model) -> Vec<Problem> {
        let task = model.find("check").ok().filter(|task| task.label() != Some("CHECK CREDIT"));
        task.map(|task| Problem::new("too-quiet", Severity::Warning, task, "too quiet")).into_iter().collect()
    }

    fn fixes(&self, _: &Model, _: &Problem) -> Vec<Fix> {
        self.0.clone()
    }
}

fn stored(proposal: &Proposal) -> Proposal {
    serde_json::from_str(&serde_json::to_string(proposal).unwrap()).unwrap()
}

#[tokio::test]
async fn the_assistant_is_asked_on_a_fork_while_the_editor_is_used() {
    let mut editor = open(ORDER);
    editor.apply(&[shout_at("pack")]).unwrap();
    let mut fork = editor.fork();
    assert!(fork.undo().is_none());
    let assistant = Assistant::new(Scripted::new().with_text(NOTIFY));
    let turn = assistant.request(&mut fork, "notify sales");

    editor.apply(&[shout_at("ship")]).unwrap();
    let answer = turn.await.unwrap();
    assert_eq!(editor.accept(answer.proposal().unwrap()).unwrap_err(), EditError::Stale);
    editor.undo().unwrap();
    editor.accept(answer.proposal().unwrap()).unwrap();
    assert!(text(&editor).contains("Notify sales") && !text(&fork).contains("Notify sales"));
}

#[test]
fn a_fork_has_the_editors_checks_and_limits() {
    let mut fork = open(ORDER).with_check(TooQuiet(Vec::new())).with_max_operations(1).with_max_history(0).fork();
    assert_eq!(fork.check().last().unwrap().rule(), "too-quiet");
    assert!(matches!(fork.apply(&[shout_at("pack"), shout_at("ship")]), Err(EditError::TooLong { .. })));
    fork.apply(&[shout_at("pack")]).unwrap();
    assert!(fork.undo().is_none());
}

#[test]
fn a_stored_proposal_gives_the_same_ids_on_the_file_read_again() {
    let mut editor = open(&ORDER.replace("Flow_", "Flow_0x4x2y"));
    editor.apply(&[DeleteElement::new("ship").into()]).unwrap();
    let proposal = editor.propose(editor.parse_batch(NOTIFY).unwrap()).unwrap();
    let mut other = open(&text(&editor));
    assert_eq!(other.accept(&stored(&proposal)).unwrap().report(), proposal.report());
    editor.accept(&proposal).unwrap();
    assert_eq!(text(&other), text(&editor));
}

#[test]
fn the_basis_follows_the_content_and_not_the_spelling() {
    let basis = open(ORDER).basis();
    let respelled = ORDER.replace("bpmn:", "b:").replace("xmlns:bpmn=", "xmlns:b=").replace("\n", "\r\n\t");
    assert_eq!(open(&respelled).basis(), basis);
    for (old, new) in
        [("Check credit", "Check  credit"), ("P2D", "P3D"), ("schema/1.0", "schema/2.0"), ("sendTask", "task")]
    {
        assert_ne!(open(&ORDER.replace(old, new)).basis(), basis, "{old}");
    }
}

#[test]
fn a_proposal_of_the_stored_format_is_accepted_and_written_the_same() {
    let json = include_str!("../../testdata/formats/2/proposal.json");
    let proposal: Proposal = serde_json::from_str(json).unwrap();
    assert_eq!(json!(proposal), serde_json::from_str::<Value>(json).unwrap());
    let mut editor = open(include_str!("../../testdata/formats/1/order.bpmn"));
    assert!(editor.accept(&proposal).unwrap().report().to_string().contains("Notify sales"));
}

#[test]
fn a_proposal_passes_between_the_json_api_and_an_editor() {
    let mut session = Session::new(options());
    session.open("d", ORDER.as_bytes(), r#"{"maxHistory": 0}"#);
    let mut send = |request: Value| serde_json::from_str::<Value>(&session.call(&request.to_string())).unwrap();
    let sent = send(json!({"method": "propose", "diagram": "d", "operations": [shout_at("check")]}))["proposal"].take();
    let mut editor = open(ORDER);
    assert_eq!(json!(editor.propose(vec![shout_at("check")]).unwrap()), sent);
    editor.accept(&serde_json::from_value(sent.clone()).unwrap()).unwrap();

    send(json!({"method": "apply", "diagram": "d", "operations": sent["operations"], "basis": sent["basis"]}));
    assert_eq!(send(json!({"method": "undo", "diagram": "d"})), json!({"changes": null}));
    assert_eq!(send(json!({"method": "xml", "diagram": "d"}))["xml"], text(&editor));
    let tools = send(json!({"method": "schemas"}))["schemas"]["tools"].take();
    assert_eq!(tools.as_array().unwrap().last().unwrap()["name"], "x_shout");
}

#[test]
fn storage_stays_bounded_with_a_limit_on_the_history() {
    let mut editor = open(ORDER).with_max_history(3);
    let size = |editor: &Editor| {
        let tree = syntax::tree(editor.model());
        [tree.nodes.len(), tree.attributes.len(), tree.text.len(), tree.namespaces.len()]
    };
    let mut sizes = Vec::new();
    for round in 0..300 {
        let (id, namespace) = (format!("step_{round}"), format!("urn:example:{round}"));
        call(&mut editor, "add_element", json!({"element": {"type": "task", "id": id}, "after_id": "check"})).unwrap();
        let task = editor.model().find(&id).unwrap().handle();
        editor.edit(|tx| tx.set_attribute_in(task, &namespace, "round", Some("yes"))).unwrap();
        editor.apply(&[DeleteElement::new(id).into()]).unwrap();
        sizes.push(size(&editor));
    }
    for part in 0..4 {
        let peak = |rounds: &[[usize; 4]]| rounds.iter().map(|size| size[part]).max().unwrap();
        assert!(peak(&sizes[50..]) <= peak(&sizes[..50]) * 5 / 4, "part {part}: {sizes:?}");
    }
}

#[test]
fn a_freed_element_is_gone_and_its_handle_is_never_another_elements() {
    let mut editor = open(ORDER).with_max_history(0);
    let add = json!({"element": {"type": "task", "id": "new"}, "after_id": "check"});
    let mut handles = Vec::new();
    for _ in 0..40 {
        call(&mut editor, "add_element", add.clone()).unwrap();
        let handle = editor.model().find("new").unwrap().handle();
        assert!(!handles.contains(&handle));
        handles.push(handle);
        editor.apply(&[DeleteElement::new("new").into()]).unwrap();
        assert_eq!(editor.model().get(handle).unwrap().id(), Some("new"), "the last edit's removals can be read");
    }
    assert!(editor.model().get(handles[0]).is_none());
    assert_eq!(editor.edit(|tx| tx.set_label(handles[0], "Late")).unwrap_err(), ModelError::Gone.into());
}

#[test]
fn a_lower_limit_drops_steps_at_once() {
    let mut editor = open(ORDER);
    for id in ["check", "pack", "ship"] {
        editor.apply(&[shout_at(id)]).unwrap();
    }
    editor.undo().unwrap();
    let mut editor = editor.with_max_history(1);
    assert!(editor.redo().is_none() && editor.undo().is_some() && editor.undo().is_none());
    assert!(text(&editor).contains("CHECK CREDIT") && text(&editor).contains("Pack goods"));
}

#[test]
fn a_hosts_operation_works_in_batches_tools_and_stored_proposals() {
    let mut editor = open(ORDER);
    let batch = r#"[{"function": "x_shout", "arguments": {"element_id": "check"}},
                    {"function": "delete_element", "arguments": {"element_id": "ship"}}]"#;
    let batch = editor.parse_batch(batch).unwrap();
    assert_eq!(batch.iter().map(Operation::function).collect::<Vec<_>>(), ["x_shout", "delete_element"]);
    let proposal = stored(&editor.propose(batch).unwrap());
    editor.accept(&proposal).unwrap();
    editor.call_tool("x_shout", &json!({"element_id": "pack"})).unwrap();
    assert!(text(&editor).contains("CHECK CREDIT") && text(&editor).contains("PACK GOODS"));

    for style in [SchemaStyle::Recursive, SchemaStyle::Flat] {
        let tool = Tool::all(style, editor.extensions()).pop().unwrap();
        assert_eq!((tool.name(), tool.description()), ("x_shout", shout().description()));
        assert_eq!(*tool.parameters(), shout().schema);
    }
    let mut plain = bpmn::editor(bpmn::xml::read_str(ORDER).unwrap());
    assert!(plain.accept(&proposal).unwrap_err().to_string().contains("`x_shout` is not among"));
}

#[test]
fn a_bad_call_of_a_hosts_operation_names_its_cause_and_changes_nothing() {
    let mut editor = open(ORDER);
    let mut refusal = |name, arguments| editor.call_tool(name, &arguments).unwrap_err().to_string();
    assert!(refusal("x_shoot", json!({})).ends_with("did you mean `x_shout`?"));
    assert_eq!(refusal("x_shout", json!({})), "[0].arguments: `element_id` is missing");
    let mut refusal = |second| editor.apply(&[shout_at("pack"), second]).unwrap_err().to_string();
    assert!(refusal(shout_at("nobody")).starts_with("operation 2 (x_shout): no element has the id `nobody`"));
    let unchecked = CustomCall::new("x_shout", json!({"element_id": 1}));
    assert_eq!(refusal(unchecked.into()), "operation 2 (x_shout): element_id: expected a string, found 1");
    assert_eq!(text(&editor), ORDER);
}

#[test]
fn an_operation_that_cannot_work_is_not_registered() {
    let refusal = |operation| options().extensions().clone().try_with_operation(operation).unwrap_err().to_string();
    assert!(refusal(shout()).contains("`x_shout` already"));
    assert!(refusal(Shout { name: "connect", ..shout() }).contains("start with `x_`"));
    assert!(refusal(Shout { name: "x_a b", ..shout() }).contains("ASCII letters"));
    assert!(refusal(Shout { name: "x_b", schema: json!(true) }).contains("must be `object`"));
    assert!(refusal(Shout { name: "x_b", schema: json!({"type": "object", "$ref": "#"}) }).contains("`$ref`"));
}

#[tokio::test]
async fn the_assistant_offers_a_hosts_operation_and_takes_its_call() {
    let mut editor = open(ORDER);
    let reply = r#"{"action": "edit", "operations": [{"function": "x_shout", "parameters": {"element_id": "check"}}]}"#;
    let script = std::sync::Arc::new(Scripted::new().with_text(reply));
    let answer = Assistant::new(script.clone()).request(&mut editor, "louder").await.unwrap();
    assert_eq!(answer.proposal().unwrap().operations(), [shout_at("check")]);
    let prompt = script.requests()[0].to_prompt();
    assert!(prompt.contains("- x_shout(element_id): Writes a label in capitals.\n"), "{prompt}");
    assert!(prompt.contains(r#""repair_reference","x_shout"]"#), "{prompt}");

    let with_it = vocabulary(&Extensions::new().try_with_operation(shout()).unwrap());
    let others: String = with_it.split_inclusive('\n').filter(|line| !line.contains("x_shout")).collect();
    assert_eq!(others, vocabulary(&Extensions::new()));
}

#[test]
fn a_fix_may_be_a_hosts_operation() {
    let mut editor = open(ORDER).with_check(TooQuiet(vec![Operation::fix("shout", [shout_at("check")])]));
    let problem = editor.check_with_fixes().pop().unwrap();
    assert_eq!(problem.to_string(), "warning[too-quiet]: too quiet\n  fix: shout");
    assert_eq!(editor.fix_all().unwrap().0, problem.fixes());
    assert!(text(&editor).contains("CHECK CREDIT"));
}

#[test]
fn a_faulty_fix_is_reported_and_one_that_does_not_help_is_not() {
    let misspelt = Fix::new("misspelt").with_operation("delete_element", json!({"element": "check"}));
    let (lost, idle) = (Operation::fix("lost", [shout_at("nobody")]), Operation::fix("idle", [shout_at("pack")]));
    let mut editor = open(ORDER).with_check(TooQuiet(vec![misspelt, lost, idle]));
    let problem = editor.check_with_fixes().pop().unwrap();
    let [misspelt, lost] = problem.notes() else { panic!("{problem}") };
    assert!(misspelt.starts_with("the fix \"misspelt\" of the rule `too-quiet` is faulty: "), "{misspelt}");
    assert!(misspelt.contains("`element_id` is missing") && lost.contains("no element has the id `nobody`"));
    assert!(problem.fixes().is_empty() && problem.to_string().ends_with(&format!("\n  note: {lost}")));
    assert_eq!(editor.fix_all().unwrap().1.report().notes(), problem.notes());
}

#[test]
#[ignore = "needs BPMN_CORPUS to name a folder of BPMN files"]
#[allow(clippy::print_stdout, reason = "the count is the result")]
fn no_built_in_fix_is_faulty_on_a_corpus() {
    let (mut read, mut faults) = (0, Vec::new());
    for path in support::files(std::env::var("BPMN_CORPUS").unwrap().as_ref()) {
        let Ok(model) = bpmn::xml::read(&std::fs::read(&path).unwrap()) else { continue };
        let mut editor = bpmn::editor(model);
        let mut notes: Vec<_> = editor.check_with_fixes().iter().flat_map(Problem::notes).cloned().collect();
        if let Ok((_, outcome)) = editor.fix_all() {
            notes.extend(outcome.report().notes().iter().filter(|note| note.contains("is faulty")).cloned());
        }
        assert_eq!(open(&text(&editor)).basis(), editor.basis(), "{}", path.display());
        faults.extend(notes.into_iter().map(|note| format!("{}: {note}", path.display())));
        read += 1;
    }
    println!("{read} files");
    assert!(read > 0 && faults.is_empty(), "{faults:#?}");
}

#[test]
fn a_node_lies_in_the_lane_of_its_sub_process_or_its_host() {
    let model = bpmn::xml::read_str(
        "<definitions xmlns='http://www.omg.org/spec/BPMN/20100524/MODEL'><process id='p'>
           <laneSet>
             <lane id='office'><flowNodeRef>outer</flowNodeRef></lane>
             <lane id='yard'><flowNodeRef>listed</flowNodeRef></lane>
           </laneSet>
           <subProcess id='outer'>
             <subProcess id='inner'><task id='deep'/></subProcess>
             <task id='listed'/><boundaryEvent id='late' attachedToRef='listed'/>
           </subProcess>
           <task id='loose'/>
         </process></definitions>",
    )
    .unwrap();
    let node = |id| model.find(id).unwrap().cast::<FlowNode<'_>>().unwrap();
    let lanes = ["deep", "listed", "late", "loose"].map(|id| node(id).enclosing_lane().and_then(|lane| lane.id()));
    assert_eq!(lanes, [Some("office"), Some("yard"), Some("yard"), None]);
    assert!(node("deep").lane().is_none());
}
