//! Runs the examples on each rule's page: the wrong one must give exactly the findings shown, and the right one none.

use std::path::Path;

use bpmn_ir::Check;

fn findings(inside: &str) -> String {
    let open = r#"<definitions xmlns="http://www.omg.org/spec/BPMN/20100524/MODEL"><process id="order">"#;
    let model = bpmn_xml::read_str(&format!("{open}\n{inside}</process></definitions>")).unwrap();
    bpmn_validate::Rules::new().check(&model).iter().map(|problem| format!("{problem}\n")).collect()
}

#[test]
fn every_rule_has_a_page_whose_examples_hold() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR"));
    let files = root.join("src/rules").read_dir().unwrap().map(|entry| entry.unwrap().path());
    let rules: Vec<_> = files
        .map(|path| path.file_stem().unwrap().to_string_lossy().replace('_', "-"))
        .filter(|name| name != "mod")
        .collect();
    assert_eq!(rules.len(), root.join("../docs/rules").read_dir().unwrap().count());
    for rule in rules {
        let page =
            std::fs::read_to_string(root.join(format!("../docs/rules/{rule}.md"))).unwrap().replace("\r\n", "\n");
        let blocks: Vec<_> =
            page.split("```").skip(1).step_by(2).map(|block| block.split_once('\n').unwrap().1).collect();
        let [wrong, shown, right] = blocks[..] else {
            panic!("{rule} needs a wrong example, its findings and a right one")
        };
        assert!(shown.contains(&format!("[{rule}]")));
        assert_eq!(findings(wrong), shown);
        assert_eq!(findings(right), "");
    }
}

#[test]
fn one_cause_gives_one_finding() {
    let cut_loop = "<startEvent id='s'/><task id='a'/><task id='b'/>
        <sequenceFlow sourceRef='a' targetRef='b'/><sequenceFlow sourceRef='b' targetRef='a'/>";
    assert_eq!(findings(cut_loop).lines().count(), 1);
    let broken_source = "<startEvent id='s'/><task id='a'/><sequenceFlow sourceRef='z' targetRef='a'/>";
    assert!(
        findings(broken_source).starts_with("error[unresolved-reference]")
            && findings(broken_source).lines().count() == 1
    );
}
