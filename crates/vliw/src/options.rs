//! What a user can choose. Each option has one name, on the command line and in [`Options::set`].

use crate::Error;
use strum::IntoEnumIterator;
use vliw_ir::MachineNames;
use vliw_liveness::Mode;
use vliw_regalloc::{ALLOCATORS, Allocator, ChangedBlocks, Spill};
use vliw_sched::{ListScheduler, Scheduler};
use vliw_target::Target;

/// When acyclic scheduling runs, relative to register allocation.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Order {
    /// Schedule under a pressure limit, allocate, then reschedule what changed.
    Both,
    /// Schedule, allocate, then fit spill code into the wide instructions.
    Before,
    After,
    /// Schedule, and give each value the first free register, block by block.
    Integrated,
}

#[derive(Clone)]
pub struct Options {
    pub order: Order,
    pub scheduler: &'static dyn Scheduler,
    pub allocator: &'static dyn Allocator,
    pub spill: Spill,
    pub liveness: Mode,
    pub if_convert: bool,
    pub pipeline: bool,
    /// Whether operations that can fault may move above exits.
    pub global_schedule: bool,
    /// Whether passes that lengthen lifetimes heed the number of registers.
    pub pressure_aware: bool,
    pub profile: Option<std::sync::Arc<crate::Profile>>,
    /// Files of which only so many registers may be used.
    pub registers: Vec<(String, u32)>,
    /// Functions that must exist as written: never inlined, cloned or removed.
    pub keep: Vec<String>,
    pub start_after: Option<String>,
    pub stop_after: Option<String>,
    /// Whether the checker proves each function right.
    pub check: bool,
    /// Whether the IR is verified after every pass.
    pub verify_each: bool,
    /// Threads; 0 for one on each core.
    pub jobs: usize,
    /// The schedulers that [`Options::set`] knows by name. Push your own to register it.
    pub schedulers: Vec<&'static dyn Scheduler>,
    /// The same for allocators.
    pub allocators: Vec<&'static dyn Allocator>,
}

impl Default for Options {
    fn default() -> Options {
        Options {
            order: Order::Both,
            scheduler: &ListScheduler,
            allocator: ALLOCATORS[0],
            spill: Spill::default(),
            liveness: Mode::Partition,
            if_convert: true,
            pipeline: true,
            global_schedule: true,
            pressure_aware: true,
            profile: None,
            registers: Vec::new(),
            keep: Vec::new(),
            start_after: None,
            stop_after: None,
            check: true,
            verify_each: false,
            jobs: 0,
            schedulers: vec![&ListScheduler],
            allocators: ALLOCATORS.to_vec(),
        }
    }
}

const SWITCH: [(&str, bool); 2] = [("on", true), ("off", false)];
const ORDERS: [(&str, Order); 4] = [
    ("both", Order::Both),
    ("before", Order::Before),
    ("after", Order::After),
    ("integrated", Order::Integrated),
];
const LIVENESS: [(&str, Mode); 4] = [
    ("partition", Mode::Partition),
    ("first-def-exact", Mode::FirstDefExact),
    ("first-def", Mode::FirstDef),
    ("plain", Mode::Plain),
];

fn choose<T: Clone>(what: &str, name: &str, choices: &[(impl AsRef<str>, T)]) -> Result<T, Error> {
    let known = || choices.iter().map(|choice| choice.0.as_ref()).collect::<Vec<_>>().join(", ");
    let found =
        choices.iter().find(|choice| choice.0.as_ref() == name).map(|choice| choice.1.clone());
    found.ok_or_else(|| {
        Error::Usage(format!("`{name}` is not a value of --{what}; the values are {}", known()))
    })
}

fn name_of<T: PartialEq>(value: T, choices: &[(&str, T)]) -> String {
    choices.iter().filter(|choice| choice.1 == value).map(|choice| choice.0).collect()
}

impl Options {
    /// Sets an option from its name and value on the command line, as in `set("order", "after")`.
    pub fn set(&mut self, name: &str, value: &str) -> Result<(), Error> {
        match name {
            "order" => self.order = choose(name, value, &ORDERS)?,
            "scheduler" => {
                let known = Vec::from_iter(self.schedulers.iter().map(|&one| (one.name(), one)));
                self.scheduler = choose(name, value, &known)?;
            }
            "allocator" => {
                let known = Vec::from_iter(self.allocators.iter().map(|&one| (one.name(), one)));
                self.allocator = choose(name, value, &known)?;
            }
            "spill" => {
                self.spill = choose(
                    name,
                    value,
                    &Vec::from_iter(Spill::iter().map(|one| (one.to_string(), one))),
                )?
            }
            "liveness" => self.liveness = choose(name, value, &LIVENESS)?,
            "if-convert" => self.if_convert = choose(name, value, &SWITCH)?,
            "pipeline" => self.pipeline = choose(name, value, &SWITCH)?,
            "global-schedule" => self.global_schedule = choose(name, value, &SWITCH)?,
            "pressure-aware" => self.pressure_aware = choose(name, value, &SWITCH)?,
            "registers" if value == "all" => self.registers.clear(),
            "check" => self.check = choose(name, value, &SWITCH)?,
            "registers" => {
                let limit = value
                    .split_once('=')
                    .and_then(|(file, count)| Some((file.to_owned(), count.parse().ok()?)));
                self.registers.push(limit.ok_or_else(|| {
                    Error::Usage(format!(
                        "--registers takes FILE=N, such as general=16, not `{value}`"
                    ))
                })?);
            }
            _ => return Err(Error::Usage(format!("there is no option `{name}`"))),
        }
        Ok(())
    }

    /// The values of an option that has a fixed list of them, the default first; else none.
    pub fn values(&self, name: &str) -> Vec<String> {
        match name {
            "order" => ORDERS.map(|choice| choice.0.into()).into(),
            "scheduler" => self.schedulers.iter().map(|one| one.name().into()).collect(),
            "allocator" => self.allocators.iter().map(|one| one.name().into()).collect(),
            "spill" => Spill::iter().map(|one| one.to_string()).collect(),
            "liveness" => LIVENESS.map(|choice| choice.0.into()).into(),
            "if-convert" | "pipeline" | "global-schedule" | "pressure-aware" | "check" => {
                SWITCH.map(|choice| choice.0.into()).into()
            }
            _ => Vec::new(),
        }
    }

    /// The names and values that, given to [`Options::set`] in turn, choose this strategy.
    pub fn pairs(&self) -> Vec<(&'static str, String)> {
        let mut pairs = vec![
            ("order", name_of(self.order, &ORDERS)),
            ("scheduler", self.scheduler.name().into()),
            ("allocator", self.allocator.name().into()),
            ("spill", self.spill.to_string()),
            ("liveness", name_of(self.liveness, &LIVENESS)),
            ("if-convert", name_of(self.if_convert, &SWITCH)),
            ("pipeline", name_of(self.pipeline, &SWITCH)),
            ("global-schedule", name_of(self.global_schedule, &SWITCH)),
            ("pressure-aware", name_of(self.pressure_aware, &SWITCH)),
        ];
        pairs.extend(self.registers.is_empty().then(|| ("registers", "all".into())));
        pairs.extend(self.registers.iter().map(|(file, n)| ("registers", format!("{file}={n}"))));
        pairs
    }

    /// The default options with `name=value` pairs applied, separated by spaces.
    pub fn from_pairs(pairs: &str) -> Result<Options, Error> {
        let mut options = Options::default();
        for pair in pairs.split_whitespace() {
            let (name, value) = pair.split_once('=').unwrap_or((pair, ""));
            options.set(name, value)?;
        }
        Ok(options)
    }

    /// What the allocator is asked, given [`Options::limits`].
    pub(crate) fn allocation<'a>(&self, limits: &'a [Option<u32>]) -> vliw_regalloc::Options<'a> {
        let Options { allocator, spill, liveness, order, .. } = *self;
        let changed_blocks =
            if order == Order::Before { ChangedBlocks::Fit } else { ChangedBlocks::Unschedule };
        let own = vliw_regalloc::Options { allocator, spill, liveness, limits, changed_blocks };
        if order == Order::Integrated { own.integrated() } else { own }
    }

    /// For each file of `target`, its limit. `general`, `float` and `predicate` always have meaning.
    pub(crate) fn limits(&self, target: &Target) -> Result<Vec<Option<u32>>, Error> {
        let mut limits = vec![None; target.files.len()];
        for (name, count) in &self.registers {
            let file = target.find_file(name).or_else(|| match name.as_str() {
                "general" => Some(target.general()),
                "predicate" => target.home(vliw_ir::Type::I1),
                _ => None,
            });
            match file {
                Some(file) => limits[vliw_ir::EntityRef::index(file)] = Some(*count),
                // A machine may keep floating values in its general registers.
                None if name == "float" => {}
                None => {
                    return Err(Error::Usage(format!(
                        "`{}` has no register file `{name}`",
                        target.name
                    )));
                }
            }
        }
        Ok(limits)
    }
}
