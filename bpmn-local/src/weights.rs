//! The quantised file: a GGUF that also holds the configuration, the tokenizer and a checksum of each part.

use std::fs::File;
use std::io::{BufWriter, Cursor};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use candle_core::quantized::QTensor;
use candle_core::quantized::gguf_file::{self, Content, Value};
use memmap2::Mmap;

use crate::error::{Error, Result};
use crate::matrix::Blocks;

pub(crate) const CONFIG: &str = "config.json";
pub(crate) const TOKENIZER: &str = "tokenizer.json";

fn checksum_key(part: &str) -> String {
    format!("crc32.{part}")
}

pub(crate) struct Weights {
    path: PathBuf,
    content: Content,
    file: Arc<Mmap>,
}

impl Weights {
    pub(crate) fn write(path: &Path, texts: &[(&str, String)], tensors: &[(&str, QTensor)]) -> Result<()> {
        let mut metadata = Vec::new();
        for (name, text) in texts {
            metadata.push((checksum_key(name), Value::U32(crc32fast::hash(text.as_bytes()))));
            metadata.push((name.to_string(), Value::String(text.clone())));
        }
        for (name, tensor) in tensors {
            metadata.push((checksum_key(name), Value::U32(crc32fast::hash(&tensor.data()?))));
        }
        let metadata: Vec<_> = metadata.iter().map(|(key, value)| (key.as_str(), value)).collect();
        let tensors: Vec<_> = tensors.iter().map(|(name, tensor)| (*name, tensor)).collect();

        let mut file = BufWriter::new(File::create(path).map_err(Error::io(path))?);
        gguf_file::write(&mut file, &metadata, &tensors).map_err(|cause| match cause {
            candle_core::Error::Io(cause) => Error::io(path)(cause),
            other => other.into(),
        })?;
        file.into_inner().map_err(|cause| cause.into_error()).and_then(|file| file.sync_all()).map_err(Error::io(path))
    }

    pub(crate) fn open(path: &Path) -> Result<Self> {
        let file = File::open(path).map_err(Error::io(path))?;
        // SAFETY: the map is only read. Quantising replaces a file, and never changes one.
        #[allow(unsafe_code)]
        let file = Arc::new(unsafe { Mmap::map(&file) }.map_err(Error::io(path))?);
        let content = Content::read(&mut Cursor::new(&file[..])).map_err(|cause| Error::damaged(path, cause))?;
        if content.metadata.contains_key("general.architecture") {
            return Err(Error::Unsupported(format!("{} was quantised by another program", path.display())));
        }
        Ok(Self { path: path.to_owned(), content, file })
    }

    /// Returns a number that identifies the weights by their content, whatever the file's path.
    pub(crate) fn fingerprint(&self) -> u32 {
        let checksum = |value: &Value| if let Value::U32(sum) = value { *sum } else { 0 };
        self.content.metadata.values().map(checksum).fold(0, u32::wrapping_add)
    }

    pub(crate) fn text(&self, name: &str) -> Result<&str> {
        let Some(Value::String(text)) = self.content.metadata.get(name) else {
            return Err(Error::damaged(&self.path, format_args!("{name} is missing")));
        };
        self.verify(name, text.as_bytes())?;
        Ok(text)
    }

    /// The tensor stays in the mapped file, so loading copies nothing, and processes share it.
    pub(crate) fn tensor(&self, name: &str, shape: &[usize]) -> Result<Blocks> {
        let Some(info) = self.content.tensor_infos.get(name).filter(|info| info.shape.dims() == shape) else {
            return Err(Error::Unsupported(format!("{} has no {name} of shape {shape:?}", self.path.display())));
        };
        let (dtype, columns) = (info.ggml_dtype, shape[shape.len() - 1]);
        let start = self.content.tensor_data_offset.saturating_add(info.offset) as usize;
        let range = start..start.saturating_add(info.shape.elem_count() / dtype.block_size() * dtype.type_size());
        let bytes = self.file.get(range.clone()).filter(|_| columns.is_multiple_of(dtype.block_size()));
        self.verify(name, bytes.ok_or_else(|| Error::damaged(&self.path, format_args!("{name} is cut off")))?)?;
        Ok(Blocks { storage: self.file.clone(), range, dtype, columns })
    }

    fn verify(&self, name: &str, bytes: &[u8]) -> Result<()> {
        match self.content.metadata.get(&checksum_key(name)) {
            Some(&Value::U32(sum)) if sum == crc32fast::hash(bytes) => Ok(()),
            _ => Err(Error::damaged(&self.path, format_args!("{name} fails its checksum"))),
        }
    }
}
