//! Edits small drawings, and checks where things end up.

mod adding;
mod bands;
mod changing;
mod drawing;
mod nesting;
mod sketch;
mod unusual;
