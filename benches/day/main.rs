//! A working day: 30 mixed edits on each of 100 files, and the drawing afterwards beside a new layout of the result.
//!
//! `cargo bench -p bpmn-benches --bench day -- FOLDER SEED [OUTPUT FOLDER]`
#![expect(clippy::print_stdout, reason = "it prints its figures")]

mod edits;
mod score;

use std::error::Error;
use std::path::{Path, PathBuf};

use bpmn::ir::{FlowNode, Model};
use bpmn::layout::AutoLayout;
use fastrand::Rng;
use score::Score;

const FILES: usize = 100;
const EDITS: usize = 30;

fn main() -> Result<(), Box<dyn Error>> {
    let arguments: Vec<_> = std::env::args().skip(1).filter(|argument| argument != "--bench").collect();
    let [folder, seed, output @ ..] = &arguments[..] else {
        return Err("give a folder of BPMN files and a seed".into());
    };
    let (mut paths, mut rng) = (files_in(Path::new(folder))?, Rng::with_seed(seed.parse()?));
    paths.sort();
    rng.shuffle(&mut paths);
    let is_usual = |model: &Model| model.has_drawing() && (8..=60).contains(&model.all::<FlowNode<'_>>().count());
    let read = |path: PathBuf| Some((bpmn::xml::read(&std::fs::read(&path).ok()?).ok().filter(is_usual)?, path));
    let (mut scores, mut clean, mut spoiled, mut applied) = (Vec::new(), 0, 0, 0);
    for (number, (model, path)) in paths.into_iter().filter_map(read).take(FILES).enumerate() {
        let first = Score::of(&model);
        let (mut editor, mut rng, mut spoiler) = (bpmn::editor(model), rng.fork(), None);
        for edit in 0..EDITS {
            let Some(operation) = edits::apply_one(&mut editor, &mut rng, edit) else { break };
            applied += 1;
            if first.defects.is_empty() && spoiler.is_none() {
                spoiler = Score::of(editor.model()).defects.pop().map(|defect| format!("{defect} after {operation}"));
            }
        }
        let (edited, mut fresh) = (editor.model(), editor.model().clone());
        let mut tx = fresh.transaction();
        AutoLayout::new().draw(&mut tx)?;
        tx.commit();
        let last = Score::of(edited);
        clean += usize::from(first.defects.is_empty());
        spoiled += usize::from(spoiler.is_some());
        let confused = last.confused.iter().filter(|flow| !first.confused.contains(flow));
        let confused = confused.map(|flow| format!("the label of {flow} is on a shared stretch"));
        let clashes = last.clashes.iter().filter(|owner| !first.clashes.contains(owner));
        let clashes = clashes.map(|owner| format!("the label of {owner} lies on something"));
        for fault in spoiler.into_iter().chain(confused).chain(clashes) {
            println!("{number} {}: {fault}", path.display());
        }
        if let Some(output) = output.first() {
            std::fs::write(Path::new(output).join(format!("{number}.bpmn")), bpmn::xml::write(edited))?;
        }
        scores.push([first, last, Score::of(&fresh)]);
    }
    println!("{applied} edits on {} files; {spoiled} of {clean} clean ones gained a defect", scores.len());
    println!("{:24}{:>10}{:>10}{:>12}", "", "as saved", "edited", "new layout");
    let row = |title: &str, count: fn(&Score) -> usize| {
        let [first, last, fresh] = [0, 1, 2].map(|at| scores.iter().map(|all| count(&all[at])).sum::<usize>());
        println!("{title:24}{first:>10}{last:>10}{fresh:>12}");
    };
    row("labels on shared lines", |score| score.confused.len());
    row("label clashes", |score| score.clashes.len());
    row("crossings", |score| score.crossings);
    Ok(())
}

fn files_in(folder: &Path) -> std::io::Result<Vec<PathBuf>> {
    let (mut files, mut open) = (Vec::new(), vec![folder.to_owned()]);
    while let Some(path) = open.pop() {
        if path.is_dir() {
            open.extend(path.read_dir()?.map(|entry| Ok(entry?.path())).collect::<std::io::Result<Vec<_>>>()?);
        } else {
            files.push(path);
        }
    }
    Ok(files)
}
