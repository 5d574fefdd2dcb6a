//! libfuzzer-sys aborts in its panic hook, so it also sees the panics that an audit catches.

#![no_main]

libfuzzer_sys::fuzz_target!(|input: &[u8]| mirror_audit::fuzzing::audit_packed(input));
