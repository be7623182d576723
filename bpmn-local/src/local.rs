//! The provider: its settings, and the thread that each call runs on.

use std::fmt;
use std::path::PathBuf;
use std::sync::{Arc, Mutex};

use bpmn_llm::{
    Capabilities, ErrorKind, Provider, ProviderError, Request, Response, StreamEvent, StreamSink, async_trait,
};
use tokio::sync::mpsc;

use crate::download::Downloads;
use crate::engine::Engine;
use crate::error::{Error, Result};
use crate::progress::{Caller, Listener, Progress};
use crate::source::Source;
use crate::{hub, template};

/// A model of the SmolLM family, run on this computer's processor.
///
/// Making one costs nothing: weights are fetched and loaded by the first call, or by [`load`](Self::load). Calls take
/// turns, each on a thread of its own, so any executor will do. Clones share the loaded model.
#[derive(Clone)]
pub struct Local {
    source: Source,
    folder: PathBuf,
    downloads: Downloads,
    context: usize,
    listener: Listener,
    engine: Arc<Mutex<Option<Engine>>>,
}

enum Event<T> {
    Text(String),
    End(Result<T>),
}

impl Local {
    /// The Hugging Face repository of the default model.
    pub const DEFAULT_REPO: &str = "HuggingFaceTB/SmolLM3-3B";

    /// The default model, with its download, quantised weights and prompt prefixes all under `cache`.
    ///
    /// A download honours `HF_TOKEN`, `HF_ENDPOINT` and the proxy variables, as Hugging Face's clients do.
    pub fn new(cache: impl Into<PathBuf>) -> Self {
        let folder = cache.into();
        Self {
            source: Source::Repo(Self::DEFAULT_REPO.into()),
            downloads: Downloads { cache: folder.join("hub"), endpoint: None },
            folder,
            context: 8192,
            listener: Arc::new(|_| {}),
            engine: Arc::default(),
        }
    }

    /// The default model, with its files where the environment says.
    ///
    /// Downloads go to Hugging Face's cache (`HF_HUB_CACHE`, `HF_HOME`). The rest goes to `BPMN_CACHE`, or else to
    /// `bpmn` in the user's cache folder.
    ///
    /// # Errors
    ///
    /// When the user has no cache folder and `BPMN_CACHE` is not set.
    pub fn from_env() -> Result<Self, ProviderError> {
        let chosen = std::env::var_os("BPMN_CACHE").filter(|folder| !folder.is_empty()).map(PathBuf::from);
        let folder = chosen.or_else(|| Some(dirs::cache_dir()?.join("bpmn"))).ok_or_else(|| {
            ProviderError::new("local", Self::DEFAULT_REPO, ErrorKind::Setup, "this user has no cache folder")
                .with_advice("Set BPMN_CACHE to a folder.")
        })?;
        Ok(Self { downloads: Downloads { cache: hub::shared_cache(), endpoint: None }, ..Self::new(folder) })
    }

    /// Takes the weights from a Hugging Face repository, given as `OWNER/NAME`.
    #[must_use]
    pub fn with_repo(self, repo: impl Into<String>) -> Self {
        Self { source: Source::Repo(repo.into()), engine: Arc::default(), ..self }
    }

    /// Takes the weights from disk.
    ///
    /// `path` is a folder with `config.json`, `tokenizer.json` and safetensors; or a file that this crate quantised;
    /// or a folder with one such file.
    #[must_use]
    pub fn with_path(self, path: impl Into<PathBuf>) -> Self {
        Self { source: Source::Path(path.into()), engine: Arc::default(), ..self }
    }

    /// Downloads from this mirror of Hugging Face.
    #[must_use]
    pub fn with_endpoint(self, url: impl Into<String>) -> Self {
        Self { downloads: Downloads { endpoint: Some(url.into()), ..self.downloads }, ..self }
    }

    /// Sets how many tokens a prompt and its reply may have together: 8,192 by default, and at most the model's limit.
    #[must_use]
    pub fn with_context(self, tokens: u32) -> Self {
        Self { context: tokens as usize, engine: Arc::default(), ..self }
    }

    /// Calls `listener`, from other threads, as slow steps go on.
    #[must_use]
    pub fn with_listener(self, listener: impl Fn(Progress) + Send + Sync + 'static) -> Self {
        Self { listener: Arc::new(listener), ..self }
    }

    /// Downloads, quantises and loads the model now, as far as that is still to do.
    ///
    /// # Errors
    ///
    /// When the weights cannot be fetched, stored or used.
    pub async fn load(&self) -> Result<(), ProviderError> {
        self.run(|_, _, _| Ok(()), &mut |_| {}).await
    }

    /// Does `job` on a new thread, which stops when it sees that this future was dropped.
    async fn run<T: Send + 'static>(
        &self,
        job: impl FnOnce(&mut Engine, &Caller, &dyn Fn(String)) -> Result<T> + Send + 'static,
        sink: &mut StreamSink<'_>,
    ) -> Result<T, ProviderError> {
        let (sender, mut events) = mpsc::unbounded_channel();
        let local = self.clone();
        let work = move || {
            let caller = Caller { listener: &local.listener, is_gone: &|| sender.is_closed() };
            let emit = |text| drop(sender.send(Event::Text(text)));
            let result = local.with_engine(&caller, |engine| job(engine, &caller, &emit));
            drop(sender.send(Event::End(result)));
        };
        let thread = std::thread::Builder::new().name("bpmn-local".into());
        thread.spawn(work).map_err(|cause| self.explain(Error::other(cause)))?;
        loop {
            match events.recv().await {
                Some(Event::Text(text)) => sink(StreamEvent::Text(text)),
                Some(Event::End(result)) => return result.map_err(|error| self.explain(error)),
                None => return Err(self.explain(Error::other("the model's thread panicked"))),
            }
        }
    }

    fn with_engine<T>(&self, caller: &Caller, job: impl FnOnce(&mut Engine) -> Result<T>) -> Result<T> {
        let mut slot = self.engine.lock().unwrap_or_else(std::sync::PoisonError::into_inner);
        caller.check_cancelled()?;
        // Out of its slot, an engine that panics is dropped, and the next call loads a sound one.
        let mut engine = match slot.take() {
            Some(engine) => engine,
            None => {
                let file = self.source.quantised(&self.folder.join("weights"), &self.downloads, caller)?;
                Engine::load(&file, self.folder.join("prefixes"), self.context, caller)?
            }
        };
        let result = job(&mut engine);
        *slot = Some(engine);
        result
    }

    fn explain(&self, error: Error) -> ProviderError {
        error.for_model(&self.source.to_string())
    }
}

impl fmt::Debug for Local {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Local").field("source", &self.source).field("cache", &self.folder).finish_non_exhaustive()
    }
}

#[async_trait]
impl Provider for Local {
    async fn complete(&self, request: &Request) -> Result<Response, ProviderError> {
        self.stream(request, &mut |_| {}).await
    }

    async fn stream(&self, request: &Request, sink: &mut StreamSink<'_>) -> Result<Response, ProviderError> {
        template::check(request).map_err(|error| self.explain(error))?;
        let request = request.clone();
        self.run(move |engine, caller, emit| engine.answer(&request, caller, emit), sink).await
    }

    fn capabilities(&self) -> Capabilities {
        Capabilities::default().with_schema(true).with_small_model(true)
    }
}
