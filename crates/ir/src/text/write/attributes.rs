//! Prints `{name value, ...}` lists.

use super::Speller;
use super::operation::real;
use crate::text::{implied_access, natural_alignment};
use crate::{Affine, Block, Frame, Op, Region};
use std::fmt::Display;

#[derive(Default)]
pub struct Attributes(Vec<String>);

impl Attributes {
    pub fn word(&mut self, name: &str, present: bool) {
        self.0.extend(present.then(|| name.to_owned()));
    }

    pub fn optional(&mut self, name: &str, value: Option<impl Display>) {
        self.0.extend(value.map(|value| format!("{name} {value}")));
    }

    pub fn changed<T: Display + PartialEq>(&mut self, name: &str, value: T, usual: T) {
        self.optional(name, (value != usual).then_some(value));
    }

    pub fn text(&self) -> String {
        if self.0.is_empty() { String::new() } else { format!(" {{{}}}", self.0.join(", ")) }
    }

    pub(super) fn access(&mut self, op: &Op, speller: Speller) {
        let Some(access) = op.access else { return };
        let implied = implied_access(op).map(|access| access.bytes);
        self.optional("bytes", (implied != Some(access.bytes)).then_some(access.bytes));
        self.changed("align", access.align, natural_alignment(access.bytes));
        self.word("volatile", access.volatile);
        self.word("safe", access.safe);
        self.optional("region", region(access.region, speller));
        self.changed("alias", access.alias_type, 0);
        self.optional("field", access.field.map(|(record, offset)| format!("{record} {offset}")));
        self.changed("test", access.test, 0);
        self.changed("group", access.group, 0);
        self.changed("apart", access.apart, 0);
        self.changed("least_stride", access.least_stride, 0);
        let affine = access.affine.map(|Affine { base, offset, stride }| match stride {
            Some(stride) => format!("{base} {offset} {stride}"),
            None => format!("{base} {offset}"),
        });
        self.optional("affine", affine);
    }
}

fn region(region: Region, speller: Speller) -> Option<String> {
    Some(match region {
        Region::Unknown => return None,
        Region::Parameter => "parameter".to_owned(),
        Region::Global(symbol) => speller.symbol(symbol),
        Region::Escaped(object) => format!("escaped {object}"),
        Region::Private(object) => format!("private {object}"),
        Region::Constant => "constant".to_owned(),
        Region::Spill => "spill".to_owned(),
    })
}

pub fn of_block(block: &Block) -> String {
    let mut list = Attributes::default();
    list.changed("frequency", real(block.frequency), real(1.0));
    let rotates = |rotates: bool| if rotates { " rotates" } else { "" };
    list.optional("kernel", block.kernel.map(|k| format!("{}{}", k.stages, rotates(k.rotates))));
    list.optional("pipelined_from", block.pipelined_from);
    list.text()
}

pub fn of_frame(frame: &Frame) -> String {
    let mut list = Attributes::default();
    list.changed("stack_used", frame.stack_used, 0);
    list.changed("stack_size", frame.stack_size, 0);
    list.changed("locals", frame.locals, 0);
    list.changed("outgoing", frame.outgoing, 0);
    let rotating = Vec::from_iter(frame.rotating.iter().map(u32::to_string));
    list.changed("rotating", rotating.join(" "), String::new());
    list.text()
}
