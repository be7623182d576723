//! Reads BPMN 2.0 XML into a [`Model`] and writes it back. Text that nobody touched comes back byte for byte.
//!
//! ```
//! let xml = r#"<definitions xmlns="http://www.omg.org/spec/BPMN/20100524/MODEL">
//!   <process id="p"><task id='t'   name='Pack'/><!-- by hand --></process>
//! </definitions>"#;
//! let mut model = bpmn_xml::read(xml.as_bytes())?;
//!
//! let task = model.find("t")?.handle();
//! let mut tx = model.transaction();
//! tx.set_label(task, "Pack & ship")?;
//! tx.commit();
//!
//! assert_eq!(bpmn_xml::write(&model), xml.replace("Pack", "Pack &amp; ship").as_bytes());
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! Elements are told apart by namespace, never by prefix. New nodes take the file's prefixes, indentation, quotes
//! and line ends. A namespace that the file lacks is declared on the root, under a prefix that is free.
//!
//! # What is not kept or not done
//!
//! - A few legacy Asian encodings have two byte sequences for one character. The usual one is written.
//! - A `DOCTYPE` is carried through and never acted on: nothing is fetched, and a reference to one of its entities
//!   stays in the text as `&name;`.

mod encoding;
mod error;
mod read;
mod reader;
mod write;

pub use bpmn_ir as ir;
use bpmn_ir::Model;
use bpmn_ir::syntax;
pub use error::{ReadError, ReadErrorKind};
pub use reader::Reader;

/// Parses the bytes of a BPMN 2.0 XML file into a [`Model`]. The encoding is taken from the byte-order mark or the XML
/// declaration, and defaults to UTF-8.
///
/// # Errors
/// If the bytes are invalid in that encoding, are not well-formed XML, have no BPMN 2.0 root, or exceed the limits of
/// [`Reader::new`]. Violations of BPMN's own rules are not errors here.
pub fn read(bytes: &[u8]) -> Result<Model, ReadError> {
    Reader::new().read(bytes)
}

/// Parses BPMN 2.0 XML that is already decoded, such as a string from a browser, into a [`Model`].
///
/// # Errors
/// If the text is not well-formed XML, has no BPMN 2.0 root, or exceeds the limits of [`Reader::new`].
pub fn read_str(text: &str) -> Result<Model, ReadError> {
    Reader::new().read_str(text)
}

/// Decodes the bytes of any XML file as [`read`] does.
#[doc(hidden)]
pub fn decode(bytes: &[u8]) -> Result<String, ReadError> {
    encoding::decode(bytes).map(|(text, _)| text)
}

/// Serializes a model to BPMN XML, in the encoding that it was read in. Characters that the encoding lacks are written
/// as character references.
pub fn write(model: &Model) -> Vec<u8> {
    encoding::encode(write_string(model), &syntax::tree(model).storage)
}

/// Serializes a model to a string of BPMN XML, without a byte-order mark. The XML declaration may name an encoding
/// other than UTF-8, so use [`write()`] for files.
pub fn write_string(model: &Model) -> String {
    write::print(syntax::tree(model))
}
