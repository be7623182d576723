//! Fuzzes [`bpmn_fuzz::stream`].
#![no_main]

libfuzzer_sys::fuzz_target!(|input: &[u8]| bpmn_fuzz::stream(input));
