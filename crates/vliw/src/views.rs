//! Pictures of a program: the page of its schedule, and its graphs.

use crate::{Compiled, Error, MachineOptions, Options, RunOptions};
use vliw_ir::{BlockId, Properties};
use vliw_report::{Dot, Graphs, Page};

#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::EnumString, strum::VariantNames)]
#[strum(serialize_all = "kebab-case")]
pub enum GraphKind {
    ControlFlow,
    Dependence,
    Partition,
    Interference,
}

impl GraphKind {
    /// The pass after which the back end builds such a graph; for control flow, the last.
    pub fn usual_pass(self) -> Option<&'static str> {
        match self {
            GraphKind::ControlFlow => None,
            GraphKind::Dependence | GraphKind::Partition => Some("select"),
            GraphKind::Interference => Some("schedule"),
        }
    }
}

impl Compiled<'_> {
    /// A self-contained HTML page of the schedule of the functions in `only`, or of all. It has the
    /// counts of a run too, unless the program has no `main` or faults.
    pub fn page(
        &self,
        title: &str,
        only: &[String],
        run: &RunOptions,
        machine: &MachineOptions,
    ) -> Result<String, Error> {
        self.require_functions(only)?;
        let image = self.image()?;
        if !image.is_finished() {
            return Err(Error::Usage("only finished code has a schedule to show".into()));
        }
        let mut notes = vec![describe(&self.options)];
        let outcome = match self.should_run(run).then(|| self.run_image(&image, run, machine)) {
            Some(Ok(done)) => Ok(done),
            Some(Err(Error::Fault(fault))) if self.source.function(&run.entry).is_some() => {
                Err(fault.to_string())
            }
            Some(Err(error)) => return Err(error),
            None => Err(format!("there is no function `{}`", run.entry)),
        };
        notes.extend(
            outcome.as_ref().err().map(|cause| format!("Cycles were not counted: {cause}")),
        );
        let Compiled { target, module, functions, .. } = self;
        let (notes, image, run) = (&notes, &image, outcome.as_ref().ok());
        Ok(Page { title, notes, target, module, functions, image, run, only }.html())
    }

    /// A graph of the functions in `only`, or of all, in Graphviz's language. `block` narrows the
    /// graphs that are drawn block by block. [`GraphKind::usual_pass`] says where to stop for one.
    pub fn graph(
        &self,
        kind: GraphKind,
        only: &[String],
        block: Option<BlockId>,
    ) -> Result<String, Error> {
        self.require_functions(only)?;
        let Compiled { module, target, .. } = self;
        let is_wanted = |name| only.is_empty() || only.iter().any(|own| own == name);
        let functions = Vec::from_iter(
            module.functions.iter().filter(|own| is_wanted(module.name(own.symbol))),
        );
        let any_has = |property| functions.iter().any(|own| own.properties.contains(property));
        if kind != GraphKind::ControlFlow
            && (!any_has(Properties::SELECTED) || any_has(Properties::ALLOCATED))
        {
            return Err(Error::Usage(
                "that graph is built after `select` and before `allocate`".into(),
            ));
        }
        if let Some(block) =
            block.filter(|block| functions.iter().all(|own| !own.layout.contains(block)))
        {
            return Err(Error::Usage(format!("there is no {block} after this pass")));
        }
        let limits = self.options.limits(target)?;
        Ok(Dot::draw(|dot| {
            for function in functions {
                let graphs = Graphs { module, function, target, block };
                match kind {
                    GraphKind::ControlFlow => graphs.control_flow(dot),
                    GraphKind::Dependence => graphs.dependences(dot),
                    GraphKind::Partition => graphs.partitions(dot),
                    GraphKind::Interference => {
                        graphs.interference(dot, self.options.allocation(&limits))
                    }
                }
            }
        }))
    }

    /// Fails unless each of `names` is a function of the compiled program.
    pub fn require_functions(&self, names: &[String]) -> Result<(), Error> {
        match names.iter().find(|name| self.module.function(name).is_none()) {
            Some(name) => Err(Error::Usage(format!("the program has no function `{name}`"))),
            None => Ok(()),
        }
    }
}

fn describe(options: &Options) -> String {
    Vec::from_iter(options.pairs().iter().map(|(name, value)| format!("{name}={value}"))).join(" ")
}
