//! Feeds any bytes to the readers of text and of values. The product is a binary, so its lower layers are compiled
//! in.

#![no_main]
#![allow(dead_code, unused_imports)]

#[path = "../src/digest.rs"]
mod digest;
#[path = "../src/input/mod.rs"]
mod input;
#[path = "../src/naming/mod.rs"]
mod naming;
#[path = "../src/problem/mod.rs"]
mod problem;
#[path = "../src/types/mod.rs"]
mod types;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    input::check_reading(bytes);
    types::round_trip::check_values(&String::from_utf8_lossy(bytes));
});
