//! Training an adapter, and using it.

use bpmn_llm::Grammar;
use bpmn_local::Training;

use crate::tiny::{Tiny, ask, question};

#[test]
fn an_adapter_learns_its_replies_and_serves_only_its_own_grammar_and_model() {
    let tiny = Tiny::new();
    let request = |name| question("Pick.").with_grammar(Grammar::new(name, "start: /[a-z]{3}/"));
    let (trained, other) = (request("bpmn-edits"), request("other"));
    let before = ask(&tiny.local(), &trained).text();
    assert_ne!(before, "yes");

    let (folder, output) = (tiny.cache().join("states"), tiny.cache().join("adapter"));
    let groups = vec![vec![(trained.clone(), "yes".to_owned())]];
    let training = Training { groups, passes: 120.0, rate: 3e-3, folder, output: output.clone(), log: |_| {} };
    pollster::block_on(tiny.local().train(training)).unwrap();

    let adapter = std::fs::read(output).ok();
    let local = tiny.local().with_adapter(adapter.clone());
    assert_eq!([ask(&local, &trained).text(), ask(&local, &other).text()], ["yes".to_owned(), before]);
    let stranger = Tiny::with_shape(128, 2, 1);
    assert_eq!(ask(&stranger.local().with_adapter(adapter), &trained).text(), ask(&stranger.local(), &trained).text());
}
