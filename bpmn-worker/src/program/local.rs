//! The built-in model, which all agents that use it share.

use bpmn_worker::llm::Provider;

/// `name` is empty for the default model, or else a path or a Hugging Face repository.
#[cfg(feature = "local")]
pub(crate) fn provider(name: &str) -> Result<Box<dyn Provider>, String> {
    use std::sync::atomic::{AtomicU64, Ordering};

    use bpmn_local::{Local, Progress};

    use crate::tell;

    let last_tenth = AtomicU64::new(u64::MAX);
    let count = move |step: &str, done: u64, total: u64| {
        let tenth = 10 * done / total.max(1);
        if last_tenth.swap(tenth, Ordering::Relaxed) != tenth {
            tell(format_args!("{step}: {}%", 10 * tenth));
        }
    };
    let local = Local::from_env().map_err(|error| error.to_string())?.with_name(name);
    Ok(Box::new(local.with_listener(move |event| match event {
        Progress::WillDownload { repo, bytes, folder, .. } => {
            let size = bytes as f64 / 1e9;
            tell(format_args!(
                "downloading the model {repo} ({size:.1} GB) from Hugging Face to {}, once",
                folder.display()
            ));
        }
        Progress::Downloading { done, total, .. } => count("downloading", done, total),
        Progress::Quantising { done, total, .. } => count("quantising the model, once", done, total),
        Progress::Waiting => tell("waiting for another process that is preparing the same model"),
        _ => {}
    })))
}

#[cfg(not(feature = "local"))]
pub(crate) fn provider(_: &str) -> Result<Box<dyn Provider>, String> {
    Err("this build has no built-in model; set `model`, or build it with its default features".to_owned())
}
