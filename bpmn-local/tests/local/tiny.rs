//! A two-layer SmolLM3 with random weights, whose tokens are the bytes and a few more.

use std::collections::HashMap;
use std::fs;
use std::path::PathBuf;
use std::sync::{Arc, Mutex};

use bpmn_llm::{Message, Provider, Request, Response};
use bpmn_local::{Local, Progress};
use candle_core::{Device, Tensor};
use serde_json::{Map, Value, json};
use tempfile::TempDir;

pub const CONTROLS: [&str; 4] = ["<|im_start|>", "<|im_end|>", "<think>", "</think>"];
const MERGES: [[&str; 2]; 3] = [["\"", ":"], ["\":", "\""], ["\":\"", "x"]];
pub const FIRST_CONTROL: usize = 256 + MERGES.len();
const VOCABULARY: usize = FIRST_CONTROL + CONTROLS.len();

pub struct Tiny {
    folder: TempDir,
    pub tensors: HashMap<String, Tensor>,
}

impl Tiny {
    /// Wide enough to be quantised as the default model is.
    pub fn new() -> Self {
        Self::with_shape(256, 4, 1)
    }

    pub fn with_shape(width: usize, heads: usize, kv_heads: usize) -> Self {
        let mut random = fastrand::Rng::with_seed(1);
        let mut tensors = HashMap::new();
        let mut add = |name: &str, shape: &[usize]| {
            let (centre, spread) = if shape.len() == 1 { (1.0, 1.0) } else { (0.0, 5.0 / (width as f32).sqrt()) };
            let numbers = (0..shape.iter().product()).map(|_: usize| centre + spread * (random.f32() - 0.5)).collect();
            tensors.insert(format!("{name}.weight"), Tensor::from_vec(numbers, shape, &Device::Cpu).unwrap());
        };
        add("model.embed_tokens", &[VOCABULARY, width]);
        add("lm_head", &[VOCABULARY, width]);
        add("model.norm", &[width]);
        for layer in ["model.layers.0", "model.layers.1"] {
            for name in ["input_layernorm", "post_attention_layernorm"] {
                add(&format!("{layer}.{name}"), &[width]);
            }
            for name in ["self_attn.q", "self_attn.o", "mlp.gate", "mlp.up", "mlp.down"] {
                add(&format!("{layer}.{name}_proj"), &[width, width]);
            }
            for name in ["self_attn.k", "self_attn.v"] {
                add(&format!("{layer}.{name}_proj"), &[width / heads * kv_heads, width]);
            }
        }
        let config = json!({
            "model_type": "smollm3", "vocab_size": VOCABULARY, "hidden_size": width, "intermediate_size": width,
            "num_hidden_layers": 2, "num_attention_heads": heads, "num_key_value_heads": kv_heads,
            "max_position_embeddings": 65536, "rms_norm_eps": 1e-6, "rope_theta": 10000.0, "no_rope_layers": [1, 0],
        });

        let tiny = Self { folder: TempDir::new().unwrap(), tensors };
        fs::create_dir(tiny.source()).unwrap();
        fs::write(tiny.source().join("config.json"), config.to_string()).unwrap();
        fs::write(tiny.source().join("tokenizer.json"), tokenizer().to_string()).unwrap();
        candle_core::safetensors::save(&tiny.tensors, tiny.source().join("model.safetensors")).unwrap();
        tiny
    }

    pub fn source(&self) -> PathBuf {
        self.folder.path().join("source")
    }

    pub fn cache(&self) -> PathBuf {
        self.folder.path().join("cache")
    }

    /// What a new process would have: the files, and nothing in memory.
    pub fn local(&self) -> Local {
        Local::new(self.cache()).with_path(self.source())
    }

    pub fn cached(&self, extension: &str) -> Vec<PathBuf> {
        let folders = ["weights", "prefixes"].into_iter().flat_map(|name| fs::read_dir(self.cache().join(name)));
        folders.flatten().map(|entry| entry.unwrap().path()).filter(|p| p.extension().unwrap() == extension).collect()
    }
}

fn tokenizer() -> Value {
    let mut stand_ins = '\u{100}'..;
    let visible = |byte| matches!(byte, b'!'..=b'~' | 0xa1..=0xac | 0xae..);
    let bytes = (0..=255).map(|byte| if visible(byte) { byte.into() } else { stand_ins.next().unwrap() });
    let words = bytes.map(String::from).chain(MERGES.map(|pair| pair.concat()));
    let vocab: Map<_, _> = words.zip(0..).map(|(word, id)| (word, json!(id))).collect();
    let added = CONTROLS.iter().zip(FIRST_CONTROL..);
    let added: Vec<_> =
        added.map(|(name, id)| json!({"id": id, "content": name, "special": name.contains('|')})).collect();
    let level = json!({"type": "ByteLevel", "add_prefix_space": false, "trim_offsets": true, "use_regex": false});
    json!({
        "version": "1.0", "added_tokens": added, "pre_tokenizer": level, "decoder": level,
        "model": {"type": "BPE", "vocab": vocab, "merges": MERGES},
    })
}

pub fn question(text: &str) -> Request {
    Request::new(vec![Message::user(text)]).with_system("Be brief.").with_max_output_tokens(12)
}

pub fn ask(local: &Local, request: &Request) -> Response {
    pollster::block_on(local.complete(request)).unwrap()
}

pub fn watched(local: Local) -> (Local, Arc<Mutex<Vec<Progress>>>) {
    let events = Arc::new(Mutex::new(Vec::new()));
    let log = events.clone();
    (local.with_listener(move |event| log.lock().unwrap().push(event)), events)
}

pub fn flip_middle_byte(path: &PathBuf) {
    let mut bytes = fs::read(path).unwrap();
    let middle = bytes.len() / 2;
    bytes[middle] ^= 0xff;
    fs::write(path, bytes).unwrap();
}
