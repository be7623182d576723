//! From a folder of safetensors to the quantised file.

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Mutex;

use candle_core::Device;
use candle_core::quantized::{GgmlDType, QTensor};
use candle_core::safetensors::MmapedSafetensors;
use rayon::prelude::*;

use crate::config::Config;
use crate::error::{Error, Result};
use crate::progress::{Caller, Progress};
use crate::weights::{CONFIG, TOKENIZER, Weights};

/// The files of a folder that have this extension, by name.
pub(crate) fn files_in(folder: &Path, extension: &str) -> Result<Vec<PathBuf>> {
    let paths = fs::read_dir(folder).map_err(Error::io(folder))?.flatten().map(|entry| entry.path());
    let mut paths: Vec<_> = paths.filter(|path| path.extension().is_some_and(|found| found == extension)).collect();
    paths.sort();
    Ok(paths)
}

pub(crate) fn quantise(folder: &Path, target: &Path, caller: &Caller) -> Result<()> {
    let read = |name| fs::read_to_string(folder.join(name)).map_err(Error::io(&folder.join(name)));
    let config = read(CONFIG)?;
    Config::parse(&config)?;
    let texts = [(CONFIG, config), (TOKENIZER, read(TOKENIZER)?)];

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
    caller.tell(Progress::Quantising { done: 0, total });
    let tensors = parts.par_iter().with_max_len(1).map(|(name, size, shard)| {
        caller.still_waits()?;
        let tensor = shard.load(name, &Device::Cpu)?;
        let tensor = QTensor::quantize(&tensor, precision(name, tensor.dims()))?;
        if let Ok(mut done) = done.lock() {
            *done += size;
            caller.tell(Progress::Quantising { done: *done, total });
        }
        Ok((name.as_str(), tensor))
    });
    Weights::write(target, &texts, &tensors.collect::<Result<Vec<_>>>()?)
}

/// Q4_K has candle's fastest kernels. The tensors that lose most by it get six bits.
fn precision(name: &str, shape: &[usize]) -> GgmlDType {
    let &[_, columns] = shape else { return GgmlDType::F32 };
    let delicate = ["embed_tokens", "lm_head", "v_proj"].iter().any(|part| name.contains(part));
    let wanted = if delicate { GgmlDType::Q6K } else { GgmlDType::Q4K };
    [wanted, GgmlDType::Q8_0].into_iter().find(|kind| columns % kind.block_size() == 0).unwrap_or(GgmlDType::F32)
}
