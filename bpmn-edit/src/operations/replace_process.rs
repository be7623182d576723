use bpmn_ir::outline::{Outline, Step, is_host_key};
use bpmn_ir::{ModelError, Transaction};

arguments! {
    /// Makes the whole diagram say what a new outline says, by the smallest edit that gets there.
    ///
    /// What stays keeps its bytes, vendor data and place. Elements are matched by id, and without one by type and
    /// label. The arguments are an outline. What they leave unsaid of the process itself, such as its label, stays.
    ReplaceProcess {
        /// The whole new content of the diagram: the flow nodes in the order of the flow, with gateways' branches
        /// nested in them, or the pools if the diagram has any.
        process: Vec<Step> => "The elements in the order of the flow, or the pools.",
    } optional {
        /// The id that the diagram's process will have after its content is replaced. Used only for a diagram without
        /// pools.
        process_id with_process_id: String => "The id of the process, if there are no pools.",
        /// The name that the diagram's process will have after its content is replaced. Used only for a diagram without
        /// pools.
        label with_label: String => "The name of that process.",
        /// The documentation text that the diagram's process will have after its content is replaced.
        documentation with_documentation: String => "A longer description of it.",
        /// Whether an engine may run the process: its `isExecutable` attribute.
        executable with_executable: bool => "Whether an engine may run it.",
        /// The lanes that the diagram's process will have after its content is replaced.
        lanes with_lanes: Vec<Step> => "Its lanes.",
        /// The message flows between pools that the diagram will have after its content is replaced, in addition to any
        /// that the new pools list themselves.
        message_flows with_message_flows: Vec<Step> => "Message flows that no pool lists.",
    } rest {
        /// The custom data of plug-ins on the diagram as a whole, such as its engine, under each plug-in's JSON key.
        extra
    }
}

impl ReplaceProcess {
    pub(super) const EXAMPLE: &str = r#"{"process": [{"type": "startEvent", "id": "idea", "label": "Idea"}, {"type": "userTask", "id": "write", "label": "Write post"}, {"type": "endEvent", "id": "done"}]}"#;

    pub(super) fn apply(&self, tx: &mut Transaction<'_>) -> Result<(), ModelError> {
        // The fields of the process itself stay unless they are given, so that a list of elements changes only those.
        let (mut outline, _) = Outline::of(tx.model(), tx.extensions())?;
        let Self { process, process_id, label, documentation, executable, lanes, message_flows, extra } = self.clone();
        // An extension's data on the whole diagram stays by itself, and may not fit the new content.
        outline.extra.retain(|key, _| is_host_key(key));
        outline.extra.extend(extra);
        if !process.iter().any(|step| step.kind.is_some_and(|kind| kind.0.is_flow_node())) {
            let extra = std::mem::take(&mut outline.extra);
            outline = Outline::default();
            outline.extra = extra;
        }
        (outline.process, outline.lanes, outline.message_flows) = (Some(process), lanes, message_flows);
        outline.process_id = process_id.or(outline.process_id);
        outline.label = label.or(outline.label);
        outline.documentation = documentation.or(outline.documentation);
        outline.executable = executable.or(outline.executable);
        tx.replace_outline(&outline)
    }
}

impl From<Outline> for ReplaceProcess {
    fn from(outline: Outline) -> Self {
        let Outline { process, process_id, label, documentation, executable, lanes, message_flows, mut extra, .. } =
            outline;
        extra.retain(|key, _| !is_host_key(key));
        let process = process.unwrap_or_default();
        Self { process, process_id, label, documentation, executable, lanes, message_flows, extra }
    }
}
