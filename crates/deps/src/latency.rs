//! The cycles that each kind of dependence takes on a machine.

use vliw_ir::{Function, Op, Value};
use vliw_target::{ClassId, Order, Role, Target, Use};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Latency {
    /// Within one cluster.
    pub near: u16,
    /// From one cluster to another.
    pub far: u16,
}

impl Latency {
    pub const fn of(cycles: u32) -> Latency {
        Latency { near: cycles as u16, far: cycles as u16 }
    }

    /// The latency between operations in these clusters.
    #[inline]
    pub fn between(self, from: Option<u8>, to: Option<u8>) -> u32 {
        (if from.zip(to).is_some_and(|(a, b)| a != b) { self.far } else { self.near }).into()
    }
}

/// From a result of class `producer` to operand `value` of `consumer`.
///
/// A transfer only hands on the registers that it reads unnamed, and does not wait for them.
pub fn data_latency(
    function: &Function,
    target: &Target,
    producer: ClassId,
    consumer: &Op,
    (value, used_as): (Value, Use),
) -> Latency {
    if matches!(target.role(consumer), Some(Role::Jump | Role::Call | Role::Return))
        && used_as != Use::Guard
    {
        let is_destination = consumer.args[0] == value.into()
            && target
                .instr(consumer)
                .map_or(function.values[value].reg.is_none(), |instr| !instr.args.is_empty());
        let state = target.window.as_ref().and_then(|window| window.state);
        let is_linkage = function.values[value]
            .reg
            .is_some_and(|reg| [target.convention.link, state].contains(&Some(reg)));
        if !is_destination && !is_linkage {
            return Latency::of(0);
        }
    }
    let class = target.class(consumer);
    // A transfer with delay slots is placed where it takes effect, and reads that much earlier.
    let early = target.issue.classes[class].delay_slots;
    let latency =
        |crosses: bool| (target.issue.latency(producer, class, used_as, crosses) + early) as u16;
    Latency { near: latency(false), far: latency(true) }
}

/// Between two writes of one register, so that the second is the one that stays.
pub fn output_latency(target: &Target, first: ClassId, second: ClassId) -> Latency {
    let issue = &target.issue;
    let overtaken = issue.longest_latency(first).saturating_sub(issue.classes[second].latency);
    Latency::of(1 + if issue.classes[first].interlocked { 0 } else { overtaken })
}

/// Between two accesses that may overlap.
pub fn memory_latency(target: &Target) -> Latency {
    Latency::of((target.issue.order == Order::ReadsFirst).into())
}
