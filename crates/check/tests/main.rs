//! Hand-written machine code: right versions that must pass, and wrong ones with their causes.

mod legality;
mod motion;
mod pipelines;
mod values;

use vliw_check::Cause;
use vliw_target::Target;

/// The body of a reference function, and of a right output for it.
struct Case {
    target: Target,
    reference: String,
    output: String,
    properties: &'static str,
}

impl Case {
    /// `properties` are the output's, besides `selected`.
    #[track_caller]
    fn new(machine: &str, reference: &str, properties: &'static str, output: &str) -> Case {
        let target = Target::parse(vliw_targets::source(machine).unwrap(), machine).unwrap();
        let case = Case { target, reference: reference.into(), output: output.into(), properties };
        case.accepts(&[]);
        case
    }

    #[track_caller]
    fn check(&self, edits: &[(&str, &str)]) -> Result<(), vliw_check::CheckError> {
        let output = edits.iter().fold(self.output.clone(), |text, (old, new)| {
            assert!(text.contains(old), "there is no `{old}`");
            text.replacen(old, new, 1)
        });
        let parse = |properties: &str, body: &str| {
            let text = format!(
                "extern func @g\nwidened selected {properties} func @f(i64, i64, i64) {{\n{body}\n}}"
            );
            let module = vliw_ir::parse(&text, "case.vir", self.target.word, Some(&self.target));
            module.unwrap_or_else(|error| panic!("{error}\n{text}")).functions.remove(0)
        };
        let (reference, output) = (parse("", &self.reference), parse(self.properties, &output));
        vliw_check::check(&reference, &output, &self.target)
    }

    /// Each edit replaces the first occurrence of some text in the output.
    #[track_caller]
    fn accepts(&self, edits: &[(&str, &str)]) {
        assert_eq!(self.check(edits), Ok(()));
    }

    #[track_caller]
    fn rejects(&self, edits: &[(&str, &str)], cause: Cause) {
        let error = self.check(edits).expect_err("the output is wrong");
        assert_eq!(error.cause, cause, "{error}");
    }
}
