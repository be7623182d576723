//! The command as a user runs it: exit status, words and files.

mod command {
    mod terminal;
    mod writes;
}

use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpListener;
use std::path::Path;
use std::process::{Command, Stdio};

use serde_json::json;
use tempfile::TempDir;

const ORDER: &str = include_str!("../../examples/order.bpmn");
const BATCH: &str = include_str!("../../examples/notify-sales.json");

/// A folder with `order.bpmn` and `ops.json` in it.
struct Desk(TempDir);

struct Run {
    status: i32,
    out: String,
    err: String,
}

impl Desk {
    fn new() -> Self {
        let desk = Self(TempDir::new().unwrap());
        desk.write("order.bpmn", ORDER);
        desk.write("ops.json", BATCH);
        desk
    }

    fn write(&self, name: &str, text: &str) {
        std::fs::write(self.0.path().join(name), text).unwrap();
    }

    fn read(&self, name: impl AsRef<Path>) -> String {
        std::fs::read_to_string(self.0.path().join(name)).unwrap()
    }

    fn files(&self) -> usize {
        self.0.path().read_dir().unwrap().count()
    }

    /// Runs the command with `order.bpmn` on its standard input.
    fn run(&self, arguments: &str) -> Run {
        self.run_on("order.bpmn", arguments)
    }

    fn run_on(&self, input: &str, arguments: &str) -> Run {
        let input = std::fs::File::open(self.0.path().join(input)).unwrap();
        let mut command = Command::new(env!("CARGO_BIN_EXE_bpmn"));
        let output = command
            .args(arguments.split(' '))
            .current_dir(&self.0)
            .env_clear()
            .stdin(Stdio::from(input))
            .output()
            .unwrap();
        let text = |bytes| String::from_utf8(bytes).unwrap();
        Run { status: output.status.code().unwrap(), out: text(output.stdout), err: text(output.stderr) }
    }

    #[track_caller]
    fn fails(&self, arguments: &str, status: i32, phrase: &str) {
        let (files, run) = (self.files(), self.run(arguments));
        assert!(run.status == status && run.err.contains(phrase), "{}: {}", run.status, run.err);
        assert_eq!((self.files(), self.read("order.bpmn").as_str()), (files, ORDER));
    }
}

/// Starts a Chat Completions server on loopback that always gives one reply, and returns the flags that choose it.
fn server(status: u16, content: &str, finish_reason: &str) -> String {
    server_that(|| {}, status, content, finish_reason)
}

/// As [`server`], and does `meanwhile` before each reply.
fn server_that(meanwhile: impl Fn() + Send + 'static, status: u16, content: &str, finish_reason: &str) -> String {
    let body =
        json!({"choices": [{"message": {"role": "assistant", "content": content}, "finish_reason": finish_reason}]})
            .to_string();
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let flags = format!("--model compatible:test --base-url http://{}/v1", listener.local_addr().unwrap());
    std::thread::spawn(move || {
        for stream in listener.incoming() {
            let mut stream = BufReader::new(stream.unwrap());
            let head: Vec<_> =
                stream.by_ref().lines().map(Result::unwrap).take_while(|line| !line.is_empty()).collect();
            let length = head.iter().find_map(|line| line.strip_prefix("content-length: ")?.parse().ok()).unwrap();
            stream.read_exact(&mut vec![0; length]).unwrap();
            meanwhile();
            write!(
                stream.get_mut(),
                "HTTP/1.1 {status} X\r\nconnection: close\r\ncontent-length: {}\r\n\r\n{body}",
                body.len()
            )
            .unwrap();
        }
    });
    flags
}

#[test]
fn apply_writes_the_result_and_says_what_changed() {
    let desk = Desk::new();
    let run = desk.run("apply order.bpmn --ops ops.json -o out.bpmn");
    assert!(
        run.status == 0 && run.out.starts_with("added task \"Notify sales\" (Activity_1) in lane \"Office\"\n"),
        "{}",
        run.out
    );
    assert!(desk.read("out.bpmn").contains("bpmnElement=\"Activity_1\""));

    let piped = desk.run("apply - --ops ops.json -o -");
    assert_eq!((piped.out, piped.err), (desk.read("out.bpmn"), run.out.clone()));
    assert_eq!((desk.run("apply order.bpmn --ops ops.json --dry-run -o no.bpmn").out, desk.files()), (run.out, 3));
    desk.run("apply order.bpmn --ops ops.json --in-place");
    assert_eq!(desk.read("order.bpmn"), desk.read("out.bpmn"));
}

#[test]
fn failures_write_nothing_and_have_their_own_status() {
    let desk = Desk::new();
    desk.write("unknown.json", &BATCH.replace("check", "chek"));
    desk.write("typo.json", &BATCH.replace("after_id", "afterId"));
    desk.write("cut.bpmn", &ORDER[..ORDER.find("</bpmn:collaboration>").unwrap()]);
    desk.fails(
        "apply order.bpmn --ops unknown.json -o out.bpmn",
        1,
        "the nearest: service task \"Check credit\" (check)",
    );
    desk.fails("apply order.bpmn --ops typo.json -o out.bpmn", 2, "did you mean `after_id`?");
    desk.fails("apply order.bpmn --ops ops.json -o ./order.bpmn", 2, "--in-place");
    desk.fails("apply order.bpmn --ops ops.json", 2, "--output");
    desk.fails("convert cut.bpmn -o out.bpmn", 2, "cut.bpmn: line 8, column 3: the file is cut off");
    desk.fails("convert absent.bpmn -o out.bpmn", 2, "absent.bpmn");
    desk.fails("convert order.bpmn --out-dir .", 2, "--in-place");
    desk.fails("convert order.bpmn -o absent/out.bpmn", 2, "cannot be written");
}

#[test]
fn convert_goes_on_past_a_bad_file() {
    let desk = Desk::new();
    desk.write("bad.bpmn", "<html/>");
    desk.write("Prüfung.v2.BPMN20.XML", ORDER);
    let run = desk.run("convert bad.bpmn order.bpmn Prüfung.v2.BPMN20.XML --out-dir new/folder");
    assert!(run.status == 2 && run.err.contains("bad.bpmn: line 1, column 1: this is not BPMN 2.0"), "{}", run.err);
    assert_eq!([desk.read("new/folder/order.bpmn"), desk.read("new/folder/Prüfung.v2.bpmn")], [ORDER; 2]);
}

#[test]
fn a_file_that_stays_the_same_keeps_its_name_and_format() {
    let desk = Desk::new();
    desk.write("a.bpmn20.xml", ORDER);
    for (command, folder) in [("layout", "drawn"), ("check --fix", "fixed")] {
        assert_eq!(desk.run(&format!("{command} a.bpmn20.xml --out-dir {folder}")).status, 0);
        assert!(desk.read(format!("{folder}/a.bpmn20.xml")).contains("Check credit"));
    }
    desk.write("outline", r#"[{"type": "task"}]"#);
    desk.fails("layout outline --in-place", 2, "an outline holds no drawing");
    assert_eq!(desk.run("convert outline --in-place").status, 0);
    assert!(desk.read("outline").starts_with('{'));
    desk.fails("convert order.bpmn --to json -o out.bpmn", 2, "another format than --to json");
    desk.fails("convert order.bpmn -o out.YAML", 2, "`.yaml` is not supported");
}

#[test]
fn wide_text_without_a_mark_is_named_as_that() {
    let desk = Desk::new();
    for (name, text) in [("wide.bpmn", "<definitions/>"), ("wide.json", "[]")] {
        desk.write(name, &text.chars().flat_map(|letter| [letter, '\0']).collect::<String>());
        desk.fails(&format!("show {name}"), 2, "UTF-16 without its mark");
    }
}

#[test]
fn a_report_shows_labels_of_any_script_as_they_are() {
    let desk = Desk::new();
    for label in ["ตรวจสอบสินเชื่อ", "जाँच करें", "Pru\u{308}fen"] {
        let arguments = serde_json::json!({"new_element": {"id": "check", "label": label}});
        desk.write("ops.json", &format!(r#"[{{"function": "update_element", "arguments": {arguments}}}]"#));
        let report = desk.run("apply order.bpmn --ops ops.json --dry-run").out;
        assert!(report.contains(&format!("to \"{label}\"")), "{report}");
    }
}

#[test]
fn edit_gives_what_apply_gives() {
    let desk = Desk::new();
    let edited = desk.run(&format!("edit order.bpmn notify -o edited.bpmn {}", server(200, BATCH, "stop")));
    let applied = desk.run("apply order.bpmn --ops ops.json -o applied.bpmn");
    assert_eq!((edited.status, edited.out, desk.read("edited.bpmn")), (0, applied.out, desk.read("applied.bpmn")));
}

#[test]
fn edit_says_which_way_it_failed() {
    let desk = Desk::new();
    let edit = |flags: String| format!("edit order.bpmn notify -o out.bpmn {flags}");
    desk.fails(&edit(server(200, &BATCH.replace("check", "chek"), "stop")), 1, "the edit was refused");
    desk.fails(&edit(server(200, &BATCH[..60], "length")), 1, "cut off");
    desk.fails(&edit(server(401, "", "stop")), 3, "key");
    let closed = TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap();
    desk.fails(&edit(format!("--model compatible:test --base-url http://{closed}/v1")), 3, "reach");
    desk.fails("edit order.bpmn notify -o out.bpmn --model other:x", 2, "--model");
    #[cfg(feature = "local")]
    desk.fails("edit order.bpmn notify -o out.bpmn --model local:./absent", 3, "no such file or folder");
}

#[test]
fn new_draws_what_a_text_file_describes_and_ask_only_answers() {
    let desk = Desk::new();
    desk.write("tea.txt", "Boil water.");
    let outline = r#"{"process": [{"type": "startEvent"}, {"type": "task", "label": "Boil"}, {"type": "endEvent"}]}"#;
    let run = desk.run(&format!("new tea.txt -o tea.bpmn {}", server(200, outline, "stop")));
    assert!(
        run.out.contains("task \"Boil\"") && desk.read("tea.bpmn").matches("<bpmndi:BPMNShape").count() == 3,
        "{}",
        run.err
    );

    let question = server(200, r#"{"action": "ask", "message": "Which\u001b tea?"}"#, "stop");
    desk.fails(&format!("new tea -o other.bpmn {question}"), 1, "Which\u{FFFD} tea?");
    desk.fails(&format!("new coffee.txt -o other.bpmn {question}"), 2, "coffee.txt");
    assert_eq!(desk.run(&format!("ask order.bpmn what? {question}")).out, "Which\u{FFFD} tea?\n");
}

#[test]
fn new_with_an_engine_makes_a_file_that_passes_its_checks() {
    let desk = Desk::new();
    let outline =
        json!({"process": [{"type": "startEvent"}, {"type": "serviceTask", "label": "Boil"}, {"type": "endEvent"}]});
    let run = desk.run(&format!("new tea -o tea.bpmn --engine operaton {}", server(200, &outline.to_string(), "stop")));
    assert!(
        run.out.contains("placeholder") && desk.read("tea.bpmn").contains(r#"operaton:topic="boil""#),
        "{}",
        run.err
    );
    assert!(desk.read("tea.bpmn").contains(r#"isExecutable="true""#));
    assert_eq!(desk.run("check tea.bpmn --engine operaton").status, 0);
}

#[test]
fn the_tools_describe_engine_settings_only_on_request() {
    let desk = Desk::new();
    let describes = |line| desk.run(line).out.contains("correlation_key");
    assert_eq!(["schema tools", "schema tools --settings", "schema outline"].map(describes), [false, true, true]);
}

#[test]
fn chat_edits_undoes_saves_and_resumes() {
    let desk = Desk::new();
    let chat = format!("chat order.bpmn -o out.bpmn --conversation talk.json {}", server(200, BATCH, "stop"));
    desk.write("lines", "notify\n/save first.bpmn\n/undo\n");
    for exchanges in [1, 2] {
        let run = desk.run_on("lines", &chat);
        assert!(run.status == 0 && run.out.ends_with("undone\n"), "{}", run.err);
        assert!(desk.read("first.bpmn").contains("Notify sales") && desk.read("out.bpmn") == ORDER);
        assert_eq!(desk.read("talk.json").matches("\"request\"").count(), exchanges);
    }
}

#[test]
fn diff_tells_differences_and_succeeds() {
    let desk = Desk::new();
    desk.write("new.bpmn", &ORDER.replace("Pack goods", "Pack"));
    let run = desk.run("diff - new.bpmn");
    assert_eq!((run.status, &*run.out), (0, "renamed user task \"Pack goods\" (pack) to \"Pack\"\n"));
    let json: serde_json::Value =
        serde_json::from_str(&desk.run("diff order.bpmn new.bpmn --format json").out).unwrap();
    assert_eq!(json["differences"][0]["old_id"], "pack");
    assert_eq!([desk.run("diff - -").status, desk.run("diff order.bpmn missing.bpmn").status], [2, 2]);
}

#[test]
fn an_outline_is_edited_as_json_and_drawn_as_bpmn() {
    let desk = Desk::new();
    let steps = |middle: &[serde_json::Value]| {
        let first = [json!({"type": "task", "id": "check", "x-row": {"db": 4}})];
        json!({"process": ([&first, middle, &[json!({"type": "endEvent", "id": "end"})]].concat())})
    };
    desk.write("in.JSON", &steps(&[]).to_string());
    assert_eq!(desk.run("apply in.JSON --ops ops.json -o out.json").status, 0);
    let added = json!({"type": "task", "id": "Activity_1", "label": "Notify sales"});
    assert_eq!(serde_json::from_str::<serde_json::Value>(&desk.read("out.json")).unwrap(), steps(&[added]));

    desk.run("convert out.json -o out.bpmn");
    assert_eq!(desk.read("out.bpmn").matches("<bpmndi:BPMNShape").count(), 3);
    desk.write(
        "vendor.json",
        r#"{"function": "set_property", "arguments": {"element_id": "pack", "property": "assignee", "value": "a"}}"#,
    );
    assert_eq!(desk.run("apply order.bpmn --ops vendor.json -o kept.json").status, 0);
    assert!(desk.read("kept.json").contains(r#""assignee": "a""#));
    let raw = json!({"element_id": "pack", "namespace": "urn:own", "name": "cost", "value": "3"});
    desk.write("vendor.json", &json!({"function": "set_vendor_attribute", "arguments": raw}).to_string());
    desk.fails("apply order.bpmn --ops vendor.json -o lost.json", 1, "an outline cannot hold this change");
    desk.write("bad.json", r#"[{"type": "task", "next": "nowhere"}]"#);
    desk.fails("convert bad.json -o bad.bpmn", 2, "process[0].next: no element has the id `nowhere`");
}

#[test]
fn show_prints_what_the_manual_says_and_schema_prints_json() {
    let desk = Desk::new();
    let brief = desk.run("show order.bpmn").out;
    assert!(!brief.is_empty() && include_str!("../../docs/brief.md").replace("\r\n", "\n").contains(&brief), "{brief}");
    let excerpt = desk.run("show order.bpmn --around chase --budget 300").out;
    assert!(excerpt.len() <= 300 && excerpt.contains("Chase packer") && excerpt.contains("left out"), "{excerpt}");
    let schemas: serde_json::Value = serde_json::from_str(&desk.run("schema").out).unwrap();
    assert!(schemas["outline"]["$defs"]["Step"].is_object() && schemas["tools"][0]["name"] == "add_element");
}

#[test]
fn layout_completes_a_drawing_and_convert_takes_the_flags_of_a_picture() {
    let desk = Desk::new();
    let (start, end) = (ORDER.find("      <bpmndi:BPMNEdge").unwrap(), ORDER.find("    </bpmndi:BPMNPlane>").unwrap());
    desk.write("partial.bpmn", &[&ORDER[..start], &ORDER[end..]].concat());
    assert_eq!(desk.run("layout partial.bpmn --missing -o whole.bpmn").status, 0);
    let whole = desk.read("whole.bpmn");
    assert!(whole.starts_with(&ORDER[..start]));
    assert_eq!(whole.matches("<bpmndi:BPMNEdge").count(), ORDER.matches("<bpmndi:BPMNEdge").count());

    assert_eq!(desk.run("convert order.bpmn --highlight pack=#123456 -o marked.svg").status, 0);
    assert!(desk.read("marked.svg").contains("#123456"));
}

#[test]
fn layout_redraws_and_says_what_it_left_out() {
    let desk = Desk::new();
    let [usual, wide] = ["layout - -o -", "layout - -o - --spacing 90"].map(|arguments| desk.run(arguments).out);
    let model = |text: &str| text.split_once("BPMNDiagram").unwrap().0.to_owned();
    assert!(usual != wide && model(&usual) == model(ORDER));
    desk.fails("layout order.bpmn -o out.bpmn --spacing 5", 2, "30..=500");
    desk.fails("layout order.bpmn -o out.json", 2, "holds no drawing");

    desk.write("broken.bpmn", &ORDER.replacen("targetRef=\"", "targetRef=\"no_", 1));
    let run = desk.run("layout broken.bpmn --in-place");
    assert!(run.status == 0 && run.err.contains("one of its ends is missing"), "{}", run.err);
}

#[test]
fn the_picture_in_the_readme_is_current() {
    let desk = Desk::new();
    desk.run("apply order.bpmn --ops ops.json -o out.bpmn");
    desk.run("diff order.bpmn out.bpmn -o diff.svg");
    assert!(
        desk.read("diff.svg") == include_str!("../../docs/edit.svg"),
        "run the README's commands, and replace docs/edit.svg"
    );
}

#[test]
fn what_a_drawing_or_a_picture_leaves_out_is_told() {
    let desk = Desk::new();
    let with = |more: &str| ORDER.replace("  <bpmndi:BPMNDiagram", &format!("{more}<bpmndi:BPMNDiagram"));
    let dance = "<bpmn:choreography id='c'><bpmn:messageFlow id='m' sourceRef='customer' targetRef='shop'/></bpmn:choreography>";
    desk.write("dance.bpmn", &with(dance));
    let run = desk.run("layout dance.bpmn --missing -o -");
    assert!(run.out == with(dance) && run.err.contains("choreography (c) is not laid out"), "{}", run.err);

    desk.write("second.bpmn", &with("<bpmn:process id='other'><bpmn:task id='t'/></bpmn:process>"));
    assert!(desk.run("convert second.bpmn -o second.svg").err.contains("no diagram shows its contents"));
}

#[test]
fn a_node_with_the_id_of_its_process_keeps_its_colour() {
    let desk = Desk::new();
    desk.write("twins.bpmn", &ORDER.replace("\"order\"", "\"check\""));
    assert!(desk.run("layout twins.bpmn -o -").out.contains("#BBDEFB"));
}

#[test]
fn input_past_a_limit_is_refused_by_its_name() {
    let desk = Desk::new();
    desk.write("deep.json", &"[".repeat(200_000));
    desk.fails("convert deep.json -o out.bpmn", 2, "nested deeper than the limit of 120 levels");
    desk.fails("show - --max-file-bytes 99", 2, "larger than the limit of 99 bytes");
    desk.fails("--max-depth 3 check order.bpmn", 2, "more levels of nested elements than the limit of 3");
    desk.fails("apply order.bpmn --ops ops.json -o out.bpmn --max-operations 0", 2, "more than the limit of 0");
}

#[test]
fn a_batch_is_the_same_however_it_was_saved_or_typed() {
    let desk = Desk::new();
    desk.write("Café order.BPMN20.XML", &ORDER.replace(r#"name="yes""#, r#"name="Accepté""#));
    let batch = |label: &str| {
        let arguments = json!({"branch_condition": label, "element": {"type": "task", "label": "新しい"}});
        format!("{:#}", json!([{"function": "add_element", "arguments": arguments}]))
    };
    let utf16 = |text: String| format!("\u{FEFF}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    let variants: [Vec<u8>; 4] = [
        batch("Accepté").into(),
        format!("\u{FEFF}{}", batch("Accepté").replace('\n', "\r\n")).into(),
        utf16(batch("Accepté")),
        batch("ACCEPTE\u{301}").into(),
    ];
    let results = variants.map(|bytes| {
        std::fs::write(desk.0.path().join("ops.json"), bytes).unwrap();
        desk.run_on("Café order.BPMN20.XML", "apply - --ops ops.json -o -").out
    });
    assert!(results[0].contains("新しい") && results.iter().all(|result| *result == results[0]));
}

#[test]
fn a_shell_gets_its_completions() {
    assert!(Desk::new().run("completions bash").out.contains("--allow-problems"));
}

#[test]
fn a_step_fails_on_a_wrong_key_and_abstains_on_a_bad_reply() {
    let desk = Desk::new();
    desk.write("run.bpmn", include_str!("../../testdata/formats/1/compiled.bpmn"));
    desk.fails(&format!("perform run.bpmn label {}", server(401, "", "stop")), 3, "BPMN_API_KEY");
    desk.fails(&format!("perform run.bpmn label {}", server(402, "", "stop")), 3, "quota is used up");
    assert!(desk.run(&format!("perform run.bpmn label {}", server(200, "", "stop"))).out.contains("abstained"));
}

#[test]
fn settings_can_ignore_an_unreadable_file() {
    let desk = Desk::new();
    desk.write("broken.bpmn", "<definitions");
    for (settings, status) in [
        ("[[ignore]]\nfiles = ['broken.bpmn']", 0),
        ("[[ignore]]\nfiles = ['b*']\nrules = ['unreadable']", 0),
        ("[rules]\nunreadable = 'off'", 0),
        ("[rules]\nunreadable = 'warning'", 2),
        ("[[ignore]]\nfiles = ['other.bpmn']", 2),
        ("[[ignore]]\nfiles = ['broken.bpmn']\nrules = ['unreachable']", 2),
        ("[[ignore]]\nfiles = ['broken.bpmn']\nelements = ['a']", 2),
    ] {
        desk.write("bpmn.toml", settings);
        assert_eq!(desk.run("check broken.bpmn").status, status, "{settings}");
    }
    let run = desk.run("check order.bpmn broken.bpmn --ignore unreadable");
    assert_eq!((run.status, run.out.as_str()), (0, "no problems in 1 file; 1 unreadable file ignored\n"));
    assert_eq!(desk.run("check missing.bpmn --ignore unreadable").status, 2);
}
