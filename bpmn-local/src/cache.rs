//! The KV cache: the attention keys and values of the tokens read so far.

use half::bf16;

use crate::config::Config;
use crate::error::{Error, Result};
use crate::math::LANES;

/// The KV cache, allocated once for the whole context. The system commits only the pages that get used.
pub(crate) struct Cache {
    pub(crate) tokens: Vec<u32>,
    /// By layer, then by key-value head.
    pub(crate) layers: Vec<Vec<Head>>,
    pub(crate) context: usize,
}

impl Cache {
    pub(crate) fn new(config: &Config, context: usize) -> Self {
        let (size, room) = (config.head_size(), context.next_multiple_of(LANES));
        let head = |_| Head { keys: vec![0; room * size], values: vec![0; room * size], size, room };
        let layers = (0..config.num_hidden_layers).map(|_| (0..config.num_key_value_heads).map(head).collect());
        Self { tokens: Vec::new(), layers: layers.collect(), context }
    }

    /// Fails unless there is room for one more after this many tokens.
    pub(crate) fn check_room(&self, tokens: usize) -> Result<()> {
        if tokens < self.context { Ok(()) } else { Err(Error::ContextFull { tokens, context: self.context }) }
    }

    /// The memory that holds the first `count` tokens, in an order that does not depend on the context's length.
    pub(crate) fn spans(&mut self, count: usize) -> impl Iterator<Item = &mut [u8]> {
        let spans = self.layers.iter_mut().flatten().flat_map(move |head| {
            let keys = &mut head.keys[..count.next_multiple_of(LANES) * head.size];
            let values = head.values.chunks_exact_mut(head.room * LANES).map(move |strip| &mut strip[..count * LANES]);
            [keys].into_iter().chain(values)
        });
        spans.map(bytemuck::cast_slice_mut)
    }
}

/// One head's keys and values as bfloat16, the type that the models were trained in.
///
/// Both are strips of [`LANES`] columns, so that attention reads each from front to back.
pub(crate) struct Head {
    /// Indexed by `position / LANES`, dimension, `position % LANES`.
    keys: Vec<u16>,
    /// Indexed by `dimension / LANES`, position, `dimension % LANES`.
    values: Vec<u16>,
    size: usize,
    room: usize,
}

pub(crate) type Strip = [[u16; LANES]];

impl Head {
    pub(crate) fn put(&mut self, position: usize, key: &[f32], value: &[f32]) {
        let bits = |&number: &f32| bf16::from_f32(number).to_bits();
        self.put_bits(position, key.iter().map(bits).zip(value.iter().map(bits)));
    }

    /// `bits` has the key and the value of each dimension.
    pub(crate) fn put_bits(&mut self, position: usize, bits: impl Iterator<Item = (u16, u16)>) {
        for (dimension, bits) in bits.enumerate() {
            let (key, value) = self.indices(position, dimension);
            (self.keys[key], self.values[value]) = bits;
        }
    }

    #[cfg(feature = "_training")]
    pub(crate) fn bits(&self, position: usize) -> impl Iterator<Item = (u16, u16)> {
        let indices = (0..self.size).map(move |dimension| self.indices(position, dimension));
        indices.map(|(key, value)| (self.keys[key], self.values[value]))
    }

    fn indices(&self, position: usize, dimension: usize) -> (usize, usize) {
        (
            (position / LANES * self.size + dimension) * LANES + position % LANES,
            (dimension / LANES * self.room + position) * LANES + dimension % LANES,
        )
    }

    /// A strip for each [`LANES`] positions, with a row for each dimension.
    pub(crate) fn keys(&self) -> impl Iterator<Item = &Strip> {
        self.keys.as_chunks().0.chunks_exact(self.size)
    }

    /// A strip for each [`LANES`] dimensions, with a row for each position.
    pub(crate) fn values(&self) -> impl Iterator<Item = &Strip> {
        self.values.as_chunks().0.chunks_exact(self.room)
    }
}

/// Returns the length of the common prefix of two token sequences.
pub(crate) fn shared(a: &[u32], b: &[u32]) -> usize {
    a.iter().zip(b).take_while(|(a, b)| a == b).count()
}
