mod def_use;
mod eval;
mod link;
mod text;
mod verify;

use vliw_ir::{Module, Type};

/// Reads and verifies generic code for 64-bit pointers.
fn read(text: &str) -> Result<Module, String> {
    let module = vliw_ir::parse(text, "t.vir", Type::I64, None).map_err(|e| e.to_string())?;
    vliw_ir::verify(&module).map_err(|error| error.to_string())?;
    Ok(module)
}

/// Checks that each text is refused with a message that starts as given.
fn assert_refused(cases: &[(&str, &str)]) {
    for (text, start) in cases {
        let error = read(text).expect_err(text);
        assert!(error.starts_with(&format!("t.vir:{start}")), "{text}\ngave: {error}");
    }
}
