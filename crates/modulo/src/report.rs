//! What became of each innermost loop, and why.

use std::fmt;
use vliw_ir::{BlockId, Function};

#[derive(Clone, Debug)]
pub struct LoopReport {
    pub header: BlockId,
    /// The first source line of its operations, or 0.
    pub line: u32,
    pub operations: usize,
    /// The bounds on the interval from resources and from recurrences; 0 if it was not analysed.
    pub res_mii: u32,
    pub rec_mii: u32,
    pub bottleneck: Option<Bottleneck>,
    pub outcome: Result<Pipelined, Declined>,
}

/// What sets the larger bound.
#[derive(Clone, Debug, PartialEq)]
pub enum Bottleneck {
    /// So many operations compete for the named units or port.
    Resource { name: String, demand: u32 },
    /// A cycle of dependences: each operation's instruction and source line, the sum of their
    /// latencies, and the trips that it spans.
    Recurrence { operations: Vec<(String, u32)>, latency: u32, distance: u32, through_memory: bool },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Form {
    /// One kernel on rotating registers, staged by the hardware.
    Rotating,
    /// A prologue, so many copies of the kernel, and epilogues.
    Explicit { copies: u32 },
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Pipelined {
    pub ii: u32,
    pub stages: u32,
    /// Whether no schedule of this body has a smaller interval.
    pub proved_minimal: bool,
    pub form: Form,
    pub speculative: bool,
    /// Rotating registers in all files, without stage predicates.
    pub rotating: u32,
    /// The most values live at once in those files, each rounded up to its rotation step.
    pub max_live: u32,
    /// By how many rotation steps the worst file exceeds its own most live values.
    pub excess: u32,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Declined {
    SwitchedOff,
    Call {
        line: u32,
    },
    Branches {
        blocks: usize,
    },
    Shape,
    TooLarge {
        most: usize,
    },
    /// The estimated cycles for the expected trips, without and with pipelining.
    NoGain {
        trips: u32,
        plain: u32,
        pipelined: u32,
    },
    Registers {
        file: String,
        need: u32,
        have: u32,
    },
    NoSchedule,
}

impl LoopReport {
    pub(crate) fn new(function: &Function, blocks: &[BlockId]) -> LoopReport {
        let ops = || blocks.iter().flat_map(|&block| &function.blocks[block].ops);
        let back_edge = ops().filter(|op| op.edges.iter().any(|edge| edge.block == blocks[0]));
        let lines = back_edge.chain(ops()).map(|op| op.line);
        let line = lines.into_iter().find(|&line| line > 0).unwrap_or(0);
        LoopReport {
            header: blocks[0],
            line,
            operations: ops().count() - 1,
            res_mii: 0,
            rec_mii: 0,
            bottleneck: None,
            outcome: Err(Declined::Shape),
        }
    }
}

impl Declined {
    /// What the user could change, if anything.
    pub fn advice(&self) -> Option<&'static str> {
        Some(match self {
            Declined::SwitchedOff => "use --pipeline on",
            Declined::Call { .. } => {
                "make the callee small and static so that it is inlined, or move the call out"
            }
            Declined::Branches { .. } => {
                "shorten the arms, avoid a switch, or move rare cases to another loop"
            }
            Declined::Shape => "give the loop one test at its end",
            Declined::TooLarge { .. } => "split the loop, or do not unroll it by hand",
            Declined::Registers { .. } => "allow more registers, or split the loop",
            Declined::NoGain { .. } | Declined::NoSchedule => return None,
        })
    }
}

impl fmt::Display for Declined {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Declined::SwitchedOff => write!(f, "pipelining is off"),
            Declined::Call { line } => write!(f, "it makes a call, at line {line}"),
            Declined::Branches { blocks } => write!(f, "if-conversion left it as {blocks} blocks"),
            Declined::Shape => write!(f, "it does not end in one conditional back edge"),
            Declined::TooLarge { most } => write!(f, "it has more than {most} operations"),
            Declined::NoGain { trips, plain, pipelined } => {
                write!(
                    f,
                    "it is no slower as it is: about {plain} cycles for {trips} trips, against {pipelined} or more pipelined"
                )
            }
            Declined::Registers { file, need, have } => {
                write!(f, "it would need {need} {file} registers, and has {have}")
            }
            Declined::NoSchedule => write!(f, "no schedule was found that beats the plain loop"),
        }
    }
}

impl fmt::Display for Bottleneck {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Bottleneck::Resource { name, demand } => write!(f, "{demand} uses of {name}"),
            Bottleneck::Recurrence { operations, latency, distance, through_memory } => {
                let steps: Vec<String> = operations
                    .iter()
                    .map(
                        |(name, line)| {
                            if *line > 0 { format!("{name} (line {line})") } else { name.clone() }
                        },
                    )
                    .collect();
                write!(
                    f,
                    "a recurrence of {latency} cycles over {distance} trip(s): {}",
                    steps.join(" -> ")
                )?;
                f.write_str(if *through_memory {
                    "; it runs through memory, so `restrict` may break it"
                } else {
                    ""
                })
            }
        }
    }
}
