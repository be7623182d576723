//! Times one recorded request through the built-in model and through a `llama-server`, in turns.
//!
//! `cargo bench -p bpmn-local --bench local -- REQUEST.json http://127.0.0.1:8080/v1 [ROUNDS]`
//!
//! The file is `{"system": TEXT, "messages": [{"role": "user", "content": TEXT}], "fixed": COUNT, "schema": SCHEMA}`.
#![allow(clippy::print_stdout)]

use std::error::Error;
use std::time::{Duration, Instant};

use bpmn_llm::{Compatible, Message, Provider, Request, Role, Schema};
use bpmn_local::Local;
use serde::Deserialize;

#[derive(Deserialize)]
struct Recording {
    system: String,
    messages: Vec<Turn>,
    fixed: usize,
    schema: Option<serde_json::Value>,
}

#[derive(Deserialize)]
struct Turn {
    role: Role,
    content: String,
}

impl Recording {
    fn request(&self, count: usize, more: Option<Message>) -> Request {
        let message = |turn: &Turn| Message::new(turn.role, vec![bpmn_llm::Part::Text(turn.content.clone())]);
        let messages = self.messages.iter().take(count).map(message).chain(more).collect();
        Request::new(messages).with_system(&self.system).with_fixed_messages(self.fixed).with_temperature(0.0)
    }
}

fn main() -> Result<(), Box<dyn Error>> {
    let arguments: Vec<_> = std::env::args().skip(1).filter(|argument| argument != "--bench").collect();
    let [file, url, rest @ ..] = &arguments[..] else {
        println!("skipped: give REQUEST.json and a llama-server's URL, and optionally the number of rounds");
        return Ok(());
    };
    let rounds = rest.first().map_or(Ok(3), |rounds| rounds.parse())?;
    let recording: Recording = serde_json::from_str(&std::fs::read_to_string(file)?)?;
    let schema = recording.schema.iter().map(|schema| Schema::new("reply", schema.clone()));
    let request = schema.fold(recording.request(usize::MAX, None), Request::with_schema).with_max_output_tokens(1024);
    // Before each timed call, this leaves the prefix in the cache and pushes the rest out.
    let primer = recording.request(recording.fixed, Some(Message::user("?"))).with_max_output_tokens(1);

    let local = Local::from_env()?;
    let start = Instant::now();
    pollster::block_on(local.load())?;
    println!("local loaded in {:.1?}", start.elapsed());
    let server = Compatible::new(url, "default")?.with_timeout(Duration::from_secs(3600));

    let mut sides: [(&str, &dyn Provider, Vec<Duration>); 2] = [("local", &local, vec![]), ("server", &server, vec![])];
    for _ in 0..rounds {
        for (name, provider, times) in &mut sides {
            pollster::block_on(provider.complete(&primer))?;
            let start = Instant::now();
            let response = pollster::block_on(provider.complete(&request))?;
            let (time, usage) = (start.elapsed(), response.usage());
            let (input, cached, output) = (usage.input_tokens(), usage.cached_tokens(), usage.output_tokens());
            println!("{name:6} {time:.1?}: {input} tokens in, {cached} cached, {output} out: {}", response.text());
            times.push(time);
        }
    }
    for (name, _, mut times) in sides {
        times.sort();
        println!("{name:6} median {:.1?}", times.get(rounds / 2).ok_or("there were no rounds")?);
    }
    let status = std::fs::read_to_string("/proc/self/status").unwrap_or_default();
    let peak = status.lines().find_map(|line| line.strip_prefix("VmHWM:"));
    println!("local  peak memory {}", peak.map_or("is only measured on Linux", str::trim));
    Ok(())
}
