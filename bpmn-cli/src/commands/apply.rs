//! `bpmn apply`: an edit with no language model.

use std::path::PathBuf;

use super::edited::Edited;
use crate::failure::Failure;
use crate::files;

#[derive(clap::Args)]
pub(crate) struct Arguments {
    #[command(flatten)]
    edited: Edited,
    /// The batch: a JSON array of {"function": NAME, "arguments": {...}}
    #[arg(long, value_name = "OPS.json")]
    ops: PathBuf,
}

pub(crate) fn run(Arguments { edited, ops }: &Arguments) -> Result<(), Failure> {
    if files::is_standard_stream(ops) && files::is_standard_stream(&edited.file) {
        return Err(Failure::input("the diagram and the operations cannot both come from standard input"));
    }
    let (mut editor, mut source) = edited.open()?;
    let batch = editor.parse_batch(&files::read_text(ops)?).map_err(|error| files::fault(ops, error))?;
    let words = edited.apply(&mut editor, &source, &batch)?;
    edited.finish(&editor, &mut source, &words)
}
