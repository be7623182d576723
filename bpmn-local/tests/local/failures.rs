use std::fs;

use bpmn_llm::{ErrorKind, Image, Message, Part, Provider, Request, Role, Schema};
use bpmn_local::Local;
use serde_json::json;

use crate::tiny::{Tiny, ask, flip_middle_byte, question};

#[track_caller]
pub fn fails(local: &Local, request: &Request, kind: ErrorKind, words: &str) {
    let error = pollster::block_on(local.complete(request)).unwrap_err();
    assert!(error.kind() == kind && error.to_string().contains(words), "{error}");
}

#[test]
fn weights_that_are_absent_or_foreign_are_refused() {
    let (tiny, hello) = (Tiny::new(), question("Hello"));
    fails(&tiny.local().with_path(tiny.source().join("absent")), &hello, ErrorKind::UnknownModel, "no such file");
    fails(&tiny.local().with_repo("../x"), &hello, ErrorKind::UnknownModel, "OWNER/NAME");
    fs::write(tiny.source().join("config.json"), r#"{"model_type": "gpt2"}"#).unwrap();
    fails(&tiny.local(), &hello, ErrorKind::Setup, r#""gpt2" is not supported"#);
}

#[test]
fn damaged_weights_are_named_and_deleting_them_helps() {
    let (tiny, hello) = (Tiny::new(), question("Hello"));
    let reply = ask(&tiny.local(), &hello);
    let file = &tiny.cached("gguf")[0];
    let words = format!("{} is damaged", file.display());
    let local = tiny.local();
    flip_middle_byte(file);
    fails(&local, &hello, ErrorKind::Other, &words);
    for length in [100_000, 100, 0] {
        fs::File::options().write(true).open(file).unwrap().set_len(length).unwrap();
        fails(&local, &hello, ErrorKind::Other, &words);
    }
    fs::rename(file, file.with_extension("partial")).unwrap();
    assert_eq!(ask(&local, &hello), reply);
    assert!(tiny.cached("partial").is_empty());
}

#[test]
fn a_prompt_or_a_reply_can_fill_the_context() {
    let tiny = Tiny::new();
    let prompt = ask(&tiny.local(), &question("Hello")).usage().input_tokens() as u32;
    for context in [0, prompt, prompt + 5] {
        fails(&tiny.local().with_context(context), &question("Hello"), ErrorKind::ContextFull, "Send less");
    }
}

#[test]
fn images_and_broken_schemas_are_refused() {
    let tiny = Tiny::new();
    let picture = Message::new(Role::User, vec![Part::Image(Image::new("image/png", [0]))]);
    fails(&tiny.local(), &Request::new(vec![picture]), ErrorKind::Setup, "only text");
    let schema = Schema::new("broken", json!({"$ref": "#/$defs/absent"}));
    fails(&tiny.local(), &question("Hello").with_schema(schema), ErrorKind::Setup, "cannot be enforced");
}
