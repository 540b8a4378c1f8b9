//! Any text is refused or read. A program that verifies prints as text that reads again.
#![no_main]

use vliw_ir::{Type, parse, print, verify};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let read = |text: &str| parse(text, "fuzz.vir", Type::I64, None);
    if let Ok(module) = read(&String::from_utf8_lossy(bytes))
        && verify(&module).is_ok()
    {
        read(&print(&module, None)).expect("what is printed can be read");
    }
});
