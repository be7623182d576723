//! Fuzzes [`bpmn_fuzz::reply`].
#![no_main]

libfuzzer_sys::fuzz_target!(|input: &[u8]| bpmn_fuzz::reply(input));
