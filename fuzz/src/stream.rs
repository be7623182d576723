//! A provider's reply, from a server on loopback.

use std::io::{self, BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::sync::{LazyLock, Mutex};

use bpmn::llm::{Connection, Message, Provider, Request, Service};

const KEY: &str = "sk-a-key-that-no-error-may-show";

/// The media type and the body of the next reply.
static REPLY: Mutex<(&str, Vec<u8>)> = Mutex::new(("", Vec::new()));

static PROVIDERS: LazyLock<Vec<Box<dyn Provider>>> = LazyLock::new(|| {
    let listener = TcpListener::bind("127.0.0.1:0").expect("a port is free");
    let url = format!("http://{}", listener.local_addr().expect("it has an address"));
    std::thread::spawn(move || listener.incoming().flatten().for_each(|it| _ = std::thread::spawn(|| serve(it))));
    let connection = Connection::new("m").with_base_url(url).with_api_key(KEY).with_retries(0);
    let connect = |name| Service::named(name).and_then(|service| service.connect(&connection).ok());
    ["compatible", "openai", "anthropic", "gemini", "ollama"].map(|name| connect(name).expect("it is built in")).into()
});

/// Each provider makes a reply of any body, streamed or whole, or else an error that does not show the key.
pub fn stream(input: &[u8]) {
    let is_whole = input.starts_with(b"{");
    *REPLY.lock().expect("no panic") = (if is_whole { "application/json" } else { "text/event-stream" }, input.into());
    let request = Request::new(vec![Message::user("Hello")]);
    for provider in PROVIDERS.iter() {
        if let Err(error) = pollster::block_on(provider.stream(&request, &mut drop)) {
            assert!(!format!("{error} {error:?}").contains(KEY), "the key shows");
        }
    }
}

fn serve(mut socket: TcpStream) -> io::Result<()> {
    socket.set_nodelay(true)?;
    let mut reader = BufReader::new(socket.try_clone()?);
    loop {
        let head = reader.by_ref().lines().map_while(Result::ok).take_while(|line| !line.is_empty());
        let length = head.filter_map(|line| line.strip_prefix("content-length: ")?.parse().ok()).last();
        io::copy(&mut reader.by_ref().take(length.ok_or(io::ErrorKind::UnexpectedEof)?), &mut io::sink())?;
        let (media_type, body) = REPLY.lock().expect("no panic").clone();
        let head = format!("HTTP/1.1 200 OK\r\ncontent-type: {media_type}\r\ncontent-length: {}\r\n\r\n", body.len());
        socket.write_all(&[head.as_bytes(), &body].concat())?;
    }
}
