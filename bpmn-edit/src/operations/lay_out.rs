use bpmn_ir::{Handle, Kind, LayoutRequest, Model, ModelError, Orientation, Transaction};

arguments! {
    /// Lays out a selection or one diagram anew, and leaves the rest. Without arguments, it lays out the whole file.
    ///
    /// Other shapes move only to make room, and a selection stays if no arrangement is better. It runs after the other operations of its batch.
    LayOut {} optional {
        /// The ids of the nodes and flows to lay out. A pool, lane or sub-process stands for its contents.
        element_ids of: Vec<String>,
        /// The id of the diagram to lay out, or of the process, collaboration or sub-process that it shows.
        diagram_id on: String,
        /// The direction of a whole diagram. By default, vertical pools stay vertical.
        orientation with_orientation: Orientation,
    }
}

impl Default for LayOut {
    fn default() -> Self {
        Self::new()
    }
}

impl LayOut {
    pub(super) const EXAMPLE: &str = r#"{"element_ids": ["pack", "ship"]}"#;

    pub(super) fn apply(&self, tx: &mut Transaction<'_>) -> Result<(), ModelError> {
        let model = tx.model();
        let request = match &self.element_ids {
            None => LayoutRequest::Diagram(self.diagram_id.clone(), self.orientation),
            Some(_) if self.diagram_id.is_some() || self.orientation.is_some() => {
                let cause =
                    "`diagram_id` and `orientation` are for a whole diagram; give either those or `element_ids`";
                return Err(ModelError::Arguments(cause.into()));
            }
            Some(ids) => LayoutRequest::Selection(ids.iter().map(|id| selected(model, id)).collect::<Result<_, _>>()?),
        };
        tx.request_layout(request);
        Ok(())
    }
}

fn selected(model: &Model, id: &str) -> Result<Handle, ModelError> {
    let element = model.find(id)?;
    let kind = element.kind();
    let is_part = kind.is_flow_node()
        || kind.is_scope()
        || kind.is_data_reference()
        || matches!(kind, Kind::Participant | Kind::Lane | Kind::TextAnnotation)
        || element.ends().is_some();
    if kind == Kind::Group {
        Err(ModelError::unsuitable(element, "is a group; name the nodes in it"))
    } else if !model.has_drawing() {
        Err(ModelError::unsuitable(element, "is in a file without a drawing; leave out `element_ids` to draw it all"))
    } else if is_part {
        Ok(element.handle())
    } else {
        Err(ModelError::unsuitable(
            element,
            "is no node, flow, pool or lane; to lay out a whole diagram, give `diagram_id`",
        ))
    }
}
