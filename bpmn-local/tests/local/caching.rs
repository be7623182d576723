use std::fs;

use bpmn_llm::{Message, Request};
use bpmn_local::{Local, Progress};

use crate::tiny::{Tiny, ask, flip_middle_byte, question, watched};

fn with_example(answer: &str, question: &str) -> Request {
    let messages = vec![Message::user("Name a task."), Message::assistant(answer), Message::user(question)];
    Request::new(messages).with_system("Be brief.").with_fixed_messages(2).with_max_output_tokens(12)
}

#[test]
fn a_kept_prefix_gives_the_same_reply_in_another_process() {
    let tiny = Tiny::new();
    let request = with_example("Check the order", "Another?");
    let cold = ask(&tiny.local(), &request);
    let (local, events) = watched(tiny.local().with_context(300));
    let warm = ask(&local, &request);
    assert_eq!(cold.text(), warm.text());
    assert_eq!(cold.usage().cached_tokens(), 0);
    assert!(warm.usage().cached_tokens() > 128);
    assert_eq!(warm.usage().cached_tokens(), cold.usage().cache_write_tokens());
    assert_eq!(*events.lock().unwrap(), [Progress::Loading]);
}

#[test]
fn a_changed_prefix_starts_from_what_it_shares_with_a_kept_one() {
    let tiny = Tiny::new();
    let kept = ask(&tiny.local(), &with_example("Check the order", "Another?")).usage().cache_write_tokens();
    let request = with_example("Check the stock", "Another?");
    let response = ask(&tiny.local(), &request);
    // The end of the turn is two tokens.
    assert_eq!(response.usage().cached_tokens(), kept - "order".len() as u64 - 2);
    assert_eq!(response.text(), ask(&Tiny::new().local(), &request).text());
}

#[test]
fn a_call_reuses_what_it_shares_with_the_one_before() {
    let tiny = Tiny::new();
    let local = tiny.local();
    let first = ask(&local, &question("Hello"));
    let again = ask(&local, &question("Hello")).usage();
    assert_eq!(again.cached_tokens(), first.usage().input_tokens() - 1);
    let other = ask(&local, &question("Help"));
    assert!(other.usage().cached_tokens() > 80);
    assert_eq!(other.text(), ask(&tiny.local(), &question("Help")).text());
}

#[test]
fn a_damaged_prefix_is_ignored_and_written_again() {
    let tiny = Tiny::new();
    let request = with_example("Check the order", "Another?");
    let first = ask(&tiny.local(), &request);
    let file = &tiny.cached("kv")[0];
    let sound = fs::read(file).unwrap();
    let damages: [&dyn Fn(); 3] = [&|| flip_middle_byte(file), &|| fs::write(file, &sound[..5000]).unwrap(), &|| {
        fs::write(file, "junk").unwrap()
    }];
    for damage in damages {
        damage();
        assert_eq!(ask(&tiny.local(), &request), first);
        assert!(fs::read(file).unwrap() == sound);
    }
}

#[test]
fn other_weights_do_not_share_a_prefix() {
    let (tiny, other) = (Tiny::new(), Tiny::with_shape(64, 2, 1));
    let request = with_example("Check the order", "Another?");
    ask(&tiny.local(), &request);
    assert_eq!(ask(&tiny.local().with_path(other.source()), &request).usage().cached_tokens(), 0);
    assert_eq!(tiny.cached("kv").len(), 2);
}

#[test]
fn only_a_few_prefixes_are_kept() {
    let tiny = Tiny::new();
    let local = tiny.local();
    for number in 0..8 {
        ask(&local, &with_example(&format!("Check order {number}"), "Another?").with_max_output_tokens(0));
    }
    assert_eq!(tiny.cached("kv").len(), 6);
}

#[test]
fn a_prefix_that_cannot_be_kept_does_not_cost_the_reply() {
    let tiny = Tiny::new();
    fs::create_dir(tiny.cache()).unwrap();
    fs::write(tiny.cache().join("prefixes"), "in the way").unwrap();
    let (local, events) = watched(tiny.local());
    assert_eq!(ask(&local, &with_example("Check the order", "Another?")).usage().cache_write_tokens(), 0);
    assert!(matches!(events.lock().unwrap().last(), Some(Progress::PrefixNotKept { .. })));
}

#[test]
fn two_at_once_quantise_once_and_the_file_stands_alone() {
    let tiny = Tiny::new();
    let both = [watched(tiny.local()), watched(tiny.local())];
    pollster::block_on(futures_util::future::try_join(both[0].0.load(), both[1].0.load())).unwrap();
    let events = both.iter().flat_map(|(_, events)| events.lock().unwrap().clone());
    assert_eq!(events.filter(|event| matches!(event, Progress::Quantising { done: 0, .. })).count(), 1);

    let reply = ask(&tiny.local(), &question("Hello"));
    fs::remove_dir_all(tiny.source()).unwrap();
    for path in [tiny.cached("gguf").remove(0), tiny.cache().join("weights")] {
        assert_eq!(ask(&Local::new(tiny.cache()).with_path(path), &question("Hello")), reply);
    }
}
