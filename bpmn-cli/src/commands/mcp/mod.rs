//! `bpmn mcp`: the diagrams in some folders, as tools for an agent.

mod catalogue;
mod folders;
mod incoming;
mod open_object;
mod outline;
mod project;
mod runs;
mod tools;
mod transport;

use std::path::PathBuf;
use std::sync::Arc;

use folders::Folders;
use rmcp::model::{
    CallToolRequestParams, CallToolResponse, CallToolResult, ContentBlock, Implementation, ListToolsResult,
    PaginatedRequestParams, ServerCapabilities, ServerConfig,
};
use rmcp::service::RequestContext;
use rmcp::{ErrorData, RoleServer, ServerHandler, ServiceExt};
use tokio::sync::Mutex;
use transport::StandardStreams;

use crate::failure::Failure;

/// As much as the main thread has, on which the other commands work.
const STACK_BYTES: usize = 8 * 1024 * 1024;

#[derive(clap::Args)]
pub(crate) struct Arguments {
    /// The folders whose diagrams the agent may read and write
    #[arg(value_name = "DIR", default_value = ".")]
    folders: Vec<PathBuf>,
}

pub(crate) fn run(arguments: &Arguments) -> Result<(), Failure> {
    let server = Server(Arc::new(Mutex::new(Folders::new(&arguments.folders)?)));
    let runtime = tokio::runtime::Builder::new_current_thread()
        .enable_time()
        .thread_stack_size(STACK_BYTES)
        .build()
        .map_err(Failure::input)?;
    runtime.block_on(async {
        let running = server
            .serve(StandardStreams::open())
            .await
            .map_err(|error| Failure::input(format_args!("no MCP client began a session: {error}")))?;
        running.waiting().await.map(drop).map_err(Failure::input)
    })
}

struct Server(Arc<Mutex<Folders>>);

impl ServerHandler for Server {
    fn get_info(&self) -> ServerConfig {
        let config = ServerConfig::new(ServerCapabilities::builder().enable_tools().build());
        config
            .with_server_info(Implementation::new("bpmn", env!("CARGO_PKG_VERSION")))
            .with_instructions(catalogue::INSTRUCTIONS)
    }

    async fn list_tools(
        &self,
        _: Option<PaginatedRequestParams>,
        _: RequestContext<RoleServer>,
    ) -> Result<ListToolsResult, ErrorData> {
        Ok(ListToolsResult::with_all_items(catalogue::tools()))
    }

    async fn call_tool(
        &self,
        request: CallToolRequestParams,
        context: RequestContext<RoleServer>,
    ) -> Result<CallToolResponse, ErrorData> {
        let Some(tool) = catalogue::tools().into_iter().find(|tool| tool.name == request.name) else {
            return Err(ErrorData::invalid_params(format!("there is no tool `{}`", request.name), None));
        };
        // The lock is fair, so calls run in the order in which they came.
        let mut folders = Arc::clone(&self.0).lock_owned().await;
        if context.ct.is_cancelled() {
            return Err(ErrorData::invalid_request("the call was cancelled", None));
        }
        // On a thread of its own, so that `ping` is answered meanwhile.
        let work = move || tools::call(&mut folders, &tool, request.arguments.unwrap_or_default().into());
        let outcome = tokio::task::spawn_blocking(work).await;
        // A refusal is a result, so that the model sees it and can mend its call.
        let result = match outcome.map_err(|error| ErrorData::internal_error(error.to_string(), None))? {
            Ok(content) => CallToolResult::success(vec![content]),
            Err(failure) => CallToolResult::error(vec![ContentBlock::text(failure.to_string())]),
        };
        Ok(result.into())
    }
}
