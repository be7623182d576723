//! `bpmn mcp`: the diagrams in some folders, as tools for an agent.

mod catalogue;
mod folders;
mod tools;

use std::path::PathBuf;
use std::sync::{Mutex, PoisonError};

use folders::Folders;
use rmcp::model::{
    CallToolRequestParams, CallToolResponse, CallToolResult, ContentBlock, Implementation, ListToolsResult,
    PaginatedRequestParams, ServerCapabilities, ServerConfig,
};
use rmcp::service::RequestContext;
use rmcp::{ErrorData, RoleServer, ServerHandler, ServiceExt};

use crate::failure::Failure;

#[derive(clap::Args)]
pub(crate) struct Arguments {
    /// The folders whose diagrams the agent may read and write
    #[arg(value_name = "DIR", default_value = ".")]
    folders: Vec<PathBuf>,
}

pub(crate) fn run(arguments: &Arguments) -> Result<(), Failure> {
    let server = Server(Mutex::new(Folders::new(&arguments.folders)?));
    let runtime = tokio::runtime::Builder::new_current_thread().enable_time().build().map_err(Failure::input)?;
    runtime.block_on(async {
        let running = server
            .serve(rmcp::transport::stdio())
            .await
            .map_err(|error| Failure::input(format_args!("no MCP client began a session: {error}")))?;
        running.waiting().await.map(drop).map_err(Failure::input)
    })
}

struct Server(Mutex<Folders>);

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
        _: RequestContext<RoleServer>,
    ) -> Result<CallToolResponse, ErrorData> {
        let Some(tool) = catalogue::tools().into_iter().find(|tool| tool.name == request.name) else {
            return Err(ErrorData::invalid_params(format!("there is no tool `{}`", request.name), None));
        };
        let mut folders = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        // A refusal is a result, so that the model sees it and can mend its call.
        let result = match tools::call(&mut folders, &tool, request.arguments.unwrap_or_default().into()) {
            Ok(content) => CallToolResult::success(vec![content]),
            Err(failure) => CallToolResult::error(vec![ContentBlock::text(failure.to_string())]),
        };
        Ok(result.into())
    }
}
