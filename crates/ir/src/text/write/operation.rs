//! Prints one operation.

use super::attributes::Attributes;
use super::function::FunctionPrinter;
use super::{commas, with_offset};
use crate::text::{implied_operand_type, is_typeless};
use crate::{Edge, EntityRef, Flags, Op, Opcode, Operand, Type};

/// Integers beyond this are more likely to be bit patterns.
const LARGEST_DECIMAL: u64 = 1 << 32;

pub fn constant(ty: Type, bits: u64) -> String {
    let (single, double) = (f32::from_bits(bits as u32), f64::from_bits(bits));
    match ty {
        Type::I1 => (bits != 0).to_string(),
        Type::Int(_) if ty.signed(bits).unsigned_abs() > LARGEST_DECIMAL => format!("{bits:#x}"),
        Type::Int(_) => ty.signed(bits).to_string(),
        Type::F32 if !single.is_nan() => format!("{single:?}"),
        Type::F64 | Type::F80 if !double.is_nan() => format!("{double:?}"),
        _ => format!("bits({bits:#x})"),
    }
}

impl FunctionPrinter<'_> {
    pub(super) fn op(&mut self, op: &Op) -> String {
        let mut text = String::new();
        let is_goto = op.opcode == Opcode::Jump && op.args.is_empty() && op.edges.len() == 1;
        if let Some(guard) = op.guard {
            let (not, colon) =
                (if guard.negated { "!" } else { "" }, if is_goto { "" } else { ":" });
            text += &format!("if {not}{}{colon} ", self.value(guard.value));
        }
        let implied = op.opcode.arity().map(|_| op.opcode.result_type(op.ty));
        for (index, &result) in op.results.iter().enumerate() {
            text += &self.definition(result, implied.filter(|_| index == 0));
            text += if index + 1 == op.results.len() { " = " } else { ", " };
        }
        match is_goto {
            true => text += &format!("goto {}", self.edge(&op.edges[0])),
            false => text += &(self.mnemonic(op) + &self.operands(op)),
        }
        text + &self.attributes(op).text()
    }

    fn is_pointer_add(&self, op: &Op) -> bool {
        op.opcode == Opcode::Add
            && op.ty == self.function.pointer
            && op.flags.contains(Flags::POINTER)
    }

    fn mnemonic(&self, op: &Op) -> String {
        match op.opcode {
            Opcode::Target(instr) => {
                format!("#{}", self.speller.machine(instr, |names, id| names.instr_name(id)))
            }
            opcode if is_typeless(opcode) => opcode.name().to_owned(),
            _ if self.is_pointer_add(op) => "add.ptr".to_owned(),
            opcode => format!("{}.{}", opcode.name(), op.ty),
        }
    }

    fn operands(&self, op: &Op) -> String {
        let arg = |(index, &arg)| self.operand(arg, implied_operand_type(self.function, op, index));
        let mut args: Vec<String> = op.args.iter().enumerate().map(arg).collect();
        let mut edges: Vec<String> = op.edges.iter().map(|edge| self.edge(edge)).collect();
        match op.opcode {
            _ if args.is_empty() => {}
            Opcode::Load | Opcode::Store => args[0] = format!("[{}]", args[0]),
            Opcode::Call => {
                let callee = args.remove(0);
                if let Some(named) = op.named_args {
                    args.insert(args.len().min(named.into()), "...".to_owned());
                }
                args = vec![format!("{callee}({})", commas(args))];
            }
            Opcode::Switch if args.len() == edges.len() => {
                for (index, (arg, edge)) in args.iter_mut().zip(edges.drain(..)).enumerate() {
                    *arg += &format!("{}{edge}", if index == 0 { ", " } else { " -> " });
                }
            }
            Opcode::JumpTable => args.append(&mut edges),
            _ => {}
        }
        let list = |lead: &str, items: Vec<String>| match items.is_empty() {
            true => String::new(),
            false => format!("{lead}{}", commas(items)),
        };
        list(" ", args) + &list(" -> ", edges)
    }

    fn operand(&self, operand: Operand, implied: Option<Type>) -> String {
        let typed = |text: String, ty: Type| match implied == Some(ty) {
            true => text,
            false => format!("{text}:{ty}"),
        };
        match operand {
            Operand::Value(value) => self.value(value),
            Operand::Const(Type::I1, bits) => constant(Type::I1, bits),
            Operand::Const(ty, bits) => typed(constant(ty, bits), ty),
            Operand::Undef(ty) => format!("undef:{ty}"),
            Operand::Symbol(symbol, offset) => with_offset(&self.speller.symbol(symbol), offset),
            Operand::Slot(slot) => format!("${slot}"),
            Operand::Label(block) => format!("&{block}"),
            Operand::Table(op) => format!("&table({})", op.index()),
            Operand::Frame(number, offset) => {
                format!("&frame({})", with_offset(number.into(), offset.into()))
            }
        }
    }

    fn edge(&self, edge: &Edge) -> String {
        let mut text = edge.block.to_string();
        let params = self.function.blocks.get(edge.block).map_or(&[][..], |block| &block.params);
        let args = edge.args.iter().enumerate().map(|(index, &arg)| {
            self.operand(arg, params.get(index).map(|&param| self.function.values[param].ty))
        });
        if !edge.args.is_empty() {
            text += &format!("({})", commas(args));
        }
        text.extend(edge.probability.map(|chance| format!(" chance {}", real(chance))));
        text
    }

    fn attributes(&mut self, op: &Op) -> Attributes {
        let (function, mut list) = (self.function, Attributes::default());
        let ty = match (op.opcode, op.results.first()) {
            (Opcode::Target(_), Some(&result)) => function.values[result].ty,
            (opcode, _) if is_typeless(opcode) || op.instr().is_some() => function.pointer,
            _ => op.ty,
        };
        let converted = op.args.first().filter(|_| op.opcode.is_conversion());
        list.changed("type", op.ty, ty);
        list.changed("from", op.from, converted.map_or(op.ty, |&arg| function.type_of(arg)));
        let spelled = if self.is_pointer_add(op) { Flags::POINTER } else { Flags::empty() };
        (op.flags - spelled)
            .iter_names()
            .for_each(|(name, _)| list.word(&name.to_lowercase(), true));
        list.optional("otherwise", op.otherwise.map(|value| self.value(value)));
        list.optional("named", op.named_args.filter(|_| op.opcode != Opcode::Call));
        list.optional("hold", op.hold);
        list.optional("iteration", Some(op.iteration).filter(|&iteration| iteration != 0));
        list.access(op, self.speller);
        if let Some(place) = op.place {
            list.optional("cycle", Some(place.cycle));
            list.changed("format", place.format, 0);
            list.optional("slot", place.slot);
        }
        list.optional("id", self.is_selected().then_some(op.id.index()));
        if let Some(line) = &mut self.line {
            list.changed("line", op.line, std::mem::replace(line, op.line));
        }
        list
    }
}

pub fn real(number: f32) -> String {
    constant(Type::F32, number.to_bits().into())
}
