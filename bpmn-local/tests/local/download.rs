//! Downloads from a stand-in for the hub.

use std::fs;
use std::io::{BufRead, BufReader, Write};
use std::net::TcpListener;
use std::sync::Arc;
use std::sync::atomic::{AtomicU8, Ordering};

use bpmn_llm::ErrorKind;
use bpmn_local::{Local, Progress};

use crate::failures::fails;
use crate::tiny::{Tiny, ask, question, watched};

const UP: u8 = 0;
const CUTS_WEIGHTS_SHORT: u8 = 1;
const DOWN: u8 = 2;

/// Serves the model as `test/tiny`, in the manner that the returned switch says.
fn hub(tiny: &Tiny) -> (impl Fn() -> Local, Arc<AtomicU8>) {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let url = format!("http://{}", listener.local_addr().unwrap());
    let switch = Arc::new(AtomicU8::new(UP));
    let (source, manner) = (tiny.source(), switch.clone());
    std::thread::spawn(move || {
        for mut stream in listener.incoming().flatten().filter(|_| manner.load(Ordering::SeqCst) != DOWN) {
            let lines = BufReader::new(&stream).lines().map_while(Result::ok);
            let head: Vec<_> = lines.take_while(|line| !line.is_empty()).collect();
            let path = head[0].split(' ').nth(1).unwrap();
            let name = path.rsplit('/').next().unwrap();
            let (status, mut body) = match fs::read(source.join(name)) {
                _ if !path.starts_with("/test/tiny/") => (401, Vec::new()),
                Ok(body) => (200, body),
                Err(_) => (404, Vec::new()),
            };
            let (length, commit) = (body.len(), "a".repeat(40));
            if head[0].starts_with("HEAD") {
                body.clear();
            } else if name.ends_with("safetensors") && manner.load(Ordering::SeqCst) == CUTS_WEIGHTS_SHORT {
                body.truncate(length / 2);
            }
            let head = format!(
                "HTTP/1.1 {status} -\r\nConnection: close\r\nContent-Length: {length}\r\nETag: \"{name}\"\r\n\
                 X-Repo-Commit: {commit}\r\n\r\n"
            );
            let _ = stream.write_all(&[head.into_bytes(), body].concat());
        }
    });
    let cache = tiny.cache();
    (move || Local::new(&cache).with_repo("test/tiny").with_endpoint(&url), switch)
}

#[test]
fn a_download_survives_a_broken_connection_and_then_needs_no_network() {
    let (tiny, hello) = (Tiny::new(), question("Hello"));
    let (local, switch) = hub(&tiny);
    for manner in [DOWN, CUTS_WEIGHTS_SHORT] {
        switch.store(manner, Ordering::SeqCst);
        fails(&local(), &hello, ErrorKind::Unreachable, "Connect to the network");
    }

    switch.store(UP, Ordering::SeqCst);
    let (first, events) = watched(local());
    let reply = ask(&first, &hello);
    assert_eq!(reply, ask(&tiny.local(), &hello));
    let size = |name| tiny.source().join(name).metadata().unwrap().len();
    let total = size("model.safetensors") + size("tokenizer.json");
    let events = events.lock().unwrap();
    let folder = tiny.cache().join("hub");
    let Progress::WillDownload { repo, bytes, folder: announced, .. } = &events[0] else { panic!("{events:?}") };
    assert_eq!((repo.as_str(), *bytes, announced), ("test/tiny", total, &folder));
    assert!(events.iter().any(|event| matches!(event, Progress::Downloading { done, .. } if *done == total)));

    switch.store(DOWN, Ordering::SeqCst);
    fs::remove_dir_all(folder).unwrap();
    assert_eq!(ask(&local(), &hello), reply);
}

#[test]
fn an_unknown_repository_or_architecture_is_refused_before_any_weights() {
    let (tiny, hello) = (Tiny::new(), question("Hello"));
    let (local, _) = hub(&tiny);
    let (local, events) = watched(local());
    fails(&local.clone().with_repo("test/absent"), &hello, ErrorKind::UnknownModel, "does not exist");
    fs::write(tiny.source().join("config.json"), r#"{"model_type": "gpt2"}"#).unwrap();
    fails(&local, &hello, ErrorKind::Setup, "not supported");
    assert!(events.lock().unwrap().is_empty());
}
