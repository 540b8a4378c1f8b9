//! Each file in `programs/` states its results in lines such as `; run: f(1, 2) == 3`.

use vliw_sim::{RunOptions, interpret};

macro_rules! programs {
    ($($name:ident)*) => {
        pub const ALL: &[(&str, &str)] = &[$(
            (stringify!($name), include_str!(concat!("programs/", stringify!($name), ".ll")))
        ),*];
    };
}

programs!(aggregates complex constants control dialects memory vectors);

#[track_caller]
pub fn run(text: &str, entry: &str, args: &[i64]) -> i64 {
    let mut module = vliw_llvm::import(text, "test.ll").unwrap_or_else(|error| panic!("{error}"));
    vliw_ir::link_runtime(&mut module, &[]);
    vliw_ir::verify(&module).unwrap_or_else(|error| panic!("{error}"));
    let outcome = interpret(&module, &RunOptions::call(entry, args));
    outcome.unwrap_or_else(|fault| panic!("{fault}")).result
}

fn check(name: &str, text: &str) {
    let claims: Vec<_> = text.lines().filter_map(|line| line.strip_prefix("; run: ")).collect();
    assert!(!claims.is_empty(), "{name} claims nothing");
    for claim in claims {
        let (call, expected) = claim.split_once(") == ").unwrap();
        let (entry, args) = call.split_once('(').unwrap();
        let args: Vec<i64> = args.split_terminator(", ").map(|n| n.parse().unwrap()).collect();
        assert_eq!(run(text, entry, &args).to_string(), expected, "{name}: {claim}");
    }
}

#[test]
fn give_their_stated_results() {
    ALL.iter().for_each(|(name, text)| check(name, text));
}

#[test]
fn read_the_same_however_they_were_saved() {
    for (name, text) in ALL {
        let saved =
            format!("\u{feff}; Комментарий\n{text}").replace("  ", "\t").replace('\n', "\r\n");
        check(name, &saved);
    }
}
