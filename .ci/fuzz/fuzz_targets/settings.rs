#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| drop(floodmark_fuzz::settings(bytes)));
