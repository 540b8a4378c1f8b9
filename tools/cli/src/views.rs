//! `vliw explain` and `vliw graph`.

use crate::arguments::{Build, Execution};
use crate::commands::build;
use crate::output;
use clap::Args;
use clap::builder::{PossibleValuesParser, TypedValueParser};
use std::path::PathBuf;
use strum::VariantNames;
use vliw::ir::BlockId;
use vliw::{Error, GraphKind, Options};

#[derive(Args)]
pub struct Explain {
    /// Also write a page with the whole schedule, and with cycle counts if the program runs
    #[arg(long, value_name = "OUT")]
    html: Option<PathBuf>,
    /// Only this function, which is then not inlined; may be repeated
    #[arg(long, value_name = "NAME")]
    function: Vec<String>,
    #[command(flatten)]
    build: Build,
    #[command(flatten)]
    execution: Execution,
}

#[derive(Args)]
pub struct Graph {
    #[arg(value_parser = PossibleValuesParser::new(GraphKind::VARIANTS).try_map(|own| own.parse::<GraphKind>()))]
    kind: GraphKind,
    /// Write here instead of to standard output
    #[arg(short, long, value_name = "OUT")]
    output: Option<PathBuf>,
    /// Only this function, which is then not inlined; may be repeated
    #[arg(long, value_name = "NAME")]
    function: Vec<String>,
    /// Only the block with this number, in a dependence or partition graph
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(..i64::from(u32::MAX)))]
    block: Option<u32>,
    /// Draw the code after this pass [default: the one after which the graph is built]
    #[arg(long, value_name = "PASS")]
    stop_after: Option<String>,
    #[command(flatten)]
    build: Build,
}

impl Explain {
    pub fn execute(&self) -> Result<(), Error> {
        let keep = self.function.iter().cloned().chain(self.execution.functions()).collect();
        let (options, target) = (Options { keep, ..self.build.options()? }, self.build.target()?);
        let compiled = build(&self.build, &target, &options)?;
        compiled.require_functions(&self.function)?;
        let mut functions = compiled.functions.clone();
        functions.retain(|own| self.function.is_empty() || self.function.contains(&own.name));
        output::print(vliw::report::explain(&functions))?;
        let Some(path) = &self.html else { return Ok(()) };
        let title = self.build.files[0].file_name().unwrap_or_default().to_string_lossy();
        let (run, machine) = self.execution.options()?;
        output::replace(path, &compiled.page(&title, &self.function, &run, &machine)?)
    }
}

impl Graph {
    pub fn execute(&self) -> Result<(), Error> {
        let stop_after = self.stop_after.clone().or(self.kind.usual_pass().map(Into::into));
        let options = Options { stop_after, keep: self.function.clone(), ..self.build.options()? };
        let target = self.build.target()?;
        let compiled = build(&self.build, &target, &options)?;
        let text = compiled.graph(self.kind, &self.function, self.block.map(BlockId::from_u32))?;
        output::deliver(self.output.as_deref(), &text)
    }
}
