//! Edits small drawings, and checks where things end up.

mod adding;
mod changing;
mod sketch;
mod unusual;
