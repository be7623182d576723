//! Executors, timeouts, cancellation and servers that are not there.

use std::io::{Read, Write};
use std::task::{Context, Waker};
use std::thread;
use std::time::Duration;

use bpmn_llm::{Compatible, ErrorKind, Provider};

use crate::mock::{Server, answer, greet, hello, listen, receive, reply};

#[test]
fn one_provider_works_inside_tokio_and_outside_it() {
    let server = Server::start([answer("Hi")]);
    let provider = server.provider();
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build().unwrap();
    let moved = provider.clone();
    let task = runtime.spawn(async move { moved.complete(&hello()).await });
    assert_eq!(runtime.block_on(task).unwrap().unwrap().text(), "Hi");
    assert_eq!(greet(&provider).unwrap().text(), "Hi");
}

#[test]
fn an_unreachable_server_is_named() {
    // Bound but not listening: the port refuses connections, and nobody else can take it.
    let socket = tokio::net::TcpSocket::new_v4().unwrap();
    socket.bind(([127, 0, 0, 1], 0).into()).unwrap();
    let url = format!("http://{}/v1", socket.local_addr().unwrap());
    let error = greet(&Compatible::new(&url, "m").unwrap().with_retries(0)).unwrap_err();
    assert_eq!((error.kind(), error.is_retryable()), (ErrorKind::Unreachable, true));
    assert!(error.detail().starts_with(&url), "{error}");
}

#[test]
fn a_silent_server_times_out_once() {
    let (listener, url) = listen();
    let error = greet(&Compatible::new(url, "m").unwrap().with_timeout(Duration::from_millis(300))).unwrap_err();
    assert_eq!(error.kind(), ErrorKind::Timeout);
    listener.set_nonblocking(true).unwrap();
    assert_eq!(listener.incoming().take_while(Result::is_ok).count(), 1);
}

#[test]
fn the_longest_timeout_means_none() {
    let server = Server::start([answer("Hi")]);
    assert_eq!(greet(&server.provider().with_timeout(Duration::MAX)).unwrap().text(), "Hi");
}

#[test]
fn dropping_the_future_closes_the_connection() {
    let (listener, url) = listen();
    let server = thread::spawn(move || {
        let (stream, _) = listener.accept().unwrap();
        receive(&stream);
        stream
    });
    let (provider, request) = (Compatible::new(url, "m").unwrap(), hello());
    let mut call = provider.complete(&request);
    while !server.is_finished() {
        assert!(call.as_mut().poll(&mut Context::from_waker(Waker::noop())).is_pending());
        thread::sleep(Duration::from_millis(2));
    }
    let mut stream = server.join().unwrap();

    drop(call);

    stream.set_read_timeout(Some(Duration::from_secs(10))).unwrap();
    assert_eq!(stream.read(&mut [0]).unwrap(), 0);
}

#[test]
fn an_https_url_starts_a_tls_handshake() {
    const HANDSHAKE_RECORD: u8 = 22;
    let (listener, url) = listen();
    let server = thread::spawn(move || {
        let (mut stream, _) = listener.accept().unwrap();
        let mut first = [0];
        stream.read_exact(&mut first).unwrap();
        stream.write_all(reply(400, "").as_bytes()).unwrap();
        first
    });
    let error = greet(&Compatible::new(url.replace("http", "https"), "m").unwrap().with_retries(0)).unwrap_err();
    assert_eq!((error.kind(), server.join().unwrap()), (ErrorKind::Unreachable, [HANDSHAKE_RECORD]));
}
