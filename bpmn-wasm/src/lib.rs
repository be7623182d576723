//! The WebAssembly side of the npm package in `js/wasm`, which is its only caller.
//!
//! It passes JSON to a `bpmn::api::Session`. Every call is synchronous, so that the package can guard each alike.
#![cfg(target_arch = "wasm32")]

use wasm_bindgen::prelude::wasm_bindgen;

#[wasm_bindgen]
#[derive(Default)]
pub(crate) struct Session(bpmn::api::Session);

#[wasm_bindgen]
impl Session {
    #[wasm_bindgen(constructor)]
    pub fn new() -> Self {
        Self::default()
    }

    pub fn call(&mut self, request: &str) -> String {
        self.0.call(request)
    }

    pub fn open(&mut self, diagram: &str, bytes: &[u8], options: &str) -> String {
        self.0.open(diagram, bytes, options)
    }

    pub fn bytes(&mut self, diagram: &str) -> Result<Vec<u8>, String> {
        Ok(bpmn::xml::write(self.0.document(diagram).map_err(|error| error.to_string())?.model()))
    }
}
