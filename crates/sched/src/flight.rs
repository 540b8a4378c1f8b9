//! Results that are still on their way when control leaves a block.

use rustc_hash::FxHashMap;
use vliw_ir::{BlockId, Edge, Function, Op, Value};
use vliw_target::{ClassId, Role, Target};

/// An edge that brings at least this share of a block's entries is worth waiting for.
const LIKELY: f32 = 0.3;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Flight {
    pub value: Value,
    pub class: ClassId,
    pub cluster: Option<u8>,
    /// The cycle of its issue, counted from the start of the block at hand.
    pub issued: i64,
    /// How often control comes the way that it is in flight.
    pub frequency: f32,
}

pub fn cycle_of(op: &Op) -> i64 {
    op.cycle().into()
}

/// The cycle after an exit, in which its target starts.
pub fn end_of(op: &Op) -> i64 {
    cycle_of(op) + i64::from(op.place.is_some_and(|place| place.slot.is_some()))
}

/// The chance that control, having reached `op`, leaves by `edge`.
pub fn chance(op: &Op, edge: &Edge) -> f32 {
    let is_conditional = op.guard.is_some() || op.edges.len() > 1 || !op.results.is_empty();
    edge.probability.filter(|_| is_conditional).unwrap_or(1.0)
}

pub fn cluster_of(target: &Target, op: &Op) -> Option<u8> {
    let place = op.place?;
    target.issue.units[target.issue.unit(place.format, place.slot?)].cluster
}

impl Flight {
    pub fn is_likely(&self, function: &Function, block: BlockId) -> bool {
        self.frequency >= LIKELY * function.blocks[block].frequency
    }

    pub fn has_landed(&self, target: &Target, cycle: i64) -> bool {
        self.issued + i64::from(target.issue.longest_latency(self.class)) <= cycle
    }

    /// The first cycle in which `op` may issue in `cluster`, as far as this result goes.
    pub fn ready_for(
        &self,
        function: &Function,
        target: &Target,
        op: &Op,
        cluster: Option<u8>,
    ) -> u32 {
        let reads = target.reads(op).filter(|read| read.0 == self.value);
        let reads = reads.map(|read| {
            vliw_deps::data_latency(function, target, self.class, op, read)
                .between(self.cluster, cluster)
        });
        let writes = op.results.iter().enumerate().filter(|(_, result)| **result == self.value);
        let writes = writes.map(|(index, _)| {
            vliw_deps::output_latency(target, self.class, target.producer_class(op, index))
                .near
                .into()
        });
        let leaves = !target.issue.classes[self.class].interlocked
            && matches!(target.role(op), Some(Role::Call | Role::Return));
        let drained = leaves.then(|| target.issue.longest_latency(self.class).saturating_sub(1));
        reads
            .chain(writes)
            .chain(drained)
            .max()
            .map_or(0, |latency| (self.issued + i64::from(latency)).max(0) as u32)
    }
}

/// Updates `flights` for the issue of one wide instruction.
pub fn launch(
    function: &Function,
    target: &Target,
    wide: &[Op],
    frequency: f32,
    flights: &mut Vec<Flight>,
) {
    let early = i64::from(target.issue.most_delay_slots);
    for op in wide {
        let issued = cycle_of(op);
        let is_replaced = |flight: &Flight| {
            op.guard.is_none()
                && op.results.contains(&flight.value)
                && target.role(op) != Some(Role::Check)
        };
        flights.retain(|flight| {
            !flight.has_landed(target, issued - early)
                && !is_replaced(flight)
                && target.role(op) != Some(Role::Call)
        });
        for (index, &value) in op
            .results
            .iter()
            .enumerate()
            .filter(|(_, value)| !target.is_constant(function, **value))
        {
            flights.push(Flight {
                value,
                class: target.producer_class(op, index),
                cluster: cluster_of(target, op),
                issued,
                frequency,
            });
        }
    }
}

/// By how many cycles the latest of `arriving` misses its first reader in `ops`.
pub fn lateness(function: &Function, target: &Target, ops: &[Op], arriving: &[Flight]) -> u32 {
    let late = |flight: &Flight| {
        let early = ops.iter().take_while(|op| !flight.has_landed(target, cycle_of(op)));
        early
            .map(|op| {
                i64::from(flight.ready_for(function, target, op, cluster_of(target, op)))
                    - cycle_of(op)
            })
            .max()
    };
    arriving.iter().filter_map(late).max().unwrap_or(0).max(0) as u32
}

/// What is in flight at the start of each block, from the blocks that have departed. The map
/// is sparse, since one is also made for each single loop.
#[derive(Default)]
pub struct Flights(FxHashMap<BlockId, Vec<Flight>>);

impl Flights {
    pub fn arriving(&self, block: BlockId) -> &[Flight] {
        self.0.get(&block).map_or(&[], Vec::as_slice)
    }

    /// Follows a scheduled block to its exits. Returns the targets that learnt something.
    pub fn depart(&mut self, function: &Function, target: &Target, block: BlockId) -> Vec<BlockId> {
        let arriving = self.arriving(block).to_vec();
        self.depart_with(function, target, block, &arriving, |_| true)
    }

    /// As [`Flights::depart`], given what arrives, and only to the targets that are `wanted`.
    pub fn depart_with(
        &mut self,
        function: &Function,
        target: &Target,
        block: BlockId,
        arriving: &[Flight],
        wanted: impl Fn(BlockId) -> bool,
    ) -> Vec<BlockId> {
        let mut changed = Vec::new();
        let mut reached = function.blocks[block].frequency;
        departures(function, target, block, arriving, |op, flights| {
            let mut taken = 0.0;
            for edge in &op.edges {
                let frequency = reached * chance(op, edge);
                taken += frequency;
                if wanted(edge.block)
                    && flights.iter().fold(false, |any, flight| {
                        any | merge(
                            self.0.entry(edge.block).or_default(),
                            Flight { frequency: frequency.min(flight.frequency), ..*flight },
                        )
                    })
                {
                    changed.push(edge.block);
                }
            }
            reached = (reached - taken).max(0.0);
        });
        changed
    }
}

/// Calls `visit` for each exit with what is in flight there, timed from the start of its target.
pub fn departures(
    function: &Function,
    target: &Target,
    block: BlockId,
    arriving: &[Flight],
    mut visit: impl FnMut(&Op, &[Flight]),
) {
    let body = &function.blocks[block];
    let rotates = body.kernel.is_some_and(|kernel| kernel.rotates);
    let mut flights = if rotates { Vec::new() } else { arriving.to_vec() };
    let mut issued = Vec::new();
    for wide in body.wide_instructions() {
        launch(function, target, wide, body.frequency, &mut flights);
        issued
            .extend(flights.iter().filter(|flight| rotates && flight.issued == cycle_of(&wide[0])));
        // A kernel's own latencies were settled when it was scheduled.
        for op in wide
            .iter()
            .filter(|op| op.edges.first().is_some_and(|edge| !rotates || edge.block != block))
        {
            let next = end_of(op);
            let leaving =
                if rotates { rotated(function, target, &issued, next) } else { flights.clone() };
            let retimed =
                leaving.into_iter().map(|flight| Flight { issued: flight.issued - next, ..flight });
            visit(op, &retimed.filter(|flight| !flight.has_landed(target, 0)).collect::<Vec<_>>());
        }
    }
}

/// The results of a kernel's last passes, under the names that they have after the loop.
fn rotated(function: &Function, target: &Target, last_pass: &[Flight], ii: i64) -> Vec<Flight> {
    let mut flights = Vec::new();
    for flight in last_pass {
        let reg = function.values[flight.value].reg;
        let ring = reg.and_then(|reg| target.files[target.registers[reg].file].rotation.as_ref());
        let Some((ring, index)) = ring.and_then(|ring| {
            Some((ring, ring.registers.iter().position(|&own| Some(own) == reg)?))
        }) else {
            flights.push(*flight);
            continue;
        };
        // Even under a name that nothing uses, such a result must land before a call or return.
        flights.extend((!target.issue.classes[flight.class].interlocked).then_some(*flight));
        let names = ring.registers[index..].iter().step_by(ring.step as usize).skip(1);
        let passes = (0..)
            .map(|back| Flight { issued: flight.issued - back * ii, ..*flight })
            .take_while(|flight| !flight.has_landed(target, ii));
        flights.extend(passes.zip(names).filter_map(|(flight, &name)| {
            Some(Flight { value: function.find_register(name)?, ..flight })
        }));
    }
    flights
}

/// Adds `flight` unless one that is as late and as frequent is known. Returns whether it did.
fn merge(flights: &mut Vec<Flight>, flight: Flight) -> bool {
    let covers = |a: &Flight, b: &Flight| {
        (a.value, a.class, a.cluster) == (b.value, b.class, b.cluster)
            && a.issued >= b.issued
            && a.frequency >= b.frequency
    };
    if flights.iter().any(|known| covers(known, &flight)) {
        return false;
    }
    flights.retain(|known| !covers(&flight, known));
    flights.push(flight);
    true
}
