//! Counts the lines of a table as it is read. The CSV reader's own count is off after an empty line or a CRLF.

use std::io::{self, BufRead, Read};

/// Hands on one line at a time, so that `line` is where its reader stands.
pub(super) struct LineByLine<R> {
    text: R,
    pub(super) line: u64,
    last_byte: u8,
}

impl<R> LineByLine<R> {
    pub(super) fn new(text: R) -> Self {
        Self { text, line: 0, last_byte: b'\n' }
    }
}

impl<R: BufRead> Read for LineByLine<R> {
    fn read(&mut self, into: &mut [u8]) -> io::Result<usize> {
        let available = self.text.fill_buf()?;
        let end = available.iter().position(|byte| matches!(byte, b'\n' | b'\r')).map_or(available.len(), |at| at + 1);
        let length = (&available[..end]).read(into)?;
        if length > 0 {
            self.line += u64::from(self.last_byte == b'\n' || self.last_byte == b'\r' && into[0] != b'\n');
            self.last_byte = into[length - 1];
        }
        self.text.consume(length);
        Ok(length)
    }
}

/// Counts the line ends in the cells of a row.
pub(super) fn breaks_in(cells: &[u8]) -> u64 {
    let ends_line = |&at: &usize| cells[at] == b'\n' || cells[at] == b'\r' && cells.get(at + 1) != Some(&b'\n');
    (0..cells.len()).filter(ends_line).count() as u64
}
