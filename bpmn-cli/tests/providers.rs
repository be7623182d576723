//! Choosing a provider: where the request goes, and with which key.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpListener;
use std::process::{Command, Output};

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
            let mut stream = BufReader::new(listener.accept().unwrap().0);
            let lines = stream.by_ref().lines().map(Result::unwrap);
            let head: Vec<_> = lines.take_while(|line| !line.is_empty()).collect();
            let length = head.iter().find_map(|line| line.strip_prefix("content-length: ")?.parse().ok()).unwrap();
            stream.read_exact(&mut vec![0; length]).unwrap();
            let echo = head.join(" ");
            write!(stream.get_mut(), "HTTP/1.1 401 No\r\ncontent-length: {}\r\n\r\n{echo}", echo.len()).unwrap();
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
