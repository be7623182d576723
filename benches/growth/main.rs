//! Shows whether time grows with the job: `cargo bench -p bpmn-benches --bench growth -- [N] [SHAPE|JOB|FILE]...`.
//!
//! Without files, it times each job on each shape of model, with N nodes (1,000 unless given) and with ten times as
//! many. Naming shapes or jobs selects them. With files, it times `check` beside reading. Each time includes reading
//! the model, as a command's does, and a result beyond its target is marked `OVER`.

mod shapes;
mod sketch;

use std::error::Error;
use std::hint::black_box;
use std::io::Write;
use std::path::Path;
use std::time::{Duration, Instant};

use bpmn::agentic::{Compiler, Target, Trust};
use bpmn::api::Options;
use bpmn::edit::AddElement;
use bpmn::ir::outline::Step;
use bpmn::ir::{Brief, Kind, Model, Shape};
use bpmn::layout::AutoLayout;
use shapes::SHAPES;

type Outcome<T = ()> = Result<T, Box<dyn Error>>;

/// Ten times the size may cost this many times the time.
const MOST_GROWTH: f64 = 20.0;
/// A check may take this many times as long as reading, or else [`ALWAYS_FINE`].
const MOST_TIMES_READING: f64 = 50.0;
const ALWAYS_FINE: Duration = Duration::from_millis(100);
/// A job is repeated, and its best time counts, until it has run this often or for this long.
const RUNS: usize = 5;
const PATIENCE: Duration = Duration::from_millis(500);

/// Which form of a shape a job starts from. The values are positions in the result of [`inputs`].
#[derive(Clone, Copy)]
enum Input {
    Undrawn,
    Drawn,
    /// Every tenth shape is missing.
    PartlyDrawn,
}

type Job = fn(Model, &Options) -> Outcome;

const JOBS: [(&str, Input, Job); 8] = [
    ("check", Input::Undrawn, check),
    ("fix", Input::Undrawn, |model, options| consume(options.editor(model).fix_all()?)),
    ("show", Input::Undrawn, |model, options| consume(Brief::of(&model, options.extensions())?.to_string())),
    ("layout", Input::Undrawn, |model, options| consume(bpmn::drawn(model, options.extensions())?)),
    ("apply", Input::Drawn, apply),
    ("missing", Input::PartlyDrawn, complete),
    ("trust", Input::Undrawn, |model, _| consume(Trust::of(&model).to_string())),
    ("compile", Input::Undrawn, |model, _| consume(Compiler::new().with_target(Target::Camunda8).compile(&model)?)),
];

fn main() -> Outcome {
    let arguments: Vec<_> = std::env::args().skip(1).filter(|argument| !argument.starts_with("--")).collect();
    let is_name = |word: &str| SHAPES.iter().any(|it| it.0 == word) || JOBS.iter().any(|it| it.0 == word);
    let files: Vec<_> = arguments.iter().filter(|word| !is_name(word) && word.parse::<usize>().is_err()).collect();
    if files.is_empty() { time_shapes(&arguments) } else { time_files(&files) }
}

fn time_shapes(arguments: &[String]) -> Outcome {
    let nodes = arguments.iter().find_map(|word| word.parse().ok()).unwrap_or(1_000);
    let is_named = |name: &str| arguments.iter().any(|word| word == name);
    let (all_shapes, all_jobs) = (!SHAPES.iter().any(|it| is_named(it.0)), !JOBS.iter().any(|it| is_named(it.0)));
    let (mut out, options) = (std::io::stdout(), Options::new());
    for (shape, build) in SHAPES.into_iter().filter(|it| all_shapes || is_named(it.0)) {
        let (small, large) = (inputs(build(nodes), &options)?, inputs(build(10 * nodes), &options)?);
        let suits = |job: &str| shape.starts_with("ag") || !["trust", "compile"].contains(&job);
        for (name, input, job) in JOBS.into_iter().filter(|it| (all_jobs || is_named(it.0)) && suits(it.0)) {
            let time = |files: &[Vec<u8>; 3]| best_time(|| job(bpmn::xml::read(&files[input as usize])?, &options));
            write!(out, "{shape:<10} {name:<8}")?;
            out.flush()?;
            match time(&small).and_then(|small| Ok((small, time(&large)?))) {
                Ok((small, large)) => {
                    let ratio = large.div_duration_f64(small);
                    writeln!(out, "{small:>10.1?} {large:>10.1?} {ratio:>6.1}{}", mark(ratio > MOST_GROWTH))?;
                }
                Err(error) => writeln!(out, "refused: {}", error.to_string().lines().next().unwrap_or_default())?,
            }
        }
    }
    Ok(())
}

fn time_files(files: &[&String]) -> Outcome {
    let (mut out, options, mut over) = (std::io::stdout(), Options::new(), 0);
    for file in files.iter().map(Path::new) {
        let bytes = std::fs::read(file)?;
        let Ok(reading) = best_time(|| consume(bpmn::xml::read(&bytes)?)) else {
            writeln!(out, "{}: unreadable", file.display())?;
            continue;
        };
        let finding = best_time(|| consume(options.editor(bpmn::xml::read(&bytes)?).check()))?;
        let checking = best_time(|| check(bpmn::xml::read(&bytes)?, &options))?;
        let ratio = checking.div_duration_f64(reading);
        let is_over = ratio > MOST_TIMES_READING && checking > ALWAYS_FINE;
        over += usize::from(is_over);
        let times = format!("read {reading:.1?}, check {checking:.1?} ({finding:.1?} without fixes)");
        writeln!(out, "{}: {times}, {ratio:.0} times{}", file.display(), mark(is_over))?;
    }
    Ok(writeln!(out, "{over} of {} files are over the target", files.len())?)
}

/// Returns a file for each [`Input`].
fn inputs(undrawn: String, options: &Options) -> Outcome<[Vec<u8>; 3]> {
    let mut model = bpmn::drawn(bpmn::xml::read_str(&undrawn)?, options.extensions())?;
    let drawn = bpmn::xml::write(&model);
    let tenth: Vec<_> = model.all::<Shape<'_>>().skip(9).step_by(10).map(|shape| shape.handle()).collect();
    let mut tx = model.transaction();
    for shape in tenth {
        tx.remove(shape)?;
    }
    tx.commit();
    Ok([undrawn.into_bytes(), drawn, bpmn::xml::write(&model)])
}

fn check(model: Model, options: &Options) -> Outcome {
    consume(options.editor(model).check_with_fixes())
}

fn apply(model: Model, options: &Options) -> Outcome {
    let addition = AddElement::new(Step::new(Kind::Task).with_label("New")).after("first");
    consume(options.editor(model).apply(&[addition.into()])?)
}

fn complete(mut model: Model, _: &Options) -> Outcome {
    let mut tx = model.transaction();
    AutoLayout::new().complete(&mut tx)?;
    consume(tx.commit())
}

/// Keeps the optimiser from leaving out the work behind a result.
fn consume<T>(result: T) -> Outcome {
    black_box(result);
    Ok(())
}

fn best_time(job: impl Fn() -> Outcome) -> Outcome<Duration> {
    let (begun, mut best) = (Instant::now(), Duration::MAX);
    for _ in (0..RUNS).take_while(|&run| run == 0 || begun.elapsed() < PATIENCE) {
        let start = Instant::now();
        job()?;
        best = best.min(start.elapsed());
    }
    Ok(best)
}

fn mark(is_over: bool) -> &'static str {
    if is_over { "  OVER" } else { "" }
}
