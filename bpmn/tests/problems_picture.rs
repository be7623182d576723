//! The picture of a model's problems.
#![cfg(feature = "render")]

use bpmn::ir::{Model, Problem, RunStep, Severity};
use bpmn::render::Renderer;

const RED: &str = "#c62828";
const AMBER: &str = "#b86e00";
const BLUE: &str = "#1565c0";

fn undrawn() -> Model {
    bpmn::xml::read_str(
        "<definitions xmlns='http://www.omg.org/spec/BPMN/20100524/MODEL'><process id='p'>
           <startEvent id='start'><timerEventDefinition id='timer'/></startEvent>
           <task id='a'/><task id='b'/><task id='c'/>
           <sequenceFlow id='f1' sourceRef='start' targetRef='a'/><sequenceFlow id='f2' sourceRef='a' targetRef='b'/>
         </process></definitions>",
    )
    .unwrap()
}

fn problem(model: &Model, id: &str, severity: Severity) -> Problem {
    Problem::new("own", severity, model.find(id).unwrap(), "it is wrong")
}

fn svg(model: &Model, problems: &[Problem]) -> String {
    let picture = bpmn::problems_picture(model, problems, &Renderer::new()).unwrap();
    assert!(picture.notes().is_empty(), "{:?}", picture.notes());
    picture.svg()
}

fn colors(svg: &str, id: &str) -> Vec<&'static str> {
    let (_, from) = svg.split_once(&format!("data-element-id=\"{id}\"")).unwrap();
    let own = from.split("</g>").next().unwrap();
    [RED, AMBER, BLUE].into_iter().filter(|color| own.contains(color)).collect()
}

#[test]
fn each_element_takes_its_gravest_mark() {
    let model = undrawn();
    let run = vec![RunStep::new("it runs", ["f1", "a", "f2", "b"].map(|id| model.find(id).unwrap()))];
    let problems = [
        problem(&model, "b", Severity::Warning),
        problem(&model, "b", Severity::Error).with_run(run),
        problem(&model, "timer", Severity::Warning),
    ];
    let svg = svg(&model, &problems);
    for (id, expected) in [("b", &[RED][..]), ("start", &[AMBER]), ("a", &[BLUE]), ("f2", &[BLUE]), ("c", &[])] {
        assert_eq!(colors(&svg, id), expected, "{id}");
    }
    assert!(svg.contains(">Error<") && svg.contains(">The run that shows it<") && !svg.contains(">Involved<"));
}

#[test]
fn only_diagrams_with_a_mark_are_shown() {
    let diagram = |id: &str| {
        format!(
            "<di:BPMNDiagram><di:BPMNPlane bpmnElement='p{id}'><di:BPMNShape bpmnElement='{id}'>
               <dc:Bounds x='0' y='0' width='100' height='80'/></di:BPMNShape></di:BPMNPlane></di:BPMNDiagram>"
        )
    };
    let ids = ["a", "b", "c"];
    let model = bpmn::xml::read_str(&format!(
        "<definitions xmlns='http://www.omg.org/spec/BPMN/20100524/MODEL'
           xmlns:di='http://www.omg.org/spec/BPMN/20100524/DI' xmlns:dc='http://www.omg.org/spec/DD/20100524/DC'>
           {}{}</definitions>",
        ids.map(|id| format!("<process id='p{id}'><task id='{id}'/></process>")).concat(),
        ids.map(diagram).concat()
    ))
    .unwrap();
    let svg = svg(&model, &[problem(&model, "b", Severity::Error), problem(&model, "c", Severity::Warning)]);
    assert_eq!((colors(&svg, "b"), colors(&svg, "c")), (vec![RED], vec![AMBER]));
    assert!(!svg.contains("data-element-id=\"a\""));
}

#[test]
fn a_model_without_problems_says_so() {
    let svg = svg(&undrawn(), &[]);
    assert!(svg.contains(">No problems<") && !svg.contains("bpmn-highlighted"));
}

#[test]
fn a_drawing_with_nothing_to_show_is_laid_out_in_memory() {
    let order = include_str!("../../examples/order.bpmn");
    let flat = bpmn::xml::read_str(&order.replace(" height=\"", " height=\"0\" was=\"")).unwrap();
    assert!(bpmn::picture(&flat, &bpmn::render::Renderer::new()).unwrap().shows("pack"));
    let nodes_flat = ["80", "50", "36"]
        .into_iter()
        .fold(order.to_owned(), |xml, height| xml.replace(&format!(" height=\"{height}\""), " height=\"0\""));
    let only_pools = bpmn::xml::read_str(&nodes_flat).unwrap();
    assert!(bpmn::picture(&only_pools, &bpmn::render::Renderer::new()).unwrap().shows("pack"));
}
