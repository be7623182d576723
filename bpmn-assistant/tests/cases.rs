//! One reply for each kind of fault that language models commonly make. None may cost a second call.

mod support;

use bpmn_assistant::{Answer, AssistantError, Rejection};
use bpmn_edit::Editor;
use bpmn_ir::{FlowNode, Model};
use support::{ask, checked, flow, script};

fn case(name: &str) -> String {
    std::fs::read_to_string(format!("{}/tests/cases/{name}", env!("CARGO_MANIFEST_DIR"))).unwrap()
}

fn reply_to(model: Model, reply: &str) -> (Editor, Answer) {
    let mut editor = checked(model);
    let answer = ask(&script([reply]), &mut editor, "do it").unwrap();
    (editor, answer)
}

fn edited(reply: &str) -> Editor {
    reply_to(bpmn_xml::read_str(&case("read-entities-and-cdata.bpmn")).unwrap(), reply).0
}

fn label<'e>(editor: &'e Editor, id: &str) -> &'e str {
    editor.model().find(id).unwrap().label().unwrap()
}

#[test]
fn reasoning_prose_and_fences_are_passed_over() {
    let reply = case("llm-reasoning-and-fence.txt");
    for reply in
        [reply.clone(), reply.replacen("<think>\n", "", 1), reply.replacen("<think>\n", "", 1).replace('\n', "\r\n")]
    {
        let (editor, _) = reply_to(Model::new(), &reply);
        assert_eq!(editor.model().all::<FlowNode>().count(), 3);
        assert_eq!(label(&editor, "stamp"), "Stamp ```FRAGILE``` on box }");
    }
}

#[test]
fn comments_and_trailing_commas_go_but_not_from_labels() {
    let (editor, _) = reply_to(Model::new(), &case("llm-comments-trailing-commas.txt"));
    assert_eq!(label(&editor, "look"), "Open https://example.org/a,] /* twice */ #2");
}

#[test]
fn strings_are_decoded_only_where_no_text_is_expected() {
    let flow = flow(&edited(&case("llm-stringified-arguments.json")));
    assert!(
        flow.contains("exclusiveGateway [1, 2] | branch true: | Pluck | branch false: goto gateway | join"),
        "{flow}"
    );
}

#[test]
fn blank_optional_fields_are_absent_unless_clearing_is_all_that_is_asked() {
    let editor = edited(&case("llm-blank-optionals.json"));
    let start: FlowNode = editor.model().find("start").unwrap().cast().unwrap();
    let order = std::iter::successors(Some(start), |node| node.outgoing().first()?.target());
    assert_eq!(order.filter_map(|node| node.id()).collect::<Vec<_>>(), ["start", "mix", "calc", "sieve", "end"]);

    let update = |fields: &str| {
        format!(r#"{{"function": "update_element", "arguments": {{"new_element": {{"id": "mix", {fields}}}}}}}"#)
    };
    let is_documented = |editor: Editor| editor.model().find("mix").unwrap().documentation().is_some();
    assert!(is_documented(edited(&update(r#""label": "Stir", "documentation": """#))));
    assert!(!is_documented(edited(&update(r#""documentation": """#))));
}

#[test]
fn unusable_ids_are_mapped_to_distinct_ones_and_that_is_told() {
    let (editor, answer) = reply_to(Model::new(), &case("llm-unusable-ids.json"));
    assert_eq!(answer.notes().len(), 3);
    assert!(
        flow(&editor).contains("Tune string | Tune again | exclusiveGateway In tune? | branch No: goto Tune string")
    );
    assert_eq!(label(&editor, "tune_string"), "Tune again");
}

#[test]
fn a_cut_off_reply_is_refused_whatever_the_server_says() {
    let outcome = ask(&script([0; 3].map(|_| case("llm-truncated.txt"))), &mut checked(Model::new()), "do it");
    assert!(matches!(outcome, Err(AssistantError::Unusable { last: Rejection::CutOff, .. })));
}

#[test]
fn markup_survives_and_control_characters_go_with_a_note() {
    let (editor, answer) = reply_to(Model::new(), &case("llm-label-characters.json"));
    let again = checked(bpmn_xml::read(&bpmn_xml::write(editor.model())).unwrap());
    assert_eq!(
        [label(&again, "start"), label(&again, "tally")],
        ["Nuts & bolts <5 mm, \"loose\" ]]> 🔩", "Tally bins"]
    );
    assert!(answer.notes()[0].contains("control characters"));
}
