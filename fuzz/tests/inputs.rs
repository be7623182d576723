//! Each target holds on its files in `inputs`: the seeds, and all that fuzzing has found.

use std::path::Path;

fn holds(name: &str, target: fn(&[u8])) {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("inputs").join(name);
    let mut files: Vec<_> = folder.read_dir().unwrap().map(|entry| entry.unwrap().path()).collect();
    assert!(!files.is_empty());
    files.retain(|file| std::panic::catch_unwind(|| target(&std::fs::read(file).unwrap())).is_err());
    assert!(files.is_empty(), "{files:?}");
}

#[test]
fn bpmn() {
    holds("bpmn", bpmn_fuzz::bpmn);
}

#[test]
fn outline() {
    holds("outline", bpmn_fuzz::outline);
}

#[test]
fn operations() {
    holds("operations", bpmn_fuzz::operations);
}

#[test]
fn reply() {
    holds("reply", bpmn_fuzz::reply);
}

#[test]
fn stream() {
    holds("stream", bpmn_fuzz::stream);
}

#[test]
fn config() {
    holds("config", bpmn_fuzz::config);
}

#[test]
fn log() {
    holds("log", bpmn_fuzz::log);
}

#[test]
fn governance() {
    holds("governance", bpmn_fuzz::governance);
}
