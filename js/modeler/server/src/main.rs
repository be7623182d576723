//! Serves the modeler's page on loopback, and asks the language models for it. Keys stay in this process.

mod chat;
mod models;

use std::error::Error;
use std::io::Write;
use std::net::Ipv4Addr;
use std::path::PathBuf;
use std::process::ExitCode;
use std::sync::Arc;

use axum::Router;
use axum::body::Bytes;
use axum::extract::{DefaultBodyLimit, Request, State};
use axum::http::{HeaderValue, Method, StatusCode, header};
use axum::middleware::{self, Next};
use axum::response::{IntoResponse, Response};
use axum::routing::{get, post};
use bpmn_cli::{ModelSettings, Prompting};
use clap::Parser;
use tokio::net::TcpListener;

/// Room for a diagram and a few photos, in bytes.
const LARGEST_REQUEST: usize = 64 << 20;

const ASSETS: [(&str, &str, &str); 4] = [
    ("/", "index.html", "text/html; charset=utf-8"),
    ("/app.js", "app.js", "text/javascript"),
    ("/app.css", "app.css", "text/css"),
    ("/bpmn.wasm", "bpmn.wasm", "application/wasm"),
];

const POLICY: &str = "default-src 'self'; script-src 'self' 'wasm-unsafe-eval'; style-src 'self' 'unsafe-inline'; \
    img-src 'self' data: blob:; font-src data:; frame-ancestors 'none'";

/// A BPMN modeler with a chat beside the canvas
#[derive(Parser)]
struct Arguments {
    /// The folder that `npm run build` wrote the page to
    #[arg(long, value_name = "DIR")]
    assets: PathBuf,
    /// The port on 127.0.0.1; 0 takes any that is free
    #[arg(long, default_value_t = 8400)]
    port: u16,
    /// The models to offer, each as for `bpmn --model`, with `@URL` after it for a server of your own.
    /// --base-url and --header are for the first that is not built in, and for others on the same server
    #[arg(
        long = "model",
        env = "BPMN_MODEL",
        value_name = "PROVIDER:NAME,...",
        value_delimiter = ',',
        default_value = "local"
    )]
    #[arg(hide_env_values = true)]
    models: Vec<String>,
    #[command(flatten, next_help_heading = "Language models")]
    settings: ModelSettings,
    #[command(flatten)]
    prompting: Prompting,
}

fn main() -> ExitCode {
    let served = tokio::runtime::Runtime::new()
        .map_err(Box::from)
        .and_then(|runtime| runtime.block_on(serve(Arguments::parse())));
    let Err(error) = served else { return ExitCode::SUCCESS };
    _ = writeln!(std::io::stderr(), "error: {error}");
    ExitCode::from(2)
}

async fn serve(Arguments { assets, port, models, settings, prompting }: Arguments) -> Result<(), Box<dyn Error>> {
    let mut app = Router::new().route("/models", get(models::list)).route("/chat", post(chat::chat));
    for (route, file, media_type) in ASSETS {
        let path = assets.join(file);
        let bytes = Bytes::from(
            std::fs::read(&path).map_err(|error| format!("{}: {error}; run `npm run build`", path.display()))?,
        );
        app = app.route(route, get(async move || ([(header::CONTENT_TYPE, media_type)], bytes)));
    }
    let models = Arc::new(models::connect(&models, &settings, &prompting)?);
    let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, port))
        .await
        .map_err(|error| format!("port {port}: {error}; give another --port"))?;
    let address = listener.local_addr()?;
    let app = app
        .with_state(models)
        .layer(DefaultBodyLimit::max(LARGEST_REQUEST))
        .layer(middleware::from_fn_with_state(address.port(), guard));
    writeln!(std::io::stdout(), "The modeler is at http://{address}")?;
    Ok(axum::serve(listener, app).await?)
}

/// Refuses requests from any other page. Another site could otherwise reach the port through the browser, directly or
/// by DNS rebinding.
async fn guard(State(port): State<u16>, request: Request, next: Next) -> Response {
    let [host, origin] =
        [header::HOST, header::ORIGIN].map(|name| request.headers().get(name).map(HeaderValue::as_bytes));
    let own = ["127.0.0.1", "localhost"].map(|name| format!("{name}:{port}"));
    let is_own = own.iter().any(|own| {
        host == Some(own.as_bytes())
            && origin.map_or(request.method() == Method::GET, |origin| origin == format!("http://{own}").as_bytes())
    });
    if !is_own {
        return (StatusCode::FORBIDDEN, format!("Open the modeler at http://{}", own[0])).into_response();
    }
    let headers = [
        (header::CONTENT_SECURITY_POLICY, POLICY),
        (header::X_CONTENT_TYPE_OPTIONS, "nosniff"),
        (header::CACHE_CONTROL, "no-cache"),
    ];
    (headers, next.run(request).await).into_response()
}
