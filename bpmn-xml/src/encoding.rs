//! Decodes and encodes files in the encoding that they declare.

use bpmn_ir::syntax::Storage;
use encoding_rs::{DecoderResult, Encoding, UTF_8, UTF_16BE, UTF_16LE, WINDOWS_1252};
use quick_xml::Reader;
use quick_xml::events::Event;

use crate::{ReadError, ReadErrorKind};

pub(crate) fn decode(bytes: &[u8]) -> Result<(String, Storage), ReadError> {
    let fail = |before: &str, cause: String| ReadError::new(ReadErrorKind::Encoding, before, cause);
    // XML allows UTF-16 without a byte-order mark if the file starts with a declaration.
    let (marked, mark) = match (Encoding::for_bom(bytes), bytes) {
        (Some((encoding, length)), _) => (Some(encoding), length),
        (None, [b'<', 0, b'?', 0, ..]) => (Some(UTF_16LE), 0),
        (None, [0, b'<', 0, b'?', ..]) => (Some(UTF_16BE), 0),
        _ => (None, 0),
    };
    let (body, name) = (&bytes[mark..], marked.map(|encoding| encoding.name().to_owned()).or_else(|| declared(bytes)));
    let label = name.as_deref().unwrap_or("UTF-8");
    let encoding = Encoding::for_label_no_replacement(label.as_bytes())
        .ok_or_else(|| fail("", format!("the declared encoding `{label}` is not supported; save the file as UTF-8")))?;
    let hint = "save the file as UTF-8, or declare the encoding that it is in";
    if marked.is_none() && is_utf_16(encoding) {
        return Err(fail("", format!("the file declares {label}, but its bytes are not {label}; {hint}")));
    }
    let mut decoder = encoding.new_decoder_without_bom_handling();
    let mut text = String::with_capacity(decoder.max_utf8_buffer_length_without_replacement(body.len()).unwrap_or(0));
    let (result, read) = decoder.decode_to_string_without_replacement(body, &mut text, true);
    let stray = match result {
        DecoderResult::Malformed(length, after) => Some((text.len(), read - usize::from(length + after))),
        _ if highest_literal(name.as_deref()) == '\x7F' && encoding == WINDOWS_1252 => {
            body.iter().position(|byte| !byte.is_ascii()).map(|at| (at, at))
        }
        _ => None,
    };
    match stray {
        Some((at, byte)) => Err(fail(&text[..at], format!("the byte 0x{:02X} is not {label}; {hint}", body[byte]))),
        None => Ok((text, Storage { encoding: name, byte_order_mark: mark > 0 })),
    }
}

/// Returns the encoding that the XML declaration names.
pub(crate) fn declared(bytes: &[u8]) -> Option<String> {
    match Reader::from_reader(bytes.trim_ascii_start()).read_event() {
        Ok(Event::Decl(declaration)) => Some(declaration.encoding()?.ok()?.into_owned()),
        _ => None,
    }
}

pub(crate) fn encode(text: String, storage: &Storage) -> Vec<u8> {
    let encoding = named(storage.encoding.as_deref());
    let is_marked = storage.byte_order_mark && (encoding == UTF_8 || is_utf_16(encoding));
    let text = if is_marked { format!("\u{FEFF}{text}") } else { text };
    if encoding == UTF_8 {
        text.into_bytes()
    } else if is_utf_16(encoding) {
        text.encode_utf16().flat_map(if encoding == UTF_16LE { u16::to_le_bytes } else { u16::to_be_bytes }).collect()
    } else {
        encoding.encode(&text).0.into_owned()
    }
}

/// Returns the highest character that new text may contain literally; higher ones are written as character references.
/// [`encode`] escapes what an encoding lacks, but it treats some encodings as the supersets that browsers substitute
/// for them, and XML parsers do not.
pub(crate) fn highest_literal(name: Option<&str>) -> char {
    let (encoding, name) = (named(name), name.unwrap_or("UTF-8").to_ascii_lowercase());
    let is_exact = encoding.is_single_byte() && name.replace("cp", "windows-").eq_ignore_ascii_case(encoding.name());
    if is_exact || is_utf_16(encoding) || encoding == UTF_8 {
        char::MAX
    } else if encoding == WINDOWS_1252 && !name.contains("ascii") && !name.starts_with("ansi") {
        '\u{FF}'
    } else if encoding == WINDOWS_1252 {
        '\x7F'
    } else {
        '~'
    }
}

fn named(name: Option<&str>) -> &'static Encoding {
    name.and_then(|name| Encoding::for_label_no_replacement(name.as_bytes())).unwrap_or(UTF_8)
}

fn is_utf_16(encoding: &'static Encoding) -> bool {
    encoding == UTF_16LE || encoding == UTF_16BE
}
