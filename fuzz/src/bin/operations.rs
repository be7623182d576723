//! Fuzzes [`bpmn_fuzz::operations`].
#![no_main]

libfuzzer_sys::fuzz_target!(|input: &[u8]| bpmn_fuzz::operations(input));
