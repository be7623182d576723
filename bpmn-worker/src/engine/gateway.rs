//! The messages of Zeebe's gRPC gateway that a worker uses, each with only the fields that it needs. Times are in milliseconds.

use prost::Message;

#[derive(Clone, PartialEq, Message)]
pub(super) struct ActivateJobs {
    #[prost(string, tag = "1")]
    pub(super) job_type: String,
    #[prost(string, tag = "2")]
    pub(super) worker: String,
    #[prost(int64, tag = "3")]
    pub(super) timeout: i64,
    #[prost(int32, tag = "4")]
    pub(super) most: i32,
    /// Below 0, the gateway answers at once even if there is no job.
    #[prost(int64, tag = "6")]
    pub(super) request_timeout: i64,
}

#[derive(Clone, PartialEq, Message)]
pub(super) struct ActivatedJobs {
    #[prost(message, repeated, tag = "1")]
    pub(super) jobs: Vec<ActivatedJob>,
}

#[derive(Clone, PartialEq, Message)]
pub(super) struct ActivatedJob {
    #[prost(int64, tag = "1")]
    pub(super) key: i64,
    #[prost(string, tag = "2")]
    pub(super) job_type: String,
    #[prost(int64, tag = "3")]
    pub(super) instance: i64,
    #[prost(string, tag = "7")]
    pub(super) element: String,
    #[prost(string, tag = "9")]
    pub(super) headers: String,
    #[prost(int32, tag = "11")]
    pub(super) retries: i32,
    #[prost(string, tag = "13")]
    pub(super) variables: String,
}

#[derive(Clone, PartialEq, Message)]
pub(super) struct UpdateJobTimeout {
    #[prost(int64, tag = "1")]
    pub(super) key: i64,
    #[prost(int64, tag = "2")]
    pub(super) timeout: i64,
}

#[derive(Clone, PartialEq, Message)]
pub(super) struct CompleteJob {
    #[prost(int64, tag = "1")]
    pub(super) key: i64,
    #[prost(string, tag = "2")]
    pub(super) variables: String,
}

#[derive(Clone, PartialEq, Message)]
pub(super) struct FailJob {
    #[prost(int64, tag = "1")]
    pub(super) key: i64,
    #[prost(int32, tag = "2")]
    pub(super) retries: i32,
    #[prost(string, tag = "3")]
    pub(super) cause: String,
    #[prost(int64, tag = "4")]
    pub(super) delay: i64,
}

#[derive(Clone, PartialEq, Message)]
pub(super) struct PublishMessage {
    #[prost(string, tag = "1")]
    pub(super) name: String,
    #[prost(string, tag = "2")]
    pub(super) correlation_key: String,
    #[prost(int64, tag = "3")]
    pub(super) time_to_live: i64,
    #[prost(string, tag = "4")]
    pub(super) id: String,
    #[prost(string, tag = "5")]
    pub(super) variables: String,
}

#[derive(Clone, PartialEq, Message)]
pub(super) struct DeployResource {
    #[prost(message, repeated, tag = "1")]
    pub(super) resources: Vec<Resource>,
}

#[derive(Clone, PartialEq, Message)]
pub(super) struct Resource {
    #[prost(string, tag = "1")]
    pub(super) name: String,
    #[prost(bytes = "vec", tag = "2")]
    pub(super) content: Vec<u8>,
}

#[derive(Clone, PartialEq, Message)]
pub(super) struct CreateProcessInstance {
    #[prost(string, tag = "2")]
    pub(super) process: String,
    /// -1 is the latest.
    #[prost(int32, tag = "3")]
    pub(super) version: i32,
    #[prost(string, tag = "4")]
    pub(super) variables: String,
}

#[derive(Clone, PartialEq, Message)]
pub(super) struct CreatedProcessInstance {
    #[prost(int64, tag = "4")]
    pub(super) key: i64,
}
