//! Draws a model that has no drawing: each process as one block, whose rows are dealt out to its lanes.

use std::collections::BTreeMap;

use bpmn_ir::{Element, FlowNode, Handle, Kind, Lane, Model, ModelError, Point, Pool, Transaction};

use super::block::Block;
use super::lift::Origins;
use super::survey::{Reason, Work, is_node, links_of};
use super::{boundary, place};
use crate::canvas::{Canvas, Role, State};
use crate::geometry::{Heading, Rect};
use crate::sizes::{BAND, BLACK_BOX, GAP, HEADER, MARGIN, Sizes};
use crate::{labels, route};

/// Where shapes times artifacts exceeds this, the artifacts are lined up under the drawing.
const ARTIFACTS_UP_TO: usize = 60_000;

/// Beyond this many shapes and edges, flows avoid nothing and labels are left to the viewer.
const ROUTED_UP_TO: usize = 5_000;

/// A pool, a process or both, drawn across the whole diagram.
type Strip = (Option<Handle>, Option<Handle>);

pub(crate) fn draw(tx: &mut Transaction<'_>) -> Result<(), ModelError> {
    if tx.model().diagrams().any(|diagram| diagram.shapes().next().is_some()) {
        return Ok(());
    }
    for (subject, strips) in subjects(tx.model()) {
        let empty = tx.element(subject)?.diagrams().next().map(|diagram| diagram.handle());
        let diagram = empty.map_or_else(|| tx.add_diagram(subject), Ok)?;
        arranged(tx, diagram, subject, &strips)?.write(tx)?;
    }
    // The lanes of a sub-process divide a shape that exists only now.
    let mut work = Work::default();
    for lane in tx.model().all::<Lane<'_>>().filter(|lane| lane.shapes().next().is_none()) {
        work.stacks.entry(lane.parent().ok_or(ModelError::Gone)?.handle()).or_default().added.insert(lane.handle());
        work.nodes.extend(lane.nodes().map(|node| (node.handle(), Reason::Reassigned)));
    }
    super::follow(tx, &work)
}

/// What gets a diagram. A process without a pool joins the collaboration whose messages reach it.
fn subjects(model: &Model) -> Vec<(Handle, Vec<Strip>)> {
    let mut subjects = Vec::new();
    let mut loose: Vec<_> = model.processes().filter(|process| process.pool().is_none()).collect();
    for collaboration in model.root().children_of(Kind::Collaboration) {
        let strip = |pool: Pool<'_>| {
            (Some(pool.handle()), pool.process().filter(|process| process.pool() == Some(pool)).map(|p| p.handle()))
        };
        let mut strips: Vec<_> = collaboration.children_as().map(strip).collect();
        let ends = collaboration.children_of(Kind::MessageFlow).filter_map(Element::ends).flat_map(|(a, b)| [a, b]);
        for process in ends.filter_map(|end| end.cast().and_then(FlowNode::process)) {
            let at = loose.iter().position(|&other| other == process);
            strips.extend(at.map(|at| (None, Some(loose.remove(at).handle()))));
        }
        subjects.extend((!strips.is_empty()).then_some((collaboration.handle(), strips)));
    }
    for process in loose {
        if subjects.is_empty() || process.descendants().any(is_drawable) {
            subjects.push((process.handle(), vec![(None, Some(process.handle()))]));
        }
    }
    subjects
}

/// No shape can name a node whose id another in its scope has too.
fn is_drawable(element: Element<'_>) -> bool {
    let kind = element.kind();
    let is_rival =
        |other: Element<'_>| other != element && other.kind().is_flow_node() && other.scope() == element.scope();
    let is_ambiguous =
        || kind.is_flow_node() && element.id().is_some_and(|id| element.model().with_id(id).any(is_rival));
    let is_outer_lane = kind == Kind::Lane && element.scope().is_some_and(|scope| scope.kind() == Kind::Process);
    is_outer_lane || kind == Kind::Group || is_node(kind) && !is_ambiguous()
}

fn arranged(tx: &Transaction<'_>, diagram: Handle, subject: Handle, strips: &[Strip]) -> Result<Canvas, ModelError> {
    let (mut nodes, mut spans) = (Vec::new(), Vec::new());
    for &(pool, process) in strips {
        let start = nodes.len();
        nodes.extend(pool.map(|pool| tx.element(pool)).transpose()?);
        let process = process.map(|process| tx.element(process)).transpose()?;
        nodes.extend(process.into_iter().flat_map(Element::descendants).filter(|&part| is_drawable(part)));
        spans.push((start..nodes.len(), process.is_some()));
    }
    let subject = Some(tx.element(subject)?).filter(|subject| subject.kind() == Kind::Collaboration);
    nodes.extend(
        subject.into_iter().flat_map(Element::children).filter(|part| part.kind().is_artifact() && is_drawable(*part)),
    );
    let mut links: Vec<_> = nodes.iter().flat_map(|&node| links_of(node)).collect();
    links.extend(links.iter().flat_map(|&link| links_of(link)).collect::<Vec<_>>());
    let mut canvas = Canvas::read(tx.view(diagram)?, &nodes, &links);
    measure(&mut canvas, &nodes);

    let (mut top, mut right) = (MARGIN, MARGIN + BAND.width);
    for (span, has_process) in spans {
        let rect = lay_strip(&mut canvas, span.collect(), top, has_process);
        (top, right) = (rect.bottom + GAP, right.max(rect.right));
    }
    let bands = canvas.nodes.iter_mut().filter(|node| matches!(node.role, Role::Pool | Role::Lane));
    bands.for_each(|band| band.rect.right = right);
    boundary::seat_pending(&mut canvas);
    finish(&mut canvas);
    Ok(canvas)
}

/// Gives each node its size, and opens the sub-processes that hold any.
fn measure(canvas: &mut Canvas, elements: &[Element<'_>]) {
    let sizes = Sizes::usual_in(canvas);
    let mut guests = vec![0.0; elements.len()];
    canvas.nodes.iter().filter_map(|node| node.host).for_each(|host| guests[host] += 1.0);
    for (index, &element) in elements.iter().enumerate() {
        let mut size = sizes.of(element);
        size.width = size.width.max(guests[index] * 40.0);
        let node = &mut canvas.nodes[index];
        (node.rect, node.label.is_stale) = (Rect::around(Point::default(), size), true);
        let scope = node.scope.filter(|_| element.kind().is_flow_node() && node.host.is_none());
        if let Some(scope) = scope.filter(|&scope| canvas.nodes[scope].role == Role::Activity) {
            canvas.nodes[scope].role = Role::Expanded;
        }
    }
}

/// Places a strip's pool, lanes and flow nodes from `top` down. Returns the area that they take.
fn lay_strip(canvas: &mut Canvas, parts: Vec<usize>, top: f64, has_process: bool) -> Rect {
    let having = |role: Role| parts.iter().copied().filter(|&at| canvas.nodes[at].role == role).collect::<Vec<_>>();
    let (pool, lanes) = (having(Role::Pool).pop(), having(Role::Lane));
    let is_member = |at: &usize| {
        let node = &canvas.nodes[*at];
        node.role.is_solid()
            && !node.role.is_artifact()
            && node.host.is_none()
            && (node.scope == pool || node.scope.is_none())
    };
    let members: Vec<_> = parts.iter().copied().filter(is_member).collect();
    let block =
        if members.is_empty() { Block::default() } else { Block::of(canvas, &members, [None; 2], Heading::Right) };
    let indent = |lane: usize| MARGIN + HEADER * (canvas.lanes(lane).count() + usize::from(pool.is_some())) as f64;
    let lefts: Vec<_> = lanes.iter().map(|&lane| indent(lane)).collect();
    let left = lefts.iter().copied().fold(MARGIN, f64::max) + HEADER + GAP;

    // Lanes are in document order, so a node of an outer lane goes to the next innermost one.
    let is_innermost = |at: &usize| lanes.get(at + 1).is_none_or(|&next| canvas.nodes[next].lane != Some(lanes[*at]));
    let innermost: Vec<_> = (0..lanes.len()).filter(is_innermost).map(|at| lanes[at]).collect();
    let mut rows: Vec<BTreeMap<i64, Vec<(usize, Rect)>>> = vec![BTreeMap::new(); innermost.len().max(1)];
    let mut row = (0, 0);
    for &(node, rect) in &block.items {
        // The contents of a sub-process come right after it, and stay in its row.
        if members.binary_search(&node).is_ok() {
            let lane = canvas.nodes[node].lane.map_or(0, |lane| innermost.partition_point(|&other| other < lane));
            row = (lane.min(rows.len() - 1), rect.center().y.round() as i64);
        }
        rows[row.0].entry(row.1).or_default().push((node, rect));
    }
    let mut area = Rect { left: MARGIN, top, right: left + block.extent.right + GAP, bottom: top };
    for (at, rows) in rows.into_iter().enumerate() {
        let (start, mut y) = (area.bottom, area.bottom + GAP);
        for row in rows.into_values() {
            let extent = row.iter().map(|&(_, rect)| rect).reduce(Rect::union).unwrap_or_default();
            for (node, rect) in row {
                (canvas.nodes[node].rect, canvas.nodes[node].state) = (rect.moved(left, y - extent.top), State::Placed);
            }
            y += extent.height() + GAP + 10.0;
        }
        area.bottom = y.max(start + if has_process { BAND.height } else { BLACK_BOX });
        let own = innermost.get(at).into_iter().flat_map(|&lane| canvas.lanes(lane).chain([lane]));
        for lane in own.chain(pool).collect::<Vec<_>>() {
            let band = &mut canvas.nodes[lane];
            let left = lanes.binary_search(&lane).map_or(MARGIN, |at| lefts[at]);
            let top = if band.state == State::Placed { band.rect.top } else { start };
            (band.rect, band.state) = (Rect { left, top, ..area }, State::Placed);
        }
    }
    area
}

/// Adds artifacts, flows and labels, with as much care as the size of the drawing allows.
fn finish(canvas: &mut Canvas) {
    let is_huge = canvas.nodes.len() + canvas.links.len() > ROUTED_UP_TO;
    line_up(canvas, |role| role == Role::Group);
    let pending = canvas.nodes.iter().filter(|node| node.state == State::Pending).count();
    if !is_huge && pending * canvas.nodes.len() <= ARTIFACTS_UP_TO {
        place::place_pending(canvas, &Origins::default());
    }
    line_up(canvas, |_| true);
    if is_huge {
        route::route_blindly(canvas);
    } else {
        route::route_pending(canvas);
        labels::place_stale(canvas);
    }
}

/// Puts pending nodes in a row under all else.
fn line_up(canvas: &mut Canvas, is_due: impl Fn(Role) -> bool) {
    let (mut left, top) = (MARGIN, canvas.extent(|_| true).map_or(MARGIN, |all| all.bottom + GAP));
    for node in canvas.nodes.iter_mut().filter(|node| node.state == State::Pending && is_due(node.role)) {
        (node.rect, node.state) = (node.rect.moved(left - node.rect.left, top - node.rect.top), State::Placed);
        left = node.rect.right + GAP;
    }
}
