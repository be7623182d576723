//! The forward pass against the textbook one, with no cache, batches or shortcuts.

use bpmn_llm::Schema;
use candle_core::{D, Device, Result, Tensor};
use serde_json::json;

use crate::tiny::{CONTROLS, FIRST_CONTROL, Tiny, ask, question};

// No block size divides this width, so the weights stay exact. Groups of five heads do not fill the kernel's rows.
const WIDTH: usize = 240;
const HEADS: usize = 15;
const KV_HEADS: usize = 3;
const SIZE: usize = WIDTH / HEADS;

fn logits(tiny: &Tiny, tokens: &[u32]) -> Result<Vec<Vec<f32>>> {
    let (cpu, count) = (&Device::Cpu, tokens.len());
    let weight = |name: &str| &tiny.tensors[&format!("{name}.weight")];
    let norm = |x: &Tensor, name: &str| {
        x.broadcast_div(&(x.sqr()?.mean_keepdim(1)? + 1e-6)?.sqrt()?)?.broadcast_mul(weight(name))
    };
    let angle = |at: usize| (at / SIZE) as f32 / 10000f32.powf((at % (SIZE / 2) * 2) as f32 / SIZE as f32);
    let angles = Tensor::from_iter((0..count * SIZE).map(angle), cpu)?.reshape((count, SIZE))?;
    let rotate = |x: Tensor| {
        let halves = x.chunk(2, D::Minus1)?;
        let turned = Tensor::cat(&[&halves[1].neg()?, &halves[0]], D::Minus1)?;
        x.broadcast_mul(&angles.cos()?)? + turned.broadcast_mul(&angles.sin()?)?
    };

    let mut x = weight("model.embed_tokens").index_select(&Tensor::new(tokens, cpu)?, 0)?;
    for index in 0..2 {
        let layer = format!("model.layers.{index}");
        let linear = |x: &Tensor, name: &str| x.matmul(&weight(&format!("{layer}.{name}_proj")).t()?);
        let input = norm(&x, &format!("{layer}.input_layernorm"))?;
        let split = |name: &str, heads: usize| {
            let each = Tensor::from_iter((0..HEADS).map(|head| (head * heads / HEADS) as u32), cpu)?;
            linear(&input, name)?.reshape((count, heads, SIZE))?.transpose(0, 1)?.contiguous()?.index_select(&each, 0)
        };
        let (mut q, mut k) = (split("self_attn.q", HEADS)?, split("self_attn.k", KV_HEADS)?);
        if index == 0 {
            (q, k) = (rotate(q)?, rotate(k)?);
        }
        let scores = (q.matmul(&k.t()?)? / (SIZE as f64).sqrt())?.exp()?;
        let scores = scores.broadcast_mul(&Tensor::tril2(count, x.dtype(), cpu)?)?;
        let mixed = scores.broadcast_div(&scores.sum_keepdim(2)?)?.matmul(&split("self_attn.v", KV_HEADS)?)?;
        x = (x + linear(&mixed.transpose(0, 1)?.reshape((count, WIDTH))?, "self_attn.o")?)?;
        let input = norm(&x, &format!("{layer}.post_attention_layernorm"))?;
        x = (x + linear(&(linear(&input, "mlp.gate")?.silu()? * linear(&input, "mlp.up")?)?, "mlp.down")?)?;
    }
    norm(&x, "model.norm")?.matmul(&weight("lm_head").t()?)?.to_vec2()
}

#[test]
fn each_token_is_the_one_that_the_textbook_ranks_first() {
    let tiny = Tiny::with_shape(WIDTH, HEADS, KV_HEADS);
    let mut prompt = "<|im_start|>system\n## Metadata\n\nReasoning Mode: /no_think\n\n## Custom Instructions\n\n\
        Be brief.\n\n<|im_end|>\n<|im_start|>user\nHello<|im_end|>\n<|im_start|>assistant\n<think>\n\n</think>\n"
        .to_owned();
    for (name, id) in CONTROLS.iter().zip(FIRST_CONTROL as u32..) {
        prompt = prompt.replace(name, &char::from_u32(id).unwrap().to_string());
    }

    // A few candidates are scored one by one, and many all together.
    for letters in ['a'..='d', 'a'..='z'] {
        let pattern = format!("^[{}-{}]{{20}}$", letters.start(), letters.end());
        let schema = Schema::new("word", json!({"type": "string", "pattern": pattern}));
        let response = ask(&tiny.local(), &question("Hello").with_schema(schema).with_max_output_tokens(30));
        let start = prompt.chars().count();
        assert_eq!(response.usage().input_tokens(), start as u64);

        let tokens: Vec<_> = prompt.chars().chain(response.text().chars()).map(u32::from).collect();
        let logits = logits(&tiny, &tokens).unwrap();
        for at in start + 1..=start + 20 {
            let row = &logits[at - 1];
            let best = letters.clone().map(|letter| row[letter as usize]).fold(f32::MIN, f32::max);
            // The cache rounds to bfloat16, which may swap a close pair.
            assert!(best - row[tokens[at] as usize] < 0.03, "token {at} of {}", response.text());
        }
    }
}
