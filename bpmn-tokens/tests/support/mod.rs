//! A short notation for small models.

use bpmn_ir::Model;

/// Reads the body of a process, or of a document if it has a process. `[a b c]` stands for the flows `a-b` and `b-c`.
pub fn model(body: &str) -> Model {
    let mut xml = String::new();
    for (at, piece) in body.split(['[', ']']).enumerate() {
        if at % 2 == 0 {
            xml += piece;
            continue;
        }
        for ends in piece.split(' ').collect::<Vec<_>>().windows(2) {
            xml += &format!("<sequenceFlow id='{0}-{1}' sourceRef='{0}' targetRef='{1}'/>", ends[0], ends[1]);
        }
    }
    if !xml.contains("<process") {
        xml = format!("<process id='p'>{xml}</process>");
    }
    bpmn_xml::read_str(&format!("<definitions xmlns='http://www.omg.org/spec/BPMN/20100524/MODEL'>{xml}</definitions>"))
        .unwrap()
}
