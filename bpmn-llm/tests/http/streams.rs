//! Streaming, in every wire format.

use std::io::{Read, Write};
use std::sync::mpsc;
use std::time::Duration;

use bpmn_llm::{ErrorKind, Response, Usage};
use serde_json::{Value, json};

use crate::mock::{Server, hello, listen, receive, reply};
use crate::vendors::{ALL, Said, Vendor};

const TEXT: &str = "Grüße\n世界 🙂";

fn overloaded(vendor: Vendor) -> Value {
    match vendor {
        Vendor::OpenAi => json!({"type": "error", "code": "server_error", "message": "Busy"}),
        Vendor::Anthropic => json!({"type": "error", "error": {"type": "overloaded_error", "message": "Busy"}}),
        Vendor::Ollama => json!({"error": "Busy"}),
        _ => json!({"error": {"code": 503, "message": "Busy"}}),
    }
}

#[test]
fn a_stream_gives_what_a_whole_reply_gives() {
    let essence =
        |response: &Response| (response.message().parts().to_vec(), response.stop().clone(), response.usage());
    for vendor in ALL {
        for said in [Said::Text(TEXT), Said::CutOff(TEXT), Said::Call] {
            let server = vendor.saying(said);
            let whole = vendor.complete(&server, &hello()).unwrap();
            let (pieces, streamed) = vendor.stream(&server, &hello());
            assert_eq!(essence(&streamed.unwrap()), essence(&whole), "{vendor:?}");
            assert_eq!(pieces, whole.text().chars().map(String::from).collect::<Vec<_>>(), "{vendor:?}");
            let cached = if vendor == Vendor::Ollama { 0 } else { 60 };
            assert_eq!(whole.usage(), Usage::new(100, 20).with_cached_tokens(cached), "{vendor:?}");
        }
    }
}

#[test]
fn a_missing_end_marker_or_an_error_fails_a_stream_that_has_begun() {
    for vendor in ALL {
        for (last, phrase) in [(None, "ended before"), (Some(overloaded(vendor)), "Busy")] {
            let mut events = vendor.events(Said::Text("Hi"));
            events.pop();
            events.extend(last);
            let server = Server::start([vendor.framed(&events)]);
            let (pieces, outcome) = vendor.stream(&server, &hello());
            assert!(outcome.unwrap_err().detail().contains(phrase), "{vendor:?}");
            assert_eq!((pieces.concat().as_str(), server.received().len()), ("Hi", 1), "{vendor:?}");
        }
    }
}

#[test]
fn a_stream_that_fails_before_any_text_is_retried() {
    for vendor in [Vendor::OpenAi, Vendor::Anthropic] {
        let server =
            Server::start([vendor.framed(&[overloaded(vendor)]), vendor.framed(&vendor.events(Said::Text("Hi")))]);
        assert_eq!(vendor.stream(&server, &hello()).0.concat(), "Hi");
    }
}

#[test]
fn a_server_may_answer_a_stream_request_with_one_document() {
    for vendor in ALL {
        let server =
            Server::start([reply(200, vendor.whole(Said::Text("Hi"))), reply(200, r#"{"error":{"code":401}}"#)]);
        assert_eq!(vendor.stream(&server, &hello()).0, ["Hi"], "{vendor:?}");
        assert_eq!(vendor.stream(&server, &hello()).1.unwrap_err().kind(), ErrorKind::Key, "{vendor:?}");
    }
}

#[test]
fn text_arrives_while_the_reply_is_open_and_a_drop_closes_it() {
    let (listener, url) = listen();
    let (sender, arrived) = mpsc::channel();
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build().unwrap();
    let call = runtime.spawn(async move {
        Vendor::Anthropic.provider(&url, "m").stream(&hello(), &mut |event| sender.send(event).unwrap()).await
    });
    let server = std::thread::spawn(move || {
        let (mut stream, _) = listener.accept().unwrap();
        receive(&stream);
        let event = json!({"type": "content_block_delta", "delta": {"text": "Hi"}});
        write!(stream, "HTTP/1.1 200 OK\r\ncontent-type: text/event-stream\r\n\r\ndata: {event}\n\n").unwrap();
        let arrived = arrived.recv_timeout(Duration::from_secs(10)).is_ok();
        call.abort();
        stream.set_read_timeout(Some(Duration::from_secs(10))).unwrap();
        (arrived, stream.read(&mut [0]).unwrap())
    });
    while !server.is_finished() {
        runtime.block_on(async { tokio::time::sleep(Duration::from_millis(5)).await });
    }
    assert_eq!(server.join().unwrap(), (true, 0));
}
