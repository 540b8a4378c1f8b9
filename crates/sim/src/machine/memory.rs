//! Loads and stores: alignment, the stack pointer, and values that are more than their bits.

use super::{Checked, JUNK, Machine, broken};
use crate::Cause;
use rustc_hash::FxHashMap;
use vliw_ir::Type;
use vliw_ir::eval::{Datum, Kind};
use vliw_target::Order;

/// A whole floating register in memory: its bits, then its exponent and its kind.
const WHOLE_REGISTER: u64 = 16;
const KINDS: [Kind; 6] =
    [Kind::Bits, Kind::F32, Kind::F64, Kind::F80, Kind::Undefined, Kind::Deferred];

#[derive(Default)]
pub struct DataMemory {
    /// Where operands are read first: the address, size and bits of the open cycle's stores.
    stores: Vec<(u64, u32, u64)>,
    /// What speculative stores of junk have left. An entry counts while its word holds [`JUNK`].
    tags: FxHashMap<u64, Datum>,
}

fn alignment(ty: Type) -> u64 {
    ty.bytes().next_power_of_two().into()
}

impl Machine<'_> {
    #[inline]
    pub(super) fn load(&self, address: Datum, ty: Type, speculative: bool) -> Checked<Datum> {
        if !speculative {
            return self.fetch(self.data_address(address)?, ty);
        }
        let is_live = |&at: &u64| address.is_defined() && !self.defer_loads && !self.is_freed(at);
        let at = Some(address.bits & self.target.word.mask()).filter(is_live);
        let Some((at, Ok(datum))) = at.map(|at| (at, self.fetch(at, ty))) else {
            return Ok(Datum::DEFERRED);
        };
        let is_junk = ty.bits() >= 32 && datum.bits == JUNK & ty.mask();
        Ok(if is_junk { self.memory.tags.get(&at).copied().unwrap_or(datum) } else { datum })
    }

    #[inline]
    fn fetch(&self, address: u64, ty: Type) -> Checked<Datum> {
        let memory = &self.process.memory;
        if ty != Type::F80 {
            return Ok(Datum::typed(ty, memory.load(address, ty.bytes(), alignment(ty))?));
        }
        let (bits, rest) =
            (memory.load(address, 8, WHOLE_REGISTER)?, memory.load(address + 8, 8, 8)?);
        let kind = KINDS.get((rest >> 16) as usize).copied().unwrap_or_default();
        Ok(Datum { bits, high: rest as u16, kind })
    }

    #[inline]
    pub(super) fn store(
        &mut self,
        address: Datum,
        datum: Datum,
        ty: Type,
        speculative: bool,
    ) -> Checked<()> {
        let address = self.data_address(address)?;
        if !address.is_multiple_of(alignment(ty)) {
            return Err(Cause::Misaligned { address, align: alignment(ty) }.into());
        }
        if ty == Type::F80 {
            self.put(address, 8, datum.bits)?;
            return self.put(address + 8, 8, u64::from(datum.high) | (datum.kind as u64) << 16);
        }
        if datum.is_defined() {
            return self.put(address, ty.bytes(), datum.to_bits(ty));
        }
        if speculative {
            self.memory.tags.insert(address, datum);
        } else if self.target.speculation.is_some() {
            // A register that was never written may hold a deferred fault.
            Cause::unless_defined(datum, "the stored value")?;
        }
        self.put(address, ty.bytes(), JUNK)
    }

    #[inline]
    fn put(&mut self, address: u64, bytes: u32, bits: u64) -> Checked<()> {
        let memory = &mut self.process.memory;
        if self.target.issue.order == Order::BySlot {
            return Ok(memory.store(address, bytes, 1, bits)?);
        }
        // A bad address is found now, so that the fault names this operation.
        memory.bytes_mut(address, bytes.into())?;
        self.memory.stores.push((address, bytes, bits));
        Ok(())
    }

    #[inline]
    pub(super) fn complete_stores(&mut self) -> Checked<()> {
        for &(address, bytes, bits) in &self.memory.stores {
            self.process.memory.store(address, bytes, 1, bits)?;
        }
        self.memory.stores.clear();
        Ok(())
    }

    #[inline]
    fn data_address(&self, address: Datum) -> Checked<u64> {
        let address = Cause::unless_defined(address, "the address")? & self.target.word.mask();
        if self.is_freed(address) {
            return broken(format!("address {address:#x} is below the stack pointer"));
        }
        Ok(address)
    }

    #[inline]
    fn is_freed(&self, address: u64) -> bool {
        address >= self.process.memory.stack_floor() && address < self.stack_pointer()
    }

    pub(super) fn stack_pointer(&self) -> u64 {
        let register = || self.registers.peek(self.place(self.target.convention.stack_pointer));
        self.allocated_stack.unwrap_or_else(|| register().map_or(0, |datum| datum.bits))
    }
}
