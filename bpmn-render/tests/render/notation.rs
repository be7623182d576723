//! Each element has its own notation.

use std::collections::HashSet;

use crate::support::*;

fn alone(tag: &str, attributes: &str, inside: &str) -> bpmn_render::Picture {
    render(&process(&format!("<{tag} id='e' {attributes}>{inside}</{tag}>"), &shape("e", 0, "isMarkerVisible='true'")))
}

#[test]
fn shapes_have_their_icons_and_markers() {
    let two = "<messageEventDefinition/><signalEventDefinition/>";
    for (tag, attributes, inside, markers) in [
        ("task", "", "", ""),
        ("userTask", "", "<standardLoopCharacteristics/>", "user loop"),
        ("serviceTask", "", "<multiInstanceLoopCharacteristics/>", "service parallel"),
        ("sendTask", "", "<multiInstanceLoopCharacteristics isSequential='true'/>", "send sequential"),
        ("receiveTask", "isForCompensation='true'", "", "receive compensation"),
        ("receiveTask", "instantiate='true'", "", "instantiating"),
        ("manualTask", "", "", "manual"),
        ("scriptTask", "", "", "script"),
        ("businessRuleTask", "", "", "business-rule"),
        ("callActivity", "", "", "collapsed"),
        ("adHocSubProcess", "", "", "collapsed ad-hoc"),
        (
            "subProcess",
            "triggeredByEvent='true'",
            "<startEvent><timerEventDefinition/></startEvent>",
            "timer collapsed",
        ),
        ("exclusiveGateway", "", "", "exclusive"),
        ("parallelGateway", "", "", "parallel"),
        ("inclusiveGateway", "", "", "inclusive"),
        ("complexGateway", "", "", "complex"),
        ("eventBasedGateway", "", "", "event-based"),
        ("eventBasedGateway", "instantiate='true'", "", "instantiating"),
        ("eventBasedGateway", "eventGatewayType='Parallel'", "", "parallel-event-based"),
        ("startEvent", "", two, "multiple"),
        ("startEvent", "parallelMultiple='true'", two, "parallel-multiple"),
        ("dataObject", "isCollection='true'", "", "collection"),
        ("dataInput", "", "", "input"),
        ("dataOutput", "isCollection='true'", "", "output collection"),
        ("participant", "", "<participantMultiplicity maximum='3'/>", "multiplicity"),
        ("subChoreography", "loopType='Standard'", "", "loop collapsed"),
        ("subConversation", "", "", "collapsed"),
    ] {
        assert_eq!(
            values(&alone(tag, attributes, inside), "e", "data-marker").join(" "),
            markers,
            "{tag} {attributes}"
        );
    }
}

#[test]
fn triggers_differ_and_are_filled_when_thrown() {
    let all = "message timer signal conditional error escalation compensate cancel link terminate";
    let figure = |name| values(&alone("boundaryEvent", "", &format!("<{name}EventDefinition/>")), "e", "d");
    assert_eq!(all.split(' ').map(figure).filter(|paths| !paths.is_empty()).collect::<HashSet<_>>().len(), 10);
    let fill = |tag| values(&alone(tag, "", "<signalEventDefinition/>"), "e", "fill").pop().unwrap();
    assert_eq!([fill("intermediateCatchEvent"), fill("intermediateThrowEvent")], ["#ffffff", "#20242c"]);
}

#[test]
fn borders_tell_kinds_apart() {
    let dashed = |tag, attributes| values(&alone(tag, attributes, ""), "e", "stroke-dasharray").len();
    assert_eq!([dashed("boundaryEvent", ""), dashed("boundaryEvent", "cancelActivity='false'")], [0, 2]);
    assert_eq!([dashed("startEvent", "isInterrupting='false'"), dashed("subProcess", "triggeredByEvent='1'")], [1, 1]);
    assert_eq!(values(&alone("transaction", "", ""), "e", "rx").len(), 2);
    assert_eq!(values(&alone("callActivity", "", ""), "e", "stroke-width")[0], "4.5");
}

#[test]
fn lines_have_their_ends() {
    let condition = "<conditionExpression>x</conditionExpression>";
    for (line, markers) in [
        ("<sequenceFlow id='usual' sourceRef='t'/>", "arrow default"),
        (&format!("<sequenceFlow id='f' sourceRef='t'>{condition}</sequenceFlow>"), "arrow conditional"),
        (&format!("<sequenceFlow id='f' sourceRef='g'>{condition}</sequenceFlow>"), "arrow"),
        ("<messageFlow id='f' messageRef='m'/>", "origin arrow message"),
        ("<association id='f'/>", ""),
        ("<association id='f' associationDirection='Both'/>", "arrow arrow"),
    ] {
        let id = line.split('\'').nth(1).unwrap();
        let elements = format!("<task id='t' default='usual'/><exclusiveGateway id='g'/><message id='m'/>{line}");
        let picture = render(&process(&elements, &(shape("t", 0, "") + &edge(id, 100.0, 200.0))));
        assert_eq!(values(&picture, id, "data-marker").join(" "), markers, "{line}");
    }
}

#[test]
fn a_pools_name_runs_along_its_header() {
    let turned = |attributes, direction| {
        let pool = format!("<participant id='e' name='Shop' {attributes}/>");
        !values(&render(&process(&pool, &shape("e", 0, direction))), "e", "transform").is_empty()
    };
    assert!(turned("processRef='p'", "") && turned("", "isHorizontal='false'"));
    assert!(!turned("processRef='p'", "isHorizontal='false'") && !turned("", ""));
}

#[test]
fn data_shows_its_state() {
    assert_eq!(lines(&alone("dataStoreReference", "name='Bill'", "<dataState name='paid'/>"), "e"), ["Bill", "[paid]"]);
}

#[test]
fn a_name_keeps_clear_of_the_icon() {
    let first_baseline =
        |tag| values(&alone(tag, "name='Approve the&#10;bill&#10;right now'", ""), "e", "y")[1].clone();
    assert_eq!([first_baseline("task"), first_baseline("userTask")], ["29.56", "35.16"]);
}

#[test]
fn containers_are_behind_their_contents_and_hide_them_when_collapsed() {
    let with = |state| {
        let elements = "<subProcess id='s'><task id='t'/><dataInputAssociation id='d'/></subProcess>";
        render(&process(elements, &(shape("t", 10, "") + &shape("s", 0, state) + &edge("d", -50.0, 0.0))))
    };
    let (open, closed) = (with("isExpanded='true'").svg(), with("isExpanded='false'"));
    assert!(open.find("id=\"s\"").unwrap() < open.find("id=\"t\"").unwrap());
    assert_eq!(["s", "d", "t"].map(|id| closed.shows(id)), [true, true, false]);
}

#[test]
fn colours_come_from_both_namespaces() {
    let colours = "bioc:stroke='rgb(1, 2, 3)' bioc:fill='red' color:background-color='#AbC'";
    let picture = render(&process("<task id='t' name='T'/>", &shape("t", 0, colours)));
    assert_eq!(values(&picture, "t", "stroke"), ["#010203"]);
    assert_eq!(values(&picture, "t", "fill"), ["#aabbcc", "#010203"]);
}

#[test]
fn a_choreography_activitys_name_is_below_its_bands() {
    let band = "<b:BPMNShape bpmnElement='who' choreographyActivityShape='s' participantBandKind='top_non_initiating'>
        <dc:Bounds x='0' y='0' width='100' height='30'/></b:BPMNShape>";
    let elements = "<participant id='who' name='Buyer'/><subChoreography id='c' name='Deal'/>";
    let picture = render(&process(elements, &(shape("c", 0, "id='s' isExpanded='true'") + band)));
    assert_eq!(values(&picture, "c", "y"), ["0", "46.16"]);
    assert_eq!(values(&picture, "who", "fill")[0], "#d4d6da");
}

#[test]
fn a_label_wraps_in_its_saved_box_but_keeps_words_whole() {
    let within = |name, width| {
        let label = format!("<b:BPMNLabel><dc:Bounds x='9' y='90' width='{width}' height='27'/></b:BPMNLabel></b:");
        let drawing = shape("e", 0, "").replace("</b:", &label);
        lines(&render(&process(&format!("<endEvent id='e' name='{name}'/>"), &drawing)), "e")
    };
    assert_eq!(within("Bill is paid", 30), ["Bill is", "paid"]);
    assert_eq!(within("Rechnungseingangsbuch", 30), ["Rechnungseingangsbuch"]);
}

#[test]
fn a_label_has_its_files_style_and_its_scripts_direction() {
    let styled = shape("t", 0, "").replace("</b:BPMNShape>", "<b:BPMNLabel labelStyle='loud'/></b:BPMNShape>");
    let style = "<b:BPMNLabelStyle id='loud'><dc:Font size='18' isBold='true' isItalic='true'/></b:BPMNLabelStyle>";
    let drawing =
        diagram("p", &(styled + &shape("u", 200, ""))).replace("</b:BPMNPlane>", &format!("</b:BPMNPlane>{style}"));
    let picture = render(&file(&format!(
        "<process id='p'><task id='t' name='Lock'/><task id='u' name='שלח PDF?'/></process>{drawing}"
    )));
    assert_eq!(
        ["font-size", "font-weight", "font-style"].map(|name| values(&picture, "t", name).concat()),
        ["18", "bold", "italic"]
    );
    assert_eq!([lines(&picture, "t"), lines(&picture, "u")].concat(), ["Lock", "\u{202b}שלח PDF?\u{202c}"]);
}
