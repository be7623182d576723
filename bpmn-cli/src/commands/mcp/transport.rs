//! Messages on standard input and output, one a line. Unlike rmcp's own transport, this one leaves no request
//! unanswered: not a malformed one, and not one that is still being worked on when the input ends.

use std::collections::HashSet;
use std::io::{self, BufRead, Read};

use async_channel::{Receiver, Sender};
use rmcp::RoleServer;
use rmcp::model::{
    ClientJsonRpcMessage, ClientNotification, ClientRequest, JsonRpcMessage, RequestId, ServerJsonRpcMessage,
};
use rmcp::transport::Transport;

use super::incoming::{Incoming, LONGEST_LINE};
use crate::files;

pub(super) struct StandardStreams {
    messages: Receiver<ClientJsonRpcMessage>,
    /// The tool calls that still need an answer.
    open_calls: HashSet<RequestId>,
}

impl StandardStreams {
    pub(super) fn open() -> Self {
        let (sender, messages) = async_channel::unbounded();
        std::thread::spawn(move || read_messages(&sender));
        Self { messages, open_calls: HashSet::new() }
    }
}

/// Passes on each message of standard input, and answers each line that is none.
fn read_messages(sender: &Sender<ClientJsonRpcMessage>) -> io::Result<()> {
    let mut input = io::stdin().lock();
    loop {
        let mut line = Vec::new();
        if input.by_ref().take(LONGEST_LINE as u64 + 1).read_until(b'\n', &mut line)? == 0 {
            return Ok(());
        }
        if line.len() > LONGEST_LINE && !line.ends_with(b"\n") {
            input.skip_until(b'\n')?;
        }
        match Incoming::of(&line) {
            Incoming::Message(message) => sender.send_blocking(*message).map_err(|_| io::ErrorKind::BrokenPipe)?,
            Incoming::Refused(answer) => write_line(&answer)?,
            Incoming::Ignored => {}
        }
    }
}

fn write_line(message: &impl serde::Serialize) -> io::Result<()> {
    files::print(serde_json::to_string(message)? + "\n").map_err(|failure| io::Error::other(failure.to_string()))
}

impl Transport<RoleServer> for StandardStreams {
    type Error = io::Error;

    fn send(&mut self, message: ServerJsonRpcMessage) -> impl Future<Output = io::Result<()>> + Send + 'static {
        let answered = match &message {
            JsonRpcMessage::Response(response) => Some(&response.id),
            JsonRpcMessage::Error(error) => error.id.as_ref(),
            _ => None,
        };
        if let Some(id) = answered {
            self.open_calls.remove(id);
        }
        std::future::ready(write_line(&message))
    }

    async fn receive(&mut self) -> Option<ClientJsonRpcMessage> {
        let Ok(message) = self.messages.recv().await else {
            // rmcp stops soon after it learns that the input has ended. It asks again after each answer that it sends.
            return if self.open_calls.is_empty() { None } else { std::future::pending().await };
        };
        match &message {
            JsonRpcMessage::Request(call) if matches!(call.request, ClientRequest::CallToolRequest(_)) => {
                self.open_calls.insert(call.id.clone());
            }
            JsonRpcMessage::Notification(notice) => {
                if let ClientNotification::CancelledNotification(cancelled) = &notice.notification
                    && let Some(id) = &cancelled.params.request_id
                {
                    self.open_calls.remove(id);
                }
            }
            _ => {}
        }
        Some(message)
    }

    async fn close(&mut self) -> io::Result<()> {
        Ok(())
    }
}
