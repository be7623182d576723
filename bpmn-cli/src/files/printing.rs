//! Standard output and standard error. Text from a diagram must not be able to control the terminal that shows it.

use std::fmt::Display;
use std::io::{self, IsTerminal, Write};
use std::path::Path;

use bpmn::ir::text::{is_terminal_control, with_controls_escaped};

use super::is_standard_stream;
use crate::failure::Failure;
use crate::parallel::aside;

/// Prints words about a result, to standard error if the result itself went to standard output.
pub(crate) fn print_beside(output: &Path, words: &str) -> Result<(), Failure> {
    if is_standard_stream(output) {
        tell(words.trim_end());
        return Ok(());
    }
    print(words)
}

/// Writes text to standard output, with its control characters escaped. JSON keeps its meaning.
pub(crate) fn print(text: impl AsRef<[u8]>) -> Result<(), Failure> {
    print_styled(&with_controls_escaped(&String::from_utf8_lossy(text.as_ref())))
}

pub(crate) fn print_json(value: &impl serde::Serialize) -> Result<(), Failure> {
    print(serde_json::to_string_pretty(value).map_err(Failure::input)? + "\n")
}

/// Writes text with colour codes to standard output. The caller has made all else in it [`harmless`].
pub(crate) fn print_styled(text: &str) -> Result<(), Failure> {
    print_bytes(text.as_bytes())
}

/// Writes a whole file to standard output: byte for byte, unless that is a terminal.
pub(super) fn print_file(bytes: &[u8]) -> Result<(), Failure> {
    if io::stdout().is_terminal() {
        return print(String::from_utf8_lossy(bytes).replace("\r\n", "\n"));
    }
    print_bytes(bytes)
}

/// A reader that has had enough is no failure.
fn print_bytes(bytes: &[u8]) -> Result<(), Failure> {
    match aside(|| io::stdout().write_all(bytes).and_then(|()| io::stdout().flush())) {
        Err(error) if error.kind() != io::ErrorKind::BrokenPipe => {
            Err(Failure::input(format_args!("standard output: {error}")))
        }
        _ => Ok(()),
    }
}

/// Writes a line to standard error, with its control characters escaped.
pub(crate) fn tell(line: impl Display) {
    tell_styled(&with_controls_escaped(&line.to_string()));
}

/// Writes a line with colour codes to standard error. The caller has made all else in it [`harmless`].
pub(crate) fn tell_styled(line: &str) {
    // There is nowhere left to report a failure of this.
    let _ = aside(|| writeln!(io::stderr(), "{line}"));
}

/// Writes notes about a file to standard error, one a line.
pub(crate) fn tell_notes(path: &Path, notes: impl IntoIterator<Item = impl Display>) {
    for note in notes {
        tell(format_args!("{}: note: {note}", path.display()));
    }
}

/// Replaces a character that would control the terminal or reorder the line, and returns any other as it is.
pub(crate) fn harmless(c: char) -> char {
    match c {
        '\t' | '\n' | '\r' | '\u{2028}' | '\u{2029}' => ' ',
        _ if is_terminal_control(c) => char::REPLACEMENT_CHARACTER,
        _ => c,
    }
}

/// Applies [`harmless`] to a text, but keeps its line breaks.
pub(crate) fn harmless_lines(text: &str) -> String {
    text.chars().map(|c| if c == '\n' { c } else { harmless(c) }).collect()
}
