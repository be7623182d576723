//! The limits on input, which hold for every command.

use std::sync::OnceLock;

use bpmn::api::Options;
use bpmn::edit::Editor;
use bpmn::xml::Reader;

#[derive(Clone, Copy, clap::Args)]
#[command(next_help_heading = "Limits")]
pub(crate) struct Limits {
    /// The most bytes in a file that is read
    #[arg(long, global = true, hide_short_help = true, env = "BPMN_MAX_FILE_BYTES", value_name = "BYTES")]
    #[arg(default_value_t = DEFAULT.max_file_bytes)]
    pub(crate) max_file_bytes: usize,
    /// The most levels of XML elements
    #[arg(long, global = true, hide_short_help = true, env = "BPMN_MAX_DEPTH", value_name = "LEVELS")]
    #[arg(default_value_t = DEFAULT.max_depth)]
    max_depth: usize,
    /// The most operations in a batch
    #[arg(long, global = true, hide_short_help = true, env = "BPMN_MAX_OPERATIONS", value_name = "COUNT")]
    #[arg(default_value_t = DEFAULT.max_operations)]
    max_operations: usize,
}

const DEFAULT: Limits =
    Limits { max_file_bytes: Reader::MAX_BYTES, max_depth: Reader::MAX_DEPTH, max_operations: Editor::MAX_OPERATIONS };
static CHOSEN: OnceLock<Limits> = OnceLock::new();

pub(crate) fn limits() -> Limits {
    *CHOSEN.get().unwrap_or(&DEFAULT)
}

/// The options for a diagram before any `bpmn.toml` is read: the chosen limits, and the built-in extensions.
pub(crate) fn options() -> Options {
    let Limits { max_file_bytes, max_depth, max_operations } = limits();
    let reader = Reader::new().with_max_bytes(max_file_bytes).with_max_depth(max_depth);
    Options::new().with_reader(reader).with_max_operations(max_operations)
}

impl Limits {
    pub(crate) fn choose(self) {
        CHOSEN.get_or_init(|| self);
    }
}
