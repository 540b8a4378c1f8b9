//! The sizes and alignments that a `target datalayout` string states.

use crate::syntax::{Result, fail};
use std::collections::BTreeMap;
use vliw_ir::Type;

pub struct DataLayout {
    pub pointer: Type,
    /// Alignments in bytes, by width in bits.
    integers: BTreeMap<u32, u64>,
    floats: BTreeMap<u32, u64>,
}

impl Default for DataLayout {
    /// 64-bit pointers and natural alignment.
    fn default() -> Self {
        let integers = [(8, 1), (16, 2), (32, 4), (64, 8)].into();
        DataLayout { pointer: Type::I64, integers, floats: BTreeMap::new() }
    }
}

impl DataLayout {
    pub fn parse(text: &str) -> Result<DataLayout> {
        let mut layout = DataLayout::default();
        // What LLVM assumes when the string does not say.
        layout.integers.insert(64, 4);
        for item in text.split('-') {
            let mut fields = item.get(1..).unwrap_or("").split(':').map(|n| n.parse::<u32>().ok());
            let (first, second) = (fields.next().flatten(), fields.next().flatten());
            let bytes = |bits: u32| u64::from(bits / 8).next_power_of_two();
            match (item.chars().next(), first, second) {
                (Some('E'), ..) => fail!(
                    "big-endian modules are not supported; compile for a little-endian triple"
                ),
                (Some('p'), None | Some(0), Some(bits)) => match bits {
                    32 | 64 => layout.pointer = Type::Int(bits as u8),
                    _ => fail!("{bits}-bit pointers are not supported, only 32 and 64 bits"),
                },
                (Some('i'), Some(bits), Some(align)) => {
                    layout.integers.insert(bits, bytes(align));
                }
                (Some('f'), Some(bits), Some(align)) => {
                    layout.floats.insert(bits, bytes(align));
                }
                _ => {}
            }
        }
        Ok(layout)
    }

    /// That of the next wider integer listed, or else of the widest.
    pub fn integer_align(&self, bits: u32) -> u64 {
        let entry = self.integers.range(bits..).next().or(self.integers.last_key_value());
        entry.map_or(1, |(_, &align)| align)
    }

    pub fn float_align(&self, bits: u32) -> u64 {
        self.floats.get(&bits).copied().unwrap_or(u64::from(bits / 8).next_power_of_two())
    }
}
