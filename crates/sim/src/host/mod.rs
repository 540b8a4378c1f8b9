//! The C library functions that the host performs for a program. They see only the program's
//! memory and its three standard streams, never a file, a clock or the environment of the host.

mod arguments;
mod format;
mod heap;
mod math;
mod numbers;
mod stdio;

pub use arguments::{HostArgs, variadic_slot};

use crate::memory::Memory;
use crate::{Cause, Fault, Location, Outcome};
use vliw_ir::Type;
use vliw_ir::eval::Datum;

/// The state of the library.
pub struct Host {
    pointer: Type,
    /// The address of `errno`, if the program has it.
    errno: Option<u64>,
    heap: heap::Heap,
    streams: stdio::Streams,
}

/// How a host function ends.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Reply {
    /// Sign-extended to 64 bits. A function without a result gives 0.
    Integer(i64),
    Float(Datum),
    /// The program is over.
    Exit(i64),
}

#[derive(Clone, Copy)]
pub struct HostFunction(Body);

type Body = fn(&mut Call) -> Answer;
type Answer = Result<Reply, Cause>;

impl HostFunction {
    pub fn named(name: &str) -> Option<HostFunction> {
        let tables = [process, heap::find, stdio::find, format::find, numbers::find, math::find];
        tables.iter().find_map(|find| find(name)).map(HostFunction)
    }
}

impl Host {
    pub(crate) fn new(pointer: Type, stdin: Vec<u8>, errno: Option<u64>) -> Host {
        Host { pointer, errno, heap: heap::Heap::default(), streams: stdio::Streams::new(stdin) }
    }

    pub fn call(
        &mut self,
        function: HostFunction,
        memory: &mut Memory,
        args: &mut dyn HostArgs,
    ) -> Result<Reply, Cause> {
        function.0(&mut Call { host: self, memory, args })
    }

    /// Ends a run that reached its end.
    pub fn outcome(self, result: i64, steps: u64) -> Outcome {
        Outcome { result, steps, stdout: self.streams.stdout, stderr: self.streams.stderr }
    }

    /// Ends a run that did not.
    pub fn fault(self, cause: Cause, location: Location) -> Fault {
        let (stdout, stderr) = (self.streams.stdout, self.streams.stderr);
        Fault { cause, location: Some(Box::new(location)), stdout, stderr }
    }
}

/// A call in progress.
struct Call<'a> {
    host: &'a mut Host,
    memory: &'a mut Memory,
    args: &'a mut dyn HostArgs,
}

impl Call<'_> {
    fn next(&mut self, ty: Type) -> Result<u64, Cause> {
        Ok(self.args.next(ty, self.memory)? & ty.mask())
    }

    /// The next argument, a pointer or a size.
    fn word(&mut self) -> Result<u64, Cause> {
        self.next(self.host.pointer)
    }

    fn int(&mut self) -> Result<i32, Cause> {
        Ok(self.next(Type::I32)? as i32)
    }

    fn string(&mut self) -> Result<Vec<u8>, Cause> {
        let address = self.word()?;
        Ok(self.memory.string(address)?.to_vec())
    }

    fn set_errno(&mut self, code: Errno) -> Result<(), Cause> {
        self.host.errno.map_or(Ok(()), |errno| self.memory.store(errno, 4, 1, code as u64))
    }
}

#[derive(Clone, Copy)]
enum Errno {
    NoEntry = 2,
    NoMemory = 12,
    Range = 34,
}

fn integer(number: impl Into<i128>) -> Answer {
    Ok(Reply::Integer(number.into() as i64))
}

fn process(name: &str) -> Option<Body> {
    Some(match name {
        "exit" | "_exit" | "_Exit" => |call| Ok(Reply::Exit(call.int()?.into())),
        "abort" => |_| Err(Cause::Abort),
        "__assert_fail" => {
            |call| Err(Cause::Assertion(String::from_utf8_lossy(&call.string()?).into_owned()))
        }
        "getenv" | "clock" => |_| integer(0),
        "time" => |call| match call.word()? {
            0 => integer(0),
            result => call.memory.store(result, call.host.pointer.bytes(), 1, 0).and(integer(0)),
        },
        _ => return None,
    })
}
