//! The model's states for the prompts, kept on disk. The adapter does not change them, so each is computed once.

use std::fs;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::io::Write;
use std::path::Path;

use super::lesson::Lesson;
use crate::cache::{Cache, shared};
use crate::error::{Error, Result};
use crate::network::Network;
use crate::progress::Caller;

/// Fills the cache with a lesson's prompt.
pub(super) fn recall(
    lesson: &Lesson,
    network: &Network,
    cache: &mut Cache,
    folder: &Path,
    caller: &Caller,
) -> Result<()> {
    let (size, mut start) = (network.config.head_size(), 0);
    for end in lesson.ends {
        let (tokens, part) = (&lesson.tokens[..end], std::mem::replace(&mut start, end)..end);
        if shared(&cache.tokens, tokens) == end {
            continue;
        }
        cache.tokens.truncate(part.start);
        let mut hasher = DefaultHasher::new();
        (network.identity(), part.start, tokens).hash(&mut hasher);
        let path = folder.join(format!("{:016x}", hasher.finish()));
        if let Ok(bytes) = fs::read(&path) {
            let numbers: Vec<u16> = bytemuck::pod_collect_to_vec(&bytes);
            for (head, numbers) in cache.layers.iter_mut().flatten().zip(numbers.chunks(part.len() * 2 * size)) {
                for (position, both) in part.clone().zip(numbers.chunks(2 * size)) {
                    head.put_bits(position, both[..size].iter().copied().zip(both[size..].iter().copied()));
                }
            }
            cache.tokens.extend(&tokens[part]);
        } else {
            network.read(&tokens[part.clone()], cache, None, caller)?;
            let mut numbers = Vec::new();
            for head in cache.layers.iter().flatten() {
                for position in part.clone() {
                    numbers.extend(head.bits(position).map(|(key, _)| key));
                    numbers.extend(head.bits(position).map(|(_, value)| value));
                }
            }
            // Another thread may read the file at any time, so it appears whole.
            let mut file = tempfile::NamedTempFile::new_in(folder).map_err(Error::io(folder))?;
            file.write_all(bytemuck::cast_slice(&numbers)).map_err(Error::io(&path))?;
            file.persist(&path).map_err(Error::other)?;
        }
    }
    cache.tokens.truncate(start);
    Ok(())
}
