//! Small files, and questions about their pictures.

use bpmn_ir::Model;
use bpmn_render::{Picture, Renderer};
use roxmltree::{Document, Node};

pub fn file(inside: &str) -> Model {
    bpmn_xml::read_str(&format!(
        "<definitions xmlns='http://www.omg.org/spec/BPMN/20100524/MODEL'
           xmlns:b='http://www.omg.org/spec/BPMN/20100524/DI' xmlns:dc='http://www.omg.org/spec/DD/20100524/DC'
           xmlns:di='http://www.omg.org/spec/DD/20100524/DI' xmlns:bioc='http://bpmn.io/schema/bpmn/biocolor/1.0'
           xmlns:color='http://www.omg.org/spec/BPMN/non-normative/color/1.0'>{inside}</definitions>"
    ))
    .unwrap()
}

pub fn diagram(subject: &str, drawing: &str) -> String {
    format!("<b:BPMNDiagram><b:BPMNPlane bpmnElement='{subject}'>{drawing}</b:BPMNPlane></b:BPMNDiagram>")
}

pub fn process(elements: &str, drawing: &str) -> Model {
    file(&format!("<process id='p'>{elements}</process>{}", diagram("p", drawing)))
}

/// A shape 100 by 80 at the top.
pub fn shape(id: &str, x: impl std::fmt::Display, attributes: &str) -> String {
    format!(
        "<b:BPMNShape bpmnElement='{id}' {attributes}><dc:Bounds x='{x}' y='0' width='100' height='80'/></b:BPMNShape>"
    )
}

pub fn edge(id: &str, from: f64, to: f64) -> String {
    format!(
        "<b:BPMNEdge bpmnElement='{id}'><di:waypoint x='{from}' y='40'/><di:waypoint x='{to}' y='40'/></b:BPMNEdge>"
    )
}

pub fn render(model: &Model) -> Picture {
    Renderer::new().render(model).unwrap()
}

fn ask(picture: &Picture, id: &str, answer: impl Fn(Node<'_, '_>) -> Option<String>) -> Vec<String> {
    let svg = picture.svg();
    let document = Document::parse(&svg).unwrap();
    let is_own =
        |node: &Node<'_, '_>| node.attribute("data-element-id").or(node.attribute("data-label-for")) == Some(id);
    document.descendants().filter(is_own).flat_map(|group| group.descendants()).filter_map(answer).collect()
}

/// Each value of an attribute in the SVG of one element.
pub fn values(picture: &Picture, id: &str, attribute: &str) -> Vec<String> {
    ask(picture, id, |node| node.attribute(attribute).map(str::to_owned))
}

pub fn lines(picture: &Picture, id: &str) -> Vec<String> {
    ask(picture, id, |node| node.text().filter(|_| node.is_text()).map(str::to_owned))
}

pub fn notes(picture: &Picture) -> Vec<String> {
    picture.notes().iter().map(ToString::to_string).collect()
}
