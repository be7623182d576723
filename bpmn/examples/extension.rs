//! An extension of one's own: what an activity costs, kept in a vendor attribute.

use bpmn::ir::outline::Outline;
use bpmn::ir::{Activity, Anchor, Brief, Check, Decoration, Element, Extension, Extensions, Handle, Model, ModelError};
use bpmn::ir::{Problem, Severity, Transaction};
use serde_json::{Value, json};

struct Cost;

fn cost(element: Element<'_>) -> Option<u64> {
    element.attribute_in(Cost.namespace(), "euros")?.parse().ok()
}

impl Extension for Cost {
    fn namespace(&self) -> &str {
        "urn:example:cost"
    }

    fn key(&self) -> &str {
        "cost"
    }

    fn schema(&self) -> Value {
        json!({"type": "integer", "minimum": 0, "description": "What one run of an activity costs, in euros."})
    }

    fn read(&self, element: Element<'_>) -> Option<Value> {
        cost(element).map(Value::from)
    }

    fn write(&self, tx: &mut Transaction<'_>, element: Handle, value: &Value) -> Result<(), ModelError> {
        tx.view::<Activity<'_>>(element)?;
        tx.set_attribute_in(
            element,
            self.namespace(),
            "euros",
            value.as_u64().map(|euros| euros.to_string()).as_deref(),
        )
    }

    fn brief(&self, element: Element<'_>) -> Option<String> {
        cost(element).map(|euros| format!("costs {euros} €"))
    }

    fn checks(&self) -> Vec<Box<dyn Check>> {
        vec![Box::new(Cost)]
    }

    fn decorations(&self, element: Element<'_>) -> Vec<Decoration> {
        cost(element)
            .map(|euros| Decoration::new(Anchor::TopRight, 36.0, 14.0).with_text(format!("{euros} €")))
            .into_iter()
            .collect()
    }
}

impl Check for Cost {
    fn check(&self, model: &Model) -> Vec<Problem> {
        let dear = model.all::<Element<'_>>().filter(|&element| cost(element) > Some(1000));
        dear.map(|element| Problem::new("too-dear", Severity::Error, element, format!("{element} costs over 1000 €")))
            .collect()
    }
}

fn editor() -> Result<bpmn::edit::Editor, ModelError> {
    let extensions = Extensions::new().with(Cost);
    let outline = Outline::parse(r#"[{"type": "task", "id": "ship", "label": "Ship", "cost": 7}]"#, &extensions)?;
    Ok(bpmn::editor(outline.to_model(&extensions)?).with_extensions(extensions))
}

#[allow(clippy::print_stdout, reason = "an example shows its result")]
fn main() -> Result<(), Box<dyn std::error::Error>> {
    let mut editor = editor()?;
    editor.call_tool("update_element", &json!({"new_element": {"id": "ship", "cost": 9}}))?;
    print!("{}{}", Brief::of(editor.model(), editor.extensions())?, bpmn::xml::write_string(editor.model()));
    Ok(())
}

#[test]
fn it_shows_in_file_outline_brief_and_schemas() {
    use bpmn::edit::{SchemaStyle, Tool};
    let editor = editor().unwrap();
    let (xml, extensions) = (bpmn::xml::write_string(editor.model()), editor.extensions());
    assert!(xml.contains(r#"cost:euros="7""#) && xml.contains(r#"xmlns:cost="urn:example:cost""#), "{xml}");
    let model = bpmn::xml::read_str(&xml).unwrap();
    assert_eq!(json!(Outline::of(&model, extensions).unwrap().0)["process"][0]["cost"], 7);
    assert_eq!(Brief::of(&model, extensions).unwrap().to_string(), "ship task \"Ship\" costs 7 €\n");
    assert_eq!(
        Tool::all(SchemaStyle::Flat, extensions)[0].parameters()["properties"]["element"]["properties"]["cost"],
        Cost.schema()
    );
    assert_eq!(Cost.decorations(model.find("ship").unwrap())[0].text().unwrap().0, "7 €");
}

#[test]
fn its_schema_and_its_check_guard_edits() {
    let mut editor = editor().unwrap();
    let mut set =
        |cost: Value| editor.call_tool("update_element", &json!({"new_element": {"id": "ship", "cost": cost}}));
    assert!(set(json!("much")).unwrap_err().to_string().contains("new_element.cost: expected an integer"));
    assert!(set(json!(2000)).unwrap_err().to_string().contains("error[too-dear]"));
    set(Value::Null).unwrap();
    assert_eq!(cost(editor.model().find("ship").unwrap()), None);
    assert!(Outline::parse(r#"[{"type": "task", "cost": 7}]"#, &Extensions::new()).is_err());
}
