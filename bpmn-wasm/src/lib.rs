//! The WebAssembly side of the npm package in `js/wasm`, which is its only caller.
//!
//! All calls are synchronous and pass JSON, so that the package can put one guard around each. The TypeScript types
//! are generated from the schemas of the types in `wire`.
#![cfg(target_arch = "wasm32")]

mod document;
mod failure;
mod markers;
mod options;
mod turn;
mod wire;

use bpmn::agentic::Agentic;
use bpmn::edit::{Operation, SchemaStyle, Tool};
use bpmn::ir::outline::Outline;
use bpmn::ir::{Extension, Extensions};
use serde_json::json;
use wasm_bindgen::prelude::wasm_bindgen;

fn extensions() -> Extensions {
    Extensions::new().with(Agentic::new())
}

/// The JSON Schemas of all that goes in and comes out, and the tool definitions.
#[wasm_bindgen]
pub fn schemas() -> String {
    let results = schemars::generate::SchemaSettings::draft2020_12().for_serialize();
    let schemas = json!({
        "outline": Outline::schema(&extensions()),
        "operations": Operation::batch_schema(&extensions()),
        "agentic": Agentic::new().schema(),
        "tools": Tool::all(SchemaStyle::Recursive, &extensions()),
        "results": results.into_generator().into_root_schema_for::<wire::Results>(),
        "inputs": bpmn::ir::json::schema_of::<wire::Inputs>(),
    });
    schemas.to_string()
}
