//! Reading with configurable limits.

use bpmn_ir::Model;
use bpmn_ir::syntax::{MAX_TEXT, Storage};

use crate::{ReadError, ReadErrorKind, encoding, read};

/// A BPMN XML reader with configurable limits on file size, nesting depth and number of attributes.
///
/// ```
/// use bpmn_xml::{ReadErrorKind, Reader};
///
/// let error = Reader::new().with_max_bytes(10).read(b"<definitions/>").unwrap_err();
/// assert_eq!(error.kind(), ReadErrorKind::TooLarge);
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
#[must_use]
pub struct Reader {
    max_bytes: usize,
    pub(crate) max_depth: usize,
    pub(crate) max_attributes: usize,
}

impl Reader {
    /// The default limit on the size of a file: 64 MiB.
    pub const MAX_BYTES: usize = 64 << 20;
    /// The default limit on the nesting depth of XML elements.
    pub const MAX_DEPTH: usize = 256;

    /// Creates a BPMN XML reader that accepts files of up to 64 MiB ([`Reader::MAX_BYTES`]), with up to 256 levels of
    /// nesting ([`Reader::MAX_DEPTH`]) and 1,000 attributes on one element.
    pub fn new() -> Self {
        Self { max_bytes: Self::MAX_BYTES, max_depth: Self::MAX_DEPTH, max_attributes: 1000 }
    }

    /// Sets the maximum size in bytes of a file that this reader accepts. Values above 1 GB are reduced to that, the
    /// largest file that a BPMN model can be loaded from.
    pub fn with_max_bytes(self, bytes: usize) -> Self {
        // The rest of a model's 4 GB of text is needed for decoded values and for edits.
        Self { max_bytes: bytes.min(MAX_TEXT / 4), ..self }
    }

    /// Sets the maximum nesting depth of XML elements. Deeper files take longer to validate and to draw.
    pub fn with_max_depth(self, levels: usize) -> Self {
        Self { max_depth: levels, ..self }
    }

    /// Sets the maximum number of attributes on one element, which is also the maximum number of namespaces in a file.
    /// Both are searched linearly, so with a high maximum some files are slow to read.
    pub fn with_max_attributes(self, count: usize) -> Self {
        Self { max_attributes: count, ..self }
    }

    /// Parses the bytes of a BPMN 2.0 XML file into a [`Model`], as [`read`](crate::read()) does, but with this
    /// reader's maximum file size, nesting depth and number of attributes.
    ///
    /// # Errors
    /// As for [`read`](crate::read()).
    pub fn read(&self, bytes: &[u8]) -> Result<Model, ReadError> {
        self.check_size(bytes.len())?;
        let (text, storage) = encoding::decode(bytes)?;
        read::parse(text, storage, self)
    }

    /// Parses a string of BPMN 2.0 XML into a [`Model`], as [`read_str`](crate::read_str) does, but with this reader's
    /// maximum file size, nesting depth and number of attributes.
    ///
    /// # Errors
    /// As for [`read_str`](crate::read_str).
    pub fn read_str(&self, text: &str) -> Result<Model, ReadError> {
        self.check_size(text.len())?;
        let bare = text.strip_prefix('\u{FEFF}');
        let text = bare.unwrap_or(text);
        let storage = Storage { encoding: encoding::declared(text.as_bytes()), byte_order_mark: bare.is_some() };
        read::parse(text.to_owned(), storage, self)
    }

    fn check_size(&self, size: usize) -> Result<(), ReadError> {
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
