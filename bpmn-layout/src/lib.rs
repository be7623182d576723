//! Draws BPMN models, and keeps a drawing in step with edits while the rest of it stays as its author made it.
//!
//! ```
//! use bpmn_ir::{Bounds, Kind, Layout, Model};
//! use bpmn_layout::AutoLayout;
//!
//! let mut model = Model::new();
//! let mut tx = model.transaction();
//! let process = tx.add(tx.model().root().handle(), Kind::Process)?;
//! let start = tx.add(process, Kind::StartEvent)?;
//! let diagram = tx.add_diagram(process)?;
//! tx.add_shape(diagram, start, Bounds::new(100.0, 102.0, 36.0, 36.0))?;
//! tx.commit();
//!
//! let mut tx = model.transaction();
//! let task = tx.add(process, Kind::Task)?;
//! let flow = tx.connect(start, task)?;
//! let changes = tx.changes();
//! AutoLayout::new().adjust(&mut tx, &changes)?;
//!
//! let shape = tx.element(task)?.shapes().next().unwrap();
//! assert_eq!(shape.bounds(), Some(Bounds::new(186.0, 80.0, 100.0, 80.0)));
//! assert_eq!(tx.element(flow)?.edges().count(), 1);
//! # Ok::<(), bpmn_ir::ModelError>(())
//! ```
//!
//! An editor from `bpmn-edit` makes that call after each batch, once it is given an [`AutoLayout`].

mod adjust;
mod canvas;
mod draw;
mod geometry;
mod index;
mod labels;
mod route;
mod sizes;
mod space;

pub use bpmn_ir as ir;
use bpmn_ir::{Change, Changes, FlowNode, Handle, Layout, Model, ModelError, Transaction};

/// The layout engine. It draws what an edit adds beside its neighbours, makes room as the space tool of a modeler
/// would, and reroutes the flows that need it. A model without a drawing stays without, until
/// [`AutoLayout::draw`] gives it one.
///
/// It reads only the [`Changes`] and the model before them, so it serves a host's own operations too.
#[derive(Clone, Debug)]
pub struct AutoLayout {
    spacing: f64,
}

impl Default for AutoLayout {
    fn default() -> Self {
        Self { spacing: sizes::GAP }
    }
}

impl AutoLayout {
    /// The engine with its usual spacing.
    pub fn new() -> Self {
        Self::default()
    }

    /// Sets the gap in pixels between a node and the next in a new drawing, which the gaps between rows and pools
    /// follow. It is 50 unless set, and is kept between 30 and 500.
    pub fn with_spacing(mut self, pixels: u32) -> Self {
        self.spacing = pixels.clamp(30, 500).into();
        self
    }

    /// Makes a new drawing: a diagram for each collaboration, each process without a pool and each collapsed
    /// sub-process. Shapes and edges that the model has get new geometry and keep their ids, colours and vendor
    /// data. A choreography keeps its drawing. The transaction's notes say what could not be drawn.
    ///
    /// ```
    /// use bpmn_ir::{Kind, Model};
    ///
    /// let mut model = Model::new();
    /// let mut tx = model.transaction();
    /// let process = tx.add(tx.model().root().handle(), Kind::Process)?;
    /// let task = tx.add(process, Kind::Task)?;
    /// bpmn_layout::AutoLayout::new().draw(&mut tx)?;
    /// assert_eq!(tx.element(task)?.shapes().count(), 1);
    /// # Ok::<(), bpmn_ir::ModelError>(())
    /// ```
    ///
    /// # Errors
    /// If the model cannot hold the drawing, because it is full.
    pub fn draw(&self, tx: &mut Transaction<'_>) -> Result<(), ModelError> {
        draw::draw(tx, self.spacing)
    }

    /// Draws the nodes, flows, pools, lanes, data, annotations and associations that have no shape or edge. Nothing
    /// that has one moves or changes its size. Where there is no free place, the least bad one is taken, and a note
    /// on the transaction says so. A model without any shape gets [`AutoLayout::draw`].
    ///
    /// ```
    /// use bpmn_ir::{Bounds, Kind, Model};
    ///
    /// let mut model = Model::new();
    /// let mut tx = model.transaction();
    /// let process = tx.add(tx.model().root().handle(), Kind::Process)?;
    /// let (start, task) = (tx.add(process, Kind::StartEvent)?, tx.add(process, Kind::Task)?);
    /// let flow = tx.connect(start, task)?;
    /// let diagram = tx.add_diagram(process)?;
    /// tx.add_shape(diagram, start, Bounds::new(100.0, 102.0, 36.0, 36.0))?;
    /// bpmn_layout::AutoLayout::new().complete(&mut tx)?;
    /// assert_eq!((tx.element(task)?.shapes().count(), tx.element(flow)?.edges().count()), (1, 1));
    /// # Ok::<(), bpmn_ir::ModelError>(())
    /// ```
    ///
    /// # Errors
    /// If the model cannot hold the drawing, because it is full.
    pub fn complete(&self, tx: &mut Transaction<'_>) -> Result<(), ModelError> {
        let is_drawn = tx.model().has_drawing();
        if is_drawn { adjust::complete(tx) } else { self.draw(tx) }
    }
}

impl Layout for AutoLayout {
    fn adjust(&self, tx: &mut Transaction<'_>, changes: &Changes) -> Result<(), ModelError> {
        if starts_afresh(tx.model(), changes) { self.draw(tx) } else { adjust::adjust(tx, changes) }
    }
}

/// Whether an edit has made all the nodes that there are, and left no drawing to fit them into.
fn starts_afresh(model: &Model, changes: &Changes) -> bool {
    let is_node = |handle: &Handle| model.get(*handle).is_some_and(|element| element.kind().is_flow_node());
    let added =
        changes.iter().filter(|change| matches!(change, Change::Added(_))).map(Change::handle).filter(is_node).count();
    added > 0 && !model.has_drawing() && model.all::<FlowNode<'_>>().nth(added).is_none()
}
