//! Plays small models through the public API.

mod support;

use std::collections::BTreeSet;

use bpmn_ir::{Handle, Model};
use bpmn_tokens::{Game, Marking, MoveKind, Options};
use support::model;

fn ids(model: &Model, handles: impl IntoIterator<Item = Handle>) -> Vec<&str> {
    handles.into_iter().map(|handle| model.get(handle).unwrap().id().unwrap()).collect()
}

/// Lists the traces of up to four steps that cannot go on. A step is a node whose id starts with a capital letter, and
/// `!` marks a trace that does not end in a final marking.
fn traces(model: &Model, game: &Game) -> Vec<String> {
    let (mut traces, mut open) = (BTreeSet::new(), vec![(game.initial_marking(), Vec::new())]);
    while let Some((marking, trace)) = open.pop() {
        let moves = game.enabled_moves(&marking);
        if moves.is_empty() {
            traces.insert(trace.join(" ") + if game.is_final(&marking) { "" } else { " !" });
        }
        for step in moves {
            let mut trace = trace.clone();
            let id = ids(model, [step.element()])[0];
            if id.starts_with(char::is_uppercase) && step.kind() != MoveKind::Complete {
                trace.push(id);
            }
            if trace.len() <= 4 {
                open.push((step.fire(), trace));
            }
        }
    }
    traces.into_iter().collect()
}

fn traces_of_model(body: &str) -> Vec<String> {
    let model = model(body);
    traces(&model, &Game::new(&model, Options::new()))
}

fn traces_of_scope(body: &str, scope: &str) -> Vec<String> {
    let model = model(body);
    traces(&model, &Game::of_scope(model.find(scope).unwrap().cast().unwrap(), Options::new()))
}

/// Fires the first enabled move of each of these elements in turn.
fn play(model: &Model, game: &Game, elements: &str) -> Marking {
    elements.split(' ').fold(game.initial_marking(), |marking, id| {
        let moves = game.enabled_moves(&marking);
        moves.iter().find(|step| ids(model, [step.element()]) == [id]).expect(id).fire()
    })
}

#[test]
fn gateways_split_and_join() {
    let block = |split: &str, join: &str| {
        traces_of_model(&format!(
            "<{split}Gateway id='split'/><task id='A'/><task id='B'/><{join}Gateway id='join'/><task id='C'/>
             [split A join C][split B join]"
        ))
    };
    assert_eq!(block("exclusive", "exclusive"), ["A C", "B C"]);
    assert_eq!(block("parallel", "parallel"), ["A B C", "B A C"]);
    assert_eq!(block("inclusive", "inclusive"), ["A B C", "A C", "B A C", "B C"]);
    assert_eq!(block("exclusive", "parallel"), ["A !", "B !"]);
    assert_eq!(block("parallel", "exclusive"), ["A B C C", "A C B C", "B A C C", "B C A C"]);
}

#[test]
fn a_move_and_a_marking_name_the_elements_of_the_diagram() {
    let model = model(
        "<parallelGateway id='split'/><task id='A'/><inclusiveGateway id='join'/><subProcess id='S'><task id='B'/>
         </subProcess>[split A join S][split join]",
    );
    let game = Game::new(&model, Options::new());
    let mut marking = game.initial_marking();
    let mut steps = Vec::new();
    while let [step] = &game.enabled_moves(&marking)[..] {
        let [element, consumed, produced] =
            [vec![step.element()], step.consumed().collect(), step.produced().collect()]
                .map(|handles| ids(&model, handles).join(" "));
        steps.push(format!("{:?} {element}: {consumed} > {produced}", step.kind()));
        marking = step.fire();
    }
    let expected = [
        "Start p:  > split",
        "Execute split: split > split-A split-join",
        "Execute A: split-A > A-join",
        "Join join: A-join split-join > join",
        "Execute join: join > join-S",
        "Start S: join-S > B",
        "Execute B: B > ",
        "Complete S:  > ",
        "Complete p:  > ",
    ];
    assert_eq!(steps, expected);
    assert!(game.is_final(&marking) && !game.is_final(&game.initial_marking()));

    let inside = play(&model, &game, "p split A join join S");
    assert_eq!((ids(&model, game.tokens(&inside)), ids(&model, game.running(&inside))), (vec!["B"], vec!["p", "S"]));
}

#[test]
fn a_receiver_waits_for_its_message_unless_its_process_is_played_alone() {
    let body = "<collaboration><messageFlow id='order' sourceRef='Send' targetRef='Receive'/></collaboration>
        <process id='buyer'><sendTask id='Send'/></process><process id='shop'><receiveTask id='Receive'/></process>";
    assert_eq!(traces_of_model(body), ["Send Receive"]);
    assert_eq!(traces_of_scope(body, "shop"), ["Receive"]);

    let model = model(body);
    let game = Game::new(&model, Options::new());
    assert_eq!(ids(&model, game.tokens(&play(&model, &game, "buyer Send"))), ["order"]);
}

const FAILING: &str =
    "<subProcess id='S'><endEvent id='Fail'><errorEventDefinition/></endEvent><task id='A'/></subProcess>
    <boundaryEvent id='Catch' attachedToRef='S'><errorEventDefinition/></boundaryEvent>
    <task id='Next'/><task id='Mend'/>[S Next][Catch Mend]";

#[test]
fn an_error_goes_to_its_catcher_and_interrupts_the_scope() {
    assert_eq!(traces_of_model(FAILING), ["S A Fail Mend", "S Fail Mend"]);

    let model = model(FAILING);
    let game = Game::new(&model, Options::new());
    let marking = play(&model, &game, "p S");
    assert_eq!(ids(&model, game.enabled_moves(&marking).iter().filter_map(|step| step.catcher())), ["Catch"]);
}

#[test]
fn a_single_scope_sees_neither_its_inside_nor_its_outside() {
    assert_eq!(traces_of_scope(FAILING, "p"), ["S Catch Mend", "S Next"]);
    assert_eq!(traces_of_scope(FAILING, "S"), ["S A Fail", "S Fail"]);

    let escalating = FAILING.replace("error", "escalation");
    assert_eq!(traces_of_scope(&escalating, "S"), ["S A Fail", "S Fail"]);
    let continuing = escalating.replace("attachedToRef", "cancelActivity='false' attachedToRef");
    assert_eq!(traces_of_scope(&continuing, "S"), ["S A Fail", "S Fail A"]);
}

#[test]
fn an_event_sub_process_starts_only_in_the_game_of_the_whole_model() {
    let body = "<task id='A'/><subProcess id='handler' triggeredByEvent='true'>
        <startEvent id='Late'><timerEventDefinition/></startEvent></subProcess>";
    assert_eq!(traces_of_model(body), ["A", "A Late", "Late"]);
    assert_eq!(traces_of_scope(body, "p"), ["A"]);
    assert_eq!(traces_of_scope(body, "handler"), ["Late"]);
}

#[test]
fn a_loop_repeats_only_on_request() {
    let repeated = |body: &str| {
        let model = model(body);
        traces(&model, &Game::new(&model, Options::new().with_repeating_loops(true)))
    };
    let task = "<task id='A'/><task id='B'><standardLoopCharacteristics/></task><task id='C'/>[A B C]";
    assert_eq!(traces_of_model(task), ["A B C"]);
    assert_eq!(repeated(task), ["A B B C", "A B C"]);
    assert_eq!(
        repeated("<subProcess id='S'><standardLoopCharacteristics/><task id='A'/></subProcess>"),
        ["S A", "S A S A"]
    );
}

#[test]
fn a_wide_inclusive_split_takes_one_flow_or_all() {
    let moves = |branches: usize| {
        let tasks: String = (0..branches).map(|at| format!("<task id='t{at}'/>[split t{at}]")).collect();
        let model = model(&format!("<inclusiveGateway id='split'/>{tasks}"));
        let game = Game::new(&model, Options::new());
        game.enabled_moves(&play(&model, &game, "p")).len()
    };
    assert_eq!([2, 8, 9, 40].map(moves), [3, 255, 10, 41]);
}

#[test]
fn a_broken_flow_keeps_its_token_or_never_brings_one() {
    let no_target = "<task id='A'/>[A nowhere]";
    let no_source = "<task id='A'/><parallelGateway id='join'/><task id='B'/>[A join B][nowhere join]";
    for body in [no_target, no_source] {
        assert_eq!(traces_of_model(body), ["A !"]);
        assert_eq!(traces_of_scope(body, "p"), ["A !"]);
    }
}

#[test]
fn a_game_outlives_its_model_and_can_be_shared_between_threads() {
    let game = Game::new(&model("<task id='A'/>"), Options::new());
    let marking = game.initial_marking();
    assert_eq!(std::thread::scope(|scope| scope.spawn(|| game.enabled_moves(&marking).len()).join().unwrap()), 1);
}
