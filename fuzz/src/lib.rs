//! What must hold for any bytes, in each place where the crates parse some. A function panics if it does not.

mod stream;

use bpmn::agentic::{Agentic, Compiler, Governance, Trust};
use bpmn::api::Options;
use bpmn::assistant::{Assistant, Style};
use bpmn::edit::Editor;
use bpmn::ir::outline::Outline;
use bpmn::ir::{Brief, Check, Extensions, Model};
use bpmn::layout::AutoLayout;
use bpmn::llm::{Capabilities, Scripted};
use bpmn::render::Renderer;
use bpmn::validate::{Config, Rules};
use bpmn::xml;
pub use stream::stream;

const ORDER: &[u8] = include_bytes!("../inputs/bpmn/order.bpmn");

fn extensions() -> Extensions {
    Options::new().extensions().clone()
}

/// With few states, so that a run is quick.
fn editor(model: Model) -> Editor {
    Options::new().with_budget(500).editor(model)
}

fn order() -> Editor {
    editor(xml::read(ORDER).expect("the example can be read"))
}

fn assert_readable(model: &Model) {
    xml::read(&xml::write(model)).expect("what is written can be read");
}

/// A file that is read comes back the same, and can be shown, checked and drawn.
pub fn bpmn(input: &[u8]) {
    let Ok(mut model) = xml::read(input) else { return };
    let written = xml::write(&model);
    // Some legacy encodings have two spellings of a character.
    assert!(written == input || !input.is_ascii() || input.contains(&0x1B), "the bytes differ");
    _ = Brief::of(&model, &extensions()).map(|brief| brief.to_string());
    _ = Outline::of(&model, &extensions());
    _ = Renderer::new().with_extensions(extensions()).render(&model).map(|picture| picture.svg());
    _ = Trust::of(&model).to_string();
    editor(model.clone()).check();
    let mut tx = model.transaction();
    if AutoLayout::new().draw(&mut tx).is_ok() {
        assert_readable(tx.model());
    }
    drop(tx);
    assert!(xml::write(&model) == written, "a transaction that was dropped has left a trace");
}

/// An outline that is taken gives a file that can be read, and has an outline that is taken again.
pub fn outline(input: &[u8]) {
    let (Ok(text), extensions) = (str::from_utf8(input), extensions()) else { return };
    let Ok(outline) = Outline::parse(text, &extensions) else { return };
    let Ok(model) = outline.to_model(&extensions).and_then(|model| bpmn::drawn(model, &extensions)) else { return };
    assert_readable(&model);
    if let Ok((again, _)) = Outline::of(&model, &extensions) {
        let text = serde_json::to_string(&again).expect("an outline is JSON");
        Outline::parse(&text, &extensions).expect("our own outline is taken");
    }
    Compiler::new().compile(&model).iter().for_each(|compiled| assert_readable(compiled.model()));
    editor(model).check_with_fixes();
}

/// A batch is refused or undone without a trace, and leaves no broken reference.
pub fn operations(input: &[u8]) {
    let mut editor = order().with_problems_allowed(true);
    let Some(batch) = str::from_utf8(input).ok().and_then(|text| editor.parse_batch(text).ok()) else { return };
    if editor.apply(&batch).is_ok() {
        assert_readable(editor.model());
        let references = || editor.model().root().descendants().flat_map(|element| element.references());
        assert!(references().all(|it| it.target().is_some() || it.may_be_external()), "a reference is broken");
        editor.undo();
    }
    assert!(xml::write(editor.model()) == ORDER, "the file is not as it was");
}

/// Whatever a model replies, in either style, nothing changes until a proposal is accepted, and it can be.
pub fn reply(input: &[u8]) {
    let Ok(text) = str::from_utf8(input) else { return };
    for (style, has_grammar, mut editor) in [
        (Style::Full, false, order()),
        (Style::Compact, false, order()),
        (Style::Compact, true, order()),
        (Style::Compact, false, editor(Model::new())),
    ] {
        let before = xml::write(editor.model());
        let assistant = Assistant::new(
            Scripted::new().with_capabilities(Capabilities::default().with_grammar(has_grammar)).with_text(text),
        )
        .with_style(style)
        .with_attempts(1);
        let answer = pollster::block_on(assistant.request(&mut editor, "Change it").with_listener(drop).send());
        assert!(xml::write(editor.model()) == before, "asking has changed the file");
        if let Some(proposal) = answer.as_ref().ok().and_then(|answer| answer.proposal()) {
            editor.accept(proposal).expect("a proposal can be accepted");
            assert_readable(editor.model());
        }
    }
}

/// Settings are taken, or refused with a cause.
pub fn config(input: &[u8]) {
    match str::from_utf8(input).map(Config::parse) {
        Ok(Ok(config)) => _ = (config.policy_for("legacy/order.bpmn"), config.unknown_rules(Rules::names())),
        Ok(Err(error)) => assert!(!error.cause().is_empty(), "the error has no cause"),
        Err(_) => {}
    }
}

/// A governance text is refused with one of its lines, or else can be checked against a diagram and compiled.
pub fn governance(input: &[u8]) {
    let Ok(text) = str::from_utf8(input) else { return };
    if let Err(error) = Governance::parse(text) {
        return assert!((1..=text.len() + 1).contains(&error.line()), "{error}");
    }
    let task = |lane| serde_json::json!([{"type": "task", "lane_id": lane}]);
    let outline = serde_json::json!({
        "lanes": [{"id": "Ada", "agentic": {"trust": 80}}, {"id": "Bo", "agentic": {"copies": 2}}, {"id": "Editor"}],
        "process": [
            {"type": "startEvent"},
            {"type": "parallelGateway", "has_join": false, "agentic": {}, "branches": [task("Ada"), task("Bo")]},
            {"type": "parallelGateway", "agentic": {"merges": true, "governance": text}}
        ]
    });
    let outline = Outline::parse(&outline.to_string(), &extensions()).expect("any text is a value of `governance`");
    let Ok(model) = outline.to_model(&extensions()) else { return };
    let is_faulty = Agentic::new().check(&model).iter().any(|problem| problem.rule() == "agentic-policy");
    assert_eq!(Compiler::new().compile(&model).is_err(), is_faulty);
}

/// An event log is refused with a cause, or aligned, reported and painted.
pub fn log(input: &[u8]) {
    let log = match bpmn::replay::LogReader::new().read(input) {
        Ok(log) => log,
        Err(error) => return assert!(!error.to_string().is_empty(), "the error has no cause"),
    };
    let model = xml::read(ORDER).expect("the example can be read");
    let conformance = bpmn::replay::Replayer::new().with_budget(5000).replay(&model, &log).expect("it has a process");
    assert!(conformance.fitting_cases() + conformance.undecided_cases() <= log.cases(), "{conformance}");
    bpmn::replay_picture(&model, &conformance, &Renderer::new()).expect("the example can be drawn");
}
