//! Any text is refused or becomes a machine.
#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    _ = vliw_target::Target::parse(&String::from_utf8_lossy(bytes), "fuzz.ron");
});
