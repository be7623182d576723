//! Reading and writing, where `-` is standard input or output and no file is ever left half written.

mod access;
mod folders;
mod printing;
mod replace;
mod seen;
mod together;

use std::fmt::Display;
use std::fs;
use std::io::{self, Read};
use std::path::Path;

pub(crate) use folders::{DIAGRAMS, Input, Inputs, RESOURCES, has_ending, name, walk};
pub(crate) use printing::{
    harmless, harmless_lines, print, print_beside, print_json, print_styled, tell, tell_notes, tell_styled,
};
pub(crate) use seen::Seen;
pub(crate) use together::write_together;

use crate::failure::Failure;
use crate::limits::limits;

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

/// Writes a file, whatever it holds now. [`Seen::write`] is for a file that someone else may be changing.
pub(crate) fn write(path: &Path, bytes: &[u8]) -> Result<(), Failure> {
    if is_standard_stream(path) {
        return printing::print_file(bytes);
    }
    replace::replace(path, bytes, replace::Expected::Anything).map(drop).map_err(|error| unwritable(path, &error))
}

pub(crate) fn create_folder_for(file: &Path) -> Result<(), Failure> {
    file.parent().map_or(Ok(()), fs::create_dir_all).map_err(|error| unwritable(file, &error))
}

fn unwritable(path: &Path, error: &io::Error) -> Failure {
    fault(path, format_args!("cannot be written: {error}"))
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
