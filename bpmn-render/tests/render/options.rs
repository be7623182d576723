//! What a host can ask for.

use bpmn_ir::{Anchor, Decoration, Element, Extension, Extensions, Handle, Model, ModelError, Transaction};
use bpmn_render::{Color, Highlight, Picture, RenderError, Renderer};
use serde_json::Value;

use crate::support::*;

/// The diagram of the sub-process comes first in the file.
fn nested() -> Model {
    let elements = "<process id='p'><task id='a'/><subProcess id='s'><task id='inner'/></subProcess></process>";
    let (inner, outer) = (shape("inner", 0, ""), shape("a", 0, "") + &shape("s", 500, ""));
    file(&format!("{elements}{}{}", diagram("s", &inner), diagram("p", &outer)))
}

#[test]
fn any_diagram_can_be_picked() {
    let main = render(&nested());
    assert!(main.shows("a") && !main.shows("inner"));
    assert_eq!(notes(&main), ["of 2 diagrams, only that of process (p) is shown"]);
    let pick = |which| Renderer::new().with_diagram(which).render(&nested());
    assert!(pick("s").unwrap().shows("inner") && pick("1").unwrap().shows("inner"));
    let choices = "there is no diagram `0`; pick one of 1 for sub-process (s), 2 for process (p)";
    assert_eq!(pick("0").unwrap_err().to_string(), choices);
}

#[test]
fn a_diagram_is_picked_by_its_name_however_that_is_typed() {
    let mut model = nested();
    let inner = model.diagrams().next().unwrap().handle();
    let mut tx = model.transaction();
    tx.set_attribute(inner, "name", Some("Übersicht")).unwrap();
    tx.commit();
    assert!(Renderer::new().with_diagram("u\u{308}bersicht").render(&model).unwrap().shows("inner"));
}

#[test]
fn a_crop_finds_its_diagram_and_leaves_the_rest_out() {
    let crop = |id| Renderer::new().with_crop([id]).render(&nested());
    let picture = crop("s").unwrap();
    assert!(picture.svg().contains("viewBox=\"480 -20 140 120\"") && !picture.shows("a"));
    assert!(crop("inner").unwrap().shows("inner"));
    assert_eq!(crop("nope"), Err(RenderError::NothingSelected(vec!["nope".into()])));
}

#[test]
fn highlights_have_styles_and_one_legend() {
    let renderer = Renderer::new()
        .with_highlight(["a"], Highlight::tint(Color::rgb(0, 0, 255)).with_badge('!').with_legend("Late"))
        .with_highlight(["s", "nope"], Highlight::glow(Color::rgb(255, 0, 0)));
    let picture = renderer.render(&nested()).unwrap();
    assert_eq!(values(&picture, "a", "stroke")[..2], ["#0000ff", "#0000ff"]);
    assert_eq!(values(&picture, "s", "stroke")[..2], ["#ff0000", "#20242c"]);
    assert_eq!(lines(&picture, "a"), ["!"]);
    assert_eq!(picture.notes()[1].id(), Some("nope"));
    assert_eq!(picture, renderer.render(&nested()).unwrap());

    let both = Picture::stack([("One", picture.clone()), ("Two", picture)]);
    assert_eq!((both.svg().matches(">Late<").count(), lines(&both, "a").len()), (1, 2));
}

struct Stamp;

impl Extension for Stamp {
    fn namespace(&self) -> &str {
        "urn:stamp"
    }

    fn key(&self) -> &str {
        "stamp"
    }

    fn schema(&self) -> Value {
        Value::Bool(true)
    }

    fn read(&self, _: Element<'_>) -> Option<Value> {
        None
    }

    fn write(&self, _: &mut Transaction<'_>, _: Handle, _: &Value) -> Result<(), ModelError> {
        Ok(())
    }

    fn decorations(&self, _: Element<'_>) -> Vec<Decoration> {
        let stamp = Decoration::new(Anchor::TopRight, 10.0, 10.0);
        vec![stamp.clone().with_path("M0 0h10"), stamp.clone().with_text("A"), stamp.with_path("\"/><g")]
    }
}

#[test]
fn decorations_stand_side_by_side() {
    let model = process("<task id='a'/>", &shape("a", 0, ""));
    let picture = Renderer::new().with_extensions(Extensions::new().with(Stamp)).render(&model).unwrap();
    assert_eq!(values(&picture, "a", "transform"), ["translate(86,4)", "translate(72,4)"]);
    assert_eq!([values(&picture, "a", "d"), lines(&picture, "a")], [["M0 0h10"], ["A"]]);
    assert!(notes(&picture)[0].contains("by `stamp` is left out"));
}
