//! Fuzzes [`bpmn_fuzz::governance`].
#![no_main]

libfuzzer_sys::fuzz_target!(|input: &[u8]| bpmn_fuzz::governance(input));
