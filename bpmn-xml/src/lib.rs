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

/// Reads a file in the encoding that its byte-order mark or its declaration names, and else as UTF-8.
///
/// # Errors
/// If the bytes are not in that encoding, not well-formed XML, not BPMN 2.0, or past a limit of [`Reader::new`]. Faults
/// in the BPMN are no error here.
pub fn read(bytes: &[u8]) -> Result<Model, ReadError> {
    Reader::new().read(bytes)
}

/// Reads text that is decoded already, such as a string from a browser.
///
/// # Errors
/// If it is not well-formed XML, not BPMN 2.0, or past a limit of [`Reader::new`].
pub fn read_str(text: &str) -> Result<Model, ReadError> {
    Reader::new().read_str(text)
}

/// Writes a model in the encoding that it was read in. A character outside that encoding becomes a reference.
pub fn write(model: &Model) -> Vec<u8> {
    encoding::encode(write_string(model), &syntax::tree(model).storage)
}

/// Writes a model as text, without a byte-order mark. Its declaration may name an encoding other than UTF-8,
/// so use [`write()`] for files.
pub fn write_string(model: &Model) -> String {
    write::print(syntax::tree(model))
}
