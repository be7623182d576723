//! Downloads from a stand-in for the hub.

use std::fs;
use std::path::PathBuf;
use std::pin::pin;
use std::process::Command;
use std::task::{Context, Waker};
use std::time::{Duration, Instant};

use bpmn_llm::ErrorKind;
use bpmn_local::{Local, Progress};

use crate::failures::fails;
use crate::hub::{COMMIT, Hub, Mode, range_start};
use crate::tiny::{Tiny, ask, question, watched};

/// Returns a model that is quantised much sooner than the usual one.
fn narrow() -> Tiny {
    Tiny::with_shape(64, 4, 1)
}

fn snapshot(tiny: &Tiny) -> PathBuf {
    tiny.cache().join("hub/models--test--tiny/snapshots").join(COMMIT)
}

fn weights(folder: PathBuf) -> Vec<u8> {
    fs::read(folder.join("model.safetensors")).unwrap()
}

fn load(local: &Local) {
    pollster::block_on(local.load()).unwrap();
}

/// Loads the model in a new process that has only these variables and a home folder, and returns what it printed.
fn load_with(tiny: &Tiny, hub: &Hub, variables: &[(&str, &str)]) -> String {
    let mut command = Command::new(std::env::current_exe().unwrap());
    command.args(["--exact", "download::load_from_the_environment", "--nocapture"]);
    command.env_clear().envs(std::env::var_os("SystemRoot").map(|root| ("SystemRoot", root)));
    command.env("BPMN_TEST_CHILD", "1").env("HF_ENDPOINT", &hub.url).envs(variables.iter().copied());
    command.envs(["BPMN_CACHE", "HOME", "USERPROFILE"].map(|name| (name, tiny.cache())));
    let _ = fs::remove_dir_all(tiny.cache().join("weights"));
    let output = command.output().unwrap();
    assert!(String::from_utf8_lossy(&output.stdout).contains("running 1 test"));
    String::from_utf8(output.stderr).unwrap()
}

/// The child process of [`load_with`]. A test cannot safely change its own environment.
#[test]
fn load_from_the_environment() {
    if std::env::var_os("BPMN_TEST_CHILD").is_some() {
        load(&Local::from_env().unwrap().with_repo("test/tiny"));
    }
}

#[test]
fn a_download_survives_a_broken_connection_and_then_needs_no_network() {
    let (tiny, hello) = (Tiny::new(), question("Hello"));
    let hub = Hub::mirror(&tiny);
    for mode in [Mode::Down, Mode::Busy, Mode::CutsWeightsShort] {
        hub.set(mode);
        fails(&hub.local(), &hello, ErrorKind::Unreachable, "Connect to the network");
    }

    hub.set(Mode::Up);
    let (first, events) = watched(hub.local());
    let reply = ask(&first, &hello);
    assert_eq!(reply, ask(&tiny.local(), &hello));
    let size = |name| tiny.source().join(name).metadata().unwrap().len();
    let total = size("model.safetensors") + size("tokenizer.json");
    let events = events.lock().unwrap();
    let folder = tiny.cache().join("hub");
    let Progress::WillDownload { repo, bytes, folder: announced, .. } = &events[0] else { panic!("{events:?}") };
    assert_eq!((repo.as_str(), *bytes, announced), ("test/tiny", total, &folder));
    assert!(events.iter().any(|event| matches!(event, Progress::Downloading { done, .. } if *done == total)));

    hub.set(Mode::Down);
    fs::remove_dir_all(folder).unwrap();
    assert_eq!(ask(&hub.local(), &hello), reply);
}

#[test]
fn a_gated_repository_asks_for_its_terms_to_be_accepted() {
    let tiny = narrow();
    let local = Hub::mirror(&tiny).local().with_repo("test/gated");
    fails(&local, &question("Hello"), ErrorKind::Key, "terms have to be accepted");
}

#[test]
fn an_unknown_repository_or_architecture_is_refused_before_any_weights() {
    let (tiny, hello) = (Tiny::new(), question("Hello"));
    let (local, events) = watched(Hub::mirror(&tiny).local());
    fails(&local.clone().with_repo("test/absent"), &hello, ErrorKind::UnknownModel, "does not exist");
    fs::write(tiny.source().join("config.json"), r#"{"model_type": "gpt2"}"#).unwrap();
    fails(&local, &hello, ErrorKind::Setup, "not supported");
    assert!(events.lock().unwrap().is_empty());
}

#[test]
fn a_download_resumes_for_as_long_as_it_advances() {
    let tiny = narrow();
    let (hub, storage) = Hub::with_storage(&tiny);
    storage.set(Mode::SendsATenth);
    let (local, events) = watched(hub.local());
    load(&local);
    let expected = weights(tiny.source());
    assert!(weights(snapshot(&tiny)) == expected);

    let requests = storage.take_requests().into_iter().filter(|request| request.contains("/moved/"));
    let starts: Vec<_> = requests.map(|request| range_start(&request).unwrap_or(0)).collect();
    assert_eq!(starts, (0..expected.len()).step_by(expected.len() / 10).collect::<Vec<_>>());
    let counts = events.lock().unwrap().clone().into_iter().filter_map(|event| match event {
        Progress::Downloading { done, total, .. } => Some(total - done),
        _ => None,
    });
    let left: Vec<_> = counts.collect();
    assert!(left.is_sorted_by(|a, b| a >= b) && left.iter().position(|&left| left == 0) == Some(left.len() - 1));
}

#[test]
fn a_stalled_download_times_out_and_the_next_process_resumes_it() {
    let tiny = narrow();
    let hub = Hub::mirror(&tiny);
    hub.set(Mode::Stalls);
    let error = load_with(&tiny, &hub, &[("HF_HUB_DOWNLOAD_TIMEOUT", "1")]);
    assert!(error.contains("nothing arrived for 1 s"), "{error}");

    hub.set(Mode::Up);
    hub.take_requests();
    assert_eq!(load_with(&tiny, &hub, &[]), "");
    let starts: Vec<_> = hub.take_requests().iter().filter_map(|request| range_start(request)).collect();
    assert_eq!(starts, [weights(tiny.source()).len() / 10]);
}

#[test]
fn dropping_the_future_stops_a_stalled_download() {
    let tiny = narrow();
    let hub = Hub::mirror(&tiny);
    hub.set(Mode::Stalls);
    let (local, events) = watched(hub.local());
    {
        let mut future = pin!(local.load());
        while events.lock().unwrap().len() < 2 {
            assert!(future.as_mut().poll(&mut Context::from_waker(Waker::noop())).is_pending());
            std::thread::sleep(Duration::from_millis(10));
        }
    }
    // Calls take turns, so this one starts only when the first has stopped.
    let (start, (sender, receiver)) = (Instant::now(), std::sync::mpsc::channel());
    hub.set(Mode::Up);
    load(&local.with_listener(move |_| _ = sender.send(start.elapsed())));
    assert!(receiver.recv().unwrap() < Duration::from_secs(15));
}

#[test]
fn weights_that_fail_their_checksum_are_not_kept() {
    let tiny = narrow();
    let (hub, storage) = Hub::with_storage(&tiny);
    storage.set(Mode::Corrupts);
    fails(&hub.local(), &question("Hello"), ErrorKind::Unreachable, "model.safetensors fails its checksum");
    storage.set(Mode::Up);
    load(&hub.local());
    assert!(weights(snapshot(&tiny)) == weights(tiny.source()));
}

#[test]
fn shards_are_fetched_by_their_index_which_may_name_no_other_folder() {
    let tiny = narrow();
    let hub = Hub::mirror(&tiny);
    let write_index = |file| {
        let index = serde_json::json!({"weight_map": {"a": file, "b": file}});
        fs::write(tiny.source().join("model.safetensors.index.json"), index.to_string()).unwrap();
        let _ = fs::remove_dir_all(tiny.cache());
    };
    write_index("../part.safetensors");
    fails(&hub.local(), &question("Hello"), ErrorKind::Setup, "not beside it");
    write_index("part.safetensors");
    fails(&hub.local(), &question("Hello"), ErrorKind::Setup, "the repository has no part.safetensors");
    fs::rename(tiny.source().join("model.safetensors"), tiny.source().join("part.safetensors")).unwrap();
    load(&hub.local());
}

#[test]
fn the_token_goes_to_the_hub_and_to_no_other_host() {
    let tiny = narrow();
    let (hub, storage) = Hub::with_storage(&tiny);
    let home = tiny.cache().join("hf");
    fs::create_dir_all(&home).unwrap();
    fs::write(home.join("token"), "stored\n").unwrap();
    for (variable, expected) in [
        (("HF_TOKEN", "given"), Some("given")),
        (("HF_TOKEN", ""), Some("stored")),
        (("HF_HUB_DISABLE_IMPLICIT_TOKEN", "1"), None),
    ] {
        assert_eq!(load_with(&tiny, &hub, &[("HF_HOME", home.to_str().unwrap()), variable]), "");
        for request in hub.take_requests() {
            assert_eq!(request.lines().find_map(|line| line.strip_prefix("authorization: bearer ")), expected);
        }
        let requests = storage.take_requests();
        assert!(requests.len() == 2 && !requests.concat().contains("authorization"), "{requests:?}");
        fs::remove_dir_all(home.join("hub")).unwrap();
    }
}

#[test]
fn offline_only_the_files_that_another_client_cached_are_used() {
    let tiny = narrow();
    let hub = Hub::mirror(&tiny);
    let cache = tiny.cache().join("hub");
    let variables = [("HF_HUB_CACHE", cache.to_str().unwrap()), ("HF_HUB_OFFLINE", "1")];
    let error = load_with(&tiny, &hub, &variables);
    assert!(error.contains("HF_HUB_OFFLINE is set, and config.json is not in the cache"), "{error}");

    fs::create_dir_all(cache.join("models--test--tiny/refs")).unwrap();
    fs::write(cache.join("models--test--tiny/refs/main"), COMMIT).unwrap();
    fs::create_dir_all(snapshot(&tiny).parent().unwrap()).unwrap();
    fs::rename(tiny.source(), snapshot(&tiny)).unwrap();
    assert_eq!(load_with(&tiny, &hub, &variables), "");
    assert_eq!(load_with(&tiny, &hub, &variables[..1]), "");
    assert_eq!(hub.take_requests(), [""; 0]);
}

#[test]
fn content_that_the_cache_has_from_another_commit_is_not_fetched_again() {
    let tiny = narrow();
    let (hub, storage) = Hub::with_storage(&tiny);
    assert_eq!(load_with(&tiny, &hub, &[]), "");
    fs::remove_dir_all(tiny.cache().join(".cache/huggingface/hub/models--test--tiny/snapshots")).unwrap();
    storage.set(Mode::Down);
    hub.take_requests();
    assert_eq!(load_with(&tiny, &hub, &[]), "");
    assert!(hub.take_requests().iter().all(|request| request.starts_with("head")));
}
