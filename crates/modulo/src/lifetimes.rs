//! When each variable of a scheduled loop holds a register, in its own iteration's time.

use crate::body::{Body, Var};
use crate::schedule::Schedule;
use vliw_ir::SecondaryMap;
use vliw_target::{Order, Target};

/// The cycles `start..end`. Another variable may be written in cycle `end`.
#[derive(Clone, Copy, Debug, Default)]
pub struct Lifetime {
    pub start: u32,
    pub end: u32,
    /// The last cycle in which an operand names it.
    pub last_named: u32,
    /// As `end`, if the next to be written in its register is its own next instance.
    pub own_end: u32,
}

/// The lifetimes from operands alone. With `shares_cycles`, a register may be written in the cycle
/// of its last read, which needs a machine that reads first and code that is not read in order.
pub fn lifetimes(
    target: &Target,
    body: &Body,
    schedule: &Schedule,
    shares_cycles: bool,
) -> SecondaryMap<Var, Lifetime> {
    let mut all = SecondaryMap::<Var, Lifetime>::with_default(Lifetime {
        start: u32::MAX,
        ..Lifetime::default()
    });
    let mut first_writers = SecondaryMap::<Var, usize>::new();
    for (at, (op, &time)) in body.ops.iter().zip(&schedule.times).enumerate() {
        for (index, instance) in op
            .results
            .iter()
            .enumerate()
            .filter_map(|(index, &result)| Some((index, body.instance(result)?)))
        {
            let (life, class) = (&mut all[instance.var], target.producer_class(op, index));
            let in_flight = if target.issue.classes[class].interlocked {
                1
            } else {
                target.issue.longest_latency(class)
            };
            if time < life.start {
                (life.start, first_writers[instance.var]) = (time, at);
            }
            (life.end, life.last_named) =
                (life.end.max(time + in_flight), life.last_named.max(time));
            life.own_end = life.end;
        }
    }
    let after_read = u32::from(!shares_cycles || target.issue.order == Order::BySlot);
    for (at, (op, &time)) in body.ops.iter().zip(&schedule.times).enumerate() {
        for instance in op.uses().filter_map(|name| body.instance(name)) {
            let (life, time) = (&mut all[instance.var], time + schedule.ii * instance.distance);
            let by_next_writer =
                time == life.start + schedule.ii && at == first_writers[instance.var];
            life.own_end = life.own_end.max(time + if by_next_writer { 0 } else { after_read });
            life.end = life.end.max(time + after_read);
            life.last_named = life.last_named.max(time);
        }
    }
    all
}

/// The most of `lifetimes` that overlap in any row.
pub fn max_live(lifetimes: impl Iterator<Item = Lifetime>, ii: u32) -> u32 {
    let mut rows = vec![0; ii as usize];
    for Lifetime { start, end, .. } in lifetimes {
        let laps = (end - start) / ii;
        rows.iter_mut().for_each(|count| *count += laps);
        (start + laps * ii..end).for_each(|time| rows[(time % ii) as usize] += 1);
    }
    rows.into_iter().max().unwrap_or(0)
}
