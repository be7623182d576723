//! The paper's running example, built in Rust. It prints the BPMN file.

use bpmn_agentic::{Agentic, Mode, Profile, Reflection, Role, Strategy};
use bpmn_ir::{Extensions, Handle, Kind, Model, ModelError, Transaction};
use bpmn_layout::AutoLayout;

fn named(tx: &mut Transaction<'_>, parent: Handle, kind: Kind, id: &str, label: &str) -> Result<Handle, ModelError> {
    let element = tx.add_with_id(parent, kind, id)?;
    tx.set_label(element, label).map(|()| element)
}

fn bug_triage() -> Result<Model, ModelError> {
    let mut model = Model::new();
    let mut tx = model.transaction().with_extensions(Extensions::new().with(Agentic::new()));
    let process = tx.add_with_id(tx.model().root().handle(), Kind::Process, "triage")?;
    let pool = tx.ensure_pool(process)?;
    tx.rename_id(pool, "repository")?;
    tx.set_label(pool, "Project Repository")?;

    let lanes = tx.add(process, Kind::LaneSet)?;
    let mut lane = |id, label| named(&mut tx, lanes, Kind::Lane, id, label);
    let (user, maintainer) = (lane("user", "User")?, lane("maintainer", "Maintainer")?);
    let reviewer = lane("reviewer", "AgentReviewer")?;
    let (coder1, coder2) = (lane("coder1", "AgentCoder1")?, lane("coder2", "AgentCoder2")?);

    let mut node = |kind, id, label, lane| {
        let node = named(&mut tx, process, kind, id, label)?;
        tx.set_lane(node, Some(lane)).map(|()| node)
    };
    let start = node(Kind::StartEvent, "start", "Bug found", user)?;
    let submit = node(Kind::UserTask, "submit", "Submit bug report", user)?;
    let label = node(Kind::Task, "label", "Label report", reviewer)?;
    let check = node(Kind::Task, "check", "Check bug validity", reviewer)?;
    let valid = node(Kind::ExclusiveGateway, "valid", "valid?", reviewer)?;
    let invalid = node(Kind::EndEvent, "invalid", "Bug resolved as invalid", reviewer)?;
    let assign = node(Kind::Task, "assign", "Assign bug to coders", reviewer)?;
    let split = node(Kind::ParallelGateway, "split", "", reviewer)?;
    let fix1 = node(Kind::Task, "fix1", "Reproduce and fix bug", coder1)?;
    let fix2 = node(Kind::Task, "fix2", "Reproduce and fix bug", coder2)?;
    let merge = node(Kind::ParallelGateway, "merge", "", reviewer)?;
    let validate = node(Kind::UserTask, "validate", "Validate solution", maintainer)?;
    let resolved = node(Kind::EndEvent, "resolved", "Bug resolved as resolved", maintainer)?;

    for (target, answer) in [(invalid, "no"), (assign, "yes")] {
        let flow = tx.connect(valid, target)?;
        tx.set_label(flow, answer)?;
    }
    let (triage, repair) = ([start, submit, label, check, valid], [assign, split, fix1, merge, validate, resolved]);
    for pair in [&triage[..], &repair, &[split, fix2, merge]].into_iter().flat_map(|chain| chain.windows(2)) {
        tx.connect(pair[0], pair[1])?;
    }

    Profile::agent(Role::Manager).with_trust(93).write(&mut tx, reviewer)?;
    Profile::agent(Role::Worker).with_trust(82).write(&mut tx, coder1)?;
    Profile::agent(Role::Worker).with_trust(72).write(&mut tx, coder2)?;
    Profile::reflecting(Reflection::Own).write(&mut tx, check)?;
    Profile::collaborating(Mode::Role).write(&mut tx, split)?;
    Profile::merging(Strategy::LeaderDriven).write(&mut tx, merge)?;

    AutoLayout::new().draw(&mut tx)?;
    tx.commit();
    Ok(model)
}

#[allow(clippy::print_stdout, reason = "an example shows its result")]
fn main() -> Result<(), ModelError> {
    print!("{}", bpmn_xml::write_string(&bug_triage()?));
    Ok(())
}

#[test]
fn it_is_the_model_of_the_outline_and_of_the_file() {
    use bpmn_ir::outline::Outline;
    let extensions = Extensions::new().with(Agentic::new());
    let outline = |model: &Model| Outline::of(model, &extensions).unwrap();
    let written = Outline::parse(include_str!("../../examples/agentic/bug-triage.json"), &extensions).unwrap();
    assert_eq!(outline(&bug_triage().unwrap()), outline(&written.to_model(&extensions).unwrap()));
    assert_eq!(bpmn_xml::write_string(&bug_triage().unwrap()), include_str!("../../examples/agentic/bug-triage.bpmn"));
}
