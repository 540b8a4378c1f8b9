//! Any text is refused or imported, and the verifier can judge what is imported.
#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    if let Ok(module) = vliw_llvm::import(&String::from_utf8_lossy(bytes), "fuzz.ll") {
        _ = vliw_ir::verify(&module);
    }
});
