//! The Rust in the manual, word for word, with what it takes for granted. `manual.rs` holds the two together.
#![expect(unused_variables, clippy::print_stdout, clippy::print_stderr, reason = "as the manual has it")]

use bpmn::agentic::{Crew, Job, Variables};
use bpmn::assistant::{Assistant, Conversation};
use bpmn::ir::Model;
use bpmn::llm::{Fallback, Headroom, Provider, Recorder, Replay, Retry, Scripted};
use bpmn::{edit as bpmn_edit, layout as bpmn_layout};

type Outcome = Result<(), Box<dyn std::error::Error>>;

const ORDER: &str = include_str!("../../examples/order.bpmn");
const BATCH: &str = include_str!("../../examples/notify-sales.json");

fn order() -> Model {
    bpmn::xml::read_str(ORDER).unwrap()
}

#[test]
#[rustfmt::skip]
fn a_first_edit() -> Outcome {
    let bytes = ORDER.as_bytes();
    use bpmn::edit::AddElement;
    use bpmn::ir::{Kind, outline::Step};

    let mut editor = bpmn::editor(bpmn::xml::read(bytes)?);
    let notify = Step::new(Kind::SendTask).with_label("Notify sales");
    let outcome = editor.apply(&[AddElement::new(notify).after("check").into()])?;
    println!("{}", outcome.report());
    let edited = bpmn::xml::write(editor.model());
    assert!(String::from_utf8(edited)?.contains("Notify sales"));
    Ok(())
}

#[test]
fn a_job() -> Outcome {
    let model = bpmn::xml::read_str(include_str!("../../testdata/formats/1/compiled.bpmn"))?;
    let (crew, step_id, variables) = (Crew::new(Scripted::new().with_text("bug")), "label", Variables::new());
    pollster::block_on(async {
        let job = Job::of(model.find(step_id)?)?.ok_or("not an agent's step")?;
        let (new_variables, record) = crew.perform(&job, &variables).await;
        assert_eq!(new_variables["label_result"], "bug");
        Ok(())
    })
}

#[test]
#[rustfmt::skip]
fn a_request() -> Outcome {
    let provider = Scripted::new().with_text(BATCH);
    let (mut editor, mut conversation) = (bpmn::editor(order()), Conversation::new());
    pollster::block_on(async {
        let assistant = Assistant::new(provider);
        let answer = assistant
            .request(&mut editor, "after the credit check, notify sales")
            .with_conversation(&mut conversation)
            .with_listener(|progress| println!("{progress:?}"))
            .await?;
        if let Some(proposal) = answer.proposal() {
            let preview = editor.preview(proposal)?; // to draw or compare
            editor.accept(proposal)?;                // or drop it
        }
        assert!(bpmn::xml::write_string(editor.model()).contains("Notify sales"));
        Ok(())
    })
}

#[test]
fn a_script() {
    let model = Scripted::new().with_text("not JSON").with_text(r#"{"message": "Nothing to do."}"#);
    let assistant = Assistant::new(model.clone());
    // After an edit, `model.requests()` has both calls and `model.remaining()` is 0.
    pollster::block_on(assistant.request(&mut bpmn::editor(order()), "Change nothing").send()).unwrap();
    assert_eq!((model.requests().len(), model.remaining()), (2, 0));
}

#[test]
fn wrappers() {
    let (mine, spare) = (Scripted::new(), Scripted::new().with_text(r#"{"message": "Nothing to do."}"#));
    let provider = mine.wrap(Retry::new()).wrap(Fallback::to(spare)).wrap(Headroom::default());
    let assistant = Assistant::new(provider).with_max_output_tokens(4096);
    pollster::block_on(assistant.request(&mut bpmn::editor(order()), "Change nothing").send()).unwrap();
}

#[test]
fn a_recording() -> Outcome {
    let provider = Scripted::new();
    let recorder = Recorder::new(provider);
    // Make the calls through `recorder.clone()`, then:
    let saved = serde_json::to_string(&recorder.cassette())?;
    let replay = Replay::new(serde_json::from_str(&saved)?);
    assert_eq!(replay.remaining(), 0);
    Ok(())
}

#[test]
fn a_policy() -> Outcome {
    let model = bpmn::xml::read_str(&ORDER.replace("chased", "1chased"))?;
    use bpmn::ir::{Policy, Severity};

    let policy =
        Policy::new().with_severity("unreachable", Severity::Error).ignoring_at("illegal-id", "legacy_process");
    let mut editor = bpmn::editor(model).with_policy(policy);
    for problem in editor.check_with_fixes() {
        println!("{problem}");
    }
    let (applied, outcome) = editor.fix_all()?;
    assert_eq!((applied.len(), editor.check()), (2, vec![]));
    Ok(())
}

#[test]
#[rustfmt::skip]
fn a_check() -> Outcome {
    let model = bpmn::xml::read_str(&ORDER.replace("Check credit", "TODO"))?;
    use bpmn::ir::{Check, Fix, Model, Problem, Severity, Task};

    struct NoTodo;

    impl Check for NoTodo {
        fn check(&self, model: &Model) -> Vec<Problem> {
            let open = model.all::<Task>().filter(|task| task.label() == Some("TODO"));
            open.map(|task| Problem::new("no-todo", Severity::Error, task.element(), format!("{task} is a placeholder")))
                .collect()
        }

        fn fixes(&self, _: &Model, problem: &Problem) -> Vec<Fix> {
            let arguments = bpmn::ir::serde_json::json!({"element_id": problem.elements().first()});
            vec![Fix::new("delete it").with_operation("delete_element", arguments)]
        }
    }

    let editor = bpmn::editor(model).with_check(NoTodo);
    assert_eq!(editor.check_with_fixes()[0].fixes()[0].title(), "delete it");
    Ok(())
}

#[test]
fn a_layout() -> Outcome {
    let model = order();
    let mut editor = bpmn_edit::Editor::new(model).with_layout(bpmn_layout::AutoLayout::new());
    editor.apply(&editor.parse_batch(BATCH)?)?;
    assert_eq!(editor.model().find("Activity_1")?.shapes().count(), 1);

    let mut model = bpmn::xml::read_str(&ORDER.replace("<bpmn:startEvent", "<bpmn:task id='new'/><bpmn:startEvent"))?;
    let mut tx = model.transaction();
    bpmn_layout::AutoLayout::new().complete(&mut tx)?;
    for note in tx.commit().notes() {
        eprintln!("{note}");
    }
    assert_eq!(model.find("new")?.shapes().count(), 1);
    Ok(())
}

#[test]
fn a_picture() -> Outcome {
    let (model, folder) = (order(), tempfile::TempDir::new()?);
    std::env::set_current_dir(&folder)?;
    use bpmn::render::{Color, Highlight, Renderer};

    let running = Highlight::tint(Color::BLUE).with_legend("Running");
    let picture = bpmn::picture(&model, &Renderer::new().with_highlight(["pack"], running))?;
    std::fs::write("order.svg", picture.svg())?;
    std::fs::write("order.png", picture.png(2.0)?.bytes())?; // with the feature `png`
    assert!(std::fs::read_to_string("order.svg")?.contains("Running"));
    Ok(())
}

#[cfg(feature = "local")]
#[expect(dead_code, reason = "it needs a model")]
fn the_built_in_model() {
    use bpmn::assistant::Assistant;
    use bpmn::local::Local;

    let model = Local::new("/var/cache/my-app").with_listener(|event| eprintln!("{event:?}"));
    let assistant = Assistant::new(model);
}

#[expect(dead_code, reason = "it needs a model")]
#[rustfmt::skip]
mod a_server {
    use bpmn::llm as bpmn_llm;

    use bpmn_llm::{Compatible, Message, Provider, ProviderError, Request};

    fn main() -> Result<(), ProviderError> {
        let provider = Compatible::new("http://localhost:8080/v1", "SmolLM3-3B")?;
        let request = Request::new(vec![Message::user("Name three steps of an order process.")]);
        let response = pollster::block_on(provider.complete(&request))?;
        println!("{}", response.text());
        Ok(())
    }
}
