//! A scripted HTTP server. It works on bare sockets, so that tests can also stall and cut connections.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::sync::{Arc, Mutex};
use std::thread;

use bpmn_llm::{Compatible, Message, Provider, ProviderError, Request, Response};
use serde_json::{Value, json};

pub struct Server {
    pub url: String,
    received: Arc<Mutex<Vec<Received>>>,
}

impl Server {
    /// Gives the replies in turn, and then repeats the last.
    pub fn start(replies: impl Into<Vec<String>>) -> Self {
        let replies = replies.into();
        Self::answering(move |index, _| replies[index.min(replies.len() - 1)].clone())
    }

    /// Answers each request, given its number, with a whole HTTP reply.
    pub fn answering(answer: impl Fn(usize, &Received) -> String + Send + 'static) -> Self {
        let (listener, url) = listen();
        let received = Arc::new(Mutex::new(Vec::new()));
        let log = Arc::clone(&received);
        thread::spawn(move || {
            for (index, stream) in listener.incoming().enumerate() {
                let mut stream = stream.unwrap();
                let request = receive(&stream);
                log.lock().unwrap().push(request.clone());
                // The client may have hung up, having read enough.
                stream.write_all(&chunked(answer(index, &request))).ok();
            }
        });
        Self { url, received }
    }

    pub fn provider(&self) -> Compatible {
        Compatible::new(&self.url, "m").unwrap()
    }

    pub fn complete(&self, request: &Request) -> Result<Response, ProviderError> {
        pollster::block_on(self.provider().complete(request))
    }

    pub fn received(&self) -> Vec<Received> {
        self.received.lock().unwrap().clone()
    }
}

#[derive(Clone)]
pub struct Received {
    pub head: String,
    pub body: String,
}

impl Received {
    pub fn json(&self) -> Value {
        serde_json::from_str(&self.body).unwrap()
    }
}

pub fn listen() -> (TcpListener, String) {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let url = format!("http://{}/v1", listener.local_addr().unwrap());
    (listener, url)
}

pub fn receive(stream: &TcpStream) -> Received {
    let mut reader = BufReader::new(stream);
    let mut head = String::new();
    while !head.ends_with("\r\n\r\n") {
        assert_ne!(reader.read_line(&mut head).unwrap(), 0, "the request was cut off");
    }
    let length = head.lines().find_map(|line| line.strip_prefix("content-length: ")).unwrap().parse().unwrap();
    let mut body = String::new();
    reader.take(length).read_to_string(&mut body).unwrap();
    Received { head, body }
}

pub fn reply(status: u16, body: impl ToString) -> String {
    let body = body.to_string();
    format!("HTTP/1.1 {status} Status\r\ncontent-length: {}\r\n\r\n{body}", body.len())
}

const CHUNKED: &str = "transfer-encoding: chunked\r\n\r\n";

/// A success whose body is sent a byte at a time, which splits every line and every character.
pub fn trickle(media_type: &str, body: &str) -> String {
    format!("HTTP/1.1 200 OK\r\ncontent-type: {media_type}\r\n{CHUNKED}{body}")
}

fn chunked(reply: String) -> Vec<u8> {
    let Some((head, body)) = reply.split_once(CHUNKED) else { return reply.into_bytes() };
    let chunks = body.bytes().flat_map(|byte| [b'1', b'\r', b'\n', byte, b'\r', b'\n']);
    head.bytes().chain(CHUNKED.bytes()).chain(chunks).chain(*b"0\r\n\r\n").collect()
}

pub fn with_header(header: &str, reply: String) -> String {
    reply.replacen("\r\n", &format!("\r\n{header}\r\n"), 1)
}

pub fn answer(text: &str) -> String {
    reply(200, json!({"choices": [{"message": {"role": "assistant", "content": text}, "finish_reason": "stop"}]}))
}

pub fn complaint(status: u16, message: &str) -> String {
    reply(status, json!({"error": {"message": message}}))
}

pub fn hello() -> Request {
    Request::new(vec![Message::user("Hello")])
}

pub fn greet(provider: &Compatible) -> Result<Response, ProviderError> {
    pollster::block_on(provider.complete(&hello()))
}
