//! Counts the live values of each file while a block is scheduled from the top.
//!
//! A limit that the source order already breaks would only keep the block in that order, and spill
//! code would come all the same. So it is raised to what that order needs, within reason.

use crate::Problem;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;
use vliw_deps::Node;
use vliw_ir::{EntityRef, Value};

/// A limit grows by at most this many times itself.
const MOST_RAISE: i64 = 2;

#[derive(Clone, Copy, Default)]
struct Variable {
    file: usize,
    /// Operations that have still to read it; one more if it leaves the block.
    readers: u32,
    is_live: bool,
}

#[derive(Clone)]
pub struct Pressure {
    /// For each file, how many more values may become live. It can be negative.
    room: Vec<i64>,
    variables: Vec<Variable>,
    /// For each operation, the variables that it reads and those that it writes.
    touched: Vec<[SmallVec<[u32; 4]>; 2]>,
}

impl Pressure {
    /// `None` if the block cannot reach a limit.
    pub fn new(problem: &Problem<'_>) -> Option<Pressure> {
        let Problem { function, liveness, ops, .. } = *problem;
        let file = |value: Value| {
            function.values[value]
                .file
                .filter(|_| function.values[value].reg.is_none())
                .map(EntityRef::index)
        };
        let mut room: Vec<i64> =
            problem.pressure_limits.iter().map(|&limit| limit.into()).collect();
        if room.is_empty() {
            return None;
        }
        let live_in = liveness.live_in(problem.block);
        live_in.iter().filter_map(|&value| file(value)).for_each(|file| room[file] -= 1);
        let mut at_worst = room.clone();
        ops.iter()
            .flat_map(|op| &op.results)
            .filter_map(|&value| file(value))
            .for_each(|file| at_worst[file] -= 1);
        if at_worst.iter().all(|&room| room >= 0) {
            return None;
        }
        let (mut numbers, mut variables) = (FxHashMap::<Value, u32>::default(), Vec::new());
        let mut number = |value: Value| {
            let file = file(value)?;
            Some(*numbers.entry(value).or_insert_with(|| {
                variables.push(Variable {
                    file,
                    readers: 0,
                    is_live: live_in.binary_search(&value).is_ok(),
                });
                variables.len() as u32 - 1
            }))
        };
        let mut distinct = |values: &mut dyn Iterator<Item = Value>| {
            let mut list: SmallVec<[u32; 4]> = values.filter_map(&mut number).collect();
            list.sort_unstable();
            list.dedup();
            list
        };
        let touched: Vec<_> = ops
            .iter()
            .map(|op| [distinct(&mut op.uses()), distinct(&mut op.results.iter().copied())])
            .collect();
        touched
            .iter()
            .flat_map(|[read, _]| read)
            .for_each(|&index| variables[index as usize].readers += 1);
        for edge in ops.iter().rev().take(2).flat_map(|op| &op.edges).take(4) {
            let leaving =
                liveness.live_in(edge.block).iter().filter_map(|value| numbers.get(value));
            leaving.for_each(|&index| variables[index as usize].readers += 1);
        }
        // What a loop does not name is spilled round it, at no cost to a trip.
        if ops.iter().flat_map(|op| &op.edges).any(|edge| edge.block == problem.block) {
            let idle = live_in.iter().filter(|value| !numbers.contains_key(value));
            idle.filter_map(|&value| file(value)).for_each(|file| room[file] += 1);
        }
        let mut pressure = Pressure { room, variables, touched };
        pressure.raise(problem.pressure_limits);
        Some(pressure)
    }

    fn raise(&mut self, limits: &[u32]) {
        let (mut trial, mut least) = (self.clone(), self.room.clone());
        for node in (0..self.touched.len()).map(Node::new) {
            trial.issue(node);
            least.iter_mut().zip(&trial.room).for_each(|(least, &room)| *least = room.min(*least));
        }
        for ((room, least), &limit) in self.room.iter_mut().zip(least).zip(limits) {
            *room += (-least).clamp(0, MOST_RAISE * i64::from(limit));
        }
    }

    pub fn would_exceed(&self, node: Node) -> bool {
        let [read, written] = self.touched[node.index()]
            .each_ref()
            .map(|list| list.iter().map(|&index| self.variables[index as usize]));
        written.clone().filter(|new| !new.is_live).any(|new| {
            let born =
                written.clone().filter(|other| !other.is_live && other.file == new.file).count();
            let freed = read.clone().filter(|old| old.readers == 1 && old.file == new.file).count();
            born > freed && (born - freed) as i64 > self.room[new.file]
        })
    }

    pub fn issue(&mut self, node: Node) {
        let [read, written] = &self.touched[node.index()];
        for &index in read {
            self.variables[index as usize].readers -= 1;
        }
        for &index in read.iter().chain(written) {
            let variable = &mut self.variables[index as usize];
            let is_live = variable.readers > 0;
            self.room[variable.file] += i64::from(variable.is_live) - i64::from(is_live);
            variable.is_live = is_live;
        }
    }
}
