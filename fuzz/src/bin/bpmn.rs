//! Fuzzes [`bpmn_fuzz::bpmn`].
#![no_main]

libfuzzer_sys::fuzz_target!(|input: &[u8]| bpmn_fuzz::bpmn(input));
