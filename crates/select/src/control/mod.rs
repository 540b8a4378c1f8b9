//! Turns generic jumps, calls and returns into the machine's, and prepares those that need it.
//!
//! Prepared registers are assigned here and never spilled. Every prepare stands right before the
//! transfer or loop entry that needs it, and the scheduler moves it up.

mod pins;

use pins::Pins;
use smallvec::SmallVec;
use vliw_cfg::Cfg;
use vliw_ir::{BlockId, Function, InstrId, Op, Opcode, Operand, Reg, SecondaryMap};
use vliw_target::{RegSet, Role, Target};

struct Lowering<'a> {
    function: &'a mut Function,
    target: &'a Target,
    cfg: Cfg,
    pins: Pins,
    /// Prepared registers that a block expects its predecessor to have set.
    inherited: SecondaryMap<BlockId, RegSet>,
    /// Prepared registers that each block's transfers have taken so far.
    used: SecondaryMap<BlockId, RegSet>,
    is_done: SecondaryMap<BlockId, bool>,
    /// The register taken last, so that neighbouring prepares do not wait for each other.
    last: Option<Reg>,
}

pub fn lower_control(function: &mut Function, target: &Target) {
    let mut follower = SecondaryMap::<BlockId, Option<BlockId>>::new();
    function.layout.windows(2).for_each(|pair| follower[pair[0]] = Some(pair[1]));
    if target.negates_guards() {
        function
            .layout
            .clone()
            .into_iter()
            .for_each(|block| invert(function, block, follower[block]));
    }
    let cfg = Cfg::new(function);
    let pins = Pins::new(function, target, &cfg, &follower);
    let mut lowering = Lowering {
        function,
        target,
        cfg,
        pins,
        inherited: SecondaryMap::new(),
        used: SecondaryMap::new(),
        is_done: SecondaryMap::new(),
        last: None,
    };
    for block in lowering.function.layout.clone() {
        lowering.block(block, follower[block]);
    }
}

/// Makes `if p goto next; goto far` fall through.
fn invert(function: &mut Function, block: BlockId, follower: Option<BlockId>) {
    let [.., first, last] = &mut function.blocks[block].ops[..] else { return };
    let are_jumps = [&first, &last]
        .iter()
        .all(|op| op.opcode == Opcode::Jump && op.args.is_empty() && op.place.is_none());
    if let Some(guard) = first.guard.filter(|_| are_jumps && Some(first.edges[0].block) == follower)
    {
        first.guard = Some(!guard);
        std::mem::swap(&mut first.edges[0].block, &mut last.edges[0].block);
        first.edges[0].probability = first.edges[0].probability.map(|chance| 1.0 - chance);
    }
}

/// Whether `op`, in a block that `follower` follows, needs no instruction.
fn falls_through(op: &Op, follower: Option<BlockId>) -> bool {
    op.opcode == Opcode::Jump && op.guard.is_none() && Some(op.edges[0].block) == follower
}

/// The registers that the first operand of an instruction may be.
fn allowed(target: &Target, id: InstrId, of_result: bool) -> RegSet {
    let instr = &target.instrs[id];
    let spec = if of_result { &instr.results[0] } else { &instr.args[0] };
    let file = spec.file.expect("this operand is a register");
    spec.among.unwrap_or(target.files[file].allocatable)
}

impl Lowering<'_> {
    fn block(&mut self, block: BlockId, follower: Option<BlockId>) {
        let ops = std::mem::take(&mut self.function.blocks[block].ops);
        let mut lowered = Vec::with_capacity(ops.len() + 2);
        // The cycles since the block's start or last call, if only dependences mattered.
        let (mut elapsed, mut after_call) = (Elapsed::default(), false);
        for mut op in ops {
            elapsed.step(self.target, &op);
            let entered =
                op.edges.first().map_or(&[][..], |edge| self.pins.on_entry(block, edge.block));
            for (reg, label) in SmallVec::<[_; 4]>::from(entered) {
                self.used[block].insert(reg);
                lowered.push(self.prepare(reg, Some(Operand::Label(label)), op.line));
            }
            let role = self.target.role(&op).filter(|_| !falls_through(&op, follower));
            if let Some(role) = role.filter(|&role| role.transfers_control() || role == Role::Trap)
            {
                let early = self.early_place(block).filter(|_| !after_call);
                lowered.extend(self.transfer(block, &mut op, role, elapsed.cycles, early));
                if role == Role::Call {
                    (elapsed, after_call) = (Elapsed::default(), true);
                }
            }
            lowered.push(op);
        }
        let body = &mut self.function.blocks[block];
        body.ops = lowered;
        if !body.is_scheduled() {
            body.unschedule();
        }
        self.is_done[block] = true;
    }

    /// The one predecessor, if prepares for `block` can go there.
    fn early_place(&self, block: BlockId) -> Option<BlockId> {
        let &[only] = self.cfg.predecessors(block) else { return None };
        let (before, body) = (&self.function.blocks[only], &self.function.blocks[block]);
        let edges = before
            .ops
            .iter()
            .flat_map(|op| op.edges.iter().map(move |edge| (edge.block, op.edges.len())));
        let is_single = edges.filter(|edge| edge.0 == block).map(|edge| edge.1).sum::<usize>() == 1;
        let is_plain = before.pipelined_from.is_none() && body.pipelined_from.is_none();
        (self.is_done[only] && is_single && is_plain && before.frequency <= 4.0 * body.frequency)
            .then_some(only)
    }

    /// Gives `op` its instruction, and returns a prepare that must stand before it.
    fn transfer(
        &mut self,
        block: BlockId,
        op: &mut Op,
        role: Role,
        elapsed: u32,
        early: Option<BlockId>,
    ) -> Option<Op> {
        let destination = match op.opcode {
            Opcode::Jump => Some(Operand::Label(op.edges[0].block)),
            Opcode::Return | Opcode::Trap => None,
            _ => Some(op.args.remove(0)),
        };
        let is_computed = destination.is_some_and(|destination| destination.value().is_some());
        let direct = self.target.role_form(role, false).filter(|_| !is_computed);
        let through = self.target.role_form(role, true);
        let pinned = match destination {
            Some(Operand::Label(label)) => self.pins.holding(block, label),
            _ => None,
        };
        let ahead = elapsed + if early.is_some() { 3 } else { 0 };
        let (id, operand, prepare) = match (direct, through, pinned) {
            (_, Some(id), Some(reg)) => {
                (id, Some(self.target.register(self.function, reg).into()), None)
            }
            (Some(id), ..) if through.is_none() || self.prefers_direct(op, id, ahead) => {
                (id, destination, None)
            }
            (_, through, _) => {
                let id = through.expect("the description has one of the two forms");
                let (operand, prepare) =
                    self.prepared(block, op, id, destination, early.filter(|_| !is_computed));
                (id, Some(operand), prepare)
            }
        };
        let named = self.target.role_op(self.function, id, &[], operand.as_slice());
        op.opcode = named.opcode;
        op.args.insert_many(0, named.args);
        prepare
    }

    /// Whether a direct transfer's penalty is likely to cost less than waiting for a prepare.
    fn prefers_direct(&self, op: &Op, direct: InstrId, ahead: u32) -> bool {
        let penalty = self.target.issue.classes[self.target.instrs[direct].class].taken_penalty;
        let chance =
            op.edges.first().and_then(|edge| edge.probability).filter(|_| op.guard.is_some());
        let wait = self.target.prepare_latency().saturating_sub(ahead) as f32 + 0.3;
        let cannot_prepare = self.target.role_form(Role::Prepare, false).is_none();
        cannot_prepare || op.place.is_some() || penalty as f32 * chance.unwrap_or(1.0) <= wait
    }

    /// The register for a transfer, and its prepare unless that went to the predecessor `early`.
    fn prepared(
        &mut self,
        block: BlockId,
        op: &Op,
        id: InstrId,
        destination: Option<Operand>,
        early: Option<BlockId>,
    ) -> (Operand, Option<Op>) {
        let Some(instr) = self.preparer(destination) else {
            // The machine jumps through an ordinary register.
            return (destination.expect("a return through a register has its prepare"), None);
        };
        let pinned = op.edges.iter().fold(self.pins.held_in(block), |held, edge| {
            held | self.pins.held_on(block, edge.block)
        });
        // Nothing follows a return, so a loop's pins are of no more use.
        let pinned = if op.opcode == Opcode::Return { RegSet::default() } else { pinned };
        let free = (allowed(self.target, id, false) & allowed(self.target, instr, true)) - pinned;
        let handed_down = early.and_then(|before| {
            let at = self.function.blocks[before]
                .ops
                .iter()
                .position(|op| op.edges.iter().any(|edge| edge.block == block))?;
            let jump = self.function.blocks[before].ops[at]
                .args
                .iter()
                .filter_map(|arg| self.function.values[arg.value()?].reg);
            let busy = self.inherited[before]
                | self.inherited[block]
                | self.pins.held_in(before)
                | jump.collect();
            Some((before, at, self.next_of(free - busy - self.used[block])?))
        });
        let reg = handed_down
            .map(|found| found.2)
            .or_else(|| self.next_of(free))
            .expect("pins leave a register for other transfers");
        self.last = Some(reg);
        self.used[block].insert(reg);
        let prepare = self.prepare(reg, destination, op.line);
        let operand = prepare.result().into();
        let Some((before, at, _)) = handed_down else { return (operand, Some(prepare)) };
        self.inherited[block].insert(reg);
        self.function.blocks[before].ops.insert(at, prepare);
        (operand, None)
    }

    fn next_of(&self, free: RegSet) -> Option<Reg> {
        free.iter().find(|&reg| Some(reg) > self.last).or(free.iter().next())
    }

    fn preparer(&self, destination: Option<Operand>) -> Option<InstrId> {
        match destination {
            Some(destination) => {
                self.target.role_form(Role::Prepare, destination.value().is_some())
            }
            None => self.target.with_role(Role::PrepareReturn),
        }
    }

    fn prepare(&mut self, reg: Reg, destination: Option<Operand>, line: u32) -> Op {
        let id = self.preparer(destination).expect("the caller saw that the machine has it");
        let register = self.target.register(self.function, reg);
        Op { line, ..self.target.role_op(self.function, id, &[register], destination.as_slice()) }
    }
}

/// The earliest cycle of the latest operation so far.
#[derive(Default)]
struct Elapsed {
    cycles: u32,
    count: u32,
    ready: rustc_hash::FxHashMap<vliw_ir::Value, u32>,
}

impl Elapsed {
    fn step(&mut self, target: &Target, op: &Op) {
        if target.prepare_latency() <= self.cycles {
            return;
        }
        let start =
            op.uses().filter_map(|value| self.ready.get(&value)).max().copied().unwrap_or(0);
        let latency = target.issue.classes[target.class(op)].latency;
        self.ready.extend(op.results.iter().map(|&result| (result, start + latency)));
        self.count += 1;
        self.cycles = self.cycles.max(start).max(self.count / target.issue.width());
    }
}
