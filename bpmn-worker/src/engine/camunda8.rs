//! Camunda 8, through Zeebe's gRPC gateway.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Duration;

use bpmn_agentic::Variables;
use bpmn_llm::async_trait;
use bpmn_llm::transport::root_cause;
use prost::Message;
use serde_json::json;
use tonic::client::Grpc;
use tonic::transport::{Channel, ClientTlsConfig, Endpoint};
use tonic::{Code, Request, Status};
use tonic_prost::ProstCodec;

use super::address::{SignIn, TIMEOUT};
use super::{Address, Engine, EngineError, LockedJob, gateway};

/// How long Zeebe keeps a message for a receiver that is not there yet, and so also how long it refuses a second copy.
const MESSAGE_LIFETIME: Duration = Duration::from_secs(14 * 86_400);
/// Zeebe's own limit on a reply is 4 MB by default, and can be raised.
const LARGEST_REPLY: usize = 64 << 20;

/// Camunda 8 as an [`Engine`].
pub struct Camunda8 {
    channel: Channel,
    url: String,
    sign_in: SignIn,
    /// Each fetch starts with another job type, so that none starves.
    turn: AtomicUsize,
}

impl Camunda8 {
    /// Creates a client of the gRPC gateway at `address`, such as `http://localhost:26500`. It makes no call yet, and must
    /// be called within a Tokio runtime.
    ///
    /// # Errors
    /// If the URL is not one of HTTP or HTTPS.
    pub fn new(address: &Address) -> Result<Self, EngineError> {
        let (url, setup) = (address.url()?, |error: tonic::transport::Error| EngineError::Setup(root_cause(&error)));
        let mut endpoint = Endpoint::from_shared(url.to_string()).map_err(setup)?.connect_timeout(TIMEOUT);
        if url.scheme() == "https" {
            endpoint = endpoint.tls_config(ClientTlsConfig::new().with_native_roots()).map_err(setup)?;
        }
        Ok(Self {
            channel: endpoint.connect_lazy(),
            url: url.into(),
            sign_in: SignIn::of(address),
            turn: AtomicUsize::new(0),
        })
    }

    /// Calls a method, and returns its replies. Most methods have one, and a stream may have none.
    async fn call<Q, A>(&self, method: &str, message: Q) -> Result<Vec<A>, EngineError>
    where
        Q: Message + 'static,
        A: Message + Default + 'static,
    {
        let mut request = Request::new(message);
        if let Some(header) = self.sign_in.header().await? {
            let value =
                header.parse().map_err(|_| EngineError::Setup("the engine's token is no text for a header".into()))?;
            request.metadata_mut().insert("authorization", value);
        }
        let exchange = async {
            let path =
                format!("/gateway_protocol.Gateway/{method}").parse().map_err(|_| Status::unimplemented(method))?;
            let mut client = Grpc::new(self.channel.clone()).max_decoding_message_size(LARGEST_REPLY);
            client.ready().await.map_err(|error| Status::unavailable(root_cause(&error)))?;
            let mut stream = client.server_streaming(request, path, ProstCodec::<Q, A>::default()).await?.into_inner();
            let mut replies = Vec::new();
            while let Some(reply) = stream.message().await? {
                replies.push(reply);
            }
            Ok(replies)
        };
        match tokio::time::timeout(TIMEOUT, exchange)
            .await
            .unwrap_or_else(|_| Err(Status::deadline_exceeded("no answer")))
        {
            Err(status) if status.code() == Code::AlreadyExists => Ok(Vec::new()),
            other => other.map_err(|status| self.error(&status)),
        }
    }

    async fn command(&self, method: &str, message: impl Message + 'static) -> Result<(), EngineError> {
        self.call::<_, ()>(method, message).await.map(drop)
    }

    fn error(&self, status: &Status) -> EngineError {
        let cause = status.message().to_owned();
        match status.code() {
            Code::NotFound | Code::FailedPrecondition => EngineError::Gone(cause),
            Code::InvalidArgument | Code::Aborted | Code::OutOfRange => EngineError::Refused(cause),
            Code::Unauthenticated | Code::PermissionDenied | Code::Unimplemented => {
                EngineError::Setup(format!("{}: {cause}", self.url))
            }
            _ => EngineError::Away(format!(
                "{}: {}",
                self.url,
                std::error::Error::source(status).map_or(cause, root_cause)
            )),
        }
    }
}

#[async_trait]
impl Engine for Camunda8 {
    async fn fetch(&self, types: &[&str], most: usize, lock: Duration) -> Result<Vec<LockedJob>, EngineError> {
        let (mut jobs, turn) = (Vec::new(), self.turn.fetch_add(1, Ordering::Relaxed));
        for at in 0..types.len() {
            let request = gateway::ActivateJobs {
                job_type: types[(turn % types.len() + at) % types.len()].to_owned(),
                worker: "bpmn-worker".into(),
                timeout: millis(lock),
                most: (most - jobs.len()) as i32,
                request_timeout: -1,
            };
            match self.call::<_, gateway::ActivatedJobs>("ActivateJobs", request).await {
                Ok(replies) => jobs.extend(replies.into_iter().flat_map(|reply| reply.jobs).map(locked_job)),
                Err(error) if jobs.is_empty() => return Err(error),
                // Those that are locked already must not be dropped.
                Err(_) => break,
            }
            if jobs.len() >= most {
                break;
            }
        }
        Ok(jobs)
    }

    async fn extend(&self, job: &LockedJob, lock: Duration) -> Result<(), EngineError> {
        self.command("UpdateJobTimeout", gateway::UpdateJobTimeout { key: key(job), timeout: millis(lock) }).await
    }

    async fn complete(&self, job: &LockedJob, variables: &Variables) -> Result<(), EngineError> {
        self.command("CompleteJob", gateway::CompleteJob { key: key(job), variables: json!(variables).to_string() })
            .await
    }

    async fn fail(&self, job: &LockedJob, cause: &str, retries: u32, delay: Duration) -> Result<(), EngineError> {
        let request =
            gateway::FailJob { key: key(job), retries: retries as i32, cause: cause.to_owned(), delay: millis(delay) };
        self.command("FailJob", request).await
    }

    async fn hand_back(&self, job: &LockedJob) -> Result<(), EngineError> {
        self.fail(job, "the worker is stopping", job.retries.unwrap_or(1).max(1), Duration::ZERO).await
    }

    async fn send(&self, job: &LockedJob, message: &str, key: &str, variables: &Variables) -> Result<(), EngineError> {
        let request = gateway::PublishMessage {
            name: message.to_owned(),
            correlation_key: key.to_owned(),
            time_to_live: millis(MESSAGE_LIFETIME),
            id: job.id.clone(),
            variables: json!(variables).to_string(),
        };
        self.command("PublishMessage", request).await
    }

    async fn start(&self, file: &[u8], process: &str, variables: &Variables) -> Result<String, EngineError> {
        let resources = vec![gateway::Resource { name: format!("{process}.bpmn"), content: file.to_vec() }];
        self.command("DeployResource", gateway::DeployResource { resources }).await?;
        let request = gateway::CreateProcessInstance {
            process: process.to_owned(),
            version: -1,
            variables: json!(variables).to_string(),
        };
        let created = self.call::<_, gateway::CreatedProcessInstance>("CreateProcessInstance", request).await?;
        Ok(created.first().map(|instance| instance.key.to_string()).unwrap_or_default())
    }
}

fn millis(time: Duration) -> i64 {
    time.as_millis() as i64
}

fn key(job: &LockedJob) -> i64 {
    job.id.parse().unwrap_or_default()
}

fn locked_job(job: gateway::ActivatedJob) -> LockedJob {
    let variables = serde_json::from_str(&job.variables);
    LockedJob {
        id: job.key.to_string(),
        job_type: job.job_type,
        instance: job.instance.to_string(),
        element: job.element,
        headers: serde_json::from_str(&job.headers).unwrap_or_default(),
        unreadable: variables.is_err().then(|| "input".to_owned()).into_iter().collect(),
        variables: variables.unwrap_or_default(),
        retries: job.retries.try_into().ok(),
    }
}
