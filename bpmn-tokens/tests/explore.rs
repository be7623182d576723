//! Stepping, questions about steps, and paths, on small models.

mod support;

use bpmn_ir::Model;
use bpmn_tokens::{Explorer, Simulation, Status};
use support::model;

/// After `Check`, an order is refused, or packed and billed side by side. Packing may time out.
fn order() -> Model {
    model(
        "<startEvent id='start'/><task id='Check' name='Check order'/><exclusiveGateway id='ok' name='OK?'/>
         <task id='Refuse'/><parallelGateway id='fork'/><task id='Pack'/><task id='Bill'/><parallelGateway id='join'/>
         <task id='Ship'/><endEvent id='end'/><exclusiveGateway id='packed'/><task id='Hurry'/>
         <boundaryEvent id='late' attachedToRef='Pack'><timerEventDefinition/></boundaryEvent>
         [start Check ok Refuse end] [ok fork Pack packed join Ship end] [fork Bill join] [late Hurry packed]",
    )
}

fn after<'m>(model: &'m Model, moves: &str) -> Simulation<'m> {
    let mut simulation = Simulation::new(model);
    moves.split(' ').for_each(|name| simulation.take_named(name).unwrap());
    simulation
}

#[test]
fn a_run_is_taken_by_numbers_nodes_and_flows_and_taken_back() {
    let model = order();
    let mut simulation = after(&model, "start 1 ok-fork fork");
    let forked = simulation.state();
    assert_eq!(forked.tokens(), ["fork-Pack", "fork-Bill"]);
    simulation.take_named("Pack").unwrap();
    assert_eq!(simulation.state().running(), ["p", "Pack"]);
    assert_eq!(simulation.take_back().unwrap().element(), "Pack");
    assert_eq!(simulation.state(), forked);
    assert!(after(&model, "start").take_named("Check order").is_ok());
    assert_eq!(after(&model, "start Check ok-Refuse Refuse end").state().status(), Status::Finished);
}

#[test]
fn a_move_that_is_impossible_or_ambiguous_lists_the_choices() {
    let model = order();
    let mut simulation = after(&model, "start Check");
    let message = simulation.take_named("ok").unwrap_err().to_string();
    assert!(message.contains("`ok` fits several moves") && message.contains("2. \"OK?\" takes"), "{message}");
    assert!(simulation.take_named("Ship").unwrap_err().to_string().contains("`Ship` is not possible now"));
    assert!(simulation.take(2).is_err());
    assert_eq!(simulation.state().taken().len(), 2);
}

#[test]
fn a_deadlock_leaves_a_run_stuck_and_its_flows_untaken() {
    let model = model(
        "<exclusiveGateway id='x'/><task id='A'/><task id='B'/><parallelGateway id='j'/><task id='C'/>[x A j C] [x B j]",
    );
    assert_eq!(after(&model, "x-A A").state().status(), Status::Stuck);
    let paths = Explorer::new(&model).paths();
    assert_eq!(paths.untaken(), ["j-C"]);
    assert_eq!(paths.paths().iter().map(|path| path.status()).collect::<Vec<_>>(), [Status::Stuck; 2]);
}

#[test]
fn neighbours_pass_through_gateways() {
    let model = order();
    let bill = Explorer::new(&model).neighbours("Bill").unwrap();
    assert_eq!((bill.previous(), bill.next()), (&["Check".to_owned()][..], &["Ship".to_owned()][..]));
    assert_eq!(bill.earlier(), ["start", "Check"]);
    assert_eq!(bill.later(), ["Ship", "end"]);
    assert_eq!(bill.beside(), ["Pack", "Hurry", "late"]);
    assert_eq!(Explorer::new(&model).neighbours("Check order").unwrap().next(), ["Refuse", "Pack", "Bill"]);
    assert_eq!(Explorer::new(&model).neighbours("Pack").unwrap().next(), ["Ship", "late"]);
}

#[test]
fn neighbours_go_into_and_out_of_sub_processes_and_along_messages() {
    let model = model(
        "<collaboration><messageFlow sourceRef='In' targetRef='Get'/></collaboration>
         <process id='p'><task id='A'/><subProcess id='Sub'><task id='In'/><task id='Last'/>[In Last]</subProcess>
           <task id='B'/>[A Sub B]</process>
         <process id='q'><receiveTask id='Get'/></process>",
    );
    let next = |step| Explorer::new(&model).neighbours(step).unwrap().next().join(" ");
    assert_eq!([next("A"), next("In"), next("Last"), next("Sub")], ["Sub In", "Last Get", "B", "B"]);
}

#[test]
fn a_relation_says_what_is_possible() {
    let model = order();
    let answers = |first, second| {
        let it = Explorer::new(&model).relation(first, second).unwrap();
        [
            it.first_then_second(),
            it.second_then_first(),
            it.side_by_side(),
            it.first_without_second(),
            it.second_without_first(),
        ]
        .map(|finding| u8::from(finding.is_possible().unwrap()))
    };
    assert_eq!(answers("Pack", "Bill"), [1, 1, 1, 0, 0]);
    assert_eq!(answers("Check", "Ship"), [1, 0, 0, 1, 0]);
    assert_eq!(answers("Refuse", "Ship"), [0, 0, 0, 1, 1]);
    let starved = Explorer::new(&model).with_budget(2).relation("Refuse", "Ship").unwrap();
    assert_eq!(starved.first_then_second().is_possible(), None);
    assert!(
        Explorer::new(&model).relation("Ship", "Ship").is_err() && Explorer::new(&model).neighbours("ok-fork").is_err()
    );
}

#[test]
fn paths_take_every_flow_and_leave_the_timer_for_last() {
    let model = order();
    let paths = Explorer::new(&model).paths();
    let traces: Vec<_> = paths.paths().iter().map(|path| path.trace().join(" ")).collect();
    assert_eq!(
        traces,
        ["start Check Refuse end", "start Check Pack Bill Ship end", "start Check late Hurry Bill Ship end"]
    );
    assert!(paths.untaken().is_empty() && paths.undecided().is_empty());
    assert!(paths.numbered(0).is_err() && paths.numbered(3).is_ok() && paths.numbered(4).is_err());
}
