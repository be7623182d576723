//! Request bodies against the types in the vendors' own TypeScript SDKs.

use std::path::Path;
use std::process::Command;

use bpmn_llm::{Effort, Image, Message, Part, Request, Role, Schema, Tool, ToolCall, ToolResult};
use serde_json::json;

use crate::dialects::steps;
use crate::mock::hello;
use crate::vendors::{ALL, Said, Vendor};

const TYPES: &str = r#"
import type { ChatCompletionCreateParams as Compatible } from "openai/resources/chat/completions";
import type { ResponseCreateParams as OpenAi } from "openai/resources/responses/responses";
import type { MessageCreateParams as Anthropic } from "@anthropic-ai/sdk/resources/messages";
import type { Content, GenerationConfig, Tool } from "@google/genai";
import type { ChatRequest } from "ollama";

type Fireworks = Compatible;
// The SDK has the parts of the body but not the whole, and has enums where the wire has their strings.
type Wire<T> = T extends string ? `${T}` : T extends object ? { [K in keyof T]: Wire<T[K]> } : T;
type Gemini = Wire<{ contents: Content[]; systemInstruction?: Content; tools?: Tool[]; generationConfig?: GenerationConfig }>;
// The server reads `truncate`, which the SDK lacks.
type Ollama = ChatRequest & { truncate: boolean };
"#;

fn requests(vendor: Vendor) -> Vec<Request> {
    let flat = json!({"type": "object", "properties": {"item": {"type": "string"}}, "required": ["item"]});
    let tools = vec![Tool::new("count_stock", "Counts", flat.clone())];
    let call = ToolCall::new("c1", "count_stock", r#"{"item":"bolt"}"#);
    let results = [ToolResult::new(&call, "7"), ToolResult::error(&call, "none")].map(Part::ToolResult);
    let round = |turn| {
        let messages = vec![Message::user("Hello"), turn, Message::new(Role::User, results.to_vec())];
        Request::new(messages).with_tools(tools.clone())
    };
    let replayed = |said| vendor.stream(&vendor.saying(said), &hello()).1.unwrap().message().clone();
    let picture = vec![Part::Text("See".into()), Part::Image(Image::new("image/png", [1, 2, 3]))];
    let mut requests = vec![
        hello(),
        hello().with_system("Rules").with_max_output_tokens(99).with_effort(Effort::Low),
        hello().with_effort(Effort::Off),
        hello().with_schema(Schema::new("flat", flat)),
        hello().with_schema(Schema::new("steps", steps())),
        round(Message::new(Role::Assistant, vec![Part::Text("Wait".into()), Part::ToolCall(call)]))
            .with_fixed_messages(2),
        Request::new(vec![Message::new(Role::User, picture)]).with_fixed_messages(1),
    ];
    // OpenAI's types know nothing of other servers' reasoning fields.
    if !matches!(vendor, Vendor::Compatible | Vendor::Fireworks) {
        requests.extend([round(replayed(Said::Call)), round(replayed(Said::Text("Hi")))]);
    }
    // Anthropic's SDK has only the API version that takes no temperature.
    requests.extend((vendor != Vendor::Anthropic).then(|| hello().with_temperature(0.5)));
    requests
}

fn bodies(vendor: Vendor) -> Vec<String> {
    let server = vendor.saying(Said::Text("Hi"));
    for request in requests(vendor) {
        vendor.complete(&server, &request).unwrap();
        vendor.stream(&server, &request).1.unwrap();
    }
    server.received().into_iter().map(|request| request.body).collect()
}

#[test]
#[ignore = "needs the SDKs and TypeScript: set BPMN_SDKS to a folder with their node_modules, as .ci/run does"]
fn bodies_fit_the_sdk_types() {
    let folder = std::env::var("BPMN_SDKS").unwrap();
    let mut source = TYPES.to_owned();
    for vendor in ALL {
        let bodies = bodies(vendor);
        source.extend(bodies.iter().map(|body| format!("({body}) satisfies {vendor:?};\n")));
        // The check has teeth only if it refuses an unknown key, at the top and further in.
        for wrong in [bodies[0].replacen('{', r#"{"wrong":1,"#, 1), bodies[0].replacen("[{", r#"[{"wrong":1,"#, 1)] {
            source += &format!("// @ts-expect-error\n({wrong}) satisfies {vendor:?};\n");
        }
    }
    std::fs::write(Path::new(&folder).join("bodies.mts"), source).unwrap();
    let output = Command::new(Path::new(&folder).join("node_modules/.bin/tsc"))
        .args(["--noEmit", "--strict", "--skipLibCheck", "--module", "nodenext", "bodies.mts"])
        .current_dir(&folder)
        .output()
        .unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&[output.stdout, output.stderr].concat()));
}
