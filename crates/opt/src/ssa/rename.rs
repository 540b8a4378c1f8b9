//! Gives each definition of a variable a value of its own, walking down the dominator tree.

use vliw_cfg::Groups;
use vliw_dom::DomTree;
use vliw_ir::{
    BlockId, Builder, EntitySet, Function, Guard, Op, Opcode, Operand, SecondaryMap, Type, Value,
};

/// What a variable holds at some point.
#[derive(Clone, Copy)]
struct Binding {
    value: Value,
    /// Set where `value` is the `select` after a guarded definition: that guard and its result.
    guarded: Option<(Guard, Value)>,
    /// Whether the variable was unassigned before that definition.
    first: bool,
}

struct Renamer<'a> {
    builder: Builder<'a>,
    variables: &'a EntitySet<Value>,
    current: SecondaryMap<Value, Option<Binding>>,
    /// The bindings that were replaced, and in which blocks.
    shadowed: Vec<(BlockId, Value, Option<Binding>)>,
    block: BlockId,
    made_selects: bool,
}

/// Renames `variables`, adding `params` to the blocks. Says whether any `select` was made.
pub fn rename(
    function: &mut Function,
    tree: &DomTree,
    variables: &EntitySet<Value>,
    params: &Groups<BlockId, Value>,
    keeps_old: impl Fn(Value) -> bool,
) -> bool {
    let (block, builder) = (function.entry(), Builder::new(function));
    let (current, shadowed) = (SecondaryMap::new(), Vec::new());
    let mut renamer = Renamer { builder, variables, current, shadowed, block, made_selects: false };
    for &block in tree.preorder() {
        renamer.enter(block, tree, &params[block]);
        for mut op in std::mem::take(&mut renamer.builder.function.blocks[block].ops) {
            for edge in &mut op.edges {
                edge.args.extend(params[edge.block].iter().copied().map(Operand::Value));
            }
            renamer.rename_uses(&mut op);
            renamer.rename_results(op, &keeps_old);
        }
        renamer.builder.finish(block);
    }
    renamer.made_selects
}

impl Renamer<'_> {
    fn enter(&mut self, block: BlockId, tree: &DomTree, added: &[Value]) {
        while let Some((_, variable, binding)) =
            self.shadowed.pop_if(|(at, ..)| !tree.dominates(*at, block))
        {
            self.current[variable] = binding;
        }
        self.block = block;
        let mut params = std::mem::take(&mut self.builder.function.blocks[block].params);
        params.extend(added);
        for param in params.iter_mut().filter(|param| self.variables.contains(**param)) {
            let value = self.builder.function.new_value_like(*param);
            self.bind(*param, Binding { value, guarded: None, first: false });
            *param = value;
        }
        self.builder.function.blocks[block].params = params;
    }

    fn bind(&mut self, variable: Value, binding: Binding) {
        self.shadowed.push((self.block, variable, self.current[variable].replace(binding)));
    }

    fn rename_uses(&mut self, op: &mut Op) {
        self.builder.line = op.line;
        if let Some(guard) = &mut op.guard {
            guard.value = self
                .read(guard.value.into(), None, false)
                .value()
                .unwrap_or_else(|| self.define_at_top(Operand::Undef(Type::I1)));
        }
        let (guard, opcode, ty) = (op.guard, op.opcode, op.ty);
        for (index, arg) in op.args.iter_mut().enumerate() {
            let logic = matches!(opcode, Opcode::And | Opcode::Or) && ty == Type::I1;
            let conditional = guard.is_some() || (index > 0 && (logic || opcode == Opcode::Select));
            *arg = self.read(*arg, guard, conditional);
        }
        for arg in op.edges.iter_mut().flat_map(|edge| &mut edge.args) {
            *arg = self.read(*arg, guard, false);
        }
    }

    /// A value for `operand`, defined where it cannot stand between two exits.
    fn define_at_top(&mut self, operand: Operand) -> Value {
        let value = self.builder.op(Opcode::Copy, Type::I1, &[operand]);
        self.builder.ops.rotate_right(1);
        value
    }

    /// A `conditional` read of a variable assigned once, under a guard, is taken to rely on it.
    fn read(&self, operand: Operand, guard: Option<Guard>, conditional: bool) -> Operand {
        let Some(variable) = operand.value().filter(|&value| self.variables.contains(value)) else {
            return operand;
        };
        match self.current[variable] {
            None => Operand::Undef(self.builder.function.values[variable].ty),
            Some(Binding { guarded: Some((under, result)), first, .. })
                if guard == Some(under) || (first && conditional) =>
            {
                result.into()
            }
            Some(binding) => binding.value.into(),
        }
    }

    fn rename_results(&mut self, op: Op, keeps_old: impl Fn(Value) -> bool) {
        let (position, guard, results) = (self.builder.ops.len(), op.guard, op.results.clone());
        self.builder.ops.push(op);
        for (index, variable) in results.into_iter().enumerate() {
            if self.variables.contains(variable) {
                let value = self.builder.function.new_value_like(variable);
                self.builder.ops[position].results[index] = value;
                let binding = match guard.filter(|_| keeps_old(variable)) {
                    Some(guard) => self.merge(variable, guard, value),
                    None => Binding { value, guarded: None, first: false },
                };
                self.bind(variable, binding);
            }
        }
    }

    fn merge(&mut self, variable: Value, guard: Guard, result: Value) -> Binding {
        let old = self.read(variable.into(), Some(!guard), false);
        let [a, b] = if guard.negated { [old, result.into()] } else { [result.into(), old] };
        let ty = self.builder.function.values[variable].ty;
        let value = self.builder.op(Opcode::Select, ty, &[guard.value.into(), a, b]);
        self.made_selects = true;
        Binding { value, guarded: Some((guard, result)), first: self.current[variable].is_none() }
    }
}
