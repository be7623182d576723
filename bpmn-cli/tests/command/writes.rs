//! No write loses what someone else saved, or who may read the file.

use serde_json::json;

use crate::{Desk, ORDER, server_that};

fn rename(id: &str, label: &str) -> serde_json::Value {
    json!([{"function": "update_element", "arguments": {"new_element": {"id": id, "label": label}}}])
}

/// The flags for a language model that renames a task, while someone else saves `file`.
fn model_that_is_overtaken(desk: &Desk, file: &str) -> String {
    let path = desk.0.path().join(file);
    let reply = json!({"action": "edit", "message": "Renamed.", "operations": rename("pack", "Wrap goods")});
    server_that(move || std::fs::write(&path, "theirs").unwrap(), 200, &reply.to_string(), "stop")
}

#[test]
fn of_edits_at_once_each_is_in_the_file_or_refused_and_kept() {
    for _ in 0..5 {
        let desk = &Desk::new();
        let ids = ["check", "pack", "ship", "chase"];
        let apply = |id| {
            desk.write(&format!("{id}.json"), &rename(id, &format!("New {id}")).to_string());
            desk.run_on("ops.json", &format!("apply order.bpmn --ops {id}.json --in-place"))
        };
        let runs =
            std::thread::scope(|scope| ids.map(|id| scope.spawn(move || apply(id))).map(|it| it.join().unwrap()));
        assert!(runs.iter().any(|run| run.status == 0));
        for (id, run) in ids.iter().zip(runs) {
            let kept = run.err.trim_end().split_once("the result is in ").map(|(_, kept)| kept);
            assert_eq!(run.status, i32::from(kept.is_some()), "{}", run.err);
            assert!(desk.read(kept.unwrap_or("order.bpmn")).contains(&format!("New {id}")));
        }
    }
}

#[test]
fn edit_does_not_overwrite_what_was_saved_while_the_model_worked() {
    for (flag, stem) in [("--in-place", "order"), ("-o out.bpmn", "out")] {
        let (desk, file) = (Desk::new(), format!("{stem}.bpmn"));
        let run = desk.run(&format!("edit order.bpmn rename {flag} {}", model_that_is_overtaken(&desk, &file)));
        assert!(run.status == 1 && run.err.contains("has changed on disk"), "{}", run.err);
        assert_eq!(desk.read(&file), "theirs");
        assert_eq!(desk.read(format!("{stem}.unsaved.bpmn")), ORDER.replace("Pack goods", "Wrap goods"));
    }
}

#[test]
fn chat_goes_on_in_a_copy_once_its_file_was_changed() {
    let desk = Desk::new();
    desk.write("order.unsaved.bpmn", "earlier");
    desk.write("lines", "rename\n/undo\n");
    let run =
        desk.run_on("lines", &format!("chat order.bpmn --in-place {}", model_that_is_overtaken(&desk, "order.bpmn")));
    assert!(run.status == 1 && run.err.contains("changes are saved to order.unsaved-2.bpmn"), "{}", run.err);
    assert_eq!(
        ["order.bpmn", "order.unsaved.bpmn", "order.unsaved-2.bpmn"].map(|it| desk.read(it)),
        ["theirs", "earlier", ORDER]
    );
    assert_eq!(desk.files(), 5);
}

#[test]
#[cfg(unix)]
fn a_file_keeps_its_owner_and_permissions_and_symbolic_links_and_hard_links_are_noted() {
    use std::fs;
    use std::os::unix::fs::{MetadataExt, PermissionsExt, chown, symlink};

    let desk = Desk::new();
    let path = |name: &str| desk.0.path().join(name);
    let file = path("order.bpmn");
    fs::set_permissions(&file, fs::Permissions::from_mode(0o640)).unwrap();
    // Only root may give a file away, and not every file system has attributes.
    _ = chown(&file, Some(1234), Some(5678));
    _ = xattr::set(&file, "user.tag", b"red");
    symlink("order.bpmn", path("link.bpmn")).unwrap();
    fs::hard_link(&file, path("twin.bpmn")).unwrap();
    let access = || {
        let metadata = file.metadata().unwrap();
        (metadata.mode(), metadata.uid(), metadata.gid(), xattr::get(&file, "user.tag").ok())
    };
    let before = access();
    let run = desk.run("apply link.bpmn --ops ops.json --in-place");
    assert_eq!(run.err, "link.bpmn: note: it had hard links, and its other names keep the old content\n");
    assert!(path("link.bpmn").is_symlink() && desk.read("order.bpmn").contains("Notify sales"));
    assert_eq!(access(), before);

    symlink("new.bpmn", path("ahead.bpmn")).unwrap();
    desk.run("convert twin.bpmn -o ahead.bpmn");
    assert!(path("ahead.bpmn").is_symlink() && desk.read("new.bpmn") == ORDER);
}

#[test]
fn two_branches_get_different_random_ids() {
    let desk = Desk::new();
    desk.write("order.bpmn", &ORDER.replace("Flow_", "Flow_0a1b2c"));
    let new_ids = |element: serde_json::Value| {
        let batch = json!([{"function": "add_element", "arguments": {"element": element, "after_id": "check"}}]);
        desk.write("ops.json", &batch.to_string());
        let xml = desk.run("apply order.bpmn --ops ops.json -o -").out;
        let flows = xml.split("<bpmn:sequenceFlow id=\"").skip(1).map(|rest| rest[..12].to_owned());
        flows.filter(|id| !id.starts_with("Flow_0a1b2c")).collect::<Vec<_>>()
    };
    let (one, other) =
        (json!({"type": "serviceTask", "label": "Check fraud"}), json!({"type": "userTask", "label": "Send receipt"}));
    assert_eq!(new_ids(one.clone()), new_ids(one.clone()));
    assert_ne!(new_ids(one), new_ids(other));
}
