//! Times soundness beside rust_bpmn_analyzer: `cargo bench -p bpmn-benches --bench soundness -- FILE...`.
//!
//! `python3` must have `rust-bpmn-analyzer-bindings`. That build has no partial-order reduction. It takes text and
//! answers one property a call, so it is timed on one call and on the three that cover our findings.

use std::error::Error;
use std::io::Write;
use std::process::Command;
use std::time::{Duration, Instant};

use bpmn::validate::Soundness;

/// Each is repeated for this long, and its best time counts.
const TIME: Duration = Duration::from_secs(3);
const PEER: &str = "
import sys, timeit, rust_bpmn_analyzer_bindings as peer
text = open(sys.argv[1]).read()
for call in peer.analyze_option_to_complete, peer.analyze_safeness, peer.analyze_dead_activities:
    times = []
    while sum(times) < int(sys.argv[2]):
        times.append(timeit.timeit(lambda: call(text), number=1))
    print(min(times))
";

fn main() -> Result<(), Box<dyn Error>> {
    let mut out = std::io::stdout();
    for file in std::env::args().skip(1).filter(|argument| !argument.starts_with("--")) {
        let bytes = std::fs::read(&file)?;
        let (mut whole, mut deciding, mut analysis) = (Duration::MAX, Duration::MAX, Default::default());
        let begun = Instant::now();
        while begun.elapsed() < TIME {
            let start = Instant::now();
            let model = bpmn::xml::read(&bytes)?;
            let reading = start.elapsed();
            analysis = Soundness::new().analyze(&model);
            let elapsed = start.elapsed();
            (whole, deciding) = (whole.min(elapsed), deciding.min(elapsed - reading));
        }
        let calls = peer_calls(&file)?;
        let (one, all) = (calls[0], calls.iter().sum::<Duration>());
        writeln!(out, "{file}: {:?}, {} states", analysis.verdict(), analysis.states())?;
        writeln!(out, "  peer: one property {one:.2?}, three {all:.2?}")?;
        for (what, ours) in [("reading and deciding", whole), ("deciding a loaded model", deciding)] {
            let (against_one, against_all) = (one.div_duration_f64(ours), all.div_duration_f64(ours));
            writeln!(out, "  {what}: {ours:.2?}, {against_one:.1} and {against_all:.1} times as fast")?;
        }
    }
    Ok(())
}

fn peer_calls(file: &str) -> Result<Vec<Duration>, Box<dyn Error>> {
    let answer = Command::new("python3").args(["-c", PEER, file, &TIME.as_secs().to_string()]).output()?;
    if !answer.status.success() {
        return Err(String::from_utf8(answer.stderr)?.into());
    }
    String::from_utf8(answer.stdout)?.lines().map(|seconds| Ok(Duration::from_secs_f64(seconds.parse()?))).collect()
}
