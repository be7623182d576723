//! Reading within limits.

use bpmn_ir::Model;
use bpmn_ir::syntax::{MAX_TEXT, Storage};

use crate::{ReadError, ReadErrorKind, encoding, read};

/// Reads files within limits of a host's own.
///
/// ```
/// use bpmn_xml::{ReadErrorKind, Reader};
///
/// let error = Reader::new().with_max_bytes(10).read(b"<definitions/>").unwrap_err();
/// assert_eq!(error.kind(), ReadErrorKind::TooLarge);
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Reader {
    max_bytes: usize,
    pub(crate) max_depth: usize,
    pub(crate) max_attributes: usize,
}

impl Reader {
    /// The usual limit on the size of a file: 64 MiB.
    pub const MAX_BYTES: usize = 64 << 20;
    /// The usual limit on the levels of elements.
    pub const MAX_DEPTH: usize = 256;

    /// With the usual limits, and at most 1,000 attributes on an element.
    pub fn new() -> Self {
        Self { max_bytes: Self::MAX_BYTES, max_depth: Self::MAX_DEPTH, max_attributes: 1000 }
    }

    /// Sets the limit on the size of a file. A model cannot hold one of more than 1 GB.
    pub fn with_max_bytes(self, bytes: usize) -> Self {
        // Decoded values are stored behind the source, and edits behind those.
        Self { max_bytes: bytes.min(MAX_TEXT / 4), ..self }
    }

    /// Sets the limit on the levels of elements. Checking and drawing take longer with each level.
    pub fn with_max_depth(self, levels: usize) -> Self {
        Self { max_depth: levels, ..self }
    }

    /// Sets the limit on the attributes of one element, and on the namespaces of a file. Both are searched one by one.
    pub fn with_max_attributes(self, count: usize) -> Self {
        Self { max_attributes: count, ..self }
    }

    /// As [`read`](crate::read()).
    ///
    /// # Errors
    /// The same, with these limits.
    pub fn read(&self, bytes: &[u8]) -> Result<Model, ReadError> {
        self.admit(bytes.len())?;
        let (text, storage) = encoding::decode(bytes)?;
        read::parse(text, storage, self)
    }

    /// As [`read_str`](crate::read_str).
    ///
    /// # Errors
    /// The same, with these limits.
    pub fn read_str(&self, text: &str) -> Result<Model, ReadError> {
        self.admit(text.len())?;
        let bare = text.strip_prefix('\u{FEFF}');
        let text = bare.unwrap_or(text);
        let storage = Storage { encoding: encoding::declared(text.as_bytes()), byte_order_mark: bare.is_some() };
        read::parse(text.to_owned(), storage, self)
    }

    fn admit(&self, size: usize) -> Result<(), ReadError> {
        if size > self.max_bytes {
            let cause = format!("the file is larger than the limit of {} bytes", self.max_bytes);
            return Err(ReadError::new(ReadErrorKind::TooLarge, "", cause));
        }
        Ok(())
    }
}

impl Default for Reader {
    fn default() -> Self {
        Self::new()
    }
}
