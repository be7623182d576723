//! From a folder of safetensors to the quantised file.

use std::path::Path;
use std::sync::Mutex;

use candle_core::Device;
use candle_core::quantized::{GgmlDType, QTensor};
use candle_core::safetensors::MmapedSafetensors;
use rayon::prelude::*;

use crate::config::Config;
use crate::error::{Error, Result};
use crate::files::{files_in, read_text};
use crate::progress::{Caller, Progress};
use crate::weights::{CONFIG, TOKENIZER, Weights};

pub(crate) fn quantise(folder: &Path, target: &Path, caller: &Caller) -> Result<()> {
    let config = read_text(&folder.join(CONFIG))?;
    Config::parse(&config)?;
    let texts = [(CONFIG, config), (TOKENIZER, read_text(&folder.join(TOKENIZER))?)];

    let shards = files_in(folder, "safetensors")?.into_iter().map(|path| {
        // SAFETY: the map is only read, and ends with this function. Downloads replace a file, never change it.
        #[allow(unsafe_code)]
        unsafe { MmapedSafetensors::new(&path) }
            .map_err(|cause| Error::damaged(&path.canonicalize().unwrap_or(path), cause))
    });
    let shards = shards.collect::<Result<Vec<_>>>()?;
    let mut parts = Vec::new();
    for shard in &shards {
        let size = |shape: &[usize]| shape.iter().product::<usize>() as u64;
        parts.extend(shard.tensors().into_iter().map(|(name, view)| (name, size(view.shape()), shard)));
    }
    // The embeddings take longest, and their name sorts before the layers'.
    parts.sort_by(|a, b| a.0.cmp(&b.0));

    let total = parts.iter().map(|(_, size, _)| size).sum();
    let done = Mutex::new(0);
    caller.report(Progress::Quantising { done: 0, total });
    let tensors = parts.par_iter().with_max_len(1).map(|(name, size, shard)| {
        caller.check_cancelled()?;
        let tensor = shard.load(name, &Device::Cpu)?;
        let tensor = QTensor::quantize(&tensor, precision(name, tensor.dims()))?;
        if let Ok(mut done) = done.lock() {
            *done += size;
            caller.report(Progress::Quantising { done: *done, total });
        }
        Ok((name.as_str(), tensor))
    });
    Weights::write(target, &texts, &tensors.collect::<Result<Vec<_>>>()?)
}

/// Chooses a tensor's quantisation. Q4_K has candle's fastest kernels, and the tensors that it harms most get six bits.
fn precision(name: &str, shape: &[usize]) -> GgmlDType {
    let &[_, columns] = shape else { return GgmlDType::F32 };
    let delicate = ["embed_tokens", "lm_head", "v_proj"].iter().any(|part| name.contains(part));
    let wanted = if delicate { GgmlDType::Q6K } else { GgmlDType::Q4K };
    [wanted, GgmlDType::Q8_0].into_iter().find(|kind| columns % kind.block_size() == 0).unwrap_or(GgmlDType::F32)
}
