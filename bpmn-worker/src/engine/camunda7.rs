//! Camunda 7 and Operaton, through the external tasks of their REST API.

use std::hash::{BuildHasher, RandomState};
use std::time::Duration;

use bpmn_agentic::Variables;
use bpmn_llm::async_trait;
use bpmn_llm::transport::root_cause;
use reqwest::header::{AUTHORIZATION, CONTENT_TYPE};
use reqwest::multipart::{Form, Part};
use reqwest::{Client, Method, RequestBuilder, Url};
use serde_json::{Value, json};

use super::address::{SignIn, http_client};
use super::typed_values::{decode, encode};
use super::{Address, CORRELATION_KEY, Engine, EngineError, LockedJob, OWN_PREFIX};
use crate::StepRecord;
use crate::event::RECORD_PREFIX;

/// The engine keeps so many characters of a failure's message. The whole goes into its details.
const LONGEST_MESSAGE: usize = 600;

/// Camunda 7 or Operaton as an [`Engine`].
pub struct Camunda7 {
    client: Client,
    url: Url,
    sign_in: SignIn,
    /// The engine lets only the worker with this id complete the tasks that it locked.
    worker_id: String,
}

impl Camunda7 {
    /// Creates a client of the REST API at `address`, such as `http://localhost:8080/engine-rest`. It makes no call yet.
    ///
    /// # Errors
    /// If the URL is not one of HTTP or HTTPS.
    pub fn new(address: &Address) -> Result<Self, EngineError> {
        let (url, worker_id) = (address.url()?, format!("bpmn-worker-{:016x}", RandomState::new().hash_one(())));
        Ok(Self { client: http_client(&url)?, url, sign_in: SignIn::of(address), worker_id })
    }

    /// Returns the records of the agents' steps that the engine's history has for a process instance.
    ///
    /// # Errors
    /// If the engine cannot be asked.
    pub async fn records(&self, instance: &str) -> Result<Vec<StepRecord>, EngineError> {
        let query = [("processInstanceId", instance), ("deserializeValues", "false")];
        let found = self.call(self.request(Method::GET, &["history", "variable-instance"]).query(&query)).await?;
        let records = found
            .as_array()
            .into_iter()
            .flatten()
            .filter(|it| it["name"].as_str().is_some_and(|it| it.starts_with(RECORD_PREFIX)));
        Ok(records.filter_map(|typed| serde_json::from_value(decode(typed)?).ok()).collect())
    }

    fn request(&self, method: Method, path: &[&str]) -> RequestBuilder {
        let mut url = self.url.clone();
        if let Ok(mut segments) = url.path_segments_mut() {
            segments.pop_if_empty().extend(path);
        }
        self.client.request(method, url)
    }

    async fn post(&self, path: &[&str], body: Value) -> Result<Value, EngineError> {
        self.call(self.request(Method::POST, path).header(CONTENT_TYPE, "application/json").body(body.to_string()))
            .await
    }

    async fn call(&self, mut request: RequestBuilder) -> Result<Value, EngineError> {
        if let Some(header) = self.sign_in.header().await? {
            request = request.header(AUTHORIZATION, header);
        }
        let away = |error: reqwest::Error| EngineError::Away(format!("{}: {}", self.url, root_cause(&error)));
        let response = request.send().await.map_err(away)?;
        let (status, body) = (response.status(), response.bytes().await.map_err(away)?);
        let body: Value = serde_json::from_slice(&body).unwrap_or_default();
        // Only the engine itself explains a failure in JSON. Anything else is a proxy, or a server that is still starting.
        match (status.as_u16(), body["message"].as_str()) {
            (200..300, _) => Ok(body),
            (401 | 403, _) => {
                Err(EngineError::Setup(format!("{} answered {status}; check the user and the password", self.url)))
            }
            (_, Some(message)) => Err(EngineError::Refused(message.to_owned())),
            (404, None) => {
                Err(EngineError::Away(format!("{} answered {status}; the URL usually ends in /engine-rest", self.url)))
            }
            (_, None) => Err(EngineError::Away(format!("{} answered {status}", self.url))),
        }
    }

    /// Calls an action of a locked task. If the engine refuses, the task itself tells whether it is still ours.
    async fn act(&self, job: &LockedJob, action: &str, mut body: Value) -> Result<(), EngineError> {
        body["workerId"] = self.worker_id.as_str().into();
        let cause = match self.post(&["external-task", &job.id, action], body).await {
            Err(EngineError::Refused(cause)) => cause,
            other => return other.map(drop),
        };
        let query = [("externalTaskId", &job.id), ("workerId", &self.worker_id)];
        let ours = self.call(self.request(Method::GET, &["external-task", "count"]).query(&query)).await?;
        Err(if ours["count"] == 0 { EngineError::Gone(cause) } else { EngineError::Refused(cause) })
    }
}

#[async_trait]
impl Engine for Camunda7 {
    async fn fetch(&self, types: &[&str], most: usize, lock: Duration) -> Result<Vec<LockedJob>, EngineError> {
        let topic = |name: &&str| json!({"topicName": name, "lockDuration": millis(lock), "deserializeValues": false, "includeExtensionProperties": true});
        let body =
            json!({"workerId": self.worker_id, "maxTasks": most, "topics": types.iter().map(topic).collect::<Value>()});
        let tasks = self.post(&["external-task", "fetchAndLock"], body).await?;
        let tasks =
            tasks.as_array().ok_or_else(|| EngineError::Setup(format!("{} is no engine's REST API", self.url)))?;
        Ok(tasks.iter().map(locked_job).collect())
    }

    async fn extend(&self, job: &LockedJob, lock: Duration) -> Result<(), EngineError> {
        // Unlike `extendLock`, this also takes a lock again that ran out while the engine was away.
        self.act(job, "lock", json!({"lockDuration": millis(lock)})).await
    }

    async fn complete(&self, job: &LockedJob, variables: &Variables) -> Result<(), EngineError> {
        self.act(job, "complete", json!({"variables": encode(variables)})).await
    }

    async fn fail(&self, job: &LockedJob, cause: &str, retries: u32, delay: Duration) -> Result<(), EngineError> {
        let message: String = cause.chars().take(LONGEST_MESSAGE).collect();
        let body =
            json!({"errorMessage": message, "errorDetails": cause, "retries": retries, "retryTimeout": millis(delay)});
        self.act(job, "failure", body).await
    }

    async fn hand_back(&self, job: &LockedJob) -> Result<(), EngineError> {
        self.act(job, "unlock", json!({})).await
    }

    async fn send(&self, job: &LockedJob, message: &str, key: &str, variables: &Variables) -> Result<(), EngineError> {
        // The engine gives a message no id. So each carries a variable named after its job, which the history then has.
        let receipt = format!("{OWN_PREFIX}sent_{}", job.id.replace('-', "_"));
        let asked =
            self.request(Method::GET, &["history", "variable-instance", "count"]).query(&[("variableName", &receipt)]);
        if self.call(asked).await?["count"] != 0 {
            return Ok(());
        }
        let own_key = variables.get(CORRELATION_KEY).cloned().unwrap_or(key.into());
        let keys = Variables::from_iter([(CORRELATION_KEY.to_owned(), own_key)]);
        let variables = variables.clone().into_iter().chain([(receipt, true.into())]).collect();
        let body =
            json!({"messageName": message, "correlationKeys": encode(&keys), "processVariables": encode(&variables)});
        match (self.post(&["message"], body).await, job.request()["instance"].as_str()) {
            // The engine keeps no message. A reply waits as long as its asker runs, which need never take a late one.
            (Err(EngineError::Refused(cause)), Some(asker)) if cause.contains("Cannot correlate") => {
                let running =
                    self.request(Method::GET, &["process-instance", "count"]).query(&[("processInstanceIds", asker)]);
                if self.call(running).await?["count"] == 0 { Ok(()) } else { Err(EngineError::Early(cause)) }
            }
            (sent, _) => sent.map(drop),
        }
    }

    async fn start(&self, file: &[u8], process: &str, variables: &Variables) -> Result<String, EngineError> {
        let form = Form::new()
            .text("deployment-name", process.to_owned())
            .text("enable-duplicate-filtering", "true")
            .part("data", Part::bytes(file.to_vec()).file_name(format!("{process}.bpmn")));
        self.call(self.request(Method::POST, &["deployment", "create"]).multipart(form)).await?;
        let instance = self
            .post(&["process-definition", "key", process, "start"], json!({"variables": encode(variables)}))
            .await?;
        Ok(instance["id"].as_str().unwrap_or_default().to_owned())
    }
}

fn millis(time: Duration) -> u64 {
    time.as_millis() as u64
}

fn locked_job(task: &Value) -> LockedJob {
    let text = |value: &Value| value.as_str().unwrap_or_default().to_owned();
    let entries = |key: &str| task[key].as_object().into_iter().flatten();
    let (mut variables, mut unreadable) = (Variables::new(), Vec::new());
    for (name, typed) in entries("variables") {
        match decode(typed) {
            Some(value) => drop(variables.insert(name.clone(), value)),
            None => unreadable.push(name.clone()),
        }
    }
    LockedJob {
        id: text(&task["id"]),
        job_type: text(&task["topicName"]),
        instance: text(&task["processInstanceId"]),
        element: text(&task["activityId"]),
        headers: entries("extensionProperties").map(|(name, value)| (name.clone(), text(value))).collect(),
        variables,
        unreadable,
        retries: task["retries"].as_u64().map(|retries| retries as u32),
    }
}
