//! The WebAssembly side of the npm package in `js/wasm`, which is its only caller.
//!
//! It passes JSON to a `bpmn::api::Session`. Every call is synchronous, so that the package can guard each alike.
#![cfg(target_arch = "wasm32")]

use wasm_bindgen::prelude::{JsValue, wasm_bindgen};

#[wasm_bindgen]
extern "C" {
    /// The package's object that runs custom rules and extensions.
    #[wasm_bindgen(typescript_type = "{ call(request: string): string }")]
    pub(crate) type Host;

    #[wasm_bindgen(method, catch, js_name = call)]
    fn run(host: &Host, request: &str) -> Result<String, JsValue>;
}

impl bpmn::api::Host for Host {
    fn call(&self, request: &str) -> Result<String, String> {
        self.run(request).map_err(|thrown| thrown.as_string().unwrap_or_default())
    }
}

#[wasm_bindgen]
pub(crate) struct Session(bpmn::api::Session);

#[wasm_bindgen]
impl Session {
    #[wasm_bindgen(constructor)]
    pub fn new(host: Host) -> Self {
        Self(bpmn::api::Session::default().with_host(host))
    }

    pub fn call(&mut self, request: &str) -> String {
        self.0.call(request)
    }

    pub fn open(&mut self, diagram: &str, bytes: &[u8], options: &str) -> String {
        self.0.open(diagram, bytes, options)
    }

    pub fn replay(&self, diagram: &str, log: &[u8], options: &str, picture: bool) -> String {
        self.0.replay(diagram, log, options, picture)
    }

    pub fn bytes(&mut self, diagram: &str) -> Result<Vec<u8>, String> {
        Ok(bpmn::xml::write(self.0.document(diagram).map_err(|error| error.to_string())?.model()))
    }
}
