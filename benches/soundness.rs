//! Times reading and deciding files beside rust_bpmn_analyzer: `cargo bench --bench soundness -- FILE...`.
//!
//! `python3` must have `rust-bpmn-analyzer-bindings`. That build has no partial-order reduction, and answers one
//! property a call, so it is timed on the option to complete alone.

use std::error::Error;
use std::io::Write;
use std::process::Command;
use std::time::{Duration, Instant};

use bpmn::validate::Soundness;

const ROUNDS: usize = 5;
const PEER: &str = "import sys, timeit, rust_bpmn_analyzer_bindings as peer; text = open(sys.argv[1]).read(); \
    print(min(timeit.repeat(lambda: peer.analyze_option_to_complete(text), number=1, repeat=int(sys.argv[2]))))";

fn main() -> Result<(), Box<dyn Error>> {
    for file in std::env::args().skip(1).filter(|argument| !argument.starts_with("--")) {
        let bytes = std::fs::read(&file)?;
        let (mut ours, mut analysis) = (Duration::MAX, Default::default());
        for _ in 0..ROUNDS {
            let start = Instant::now();
            analysis = Soundness::new().analyze(&bpmn::xml::read(&bytes)?);
            ours = ours.min(start.elapsed());
        }
        let answer = Command::new("python3").args(["-c", PEER, &file, &ROUNDS.to_string()]).output()?;
        if !answer.status.success() {
            return Err(String::from_utf8(answer.stderr)?.into());
        }
        let peer = Duration::from_secs_f64(String::from_utf8(answer.stdout)?.trim().parse()?);
        let (verdict, states, ratio) = (analysis.verdict(), analysis.states(), peer.div_duration_f64(ours));
        writeln!(
            std::io::stdout(),
            "{file}: {verdict:?}, {states} states, {ours:.2?}; peer {peer:.2?}; {ratio:.1} times"
        )?;
    }
    Ok(())
}
