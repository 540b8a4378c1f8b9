//! Strength reduction of addresses, shaped by the addressing modes of the target.
//!
//! Every access keeps its address; only the way in which it is computed changes.

use super::Context;
use super::counted::counter;
use super::expand::{Expander, Next, Site};
use rustc_hash::FxHashMap;
use vliw_ir::{BlockId, Op, Opcode, Operand, Value};
use vliw_loops::{Atom, Induction, LoopId, Polynomial, View};

/// A block that runs on fewer of its loop's trips than this keeps its addresses.
const OFTEN: f32 = 0.45;
/// Beyond this many pointers, a loop is long enough for its accesses to take turns at one.
const MOST_POINTERS: usize = 14;

#[derive(Clone)]
enum Mode {
    /// The access has a pointer, which it leaves at the address of its next user.
    Walk { chain: usize, link: Polynomial, is_last: bool },
    /// An invariant base plus an index that all accesses with the same step share.
    Indexed,
    /// A constant offset from a pointer that all accesses with the same base share.
    Shared,
}

/// An access whose address moves evenly.
struct Stream {
    position: usize,
    induction: Induction,
    mode: Mode,
}

/// A pointer that advances with each of its accesses.
struct Chain {
    param: Value,
    first: Operand,
    current: Value,
}

struct Shaper<'a, 'b> {
    expander: &'a mut Expander<'b>,
    context: &'a Context<'a>,
    /// How many more registers each loop may spend on addresses.
    budgets: FxHashMap<LoopId, usize>,
    chains: Vec<Chain>,
}

pub fn shape_addresses(expander: &mut Expander, context: &Context) {
    let mut budgets = FxHashMap::default();
    let (function, loops) = (&*expander.function, &expander.evolution.loops);
    for &block in loops.order() {
        if let Some(id) = loops.loop_of(block) {
            // An address that advances by itself needs no index beside it, so more of them fit.
            let step = Operand::int(context.target.word, context.target.word.bytes().into());
            let advances =
                context.target.has_post_increment(Opcode::Load, context.target.word, step);
            let budget = budgets
                .entry(id)
                .or_insert(context.general_registers() / if advances { 2 } else { 3 });
            if function.blocks[block].ops.iter().any(|op| op.opcode == Opcode::Call) {
                *budget = 0;
            }
        }
    }
    let order = loops.order().to_vec();
    let mut shaper = Shaper { expander, context, budgets, chains: Vec::new() };
    order.into_iter().for_each(|block| shaper.shape(block));
}

impl Shaper<'_, '_> {
    fn shape(&mut self, block: BlockId) {
        let Expander { function, evolution, .. } = &mut *self.expander;
        let is_often = |&id: &LoopId| {
            let header = &function.blocks[evolution.loops.header(id)];
            function.blocks[block].frequency >= OFTEN * header.frequency
        };
        let level = evolution
            .loops
            .loop_of(block)
            .filter(|&id| evolution.preheader(id).is_some() && self.budgets[&id] > 0)
            .filter(is_often);
        let accesses =
            function.blocks[block].ops.iter().enumerate().filter(|(_, op)| op.access.is_some());
        let is_indexed = |op: &Op| {
            evolution
                .definitions
                .get(op.args[0])
                .is_some_and(|def| def.opcode == Some(Opcode::Add) && def.args[1].bits().is_none())
        };
        if level.is_none() && !accesses.clone().any(|(_, op)| is_indexed(op)) {
            return;
        }
        let forms: Vec<_> =
            accesses.map(|(n, op)| (n, evolution.form(op.args[0], View::Low, block))).collect();
        let streams = level.map_or(Vec::new(), |id| self.plan(block, id, &forms));
        let (mut streams, mut forms) =
            (streams.into_iter().peekable(), forms.into_iter().peekable());
        let (mut site, mut earlier) = (Site::new(block), FxHashMap::default());
        self.chains.clear();
        let ops = self.expander.function.blocks[block].ops.clone();
        for (position, mut op) in ops.into_iter().enumerate() {
            site.line = op.line;
            let form = forms.next_if(|(n, _)| *n == position);
            if let Some((stream, id)) =
                streams.next_if(|stream| stream.position == position).zip(level)
            {
                self.follow(&mut site, id, op, stream);
                continue;
            }
            if let Some((_, form)) = form.filter(|_| op.access.is_some_and(|access| !access.safe)) {
                let address = level.and_then(|id| self.gather(&mut site, id, &form));
                let address = address.or_else(|| self.beside(&mut site, &op, &form, &mut earlier));
                op.args[0] = address.unwrap_or(op.args[0]);
            }
            site.ops.push(op);
        }
        self.expander.function.blocks[block].ops = site.ops;
    }

    fn spend(&mut self, id: LoopId, registers: usize) -> bool {
        let budget = self.budgets.entry(id).or_default();
        budget.checked_sub(registers).map(|left| *budget = left).is_some()
    }

    /// Chooses a mode for each access that moves evenly, as far as registers last.
    fn plan(&mut self, block: BlockId, id: LoopId, forms: &[(usize, Polynomial)]) -> Vec<Stream> {
        let Expander { function, evolution, .. } = &mut *self.expander;
        let ops = &function.blocks[block].ops;
        let moving = forms.iter().filter_map(|&(position, ref form)| {
            let (induction, irregular) = evolution.split(form, id);
            let is_safe = ops[position].access.is_some_and(|access| access.safe);
            let is_even = irregular.is_zero() && !induction.step.is_zero() && !is_safe;
            is_even.then_some(Stream { position, induction, mode: Mode::Shared })
        });
        let mut streams: Vec<Stream> = moving.collect();
        let bases = distinct(
            streams.iter().map(|s| (s.induction.start.without_constant(), &s.induction.step)),
        );
        let room = self.budgets[&id].min(MOST_POINTERS);
        if !self.spend(id, bases) {
            return Vec::new();
        }
        if counter(self.expander.function, block).is_some() {
            self.plan_chains(block, &mut streams, room);
        }
        self.plan_indices(block, &mut streams, room);
        streams
    }

    fn plan_chains(&self, block: BlockId, streams: &mut [Stream], room: usize) {
        let (target, function) = (self.context.target, &*self.expander.function);
        let ops = &function.blocks[block].ops;
        let advances = |op: &Op, step: &Polynomial| {
            let step = step.as_constant().map_or(Value::default().into(), |n| self.expander.int(n));
            op.guard.is_none() && target.has_post_increment(op.opcode, op.ty, step)
        };
        let has_offset =
            |op: &Op| target.has_offset(op.opcode, op.ty, self.expander.int(op.ty.bytes().into()));
        let longest = streams.len().div_ceil(room.max(1));
        let mut chains: Vec<Vec<usize>> = Vec::new();
        for (index, stream) in streams.iter().enumerate() {
            let (op, own) = (&ops[stream.position], &stream.induction);
            let is_sibling = |other: &Stream| {
                other.induction.step == own.step && other.induction.start.is_parallel(&own.start)
            };
            if has_offset(op) && streams.iter().filter(|other| is_sibling(other)).nth(1).is_some() {
                continue;
            }
            let joins = |chain: &&mut Vec<usize>| {
                let (first, last) = (&streams[chain[0]], &streams[chain[chain.len() - 1]]);
                chain.len() < longest
                    && is_sibling(last)
                    && ops[last.position].opcode == op.opcode
                    && own.start != last.induction.start
                    && advances(&ops[last.position], &(&own.start - &last.induction.start))
                    && advances(op, &(&(&first.induction.start + &own.step) - &own.start))
            };
            let has_room = chains.len() < 2 * room;
            match chains.iter_mut().rfind(joins) {
                Some(chain) => chain.push(index),
                None if advances(op, &own.step) && has_room => chains.push(vec![index]),
                None => {}
            }
        }
        for (chain, members) in chains.iter().enumerate() {
            let first = &streams[members[0]].induction;
            let lap = &first.start + &first.step;
            for (n, &member) in members.iter().enumerate() {
                let next = members.get(n + 1).map_or(&lap, |&next| &streams[next].induction.start);
                let link = next - &streams[member].induction.start;
                streams[member].mode = Mode::Walk { chain, link, is_last: n + 1 == members.len() };
            }
        }
    }

    /// An index pays when it saves stepping several pointers.
    fn plan_indices(&self, block: BlockId, streams: &mut [Stream], room: usize) {
        let ops = &self.expander.function.blocks[block].ops;
        let mut classes = FxHashMap::<Polynomial, Vec<&mut Stream>>::default();
        let addresses = distinct(streams.iter().map(|stream| &stream.induction));
        for stream in streams.iter_mut().filter(|stream| matches!(stream.mode, Mode::Shared)) {
            let op = &ops[stream.position];
            if addresses <= room
                && self.context.target.has_offset(op.opcode, op.ty, Value::default().into())
            {
                classes.entry(stream.induction.step.clone()).or_default().push(stream);
            }
        }
        for class in classes.into_values() {
            let is_counted = counter(self.expander.function, block).is_some();
            if (!is_counted && class.len() <= 2)
                || distinct(class.iter().map(|stream| stream.induction.start.without_constant()))
                    > 1
            {
                class.into_iter().for_each(|stream| stream.mode = Mode::Indexed);
            }
        }
    }

    fn follow(&mut self, site: &mut Site, id: LoopId, mut op: Op, stream: Stream) {
        let Stream { induction, mode, .. } = stream;
        let Mode::Walk { chain, link, is_last } = mode else {
            op.args[0] =
                self.offset_from_variable(site, id, induction, matches!(mode, Mode::Indexed));
            return site.ops.push(op);
        };
        let (expander, word) = (&mut *self.expander, self.context.target.word);
        if chain == self.chains.len() {
            let (param, first) =
                (expander.function.new_value(word), expander.value_before(id, &induction.start));
            self.chains.push(Chain { param, first, current: param });
        }
        let (chain, link) = (&mut self.chains[chain], expander.value_before(id, &link));
        op.args[0] = chain.current.into();
        site.ops.push(op);
        chain.current = expander.emit(site, Opcode::Add, word, &[chain.current.into(), link]);
        if is_last {
            expander.add_param(id, chain.param, chain.first, Next::Given(chain.current.into()));
        }
    }

    fn offset_from_variable(
        &mut self,
        site: &mut Site,
        id: LoopId,
        own: Induction,
        indexed: bool,
    ) -> Operand {
        let expander = &mut *self.expander;
        let suits = |start: &Polynomial| {
            start.is_parallel(&own.start) || (indexed && start.as_constant().is_some())
        };
        let mut variables = expander.variables(id).iter();
        let known = match indexed {
            true => variables
                .filter(|(v, _)| v.step == own.step && suits(&v.start))
                .min_by_key(|(v, _)| v.start.terms().len()),
            false => variables.rfind(|(v, _)| v.step == own.step && suits(&v.start)),
        };
        let (start, variable) =
            known.map(|(v, param)| (v.start.clone(), *param)).unwrap_or_else(|| {
                let start = if indexed { Polynomial::default() } else { own.start.clone() };
                (start.clone(), expander.variable(id, &Induction { start, step: own.step.clone() }))
            });
        let base = expander.value_before(id, &(&own.start - &start));
        expander.binary(site, Opcode::Add, base, variable.into())
    }

    /// An address with one irregular index becomes that index, scaled, plus all the rest.
    fn gather(&mut self, site: &mut Site, id: LoopId, form: &Polynomial) -> Option<Operand> {
        let evolution = &mut self.expander.evolution;
        let (even, irregular) = evolution.split(form, id);
        let [term] = irregular.terms() else { return None };
        let (&Atom::Leaf { operand, .. }, 1) =
            (evolution.atom(term.factors[0]), term.factors.len())
        else {
            return None;
        };
        let is_plain = evolution.definitions.get(operand).is_some_and(|def| !def.guarded)
            && u64::try_from(term.coefficient).is_ok_and(u64::is_power_of_two);
        let gains = !even.step.is_zero() || self.expander.as_operand(&even.start).is_none();
        (is_plain && gains && self.spend(id, 1)).then(|| self.expander.value(site, form))
    }

    /// An address that lies a constant away from an earlier one of the block is found from that.
    fn beside(
        &mut self,
        site: &mut Site,
        op: &Op,
        form: &Polynomial,
        earlier: &mut FxHashMap<Polynomial, (Operand, i64)>,
    ) -> Option<Operand> {
        let def = self
            .expander
            .evolution
            .definitions
            .get(op.args[0])
            .filter(|def| def.block == site.block)?;
        let is_sum = def.opcode == Some(Opcode::Add);
        let offset = def.args[1].signed().filter(|_| is_sum);
        let Some(&(base, constant)) = earlier.get(&form.without_constant()) else {
            let base = offset.map_or((op.args[0], form.constant), |n| {
                (def.args[0], form.constant.wrapping_sub(n))
            });
            earlier.extend(op.guard.is_none().then(|| (form.without_constant(), base)));
            return None;
        };
        let is_shared = offset.is_some() && def.args[0] == base;
        let gap = self.expander.int(form.constant.wrapping_sub(constant));
        (is_sum && !is_shared).then(|| self.expander.binary(site, Opcode::Add, base, gap))
    }
}

fn distinct<T: Eq + std::hash::Hash>(items: impl Iterator<Item = T>) -> usize {
    items.collect::<rustc_hash::FxHashSet<_>>().len()
}
