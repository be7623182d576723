//! The Chat Completions wire format.

mod decode;
mod encode;
mod stream;

pub(crate) use self::decode::response;
pub(crate) use self::encode::body;
pub(crate) use self::stream::Chunks;

pub(crate) const PATH: &str = "/chat/completions";
