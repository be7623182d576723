//! Shapes of model that strain one thing each. A function returns the XML of a model with about `n` nodes.

use crate::sketch::{Sketch, collaboration};

const EXCLUSIVE: &str = "exclusiveGateway";
const PARALLEL: &str = "parallelGateway";

type Build = fn(usize) -> String;

/// The names of shapes with agents start with `ag`.
pub(crate) const SHAPES: [(&str, Build); 29] = [
    ("chain", chain),
    ("samelabel", |n| steps(n, |sketch, at| sketch.element("task", &format!("t{at}"), "name='Same'", ""))),
    ("parfan", |n| blocks(1, n | 1, |_| [PARALLEL; 2], None)),
    ("xorfan", |n| blocks(1, n | 1, |_| [EXCLUSIVE; 2], None)),
    ("orfan", |n| blocks(1, n | 1, |_| ["inclusiveGateway"; 2], None)),
    ("agfan", |n| blocks(1, n | 1, |_| [PARALLEL; 2], Some(("voting", "majority")))),
    ("blocks", |n| blocks(n / 4, 2, |at| [[EXCLUSIVE, PARALLEL][at % 2]; 2], None)),
    ("agblocks", |n| blocks(n / 4, 2, |_| [PARALLEL; 2], Some(("competition", "fastest")))),
    ("deadlocks", |n| blocks(n / 4, 2, |_| [EXCLUSIVE, PARALLEL], None)),
    ("dense", |n| decisions(n, |at| [2 * at, 2 * at + 1].map(|seed| format!("t{}", scatter(seed, n / 2))).into())),
    ("loops", |n| decisions(n, |at| vec![format!("t{at}")])),
    ("backloops", |n| decisions(n, |_| vec!["t0".into()])),
    ("exits", |n| decisions(n, |_| vec!["end".into()])),
    ("lanes", lanes),
    ("agreflect", reflection),
    ("pools", pools),
    ("messages", messages),
    ("boundary", |n| boundary_events(n, |at| at)),
    ("boundary1", |n| boundary_events(n, |_| 0)),
    ("nestgw", nested_decisions),
    ("nestsub", |n| sub_processes(n, 40)),
    ("subs", |n| sub_processes(n, 1)),
    ("data", |n| data(n, |at| at)),
    ("data1", |n| data(n, |_| 0)),
    ("loose", loose),
    ("badids", |n| steps(n, |sketch, at| sketch.task(&format!("1t{at}")))),
    ("noend", dead_ends),
    ("words", |n| long_labels(&(0..10 * n).map(|at| format!("word{at}")).collect::<Vec<_>>().join(" "))),
    ("longword", |n| long_labels(&"w".repeat(50 * n))),
];

/// Returns a number under `limit` that looks random, and is the same on every run.
fn scatter(seed: usize, limit: usize) -> usize {
    let mixed = (seed as u64 + 1).wrapping_mul(0x9e37_79b9_7f4a_7c15);
    ((mixed ^ (mixed >> 29)).wrapping_mul(0xbf58_476d_1ce4_e5b9) >> 33) as usize % limit.max(1)
}

fn agentic(attributes: &str) -> String {
    format!("<extensionElements><agentic:agentic {attributes}/></extensionElements>")
}

fn steps(n: usize, step: impl Fn(&mut Sketch, usize) -> String) -> String {
    let mut sketch = Sketch::begun();
    let steps: Vec<_> = (0..n).map(|at| step(&mut sketch, at)).collect();
    sketch.finish(&steps);
    sketch.file()
}

fn chain(n: usize) -> String {
    steps(n, |sketch, at| sketch.task(&format!("t{at}")))
}

/// Splits with their joins, one after another. `team` is the collaboration mode and the strategy of agents.
fn blocks(count: usize, width: usize, kinds: fn(usize) -> [&'static str; 2], team: Option<(&str, &str)>) -> String {
    let [opening, closing, member] = team.map_or_else(Default::default, |(mode, strategy)| {
        [
            agentic(&format!("gatewayRole='diverging' collaborationMode='{mode}'")),
            agentic(&format!("gatewayRole='merging' collaborationMode='{mode}' mergingStrategy='{strategy}'")),
            agentic("trustScore='80'"),
        ]
    });
    let (mut sketch, mut last) = (Sketch::begun(), "first".to_owned());
    for at in 0..count {
        let [split_kind, join_kind] = kinds(at);
        let split = sketch.element(split_kind, &format!("split{at}"), "", &opening);
        sketch.flow(&last, &split, "");
        last = sketch.element(join_kind, &format!("join{at}"), "", &closing);
        for branch in 0..width {
            let task = sketch.task_with(&format!("t{at}_{branch}"), &member);
            sketch.flow(&split, &task, &if split_kind == PARALLEL { String::new() } else { format!("case {branch}") });
            sketch.flow(&task, &last, "");
        }
    }
    let end = sketch.node("endEvent", "end");
    sketch.flow(&last, &end, "");
    sketch.file()
}

/// Tasks and decisions in turn. Each decision has further branches, to its `targets`.
fn decisions(n: usize, targets: impl Fn(usize) -> Vec<String>) -> String {
    let (mut sketch, mut steps) = (Sketch::begun(), Vec::new());
    for at in 0..n / 2 {
        steps.push(sketch.task(&format!("t{at}")));
        steps.push(sketch.element(EXCLUSIVE, &format!("g{at}"), &format!("name='Ok {at}?'"), ""));
    }
    sketch.finish(&steps);
    for at in 0..n / 2 {
        for (branch, target) in targets(at).iter().enumerate() {
            sketch.flow(&format!("g{at}"), target, &format!("no {branch}"));
        }
    }
    sketch.file()
}

fn lanes(n: usize) -> String {
    let (mut sketch, count) = (Sketch::begun(), n.div_ceil(5));
    let tasks = sketch.tasks(n, "");
    sketch.finish(&tasks);
    sketch.lanes(count, "", &tasks, |at| scatter(at, count));
    collaboration(&[sketch], &[])
}

fn reflection(n: usize) -> String {
    let mut sketch = Sketch::begun();
    let tasks = sketch.tasks(n, &agentic("reflectionMode='cross'"));
    sketch.finish(&tasks);
    sketch.lanes(3, &agentic("role='worker' trustScore='80'"), &tasks, |at| at % 3);
    sketch.file()
}

fn pools(n: usize) -> String {
    let mut main = Sketch::begun();
    main.finish(&[]);
    let (mut processes, mut messages) = (vec![main], Vec::new());
    for at in 0..n / 5 {
        let mut sketch = Sketch::default();
        let mut steps = vec![sketch.node("startEvent", &format!("start{at}"))];
        steps.extend(["a", "b", "c"].map(|task| sketch.task(&format!("{task}{at}"))));
        steps.push(sketch.node("endEvent", &format!("end{at}")));
        sketch.sequence(&steps);
        processes.push(sketch);
        messages.extend((at > 0).then(|| (format!("c{}", scatter(at, at)), format!("a{at}"))));
    }
    collaboration(&processes, &messages)
}

/// Two pools that send and receive in turn.
fn messages(n: usize) -> String {
    let (mut one, mut other, mut messages) = (Sketch::begun(), Sketch::default(), Vec::new());
    let (mut ours, mut theirs) = (Vec::new(), vec![other.node("startEvent", "start2")]);
    for at in 0..n / 2 {
        let (kinds, ids) = (["sendTask", "receiveTask"], [format!("t{at}"), format!("u{at}")]);
        ours.push(one.element(kinds[at % 2], &ids[0], &format!("name='A {at}'"), ""));
        theirs.push(other.element(kinds[1 - at % 2], &ids[1], &format!("name='B {at}'"), ""));
        messages.push((ids[at % 2].clone(), ids[1 - at % 2].clone()));
    }
    one.finish(&ours);
    theirs.push(other.node("endEvent", "end2"));
    other.sequence(&theirs);
    collaboration(&[one, other], &messages)
}

fn boundary_events(n: usize, host: fn(usize) -> usize) -> String {
    let timer = "<timerEventDefinition><timeDuration>PT1H</timeDuration></timerEventDefinition>";
    let mut sketch = Sketch::begun();
    let tasks = sketch.tasks(n / 3, "");
    sketch.finish(&tasks);
    for at in 0..n / 3 {
        let attributes = format!("name='Late {at}' attachedToRef='t{}'", host(at));
        let event = sketch.element("boundaryEvent", &format!("late{at}"), &attributes, timer);
        let end = sketch.node("endEvent", &format!("end{at}"));
        sketch.flow(&event, &end, "");
    }
    sketch.file()
}

fn nested_decisions(n: usize) -> String {
    let mut sketch = Sketch::begun();
    let (mut before, mut after) = ("first".to_owned(), sketch.node("endEvent", "end"));
    for at in 0..n / 3 {
        let [split, join] = ["split", "join"].map(|name| sketch.node(EXCLUSIVE, &format!("{name}{at}")));
        let task = sketch.task(&format!("t{at}"));
        sketch.flow(&before, &split, if at > 0 { "yes" } else { "" });
        sketch.flow(&split, &task, "no");
        sketch.sequence(&[task, join.clone(), after]);
        (before, after) = (split, join);
    }
    sketch.flow(&before, &after, "yes");
    sketch.file()
}

fn sub_processes(n: usize, depth: usize) -> String {
    steps((n / (4 * depth)).max(1), |outer, at| {
        let mut contents = String::new();
        for level in (0..depth).rev() {
            let (mut sketch, name) = (Sketch::default(), format!("{at}_{level}"));
            let mut steps = vec![sketch.node("startEvent", &format!("start{name}")), sketch.task(&format!("t{name}"))];
            if !contents.is_empty() {
                steps.push(sketch.element("subProcess", &format!("sub{name}"), "name='Part'", &contents));
            }
            steps.push(sketch.node("endEvent", &format!("end{name}")));
            sketch.sequence(&steps);
            contents = sketch.contents();
        }
        outer.element("subProcess", &format!("sub{at}"), "name='Part'", &contents)
    })
}

/// Tasks that write data and have notes. `shared` gives the data that a task writes, and the task that a note is on.
fn data(n: usize, shared: fn(usize) -> usize) -> String {
    steps(n / 3, |sketch, at| {
        if shared(at) == at {
            sketch.node("dataObject", &format!("object{at}"));
            let attributes = format!("name='Doc {at}' dataObjectRef='object{at}'");
            sketch.element("dataObjectReference", &format!("doc{at}"), &attributes, "");
        }
        sketch.element("textAnnotation", &format!("note{at}"), "", &format!("<text>Note {at}</text>"));
        let ends = format!("sourceRef='t{}' targetRef='note{at}'", shared(at));
        sketch.element("association", &format!("link{at}"), &ends, "");
        let target = format!("<targetRef>doc{}</targetRef>", shared(at));
        let output = format!("<dataOutputAssociation id='output{at}'>{target}</dataOutputAssociation>");
        sketch.task_with(&format!("t{at}"), &output)
    })
}

fn loose(n: usize) -> String {
    let mut sketch = Sketch::begun();
    sketch.finish(&[]);
    sketch.tasks(n, "");
    sketch.file()
}

fn dead_ends(n: usize) -> String {
    let mut sketch = Sketch::begun();
    let decision = [sketch.node(EXCLUSIVE, "which")];
    sketch.finish(&decision);
    for task in sketch.tasks(n, "") {
        sketch.flow("which", &task, &task);
    }
    sketch.file()
}

fn long_labels(label: &str) -> String {
    let kinds = ["task", "intermediateThrowEvent"];
    steps(2, |sketch, at| sketch.element(kinds[at], &format!("t{at}"), &format!("name='{label}'"), ""))
}
