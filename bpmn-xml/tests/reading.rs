//! What is read, and what is refused with which words.

use bpmn_xml::{ReadErrorKind, read, read_str, write};

const OPEN: &str = r#"<definitions xmlns="http://www.omg.org/spec/BPMN/20100524/MODEL">"#;

fn document(inside: &str) -> String {
    format!("{OPEN}\n{inside}\n</definitions>\n")
}

fn declared(encoding: &str, inside: &str) -> String {
    format!("<?xml version=\"1.0\" encoding=\"{encoding}\"?>\n{}", document(inside))
}

#[test]
fn malformed_xml_is_refused_with_its_place_and_cause() {
    let faults = [
        ("<process></task>", "line 2, column 10: expected `</process>`, but `</task>` was found"),
        ("<process id='a' id='b'/>", "line 2, column 17: the attribute `id` is given twice"),
        ("<process id='a'name='b'/>", "line 2, column 16: white space is missing between two attributes"),
        ("<process id=a/>", "line 2, column 13: an attribute's value must stand in quotes"),
        ("<process name='ä<b'/>", "line 2, column 17: a `<` inside an attribute must be written `&lt;`"),
        ("<process name='R&D'/>", "line 2, column 17: a `&` that starts no reference must be written `&amp;`"),
        ("<x>R & D</x>", "line 2, column 6: a `&` that starts no reference must be written `&amp;`"),
        ("<x>&nbsp;</x>", "line 2, column 4: the entity `&nbsp;` is unknown in XML; write the character itself"),
        ("<x>&#11;</x>", "line 2, column 4: `&#11;` is not a character that XML allows"),
        ("<x>\u{b}</x>", "line 2, column 4: the character U+000B is not allowed here"),
        ("<x>]]></x>", "line 2, column 4: `]]>` must be written `]]&gt;`"),
        ("<1a/>", "line 2, column 2: `1a` is not a legal XML name"),
        ("<v:x/>", "line 2, column 1: the prefix `v` is not declared; add `xmlns:v` to the root"),
        ("</definitions><definitions>", "line 2, column 15: there is a second root element"),
        ("</definitions>more<definitions>", "line 2, column 15: there is text after the root element"),
        ("<?xml version='1.0'?>", "line 2, column 1: the XML declaration must come first in the file"),
    ];
    for (inside, message) in faults {
        let error = read_str(&document(inside)).unwrap_err();
        assert_eq!((error.to_string().as_str(), error.kind()), (message, ReadErrorKind::Malformed));
    }
}

#[test]
fn a_file_that_is_cut_off_anywhere_is_refused() {
    let whole = declared("UTF-8", "<process id='p' name='ü &amp; 検'><!-- c --><x><![CDATA[y]]>&#65;</x></process>");
    for end in 0..whole.trim_end().len() {
        assert!(read(&whole.as_bytes()[..end]).is_err(), "{end}");
    }
    let error = read_str(&format!("{OPEN}\n  <process>\n")).unwrap_err();
    assert_eq!(error.to_string(), "line 3, column 1: the file is cut off: `process` from line 2 is never closed");
    assert_eq!(read(b"").unwrap_err().cause(), "the file is empty");
}

#[test]
fn other_xml_is_not_bpmn() {
    for other in
        ["<svg xmlns='http://www.w3.org/2000/svg'/>", "<definitions/>", "<bpmn:definitions xmlns:bpmn='urn:x'/>"]
    {
        assert_eq!(read_str(other).unwrap_err().kind(), ReadErrorKind::NotBpmn);
    }
}

#[test]
fn every_way_of_saving_gives_the_same_model_and_its_own_bytes_back() {
    let inside = "<process id='p' name='Prüfen 🔩'/>";
    let utf_16 = |text: String, bytes: fn(u16) -> [u8; 2]| text.encode_utf16().flat_map(bytes).collect::<Vec<_>>();
    let files = [
        document(inside).into_bytes(),
        format!("\u{FEFF}{}", declared("utf-8", inside)).into_bytes(),
        format!("\n\r\n  {}", declared("UTF-8", inside)).into_bytes(),
        declared("UTF-8", inside).replacen('\n', "\r\n", 2).into_bytes(),
        utf_16(format!("\u{FEFF}{}", declared("UTF-16", inside)), u16::to_le_bytes),
        utf_16(format!("\u{FEFF}{}", declared("UTF-8", inside)), u16::to_be_bytes),
        utf_16(declared("UTF-16LE", inside), u16::to_le_bytes),
        declared("ISO-8859-1", "<process id='p' name='Prüfen &#x1F529;'/>").chars().map(|c| c as u8).collect(),
    ];
    for bytes in files {
        let model = read(&bytes).unwrap();
        assert_eq!(model.find("p").unwrap().label(), Some("Prüfen 🔩"));
        assert_eq!(write(&model), bytes);
    }
}

#[test]
fn bytes_that_are_not_the_declared_encoding_are_never_guessed_at() {
    let latin = |encoding| declared(encoding, "<process name='Prüfen'/>").chars().map(|c| c as u8).collect::<Vec<_>>();
    let causes = [
        ("UTF-8", "line 3, column 18: the byte 0xFC is not UTF-8"),
        ("US-ASCII", "line 3, column 18: the byte 0xFC is not US-ASCII"),
        ("UTF-16", "line 1, column 1: the file declares UTF-16, but its bytes are not UTF-16"),
        ("EBCDIC-7", "line 1, column 1: the declared encoding `EBCDIC-7` is not supported"),
    ];
    for (encoding, cause) in causes {
        let error = read(&latin(encoding)).unwrap_err();
        assert!(error.kind() == ReadErrorKind::Encoding && error.to_string().starts_with(cause), "{error}");
    }
}

#[test]
fn entities_of_a_doctype_are_carried_and_never_expanded() {
    let doctype = "<!DOCTYPE definitions [<!ENTITY outside SYSTEM 'secret.txt'><!ENTITY inside 'text'>]>";
    let xml = format!(
        "{doctype}\n{}",
        document("<process id='p'><documentation>&outside; &inside;</documentation></process>")
    );
    let model = read_str(&xml).unwrap();
    assert_eq!(model.find("p").unwrap().documentation().unwrap(), "&outside; &inside;");
    assert_eq!(write(&model), xml.as_bytes());
}

#[test]
fn line_ends_in_attributes_are_spaces_unless_they_are_references() {
    let model = read_str(&document("<process id='p' name='a\r\nb&#10;c'/>")).unwrap();
    assert_eq!(model.find("p").unwrap().label(), Some("a b\nc"));
}

#[test]
fn deep_nesting_needs_no_deep_stack() {
    let xml =
        document(&format!("<process>{}{}</process>", "<subProcess>".repeat(50_000), "</subProcess>".repeat(50_000)));
    assert_eq!(write(&bpmn_xml::Reader::new().with_max_depth(usize::MAX).read_str(&xml).unwrap()), xml.as_bytes());
}

#[test]
fn each_limit_is_named_and_can_be_set() {
    use bpmn_xml::{ReadErrorKind, Reader};
    let file = |inside: String| {
        format!("<definitions xmlns='http://www.omg.org/spec/BPMN/20100524/MODEL'>{inside}</definitions>")
    };
    let each = |count, part: fn(usize) -> String| (0..count).map(part).collect::<String>();
    let wide = Reader::new().with_max_depth(300).with_max_attributes(2000);
    for (text, cause) in [
        (file("<a>".repeat(256) + &"</a>".repeat(256)), "levels of nested elements than the limit of 256"),
        (
            file(format!("<a{}/>", each(1001, |at| format!(" a{at}=''")))),
            "attributes on one element than the limit of 1000",
        ),
        (file(each(1001, |at| format!("<a xmlns='urn:{at}'/>"))), "namespaces than the limit of 1000"),
    ] {
        let error = bpmn_xml::read_str(&text).unwrap_err();
        assert_eq!((error.kind(), error.cause()), (ReadErrorKind::TooLarge, &*format!("there are more {cause}")));
        assert_eq!(bpmn_xml::write_string(&wide.read_str(&text).unwrap()), text);
    }
}
