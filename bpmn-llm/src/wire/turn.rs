//! The parts of a turn, as every wire format takes and gives them.

use super::json::Raw;
use crate::{Image, Message, Part, Response, Role, StopReason, Tool, ToolCall, ToolResult};

/// The text sent in place of a message that has no content, since some servers refuse an empty message.
pub const EMPTY: &str = "(empty)";

/// Builds a response from a decoded reply. Without a `stop`, the stop reason depends on whether there are calls. `raw`
/// is the message's origin and its JSON.
pub fn response(text: String, calls: Vec<ToolCall>, raw: Option<(&str, Raw)>, stop: Option<StopReason>) -> Response {
    let text = (!text.is_empty()).then_some(Part::Text(text));
    let mut message =
        Message::new(Role::Assistant, text.into_iter().chain(calls.into_iter().map(Part::ToolCall)).collect());
    // A server would reject its own turn if that is empty, or nothing but reasoning.
    if let Some((origin, raw)) = raw.filter(|_| !message.parts().is_empty()) {
        message = message.with_raw(origin, raw.text());
    }
    let response = Response::from_message(message);
    if let Some(stop) = stop { response.with_stop(stop) } else { response }
}

/// Returns the tool results in `message`, which are sent to the server before its other content.
pub fn results(message: &Message) -> impl Iterator<Item = &ToolResult> {
    message.parts().iter().filter_map(|part| if let Part::ToolResult(result) = part { Some(result) } else { None })
}

pub fn images(message: &Message) -> impl Iterator<Item = &Image> {
    message.parts().iter().filter_map(|part| if let Part::Image(image) = part { Some(image) } else { None })
}

pub fn data_url(image: &Image) -> String {
    format!("data:{};base64,{}", image.media_type(), image.to_base64())
}

pub fn arguments(call: &ToolCall) -> Raw<'_> {
    Raw::new(call.arguments()).or_empty_object()
}

/// A tool's description with the shape of its arguments, for a server that cannot take their schema.
pub fn described(tool: &Tool) -> String {
    format!("{}\nArguments: {}", tool.description(), tool.parameters().notation())
}
