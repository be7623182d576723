//! Fuzzes [`bpmn_fuzz::config`].
#![no_main]

libfuzzer_sys::fuzz_target!(|input: &[u8]| bpmn_fuzz::config(input));
