//! The baseline: the model writes the whole XML file, in one call.

use bpmn_ir::{FlowNode, Model};
use bpmn_llm::{Message, Provider, Request, StopReason};

use super::attempt::Miss;

// No drawing is asked for, since no score looks at one and it would double the length of the reply.
const SYSTEM: &str = "You are a BPMN expert. Reply with one complete, valid BPMN 2.0 XML document and nothing else. \
    Its root is `definitions` in the namespace http://www.omg.org/spec/BPMN/20100524/MODEL. \
    Leave out the diagram interchange.";

pub(super) async fn ask(provider: &impl Provider, original: &Model, request: &str) -> Result<Model, Miss> {
    let task = if original.all::<FlowNode>().next().is_none() {
        format!("Model this process:\n\n{request}")
    } else {
        let xml = bpmn_xml::write_string(original);
        format!(
            "{xml}\n\nReturn this document with the change below, or as it is if there is none to make.\n\n{request}"
        )
    };
    let response = provider.complete(&Request::new(vec![Message::user(task)]).with_system(SYSTEM)).await?;
    match response.stop() {
        StopReason::Truncated => Err(Miss::Model("the reply was cut off before its end".into())),
        StopReason::Refused => Err(Miss::Model("the model declined to answer".into())),
        _ => bpmn_xml::read_str(document(&response.text()))
            .map_err(|error| Miss::Model(format!("the reply is unreadable: {error}"))),
    }
}

/// Returns the `definitions` element in a reply, without the words and code fences around it.
fn document(reply: &str) -> &str {
    let is_root = |tag: &str| {
        let name = tag.split(|c: char| c.is_whitespace() || c == '>').next().unwrap_or_default();
        name == "definitions" || name.ends_with(":definitions")
    };
    let start = reply.match_indices('<').map(|(at, _)| at).find(|&at| is_root(&reply[at + 1..]));
    let rest = &reply[start.unwrap_or(0)..];
    rest.rfind("definitions>").map_or(rest, |at| &rest[..at + "definitions>".len()])
}
