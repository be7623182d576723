//! What the model is told. The fixed text comes first and the request last, so that servers can cache the start.

use bpmn_edit::{Editor, Report, SchemaStyle, Tool};
use bpmn_ir::{Brief, Extensions, ModelError, Problem};

/// The instructions, with one line for each operation and for each extension's key.
pub(crate) fn system(extensions: &Extensions) -> String {
    let line = |tool: Tool| {
        let required: Vec<_> =
            tool.parameters()["required"].as_array().into_iter().flatten().filter_map(|key| key.as_str()).collect();
        let all = tool.parameters()["properties"].as_object().into_iter().flatten().map(|(key, _)| key.as_str());
        let mut optional: Vec<_> = all.filter(|key| !required.contains(key)).map(|key| format!("{key}?")).collect();
        optional.sort();
        let arguments: Vec<_> = required.iter().copied().chain(optional.iter().map(String::as_str)).collect();
        format!("- {}({}): {}\n", tool.name(), arguments.join(", "), tool.description())
    };
    let operations: String = Tool::all(SchemaStyle::Recursive, extensions).into_iter().map(line).collect();
    let keys: String = extensions
        .iter()
        .map(|extension| format!("An element may also have \"{}\": {}\n", extension.key(), extension.schema()))
        .collect();
    include_str!("system.txt").replace("{operations}\n", &operations) + &keys
}

pub(crate) fn request(editor: &Editor, request: &str) -> Result<String, ModelError> {
    Ok(format!("<diagram>\n{}</diagram>\n\nRequest: {request}", Brief::of(editor.model(), editor.extensions())?))
}

pub(crate) fn correction(fault: &str) -> String {
    format!("Nothing was changed, because {fault}\n\nReply with the whole corrected batch.")
}

/// The nodes that an edit leaves cut off, if there are any.
pub(crate) fn doubts(report: &Report) -> Option<String> {
    let loose: Vec<_> =
        report.problems().iter().filter(|problem| problem.rule() == "unreachable").map(Problem::to_string).collect();
    (!loose.is_empty()).then(|| format!("the edit leaves loose ends:\n{}", loose.join("\n")))
}
