//! Fuzzes [`bpmn_fuzz::outline`].
#![no_main]

libfuzzer_sys::fuzz_target!(|input: &[u8]| bpmn_fuzz::outline(input));
