//! Reading and writing, where `-` is standard input or output and no file is ever left half written.

use std::fmt::Display;
use std::fs;
use std::io::{self, Read, Write};
use std::path::Path;

use crate::failure::Failure;
use crate::limits::limits;
use crate::parallel::aside;

pub(crate) fn is_standard_stream(path: &Path) -> bool {
    path == Path::new("-")
}

/// A failure that names the file.
pub(crate) fn fault(path: &Path, cause: impl Display) -> Failure {
    Failure::input(cause).in_file(path)
}

pub(crate) fn read(path: &Path) -> Result<Vec<u8>, Failure> {
    let (mut bytes, limit) = (Vec::new(), limits().max_file_bytes);
    let most = (limit as u64).saturating_add(1);
    let read = if is_standard_stream(path) {
        io::stdin().take(most).read_to_end(&mut bytes)
    } else {
        fs::File::open(path).and_then(|file| {
            bytes.try_reserve(file.metadata()?.len().min(most) as usize)?;
            file.take(most).read_to_end(&mut bytes)
        })
    };
    if read.map_err(|error| fault(path, error))? > limit {
        return Err(fault(path, format_args!("is larger than the limit of {limit} bytes; --max-file-bytes sets it")));
    }
    Ok(bytes)
}

/// UTF-8, or what a byte-order mark names.
pub(crate) fn text(path: &Path, bytes: &[u8]) -> Result<String, Failure> {
    match encoding_rs::UTF_8.decode(bytes) {
        (text, ..) if text.contains('\0') => {
            Err(fault(path, "is binary, UTF-32, or UTF-16 without its mark; save it as UTF-8"))
        }
        (text, _, false) => Ok(text.into_owned()),
        (_, encoding, true) => {
            Err(fault(path, format_args!("is not valid {}; save this file as UTF-8", encoding.name())))
        }
    }
}

pub(crate) fn read_text(path: &Path) -> Result<String, Failure> {
    text(path, &read(path)?)
}

pub(crate) fn write(path: &Path, bytes: &[u8]) -> Result<(), Failure> {
    if is_standard_stream(path) {
        return print(bytes);
    }
    replace(path, bytes).map_err(|error| fault(path, format_args!("cannot be written: {error}")))
}

fn replace(path: &Path, bytes: &[u8]) -> io::Result<()> {
    let existing = fs::metadata(path).ok();
    let target = match &existing {
        // A device or a pipe cannot be renamed over.
        Some(existing) if !existing.is_file() => return fs::write(path, bytes),
        Some(existing) if existing.permissions().readonly() => return Err(io::Error::other("it is read-only")),
        // Through a link, so that the link stays one.
        Some(_) => fs::canonicalize(path)?,
        None => std::path::absolute(path)?,
    };
    let folder = target.parent().unwrap_or(&target);
    let mut temporary = tempfile::Builder::new().prefix(".bpmn-").make_in(folder, |path| fs::File::create_new(path))?;
    temporary.write_all(bytes)?;
    if let Some(existing) = existing {
        temporary.as_file().set_permissions(existing.permissions())?;
        temporary.as_file().sync_all()?;
    }
    temporary.persist(target).map(drop).map_err(|failed| failed.error)
}

pub(crate) fn is_same(one: &Path, other: &Path) -> bool {
    one.is_file() && other.is_file() && same_file::is_same_file(one, other).unwrap_or(false)
}

/// Refuses an output that is the input, since only `--in-place` may overwrite that.
pub(crate) fn require_apart(input: &Path, output: &Path) -> Result<(), Failure> {
    if is_same(input, output) {
        return Err(fault(output, "is the input too; give another output, or use --in-place"));
    }
    Ok(())
}

/// Refuses an output whose folder is not there, before any time is spent on what it is to hold.
pub(crate) fn require_folder(output: &Path) -> Result<(), Failure> {
    match output.parent().filter(|folder| !folder.as_os_str().is_empty() && !folder.is_dir()) {
        Some(folder) => Err(fault(output, format_args!("cannot be written: there is no folder {}", folder.display()))),
        None => Ok(()),
    }
}

/// Prints words about a result, to standard error if the result itself went to standard output.
pub(crate) fn print_beside(output: &Path, words: &str) -> Result<(), Failure> {
    if is_standard_stream(output) {
        tell(words.trim_end());
        return Ok(());
    }
    print(words)
}

/// Writes a result to standard output. A reader that has had enough is no failure.
pub(crate) fn print(result: impl AsRef<[u8]>) -> Result<(), Failure> {
    match aside(|| io::stdout().write_all(result.as_ref()).and_then(|()| io::stdout().flush())) {
        Err(error) if error.kind() != io::ErrorKind::BrokenPipe => {
            Err(Failure::input(format_args!("standard output: {error}")))
        }
        _ => Ok(()),
    }
}

/// Writes a line to standard error.
pub(crate) fn tell(line: impl Display) {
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
        '\u{202A}'..='\u{202E}' | '\u{2066}'..='\u{2069}' => char::REPLACEMENT_CHARACTER,
        _ if c.is_control() => char::REPLACEMENT_CHARACTER,
        _ => c,
    }
}

/// Applies [`harmless`] to a text, but keeps its line breaks.
pub(crate) fn harmless_lines(text: &str) -> String {
    text.chars().map(|c| if c == '\n' { c } else { harmless(c) }).collect()
}
