use vliw_ir::{Type, link, parse, print, verify};

fn linked(files: &[&str]) -> Result<String, String> {
    let read = |(text, name): (&&str, char)| parse(text, &format!("{name}.vir"), Type::I64, None);
    let modules = files.iter().zip('a'..).map(read).collect::<Result<_, _>>().unwrap();
    let module = link(modules).map_err(|error| error.to_string())?;
    verify(&module).unwrap();
    Ok(print(&module, None))
}

#[test]
fn private_symbols_are_renamed_apart() {
    let text = linked(&[
        "private global x: i8 = 1\nglobal a: ptr = @x",
        "private global x: i8 = 2\nfunc f() {\n store [@x], 0:i8 {region @x}\n}",
        "global x: i8 = 3",
    ]);
    let text = text.unwrap();
    for line in ["@x.2: i8[1] = 1", "@x.1: i8[1] = 2", "@x: i8[1] = 3", "= @x.2", "{region @x.1,"] {
        assert!(text.contains(line), "{line} is not in\n{text}");
    }
}

#[test]
fn a_strong_definition_wins_and_else_the_first_weak_one() {
    let (one, two) = ("weak global x: i8 = 1", "weak global x: i8 = 2");
    let strong = "global x: i8 = 3";
    assert_eq!(linked(&[one, two]).unwrap(), "pointer i64\nweak global @x: i8[1] = 1\n");
    for files in [[one, strong, two], ["extern global x", strong, "extern global x"]] {
        assert_eq!(linked(&files).unwrap(), "pointer i64\nglobal @x: i8[1] = 3\n");
    }
}

#[test]
fn duplicates_are_named() {
    let error = linked(&["func f() {}", "", "func f() {}"]).unwrap_err();
    assert_eq!(error, "`f` is defined twice, in a.vir and c.vir");
}
