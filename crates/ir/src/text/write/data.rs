//! Prints globals.

use super::{Speller, quoted, with_offset};
use crate::{Global, Type};

const ITEMS_PER_LINE: usize = 8;
const STRING_LENGTH: usize = 64;

impl Speller<'_> {
    pub(super) fn global(self, global: &Global, pointer: Type) -> String {
        let width = match u64::from(global.align.clamp(1, 8)) {
            width if global.size.is_multiple_of(width) && !is_text(&global.bytes) => width,
            _ => 1,
        };
        let kind = if global.constant { "const" } else { "global" };
        let (linkage, name) = (self.linkage(global.symbol), self.symbol(global.symbol));
        let mut text = format!("{linkage}{kind} {name}: i{}[{}]", width * 8, global.size / width);
        if u64::from(global.align) != width {
            text += &format!(" align {}", global.align);
        }
        let items = self.initialiser(global, width as usize, pointer.bytes() as usize);
        for (index, line) in items.chunks(ITEMS_PER_LINE).enumerate() {
            text += if index == 0 { " = " } else { ",\n    " };
            text += &line.join(", ");
        }
        text + "\n"
    }

    fn initialiser(self, global: &Global, width: usize, pointer_size: usize) -> Vec<String> {
        let (mut items, mut position) = (Vec::new(), 0);
        let known = |start: usize, end: usize| {
            global.bytes.get(start..end.min(global.bytes.len())).unwrap_or_default()
        };
        for relocation in &global.relocations {
            let offset = relocation.offset as usize;
            let bytes = known(position, offset);
            push_bytes(&mut items, bytes, width);
            if position + bytes.len() < offset {
                items.push(format!("zero {}", offset - position - bytes.len()));
            }
            items.push(with_offset(&self.symbol(relocation.symbol), relocation.addend));
            position = offset + pointer_size;
        }
        push_bytes(&mut items, known(position, usize::MAX), width);
        items
    }
}

fn is_text(bytes: &[u8]) -> bool {
    let is_printable = |byte: &u8| byte.is_ascii_graphic() || byte.is_ascii_whitespace();
    bytes.len() > 1 && bytes[..bytes.len() - 1].iter().all(is_printable)
}

fn push_bytes(items: &mut Vec<String>, bytes: &[u8], width: usize) {
    if width == 1 && is_text(bytes) {
        return items.extend(bytes.chunks(STRING_LENGTH).map(quoted));
    }
    items.extend(bytes.chunks(width).map(|chunk| {
        let ty = Type::Int(8 * chunk.len() as u8);
        let bits = chunk.iter().rfold(0, |bits, &byte| bits << 8 | u64::from(byte));
        let number = super::operation::constant(ty, bits);
        if chunk.len() == width { number } else { format!("{number}:{ty}") }
    }));
}
