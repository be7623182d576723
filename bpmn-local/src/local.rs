//! The provider: its settings, and the thread that each call runs on.

use std::borrow::Cow;
use std::fmt;
use std::path::{Path, PathBuf};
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

/// A [`Provider`] that runs a language model of the SmolLM family in this process, on the CPU.
///
/// Creating the provider does no work: the weights are downloaded and loaded by the first call, or by
/// [`load`](Self::load). Calls run one at a time, each on its own thread, so any async executor works. Clones share the
/// loaded model.
#[derive(Clone)]
#[must_use]
pub struct Local {
    source: Source,
    folder: PathBuf,
    downloads: Downloads,
    context: usize,
    adapter: Option<Cow<'static, [u8]>>,
    listener: Listener,
    engine: Arc<Mutex<Option<Engine>>>,
}

enum Event<T> {
    Text(String),
    End(Result<T>),
}

impl Local {
    /// The Hugging Face repository of the language model that [`Local`] runs by default.
    pub const DEFAULT_REPO: &str = "HuggingFaceTB/SmolLM3-3B";

    /// Creates a provider that runs the default language model, SmolLM3-3B, in this process. It keeps all its files
    /// under the folder `cache`: the download, the quantised weights and the cached prompt prefixes.
    ///
    /// A download honours `HF_TOKEN`, `HF_ENDPOINT`, `HF_HUB_OFFLINE`, `HF_HUB_DOWNLOAD_TIMEOUT` and the proxy
    /// variables, as Hugging Face's clients do.
    pub fn new(cache: impl Into<PathBuf>) -> Self {
        let folder = cache.into();
        Self {
            source: Source::Repo(Self::DEFAULT_REPO.into()),
            downloads: Downloads { cache: folder.join("hub"), endpoint: None },
            folder,
            context: 8192,
            adapter: Some(crate::adapter::BUILT_IN.into()),
            listener: Arc::new(|_| {}),
            engine: Arc::default(),
        }
    }

    /// Creates a provider that runs the default language model, SmolLM3-3B, in this process. Environment variables say
    /// in which folders it keeps its files.
    ///
    /// Downloads go to Hugging Face's cache (`HF_HUB_CACHE`, `HF_HOME`). Quantised weights and cached prompt prefixes
    /// go to `BPMN_CACHE`, or else to `bpmn` in the user's cache folder.
    ///
    /// # Errors
    ///
    /// Returns [`ErrorKind::Setup`] if the user has no cache folder and `BPMN_CACHE` is not set.
    pub fn from_env() -> Result<Self, ProviderError> {
        let chosen = std::env::var_os("BPMN_CACHE").filter(|folder| !folder.is_empty()).map(PathBuf::from);
        let folder = chosen.or_else(|| Some(dirs::cache_dir()?.join("bpmn"))).ok_or_else(|| {
            ProviderError::new("local", Self::DEFAULT_REPO, ErrorKind::Setup, "this user has no cache folder")
                .with_advice("Set BPMN_CACHE to a folder.")
        })?;
        Ok(Self { downloads: Downloads { cache: hub::shared_cache(), endpoint: None }, ..Self::new(folder) })
    }

    /// Runs the language model in the Hugging Face repository `repo`, given as `OWNER/NAME`, instead of the default
    /// SmolLM3-3B.
    pub fn with_repo(self, repo: impl Into<String>) -> Self {
        Self { source: Source::Repo(repo.into()), engine: Arc::default(), ..self }
    }

    /// Uses the model weights at `path` instead of downloading any.
    ///
    /// `path` is a folder with `config.json`, `tokenizer.json` and safetensors; or a file that this crate quantised;
    /// or a folder with one such file.
    pub fn with_path(self, path: impl Into<PathBuf>) -> Self {
        Self { source: Source::Path(path.into()), engine: Arc::default(), ..self }
    }

    /// Runs the language model that a user named: the default one for an empty `name`, the weights at a path, or else a
    /// Hugging Face repository.
    pub fn with_name(self, name: &str) -> Self {
        let path = Path::new(name);
        match name {
            "" => self,
            _ if path.exists() || path.is_absolute() || name.starts_with('.') => self.with_path(path),
            _ => self.with_repo(name),
        }
    }

    /// Sets the URL of a Hugging Face mirror to download the language model from. It overrides `HF_ENDPOINT`.
    pub fn with_endpoint(self, url: impl Into<String>) -> Self {
        Self { downloads: Downloads { endpoint: Some(url.into()), ..self.downloads }, ..self }
    }

    /// Sets the size of the context window: how many tokens a prompt and its reply may have together. The default is
    /// 8,192, and a size above the model's own limit is reduced to that.
    pub fn with_context(self, tokens: u32) -> Self {
        Self { context: tokens as usize, engine: Arc::default(), ..self }
    }

    /// Sets a callback that receives [`Progress`] events during slow steps, such as downloading and quantising. It is
    /// called from other threads.
    pub fn with_listener(self, listener: impl Fn(Progress) + Send + Sync + 'static) -> Self {
        Self { listener: Arc::new(listener), ..self }
    }

    /// Downloads, quantises and loads the language model now, so that the first request need not wait. Steps that are
    /// already done are skipped.
    ///
    /// # Errors
    ///
    /// Returns a [`ProviderError`] if the weights cannot be downloaded, stored or read, or are those of an unsupported
    /// model.
    pub async fn load(&self) -> Result<(), ProviderError> {
        self.run(|_, _, _| Ok(()), &mut |_| {}).await
    }

    /// Uses the adapter in this safetensors file, or none, in place of the built-in one.
    #[cfg(feature = "_training")]
    #[doc(hidden)]
    pub fn with_adapter(self, file: Option<Vec<u8>>) -> Self {
        Self { adapter: file.map(Cow::Owned), engine: Arc::default(), ..self }
    }

    /// Trains this model's adapter further, or a new one if it has none.
    #[cfg(feature = "_training")]
    #[doc(hidden)]
    pub async fn train(&self, training: crate::Training) -> Result<(), ProviderError> {
        self.run(move |engine, caller, _| training.run(engine, caller), &mut |_| {}).await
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
        // The engine is taken out of the mutex so that a panic drops it, and the next call loads a fresh one.
        let mut engine = match slot.take() {
            Some(engine) => engine,
            None => {
                let file = self.source.quantised(&self.folder.join("weights"), &self.downloads, caller)?;
                Engine::load(&file, self.adapter.as_deref(), self.folder.join("prefixes"), self.context, caller)?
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
        Capabilities::default().with_schema(true).with_grammar(true).with_small_model(true)
    }
}
