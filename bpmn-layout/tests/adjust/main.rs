//! Edits small drawings, and checks where things end up.

mod adding;
mod bands;
mod changing;
mod closing;
mod completing;
mod nesting;
mod readable;
mod restructuring;
mod selections;
mod sketch;
mod unusual;
