//! The syntax of the engines' expressions and timers. Nothing here evaluates them.

mod cron;
pub mod feel;
pub mod juel;
pub mod time;
mod tokens;
