//! Edge counts from a run, which replace the static guesses of how often each branch is taken.
//!
//! Counts are taken on the program as given, before any pass, so one profile serves every set of
//! options and every machine of the same word size. Trip counts follow from the back edges' counts.

use crate::Error;
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;
use vliw_ir::{BlockId, Function, Module, SecondaryMap, SourceError};
use vliw_sim::RunOptions;

const VERSION: u32 = 1;
/// Counted for and against every edge, so that none is taken to be certain.
const DOUBT: f32 = 0.05;

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Profile {
    version: u32,
    functions: BTreeMap<String, Counts>,
    /// Where it was read from.
    #[serde(skip)]
    file: String,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
struct Counts {
    /// A CRC-32 of the function's operations and edges.
    shape: u32,
    calls: u64,
    /// How often each edge was taken, in the order of the text.
    edges: Vec<u64>,
}

fn shape(function: &Function) -> u32 {
    let mut positions = SecondaryMap::<BlockId, u32>::new();
    (0..).zip(&function.layout).for_each(|(position, &block)| positions[block] = position);
    let mut hasher = crc32fast::Hasher::new();
    for op in function.ops() {
        hasher.update(op.opcode.name().as_bytes());
        op.edges.iter().for_each(|edge| hasher.update(&positions[edge.block].to_le_bytes()));
    }
    hasher.finalize()
}

impl Profile {
    /// Interprets `program` and counts.
    pub fn record(program: &Module, run: &RunOptions) -> Result<Profile, Error> {
        let mut linked = program.clone();
        vliw_ir::link_runtime(&mut linked, &[]);
        let counted = vliw_sim::count_edges(&linked, run)?;
        let entry = |(function, counted): (&Function, vliw_sim::EdgeCounts)| {
            (
                program.name(function.symbol).to_owned(),
                Counts { shape: shape(function), calls: counted.calls, edges: counted.edges },
            )
        };
        Ok(Profile {
            version: VERSION,
            functions: program.functions.iter().zip(counted).map(entry).collect(),
            file: "the profile".into(),
        })
    }

    pub fn to_json(&self) -> String {
        serde_json::json!(self).to_string() + "\n"
    }

    pub fn from_json(text: &str, file: &str) -> Result<Profile, Error> {
        let read = serde_json::from_str(text.trim_start_matches('\u{feff}'));
        let profile: Profile = read.map_err(|cause| {
            SourceError::new(file, cause.line() as u32, format!("this is not a profile: {cause}"))
        })?;
        if profile.version > VERSION {
            return Err(SourceError::new(
                file,
                1,
                format!(
                    "this profile has version {}, and this vliw reads up to {VERSION}",
                    profile.version
                ),
            )
            .into());
        }
        Ok(Profile { file: file.to_owned(), ..profile })
    }

    /// Sets the probabilities of the program's edges, unless the profile is of another program.
    pub fn apply(&self, program: &mut Module) -> Result<(), Error> {
        for function in &mut program.functions {
            let name = &program.symbols[function.symbol].name;
            let edges = function.ops().map(|op| op.edges.len()).sum::<usize>();
            let cause = match self.functions.get(name) {
                Some(counts) if counts.shape == shape(function) && counts.edges.len() == edges => {
                    counts.apply(function);
                    continue;
                }
                Some(_) => "has changed since",
                None => "did not exist when",
            };
            let message = format!(
                "the profile is stale: `{name}` {cause} it was recorded; record it again with --profile-out"
            );
            return Err(SourceError::new(&self.file, 1, message).into());
        }
        Ok(())
    }
}

impl Counts {
    fn apply(&self, function: &mut Function) {
        let mut entries = SecondaryMap::<BlockId, u64>::new();
        entries[function.entry()] = self.calls;
        let edges = function.ops().flat_map(|op| &op.edges);
        edges.zip(&self.edges).for_each(|(edge, &count)| {
            entries[edge.block] = entries[edge.block].saturating_add(count)
        });
        let mut counts = self.edges.iter().copied();
        for &block in &function.layout {
            let mut reached = entries[block];
            for op in &mut function.blocks[block].ops {
                let (ways, total) = (op.edges.len() + usize::from(op.guard.is_some()), reached);
                for (edge, count) in op.edges.iter_mut().zip(&mut counts) {
                    let chance =
                        (count.min(total) as f32 + DOUBT) / (total as f32 + DOUBT * ways as f32);
                    edge.probability = (total > 0).then_some(chance).or(edge.probability);
                    reached = reached.saturating_sub(count);
                }
            }
        }
    }
}
