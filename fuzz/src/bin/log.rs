//! Fuzzes [`bpmn_fuzz::log`].
#![no_main]

libfuzzer_sys::fuzz_target!(|input: &[u8]| bpmn_fuzz::log(input));
