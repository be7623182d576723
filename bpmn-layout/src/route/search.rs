//! A* search on a grid of lines that run beside nearby obstacles, for flows that no pattern serves well.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use bpmn_ir::Point;
use rustc_hash::FxHashMap;

use super::cost::{self, BEND};
use super::ports::Port;
use super::{Job, Route, span};
use crate::geometry::{Heading, Rect, segments};
use crate::index::Obstacle;

/// How hard a search tries.
pub(super) struct Effort {
    /// How far beyond the ends it looks for obstacles to go around.
    margin: f64,
    /// The distances from a shape at which grid lines run.
    clearances: &'static [f64],
    most_steps: usize,
    /// The weight of the heuristic. Above 1 the search is faster, but can miss the cheapest route.
    weight: f64,
}

pub(super) const QUICK: Effort = Effort { margin: 110.0, clearances: &[20.0], most_steps: 1_000, weight: 1.0 };
pub(super) const THOROUGH: Effort = Effort { margin: 300.0, most_steps: 10_000, ..QUICK };
const TO_AVOID_A_DEFECT: Effort = Effort { margin: 300.0, clearances: &[20.0, 8.0], most_steps: 30_000, weight: 2.0 };

/// The distance from a flow, a border or a label at which grid lines run.
const LINE_CLEARANCE: f64 = 14.0;

/// Grid lines that are nearer to each other than this are merged.
const LEAST_SPACING: f64 = 6.0;

/// Returns a route that costs less than `limit`, if the search finds one.
pub(super) fn cheaper_than(job: &Job<'_>, ports: &[Vec<Port>; 2], limit: f64) -> Option<Route> {
    let effort = if limit < cost::TOUCHING { &job.settings.effort } else { &TO_AVOID_A_DEFECT };
    let grid = Grid::new(job, ports, effort)?;
    let [sources, mut targets] = ports.each_ref().map(|ports| terminals(job, &grid, ports));
    targets.retain(|target| target.cost < limit);
    let mut search = Search {
        job,
        grid: &grid,
        weight: effort.weight,
        target_area: targets.iter().map(|target| Rect::at(grid.point(target.state))).reduce(Rect::union)?,
        least_target_cost: targets.iter().map(|target| target.cost).fold(f64::INFINITY, f64::min),
        limit,
        reached: FxHashMap::default(),
        open: BinaryHeap::new(),
    };
    for source in &sources {
        search.relax(source.state, None, source.cost, || 0.0);
    }
    let (last, target) = search.run(&targets, effort.most_steps)?;

    let path: Vec<_> = std::iter::successors(Some(last), |state| search.reached[state].1).collect();
    let source = sources.iter().find(|source| Some(&source.state) == path.last())?;
    let inner = path.into_iter().rev().map(|state| grid.point(state));
    let points = corners([source.port].into_iter().chain(inner).chain([target.port]));
    // A step that ends on a sibling's line may be joining it, so only whole segments show that it was crossed.
    let whole = segments(&points).map(|(a, b)| cost::of_obstacles(job, a, b)).sum::<f64>();
    let cost = search.limit.max(whole + cost::of_length_and_bends(job, &points));
    (cost < limit).then_some(Route { points, cost })
}

/// A point of the grid, and the direction in which it was reached.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
struct State {
    column: usize,
    row: usize,
    heading: Heading,
}

/// A port as the search sees it.
struct Terminal {
    port: Point,
    /// The end of the port's stub, heading away from the shape.
    state: State,
    /// The cost of the port and its stub.
    cost: f64,
}

fn terminals(job: &Job<'_>, grid: &Grid, ports: &[Port]) -> Vec<Terminal> {
    let terminal = |port: &Port| {
        let end = port.stub_end();
        let (column, row) = (grid.xs.partition_point(|&x| x < end.x), grid.ys.partition_point(|&y| y < end.y));
        let cost = port.cost + cost::of_distance(job, port.point, end) + cost::of_obstacles(job, port.point, end);
        Terminal { port: port.point, state: State { column, row, heading: port.heading }, cost }
    };
    ports.iter().map(terminal).collect()
}

struct Search<'a> {
    job: &'a Job<'a>,
    grid: &'a Grid,
    weight: f64,
    target_area: Rect,
    least_target_cost: f64,
    /// The cost to beat. It falls with each route that is found.
    limit: f64,
    /// The least known cost of each state, and its predecessor.
    reached: FxHashMap<State, (f64, Option<State>)>,
    /// The states to expand, by their estimated total cost.
    open: BinaryHeap<Reverse<(u64, State)>>,
}

impl Search<'_> {
    /// Returns the last state of the cheapest route found, and the target that it docks on.
    fn run<'t>(&mut self, targets: &'t [Terminal], most_steps: usize) -> Option<(State, &'t Terminal)> {
        let mut best = None;
        for _ in 0..most_steps {
            let Some(Reverse((estimate, state))) = self.open.pop() else { break };
            let (cost, _) = self.reached[&state];
            if estimate as f64 >= self.limit {
                break;
            } else if ((cost + self.heuristic(state)) as u64) < estimate {
                // The state was reached more cheaply after this entry was queued.
                continue;
            }
            for target in targets.iter().filter(|it| (it.state.column, it.state.row) == (state.column, state.row)) {
                let total = cost + target.cost + turn_cost(state.heading, target.state.heading.reversed());
                if total < self.limit - 1.0 {
                    (self.limit, best) = (total, Some((state, target)));
                }
            }
            self.expand(state, cost);
        }
        best
    }

    fn expand(&mut self, state: State, cost: f64) {
        let (job, grid) = (self.job, self.grid);
        for next in Heading::ALL.into_iter().filter_map(|heading| grid.neighbour(state, heading)) {
            let (from, to) = (grid.point(state), grid.point(next));
            let cost = cost + cost::of_distance(job, from, to) + turn_cost(state.heading, next.heading);
            self.relax(next, Some(state), cost, || cost::of_obstacles(job, from, to));
        }
    }

    /// Queues a state if this is the cheapest way to it so far. `obstacles` is slow, so it is asked only if it matters.
    fn relax(&mut self, state: State, from: Option<State>, cost: f64, obstacles: impl FnOnce() -> f64) {
        let heuristic = self.heuristic(state);
        let bound = self.reached.get(&state).map_or(f64::INFINITY, |known| known.0).min(self.limit - heuristic);
        let cost = if cost < bound { cost + obstacles() } else { cost };
        if cost < bound {
            self.reached.insert(state, (cost, from));
            self.open.push(Reverse(((cost + heuristic) as u64, state)));
        }
    }

    /// Estimates the cost from a state to the nearest target.
    fn heuristic(&self, state: State) -> f64 {
        let point = self.grid.point(state);
        let nearest = self.target_area.nearest_to(point);
        let must_turn = state.heading.to_local(point).y != state.heading.to_local(nearest).y;
        self.weight * cost::of_distance(self.job, point, nearest) + self.least_target_cost + BEND * f64::from(must_turn)
    }
}

fn turn_cost(from: Heading, to: Heading) -> f64 {
    if to == from.reversed() { f64::INFINITY } else { BEND * f64::from(to != from) }
}

/// The x of each vertical grid line and the y of each horizontal one, in ascending order.
struct Grid {
    xs: Vec<f64>,
    ys: Vec<f64>,
}

impl Grid {
    /// Makes lines through the end of each stub, along the link's track and its siblings, and beside each obstacle.
    fn new(job: &Job<'_>, ports: &[Vec<Port>; 2], effort: &Effort) -> Option<Self> {
        let stubs = || ports.iter().flatten().map(Port::stub_end);
        let window = span(job.link, [stubs().map(Rect::at).reduce(Rect::union)?; 2]).grown(effort.margin);
        let (mut xs, mut ys) = (Vec::new(), Vec::from_iter(job.link.track));
        job.index.visit(window, |rect, obstacle| {
            let clearances = match obstacle {
                Obstacle::Shape(_) => effort.clearances,
                Obstacle::Segment(other) if job.canvas.links[other].is_sibling_of(job.link) => &[0.0, LINE_CLEARANCE],
                _ => &[LINE_CLEARANCE],
            };
            for around in clearances.iter().map(|&clearance| rect.grown(clearance)) {
                xs.extend([around.left, around.right].into_iter().filter(|_| rect.height() > 0.0));
                ys.extend([around.top, around.bottom].into_iter().filter(|_| rect.width() > 0.0));
            }
        });
        // Outside the index, obstacles would go unseen.
        let area = job.index.area;
        xs.retain(|x| (area.left..area.right).contains(x));
        ys.retain(|y| (area.top..area.bottom).contains(y));
        let (xs, ys) = (merge(stubs().map(|it| it.x).collect(), xs), merge(stubs().map(|it| it.y).collect(), ys));
        Some(Self { xs, ys })
    }

    fn point(&self, state: State) -> Point {
        Point::new(self.xs[state.column], self.ys[state.row])
    }

    fn neighbour(&self, State { column, row, .. }: State, heading: Heading) -> Option<State> {
        let (column, row) = match heading {
            Heading::Right => (column + 1, row),
            Heading::Down => (column, row + 1),
            Heading::Left => (column.checked_sub(1)?, row),
            Heading::Up => (column, row.checked_sub(1)?),
        };
        (column < self.xs.len() && row < self.ys.len()).then_some(State { column, row, heading })
    }
}

/// Returns all `required` lines, and those `optional` ones that keep their distance from the others, in order.
fn merge(mut required: Vec<f64>, mut optional: Vec<f64>) -> Vec<f64> {
    optional.sort_by(f64::total_cmp);
    optional.dedup_by(|a, b| *a - *b < LEAST_SPACING);
    optional.retain(|line| required.iter().all(|other| (other - line).abs() >= LEAST_SPACING));
    required.extend(optional);
    required.sort_by(f64::total_cmp);
    required.dedup();
    required
}

/// Leaves out the points where a route goes straight on.
fn corners(points: impl Iterator<Item = Point>) -> Vec<Point> {
    let mut corners: Vec<Point> = Vec::new();
    for point in points {
        if let [.., a, b] = corners[..]
            && (a.x == b.x && b.x == point.x || a.y == b.y && b.y == point.y)
        {
            corners.pop();
        }
        corners.push(point);
    }
    corners
}
