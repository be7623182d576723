//! One process or sub-process as a token game whose moves have names or are silent.

use std::collections::{BTreeSet, HashMap};

use bpmn_ir::{Activity, Event, FlowNode, Handle, Kind, LoopKind, Scope, SequenceFlow};

/// Keeps the game finite where a loop piles up tokens.
const MOST_TOKENS: u8 = 2;
/// An inclusive gateway with more flows than this takes one of them or all.
const MOST_COMBINED: usize = 8;

/// What a run shows of each node and flow. `None` is nothing.
pub(super) trait Names {
    fn node(&self, node: FlowNode<'_>) -> Option<String>;
    fn flow(&self, flow: SequenceFlow<'_>) -> Option<String>;
}

/// The tokens on each place.
pub(super) type Marking = Vec<u8>;

pub(super) struct Game {
    places: usize,
    moves: Vec<Move>,
}

#[derive(Default)]
struct Move {
    name: Option<String>,
    takes: Vec<usize>,
    gives: Vec<usize>,
    clears: Vec<usize>,
    /// Whether it removes every token.
    terminates: bool,
    /// The places that must be empty.
    awaits: Vec<usize>,
}

/// The place that holds the first token.
const START: usize = 0;

impl Game {
    pub(super) fn of(scope: Scope<'_>, names: &impl Names) -> Self {
        let mut builder = Builder { game: Self { places: 1, moves: Vec::new() }, places: HashMap::new() };
        let has_start = scope.nodes().any(|node| node.kind() == Kind::StartEvent);
        let mut sources = Vec::new();
        for node in scope.nodes().filter(|node| node.kind() != Kind::BoundaryEvent) {
            let mut inputs: Vec<_> = node.incoming().iter().map(|flow| builder.place(flow.handle())).collect();
            if node.kind() == Kind::StartEvent {
                inputs.push(START);
            } else if link(node, Kind::IntermediateCatchEvent).is_some() {
                inputs.push(builder.place(node.handle()));
            } else if inputs.is_empty() && !has_start && node.can_be_entered() {
                inputs.push(builder.game.new_place());
                sources.extend(&inputs);
            }
            builder.add(scope, node, &inputs, names);
        }
        let mut game = builder.game;
        if !has_start {
            game.moves.push(Move { takes: vec![START], gives: sources, ..Move::default() });
        }
        game
    }

    pub(super) fn start(&self) -> Marking {
        (0..self.places).map(|place| u8::from(place == START)).collect()
    }

    /// The moves that can be made, each with its name and where it leads.
    pub(super) fn after<'g>(&'g self, marking: &Marking) -> impl Iterator<Item = (Option<&'g str>, Marking)> {
        let can = |step: &&Move| {
            step.takes.iter().all(|&place| marking[place] > 0) && step.awaits.iter().all(|&place| marking[place] == 0)
        };
        self.moves.iter().filter(can).filter_map(|step| {
            let mut next = marking.clone();
            step.takes.iter().for_each(|&place| next[place] -= 1);
            step.gives.iter().for_each(|&place| next[place] += 1);
            step.clears.iter().for_each(|&place| next[place] = 0);
            if step.terminates {
                next.fill(0);
            }
            next.iter().all(|&tokens| tokens <= MOST_TOKENS).then_some((step.name.as_deref(), next))
        })
    }

    fn new_place(&mut self) -> usize {
        self.places += 1;
        self.places - 1
    }
}

struct Builder {
    game: Game,
    /// A flow's place is at its end. A node's holds the token while it is at work.
    places: HashMap<Handle, usize>,
}

impl Builder {
    fn place(&mut self, handle: Handle) -> usize {
        *self.places.entry(handle).or_insert_with(|| self.game.new_place())
    }

    fn push(&mut self, name: Option<String>, takes: Vec<usize>, gives: Vec<usize>, clears: Vec<usize>) {
        self.game.moves.push(Move { name, takes, gives, clears, ..Move::default() });
    }

    fn add(&mut self, scope: Scope<'_>, node: FlowNode<'_>, inputs: &[usize], names: &impl Names) {
        let (name, busy) = (names.node(node), self.place(node.handle()));
        let is_link = link(node, Kind::IntermediateCatchEvent).is_some();
        let events: Vec<_> = node.boundary_events().collect();
        // A non-interrupting event holds a token of its own, so that it fires once for each run of its host.
        let armed: Vec<_> =
            events.iter().filter(|event| !event.is_interrupting()).map(|event| self.place(event.handle())).collect();
        let begun = [&[busy], &armed[..]].concat();
        match node.kind() {
            Kind::ParallelGateway if !inputs.is_empty() => self.push(None, inputs.to_vec(), begun, Vec::new()),
            Kind::InclusiveGateway | Kind::ComplexGateway => self.join_inclusively(node, inputs, busy),
            _ if is_link => {}
            _ => inputs.iter().for_each(|&input| self.push(name.clone(), vec![input], begun.clone(), Vec::new())),
        }
        let repetition = node.cast::<Activity>().and_then(Activity::repetition);
        if repetition.is_some_and(|repetition| repetition.loop_kind() == LoopKind::Standard) {
            self.push(name, vec![busy], vec![busy], Vec::new());
        }
        for event in events {
            let (takes, clears) =
                if event.is_interrupting() { (busy, armed.clone()) } else { (self.place(event.handle()), Vec::new()) };
            for gives in self.ways_out(*event, names) {
                self.push(names.node(*event), vec![takes], gives, clears.clone());
            }
        }
        if let Some(throw) = link(node, Kind::IntermediateThrowEvent) {
            let catches = |other: &FlowNode<'_>| {
                link(*other, Kind::IntermediateCatchEvent).is_some_and(|catch| throw.is_linked_to(catch))
            };
            let gives = scope.nodes().find(catches).map(|catch| self.place(catch.handle())).into_iter().collect();
            return self.push(None, vec![busy], gives, Vec::new());
        }
        let terminates =
            node.cast::<Event>().is_some_and(|event| event.trigger(Kind::TerminateEventDefinition).is_some());
        for gives in self.ways_out(node, names) {
            self.game.moves.push(Move {
                takes: vec![busy],
                gives,
                clears: armed.clone(),
                terminates,
                ..Move::default()
            });
        }
    }

    /// The sets of places that a node may put tokens on.
    fn ways_out(&mut self, node: FlowNode<'_>, names: &impl Names) -> Vec<Vec<usize>> {
        let (mut always, mut chosen, mut default) = (Vec::new(), Vec::new(), None);
        for flow in node.outgoing() {
            let mut place = self.place(flow.handle());
            if let Some(name) = names.flow(flow) {
                let end = std::mem::replace(&mut place, self.game.new_place());
                self.push(Some(name), vec![place], vec![end], Vec::new());
            }
            match node.kind() {
                Kind::ParallelGateway => always.push(place),
                _ if flow.is_default() => default = Some(place),
                kind if kind.is_gateway() || flow.condition().is_some() => chosen.push(place),
                _ => always.push(place),
            }
        }
        let is_exclusive = matches!(node.kind(), Kind::ExclusiveGateway | Kind::EventBasedGateway);
        let mut ways = if is_exclusive { chosen.iter().map(|&place| vec![place]).collect() } else { subsets(&chosen) };
        if default.is_some() || !always.is_empty() || ways.is_empty() {
            ways.push(default.into_iter().collect());
        }
        ways.iter_mut().for_each(|way| way.extend(&always));
        ways
    }

    /// Fires with any of its inputs, once no token is left that could only come to one of the others.
    fn join_inclusively(&mut self, gateway: FlowNode<'_>, inputs: &[usize], busy: usize) {
        let upstream: HashMap<_, _> = gateway
            .incoming()
            .into_iter()
            .map(|flow| (self.place(flow.handle()), self.upstream(gateway, flow)))
            .collect();
        for takes in subsets(inputs) {
            let behind = |is_taken| -> BTreeSet<usize> {
                upstream
                    .iter()
                    .filter(|(input, _)| takes.contains(input) == is_taken)
                    .flat_map(|(_, places)| places)
                    .copied()
                    .collect()
            };
            let awaits = behind(false).difference(&behind(true)).copied().collect();
            self.game.moves.push(Move { takes, gives: vec![busy], awaits, ..Move::default() });
        }
    }

    fn upstream(&mut self, gateway: FlowNode<'_>, flow: SequenceFlow<'_>) -> BTreeSet<usize> {
        let (mut places, mut open) = (BTreeSet::new(), vec![flow]);
        while let Some(flow) = open.pop() {
            let is_new = places.insert(self.place(flow.handle()));
            let Some(source) = flow.source().filter(|source| is_new && source.handle() != gateway.handle()) else {
                continue;
            };
            let source = source.cast::<Event>().and_then(Event::host).unwrap_or(source);
            places.insert(self.place(source.handle()));
            open.extend(source.incoming());
        }
        places
    }
}

fn link(node: FlowNode<'_>, kind: Kind) -> Option<bpmn_ir::Trigger<'_>> {
    node.cast::<Event>().filter(|event| event.kind() == kind)?.trigger(Kind::LinkEventDefinition)
}

/// The subsets that are not empty.
fn subsets(places: &[usize]) -> Vec<Vec<usize>> {
    if places.len() > MOST_COMBINED {
        return places.iter().map(|&place| vec![place]).chain([places.to_vec()]).collect();
    }
    let subset = |mask: usize| (0..places.len()).filter(|bit| mask >> bit & 1 == 1).map(|bit| places[bit]).collect();
    (1..1 << places.len()).map(subset).collect()
}
