//! Each innermost loop: its interval, its bounds, and the reason for them.

use crate::FunctionReport;
use serde::Serialize;
use std::fmt::Write;
use vliw_modulo::{Form, LoopReport, Pipelined};

#[derive(Clone, Debug, Serialize)]
pub struct LoopSummary {
    pub function: String,
    pub line: u32,
    pub pipelined: bool,
    /// 0 unless pipelined, as are `stages`, `rotating` and `max_live`.
    pub ii: u32,
    pub res_mii: u32,
    pub rec_mii: u32,
    pub proved_minimal: bool,
    pub stages: u32,
    pub rotating: u32,
    pub max_live: u32,
    /// Why it was not pipelined.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reason: Option<String>,
}

impl LoopSummary {
    pub fn all(functions: &[FunctionReport]) -> Vec<LoopSummary> {
        let each = functions
            .iter()
            .flat_map(|function| function.loops.iter().map(move |report| (function, report)));
        each.map(|(function, report)| LoopSummary::new(function, report)).collect()
    }

    fn new(function: &FunctionReport, report: &LoopReport) -> LoopSummary {
        let number = |field: fn(&Pipelined) -> u32| report.outcome.as_ref().map_or(0, field);
        LoopSummary {
            function: function.name.clone(),
            line: report.line,
            pipelined: report.outcome.is_ok(),
            ii: number(|done| done.ii),
            res_mii: report.res_mii,
            rec_mii: report.rec_mii,
            proved_minimal: report.outcome.as_ref().is_ok_and(|done| done.proved_minimal),
            stages: number(|done| done.stages),
            rotating: number(|done| done.rotating),
            max_live: number(|done| done.max_live),
            reason: report.outcome.as_ref().err().map(ToString::to_string),
        }
    }
}

/// A paragraph for each innermost loop.
pub fn explain(functions: &[FunctionReport]) -> String {
    let mut text = String::new();
    for function in functions {
        for what in &function.unproved {
            _ = writeln!(
                text,
                "{}: `{}` is compiled without {what}, to keep the checker within its budget\n  \
                 try: --check off",
                function.source, function.name
            );
        }
        for report in &function.loops {
            _ = writeln!(
                text,
                "{}:{}: loop in `{}`, {} operations",
                function.source, report.line, function.name, report.operations
            );
            explain_loop(report).iter().for_each(|line| _ = writeln!(text, "  {line}"));
        }
    }
    if text.is_empty() { "The program has no loops.\n".into() } else { text }
}

pub(crate) fn explain_loop(report: &LoopReport) -> Vec<String> {
    let mut lines = Vec::new();
    match &report.outcome {
        Ok(done) => {
            let proof = if done.proved_minimal { "proved minimal" } else { "not proved minimal" };
            lines.push(format!("pipelined: II {} ({proof}), {} stage(s)", done.ii, done.stages));
            lines.push(match done.form {
                Form::Rotating => format!(
                    "one kernel on {} rotating registers, of which {} are live at most",
                    done.rotating, done.max_live
                ),
                Form::Explicit { copies } => {
                    let ahead =
                        if done.speculative { "; loads run ahead of the exits" } else { "" };
                    format!("a prologue, {copies} copies of the kernel and epilogues{ahead}")
                }
            });
        }
        Err(why) => {
            lines.push(format!("not pipelined: {why}"));
            lines.extend(why.advice().map(|advice| format!("try: {advice}")));
        }
    }
    if let Some(bottleneck) = &report.bottleneck {
        lines.push(format!(
            "bounds: {} from resources, {} from recurrences",
            report.res_mii, report.rec_mii
        ));
        lines.push(format!("set by {bottleneck}"));
    }
    lines
}
