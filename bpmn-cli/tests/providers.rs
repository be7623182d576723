//! Choosing a provider: where the request goes, and with which key.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::process::{Command, Output};
use std::sync::mpsc;

use serde_json::{Value, json};

const VARIABLES: [&str; 6] =
    ["OPENAI_API_KEY", "ANTHROPIC_API_KEY", "GOOGLE_API_KEY", "FIREWORKS_API_KEY", "OLLAMA_API_KEY", "BPMN_API_KEY"];

/// Edits an example through the server on `listener`, with every key variable set.
fn edit(listener: &TcpListener, provider: &str) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_bpmn"));
    command
        .args(["edit", concat!(env!("CARGO_MANIFEST_DIR"), "/../examples/order.bpmn"), "notify", "-o", "-"])
        .env_clear()
        .env("BPMN_MODEL", format!("{provider}:m"))
        .env("BPMN_BASE_URL", format!("http://{}", listener.local_addr().unwrap()))
        .envs(VARIABLES.map(|variable| (variable, format!("secret-{variable}"))));
    command
}

/// Accepts one request, and returns its connection, its head on one line, and its body.
fn receive(listener: &TcpListener) -> (TcpStream, String, Value) {
    let mut stream = BufReader::new(listener.accept().unwrap().0);
    let lines = stream.by_ref().lines().map(Result::unwrap);
    let head: Vec<_> = lines.take_while(|line| !line.is_empty()).collect();
    let length = head.iter().find_map(|line| line.strip_prefix("content-length: ")?.parse().ok()).unwrap();
    let mut body = vec![0; length];
    stream.read_exact(&mut body).unwrap();
    (stream.into_inner(), head.join(" "), serde_json::from_slice(&body).unwrap())
}

/// Edits through a server that gives `answer`'s status and body. Returns the output, and each request's head and body.
fn served(
    provider: &str,
    set_up: impl FnOnce(&mut Command) -> &mut Command,
    answer: fn(&Value) -> (u16, Value),
) -> (Output, Vec<(String, Value)>) {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let mut command = edit(&listener, provider);
    let (log, requests) = mpsc::channel();
    std::thread::spawn(move || {
        loop {
            let (mut stream, head, body) = receive(&listener);
            let (status, reply) = answer(&body);
            log.send((head, body)).unwrap();
            write!(stream, "HTTP/1.1 {status} -\r\ncontent-length: {}\r\n\r\n{reply}", reply.to_string().len())
                .unwrap();
        }
    });
    (set_up(&mut command).output().unwrap(), requests.try_iter().collect())
}

/// A model that reasons for 10,000 tokens before it answers.
fn thinker(request: &Value) -> (u16, Value) {
    let has_room = request["max_tokens"].as_u64() > Some(10_000);
    let (text, stop) = if has_room { (r#"{"action": "answer", "message": "No."}"#, "stop") } else { ("", "length") };
    (200, json!({"choices": [{"message": {"role": "assistant", "content": text}, "finish_reason": stop}]}))
}

#[track_caller]
fn assert_failed(output: &Output, phrase: &str) {
    let words = String::from_utf8_lossy(&output.stderr);
    assert!(output.status.code() == Some(3) && words.contains(phrase) && !words.contains("secret-"), "{words}");
}

#[test]
fn each_provider_sends_only_its_own_key_and_names_its_variable() {
    let providers = ["openai", "anthropic", "gemini", "fireworks", "ollama", "compatible"];
    for (provider, variable) in providers.into_iter().zip(VARIABLES) {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let mut command = edit(&listener, provider);
        let server = std::thread::spawn(move || {
            let (mut stream, echo, _) = receive(&listener);
            write!(stream, "HTTP/1.1 401 No\r\ncontent-length: {}\r\n\r\n{echo}", echo.len()).unwrap();
            echo
        });
        assert_failed(&command.output().unwrap(), &format!("{variable} to a key"));
        let head = server.join().unwrap();
        assert!(head.contains(&format!("secret-{variable}")) && head.matches("secret-").count() == 1, "{head}");
    }
}

#[test]
fn a_silent_server_is_given_up_on_in_time() {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    assert_failed(&edit(&listener, "ollama").args(["--timeout", "1"]).output().unwrap(), "--timeout");
}

#[test]
fn a_cut_off_raises_the_default_limit_and_never_a_given_one() {
    let limits = |(output, requests): (Output, Vec<(String, Value)>)| {
        (output.status.code(), Value::from_iter(requests.iter().map(|(_, body)| body["max_tokens"].clone())))
    };
    assert_eq!(limits(served("compatible", |it| it, thinker)), (Some(0), json!([4096, 32_000])));
    assert_eq!(
        limits(served("compatible", |it| it.arg("--max-output-tokens=4096"), thinker)),
        (Some(1), json!([4096]))
    );
    assert_eq!(
        limits(served("compatible", |it| it.env("BPMN_MAX_OUTPUT_TOKENS", "9"), thinker)),
        (Some(1), json!([9]))
    );
}

#[test]
fn the_effort_and_headers_reach_the_server() {
    let flags = ["--effort", "low", "--header", "X-Team: a:b", "--header", "x-route:fast"];
    let (_, requests) = served("compatible", |it| it.args(flags), thinker);
    let (head, body) = &requests[0];
    assert!(
        head.contains("x-team: a:b") && head.contains("x-route: fast") && body["reasoning_effort"] == "low",
        "{head}"
    );

    let (_, requests) = served("compatible", |it| it.env("BPMN_HEADERS", "a: 1\nb: 2\n"), thinker);
    assert!(requests[0].0.contains("a: 1") && requests[0].0.contains("b: 2"));

    let (output, requests) = served("compatible", |it| it.args(["--header", "secret-token"]), thinker);
    assert!(output.status.code() == Some(2) && requests.is_empty());
    assert!(!String::from_utf8_lossy(&output.stderr).contains("secret-"));
}

#[test]
fn the_workspace_goes_only_to_anthropic_whose_refusal_names_its_variable() {
    for provider in ["anthropic", "openai"] {
        let refuse = |_: &Value| (400, json!({"error": {"message": "include the anthropic-workspace-id header"}}));
        let (output, requests) = served(provider, |it| it.env("ANTHROPIC_WORKSPACE_ID", "wrkspc_1"), refuse);
        assert_eq!(requests[0].0.contains("anthropic-workspace-id: wrkspc_1"), provider == "anthropic");
        assert_failed(&output, if provider == "anthropic" { "Set ANTHROPIC_WORKSPACE_ID" } else { "in that header" });
    }
}
