//! Automatic layout for BPMN models. It makes new diagrams, and updates an existing diagram after an edit while the
//! rest stays as its author drew it.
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
//! An editor from `bpmn-edit` calls [`Layout::adjust`] after each batch of operations, once it is given an
//! [`AutoLayout`].

mod adjust;
mod canvas;
mod draw;
mod geometry;
mod index;
mod labels;
mod push;
mod route;
mod sizes;
mod space;

pub use bpmn_ir as ir;
pub use bpmn_ir::Orientation;
use bpmn_ir::{Change, Changes, Diagram, FlowNode, Handle, Layout, LayoutRequest, Model, ModelError, Transaction};

/// The automatic layout engine. [`AutoLayout::draw`] lays out a whole model, and [`AutoLayout::complete`] adds the
/// shapes and edges that are missing.
///
/// As a [`Layout`], it updates the diagrams after an edit: it draws new elements beside their neighbours, moves shapes
/// apart to make room, and reroutes the affected flows. It works from the [`Changes`] alone, so it also serves custom
/// operations. A model without a drawing gets one only if the edit added all of its flow nodes.
#[derive(Clone, Debug)]
#[must_use]
pub struct AutoLayout {
    spacing: f64,
    orientation: Option<Orientation>,
}

impl Default for AutoLayout {
    fn default() -> Self {
        Self { spacing: sizes::GAP, orientation: None }
    }
}

impl AutoLayout {
    /// Creates a layout engine with the default spacing of 50 pixels.
    pub fn new() -> Self {
        Self::default()
    }

    /// Sets the gap in pixels between consecutive nodes in a new drawing. The gaps between rows and between pools grow
    /// with it. The default is 50, and values are clamped to the range from 30 to 500.
    pub fn with_spacing(mut self, pixels: u32) -> Self {
        self.spacing = pixels.clamp(30, 500).into();
        self
    }

    /// Sets the direction of new drawings. By default, a diagram whose pools and lanes are all vertical stays so, and any
    /// other is horizontal.
    pub fn with_orientation(mut self, orientation: Orientation) -> Self {
        self.orientation = Some(orientation);
        self
    }

    /// Lays out the whole model, with a diagram for each collaboration, each process without a pool and each collapsed
    /// sub-process. Existing shapes and edges get new coordinates and keep their ids, colours and vendor data.
    /// A flow without an id gets one, since its edge must name it. Choreographies are left as they are. Each element that cannot be drawn is reported in a note on the transaction.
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
    /// Returns [`ModelError::Full`] if the model reaches its size limit while the drawing is written.
    pub fn draw(&self, tx: &mut Transaction<'_>) -> Result<(), ModelError> {
        draw::draw(tx, self, None)
    }

    /// Lays out one `BPMNDiagram` anew, as [`AutoLayout::draw`] does, and leaves the others as they are.
    ///
    /// # Errors
    /// If `diagram` is not a diagram of the model, and otherwise as for [`AutoLayout::draw`].
    pub fn draw_diagram(&self, tx: &mut Transaction<'_>, diagram: Handle) -> Result<(), ModelError> {
        tx.view::<Diagram<'_>>(diagram)?;
        draw::draw(tx, self, Some(diagram))
    }

    /// Draws the nodes, flows, pools, lanes, data, annotations and associations that have no shape or edge yet, without
    /// moving or resizing existing shapes. An element for which there is no free space is drawn where it overlaps
    /// least, and is reported in a note on the transaction. For a model without any shape, this is the same as
    /// [`AutoLayout::draw`].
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
    /// Returns [`ModelError::Full`] if the model reaches its size limit while the drawing is written.
    pub fn complete(&self, tx: &mut Transaction<'_>) -> Result<(), ModelError> {
        let is_drawn = tx.model().has_drawing();
        if is_drawn { adjust::complete(tx) } else { self.draw(tx) }
    }
}

impl Layout for AutoLayout {
    fn adjust(&self, tx: &mut Transaction<'_>, changes: &Changes) -> Result<(), ModelError> {
        if starts_afresh(tx.model(), changes) { self.draw(tx) } else { adjust::adjust(tx, changes) }?;
        tx.take_layout_requests().into_iter().try_for_each(|request| match request {
            LayoutRequest::Selection(selection) => adjust::arrange(tx, &selection),
            LayoutRequest::Diagram(only, orientation) => {
                let only = only.map(|id| tx.model().find_diagram(&id).map(|diagram| diagram.handle())).transpose()?;
                draw::draw(tx, &Self { orientation: orientation.or(self.orientation), ..*self }, only)
            }
            _ => Err(ModelError::Arguments("this layout does not know that request".into())),
        })
    }

    fn mend(&self, tx: &mut Transaction<'_>, sources: &[&Model]) -> Result<(), ModelError> {
        adjust::mend(tx, sources)
    }
}

/// Whether the model has no drawing, and the edit added all of its flow nodes.
fn starts_afresh(model: &Model, changes: &Changes) -> bool {
    let is_node = |handle: &Handle| model.get(*handle).is_some_and(|element| element.kind().is_flow_node());
    let added =
        changes.iter().filter(|change| matches!(change, Change::Added(_))).map(Change::handle).filter(is_node).count();
    added > 0 && !model.has_drawing() && model.all::<FlowNode<'_>>().nth(added).is_none()
}
