//! Converts byte offsets in the source XML to lines and columns.

use crate::Position;
use crate::syntax::line_starts;

/// A file may be one long line, so character counts are precomputed for blocks of this many bytes.
const BLOCK: usize = 1024;

#[derive(Clone)]
pub(crate) struct Lines {
    starts: Vec<u32>,
    characters_before_block: Vec<u32>,
}

impl Lines {
    pub(crate) fn of(text: &str) -> Self {
        let (mut characters_before_block, mut total) = (vec![0], 0);
        for block in text.as_bytes().chunks(BLOCK) {
            total += characters(block);
            characters_before_block.push(total);
        }
        Self { starts: line_starts(text), characters_before_block }
    }

    /// Returns the line with this number, counted from 1, without its line ending.
    pub(crate) fn line<'t>(&self, text: &'t str, line: usize) -> Option<&'t str> {
        let start = *self.starts.get(line.checked_sub(1)?)? as usize;
        let end = self.starts.get(line).map_or(text.len(), |&next| next as usize);
        Some(text[start..end].trim_end_matches(['\r', '\n']))
    }

    pub(crate) fn position(&self, text: &str, offset: usize) -> Position {
        let line = self.starts.partition_point(|&start| start as usize <= offset);
        let before =
            |at: usize| self.characters_before_block[at / BLOCK] + characters(&text.as_bytes()[at - at % BLOCK..at]);
        Position::new(line, (before(offset) - before(self.starts[line - 1] as usize)) as usize + 1)
    }
}

/// Counts the characters that start in these bytes of UTF-8.
fn characters(bytes: &[u8]) -> u32 {
    if bytes.is_ascii() { bytes.len() as u32 } else { bytes.iter().map(|&byte| u32::from(byte & 0xC0 != 0x80)).sum() }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn columns_count_characters_across_blocks() {
        let text = format!("é\r\n{}", "aé€".repeat(700));
        let position = Lines::of(&text).position(&text, text.len());
        assert_eq!((position.line(), position.column()), (2, 2101));
    }
}
