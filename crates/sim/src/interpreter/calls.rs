//! Calls and returns, on an explicit stack. Missing arguments and results are undefined, and spare
//! ones are dropped.

use super::decode::{Code, Detail, Step};
use super::execute::Executor;
use super::{Callee, Frame, Machine};
use crate::Cause;
use crate::host::{HostArgs, HostFunction, Reply, variadic_slot};
use crate::memory::Memory;
use vliw_ir::eval::Datum;
use vliw_ir::{EntityRef, Opcode, Type};

/// The stack that a call takes besides its slots, which bounds the depth of any recursion.
const LINKAGE_SIZE: u64 = 64;

impl<'a, 'm: 'a> Machine<'a, 'm> {
    /// Runs the entry function, whose arguments have been passed, and returns the program's result.
    pub(super) fn run(&mut self, step_limit: u64) -> Result<i64, Cause> {
        self.frame = self.enter(self.frame)?;
        loop {
            let executor = Executor {
                registers: &mut self.registers[self.frame.base..],
                memory: &mut self.process.memory,
                scratch: &mut self.passed,
                pointer: self.program.module.pointer,
            };
            let step = executor.run(&mut self.frame, &mut self.steps_left)?;
            let step = step.ok_or(Cause::StepLimit(step_limit))?;
            let detail = &self.frame.code.details[step.detail as usize];
            let registers = &self.registers[self.frame.base..];
            self.passed.clear();
            self.passed.extend(detail.args.iter().map(|&(arg, _)| registers[arg as usize]));
            let end =
                if step.opcode == Opcode::Call { self.call(step, detail) } else { self.leave() };
            if let Some(result) = end? {
                return Ok(result);
            }
        }
    }

    /// Returns the program's result if the call ends it.
    fn call(&mut self, step: &Step, detail: &Detail) -> Result<Option<i64>, Cause> {
        let (program, caller) = (self.program, self.frame);
        let address = self.registers[caller.base + step.args[0] as usize];
        let address = Cause::unless_defined(address, "the callee")? & program.module.pointer.mask();
        let symbol = program.symbol_near(address).filter(|&near| program.address(near) == address);
        let code = match symbol.map(|symbol| &program.callees[symbol.index()]) {
            Some(Callee::Defined(function, code)) => {
                code.get_or_init(|| Code::new(function, &self.process.addresses))
            }
            Some(&Callee::Host(function)) => return self.call_host(function, detail),
            _ => return Err(Cause::NotAFunction(address)),
        };
        let base = caller.base + caller.code.initial.len();
        let mut frame = Frame { code, next: 0, base, stack: caller.stack, variadic: 0 };
        if let Some(named) = detail.named_args.filter(|_| code.function.variadic) {
            frame.stack = self.push_variadic(detail, named)?;
            frame.variadic = frame.stack;
        }
        self.frame = self.enter(frame)?;
        self.callers.push(caller);
        Ok(None)
    }

    /// The address of `size` bytes of stack below `top`.
    fn reserve(&self, top: u64, size: u64, align: u64) -> Result<u64, Cause> {
        let address = top.saturating_sub(size) & !(align - 1);
        if address < self.process.memory.stack_floor() {
            Err(Cause::StackOverflow)
        } else {
            Ok(address)
        }
    }

    /// Stores the arguments after the named ones, and returns their address.
    fn push_variadic(&mut self, detail: &Detail, named: usize) -> Result<u64, Cause> {
        let (args, pointer) = (&detail.args[named..], self.program.module.pointer);
        let start = self.reserve(self.frame.stack, 16 * args.len() as u64, 16)?;
        let mut cursor = start;
        for (&(_, ty), datum) in args.iter().zip(&self.passed[named..]) {
            let address = variadic_slot(&mut cursor, ty, pointer);
            let size = (cursor - address).min(8) as u32;
            self.process.memory.store(address, size, 1, datum.to_bits(ty))?;
        }
        Ok(start)
    }

    /// Gives `frame` its slots and registers.
    fn enter(&mut self, frame: Frame<'a>) -> Result<Frame<'a>, Cause> {
        let code = frame.code;
        let size = code.frame_size.saturating_add(LINKAGE_SIZE);
        let stack = self.reserve(frame.stack, size, code.frame_align)?;
        if (frame.base * size_of::<Datum>()) as u64 > self.process.memory.limit() {
            return Err(Cause::StackOverflow);
        }
        self.registers.truncate(frame.base);
        self.registers.extend_from_slice(&code.initial);
        let registers = &mut self.registers[frame.base..];
        for &(register, offset) in &code.slots {
            registers[register as usize] = Datum::bits(stack + offset);
        }
        for (&param, &datum) in code.params.iter().zip(&self.passed) {
            registers[param as usize] = datum;
        }
        frame.code.calls.set(frame.code.calls.get() + 1);
        Ok(Frame { stack, ..frame })
    }

    /// Returns the program's result if the entry function is left.
    fn leave(&mut self) -> Result<Option<i64>, Cause> {
        let Some(caller) = self.callers.pop() else {
            let first = self.frame.code.function.result_types.first().zip(self.passed.first());
            let Some((&ty, &datum)) = first else { return Ok(Some(0)) };
            Cause::unless_defined(datum, "the result")?;
            return Ok(Some(ty.signed(datum.to_bits(ty))));
        };
        self.frame = caller;
        self.receive(&caller.code.details[caller.code.steps[caller.next - 1].detail as usize]);
        Ok(None)
    }

    fn receive(&mut self, call: &Detail) {
        for (index, &result) in call.results.iter().enumerate() {
            let datum = self.passed.get(index).copied().unwrap_or(Datum::UNDEFINED);
            self.registers[self.frame.base + result as usize] = datum;
        }
    }

    fn call_host(&mut self, function: HostFunction, call: &Detail) -> Result<Option<i64>, Cause> {
        let mut args = Passed { data: &self.passed, unmarked: false, call };
        let result = match self.process.host.call(function, &mut self.process.memory, &mut args)? {
            Reply::Integer(number) => Datum::bits(number as u64),
            Reply::Float(datum) => datum,
            Reply::Exit(result) => return Ok(Some(result)),
        };
        self.passed.clear();
        self.passed.push(result);
        self.receive(call);
        Ok(None)
    }
}

/// The arguments that a host function has yet to read.
struct Passed<'a> {
    data: &'a [Datum],
    /// Whether they match a `...` that the call lacks, so that a machine would misplace them.
    unmarked: bool,
    call: &'a Detail,
}

impl HostArgs for Passed<'_> {
    fn next(&mut self, ty: Type, _: &Memory) -> Result<u64, Cause> {
        let misuse = |message: &str| Err(Cause::Misuse(message.to_owned()));
        match self.data.split_off_first() {
            None => misuse("the call has too few arguments"),
            Some(_) if self.unmarked => {
                misuse("the call needs `...` before its variable arguments")
            }
            Some(&datum) => Cause::unless_defined(datum, "an argument").map(|_| datum.to_bits(ty)),
        }
    }

    fn begin_variadic(&mut self) {
        self.unmarked = self.call.named_args.is_none();
    }
}
