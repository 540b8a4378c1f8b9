//! The functions other than `main`, and calls of them.

use super::Generator;
use super::function::{STEP_BUDGET, Scope, Variable};
use super::memory::{Array, REACHABLE, STATE};
use vliw_ir::Type;

const DEEPEST_RECURSION: u64 = 3;

#[derive(Clone, Copy, PartialEq)]
enum Parameter {
    Scalar(Type),
    Pointer,
    Restrict,
    /// How many more times the function may call itself.
    Depth,
}

#[derive(Clone, PartialEq)]
struct Signature {
    params: Vec<Parameter>,
    /// The types that every caller passes for `...`.
    variadic: Option<Vec<Type>>,
    results: Vec<Type>,
}

pub struct Callee {
    signature: Signature,
    /// At most how many operations one call executes.
    steps: u64,
}

impl Generator {
    fn signature(&mut self) -> Signature {
        let count = if self.one_in(3) { self.random.usize(7..=12) } else { self.random.usize(..5) };
        let mut params = Vec::from_iter((0..count).map(|_| Parameter::Scalar(self.any_type())));
        use Parameter::{Depth, Pointer, Restrict};
        let special: [&[_]; 7] = [
            &[],
            &[],
            &[Pointer, Pointer],
            &[Restrict, Restrict],
            &[Restrict, Pointer],
            &[Depth],
            &[Pointer, Depth],
        ];
        params.extend(self.pick(&special));
        params.drain(..params.len().saturating_sub(12));
        self.random.shuffle(&mut params);
        let promoted = [Type::I32, Type::I64, Type::F64];
        let variadic = (self.one_in(6) && !params.is_empty())
            .then(|| (0..self.random.usize(..11)).map(|_| self.pick(&promoted)).collect());
        let results = (0..self.pick(&[0, 1, 1, 1, 1, 2])).map(|_| self.any_type()).collect();
        Signature { params, variadic, results }
    }

    pub(super) fn add_callee(&mut self) {
        let twin = self.callees.last().map(|callee| callee.signature.clone());
        let signature = twin.filter(|_| self.one_in(3)).unwrap_or_else(|| self.signature());
        self.scope = Scope::new();
        self.header(&signature);
        self.prologue();
        if let Some(types) = &signature.variadic {
            self.read_variadic(types);
        }
        let lines = self.pick(&[4, 12, 30]);
        self.body(lines);
        let recurses = signature.params.contains(&Parameter::Depth);
        if recurses {
            let deeper = temporary!(self, "sgt depth, 0");
            emit!(self, "depth = sub depth, 1");
            let name = format!("@f{}", self.callees.len());
            self.under(&deeper, false, |this| this.call_with(&name, &signature, Some("depth")));
        }
        let sum = self.checksum();
        emit!(self, "store [{STATE}], {sum}");
        let results = Vec::from_iter(signature.results.iter().map(|&ty| self.operand(ty)));
        emit!(self, "return {}", results.join(", "));
        self.text += "}\n";
        let steps = self.scope.steps * if recurses { DEEPEST_RECURSION + 1 } else { 1 };
        self.callees.push(Callee { signature, steps });
    }

    fn header(&mut self, signature: &Signature) {
        let mut params =
            Vec::from_iter(signature.params.iter().map(|&param| self.parameter(param)));
        params.extend(signature.variadic.as_ref().map(|_| "...".to_owned()));
        let results = Vec::from_iter(signature.results.iter().map(Type::to_string));
        let modifiers = self.pick(&["", "private ", "noinline ", "noinline ", "private noinline "]);
        let (index, params, results) = (self.callees.len(), params.join(", "), results.join(", "));
        self.text += &format!("\n{modifiers}func f{index}({params}) -> ({results}) {{\n");
    }

    /// Brings a parameter into scope, and gives its declaration.
    fn parameter(&mut self, parameter: Parameter) -> String {
        let name = self.fresh("a");
        match parameter {
            Parameter::Scalar(ty) => {
                self.scope.variables.push(Variable { name: name.clone(), ty });
                format!("{name}: {ty}")
            }
            Parameter::Pointer => {
                self.scope.arrays.push(Array {
                    base: name.clone(),
                    objects: REACHABLE,
                    movable: false,
                });
                format!("{name}: ptr")
            }
            Parameter::Restrict => {
                self.add_object(&name);
                format!("{name}: restrict ptr")
            }
            Parameter::Depth => "depth: i32".to_owned(),
        }
    }

    fn read_variadic(&mut self, types: &[Type]) {
        let list = temporary!(self, "vastart");
        for &ty in types {
            if ty != Type::I32 {
                emit!(self, "{list} = add {list}, 7");
                emit!(self, "{list} = and {list}, -8");
            }
            let name = temporary!(self, "load.{ty} [{list}]");
            emit!(
                self,
                "{list} = add {list}, {}",
                if ty == Type::I32 { "sizeof(ptr)" } else { "8" }
            );
            self.scope.variables.push(Variable { name, ty });
        }
    }

    pub(super) fn call(&mut self) {
        let left = STEP_BUDGET.saturating_sub(self.scope.steps) / self.scope.trips;
        let affordable = (0..self.callees.len()).filter(|&index| self.callees[index].steps <= left);
        match self.random.choice(Vec::from_iter(affordable)) {
            Some(index) => self.call_function(index),
            None => self.arithmetic(),
        }
    }

    /// Calls function `index`, or through a pointer either it or an earlier one like it.
    pub(super) fn call_function(&mut self, index: usize) {
        let (signature, mut callee) = (self.callees[index].signature.clone(), format!("@f{index}"));
        let twin =
            self.callees.iter().position(|other| other.signature == signature).unwrap_or(index);
        if twin != index || self.one_in(8) {
            callee = temporary!(self, "select.ptr {}, {callee}, @f{twin}", self.condition());
        }
        self.scope.steps +=
            self.scope.trips * self.callees[index].steps.max(self.callees[twin].steps);
        self.call_with(&callee, &signature, None);
    }

    /// Adds nothing if the arrays in scope cannot keep the promises of `restrict`.
    fn call_with(&mut self, callee: &str, signature: &Signature, depth: Option<&str>) {
        let Some(mut args) = self.arguments(&signature.params, depth) else { return };
        if let Some(types) = &signature.variadic {
            args.push("...".to_owned());
            args.extend(types.iter().map(|&ty| self.typed_operand(ty)));
        }
        let results = Vec::from_iter(signature.results.iter().map(|&ty| (self.fresh("r"), ty)));
        let targets = Vec::from_iter(results.iter().map(|(name, ty)| format!("{name}: {ty}")));
        let equals = if results.is_empty() { "" } else { " = " };
        emit!(self, "{}{equals}call {callee}({})", targets.join(", "), args.join(", "));
        results.iter().for_each(|(name, ty)| self.assign(*ty, name));
    }

    fn typed_operand(&mut self, ty: Type) -> String {
        if self.one_in(4) { format!("{}:{ty}", self.constant(ty)) } else { self.value(ty) }
    }

    fn arguments(&mut self, params: &[Parameter], depth: Option<&str>) -> Option<Vec<String>> {
        let (mut passed, mut promised, mut args) = (REACHABLE, 0, Vec::new());
        for &param in params {
            args.push(match (param, depth) {
                (Parameter::Scalar(ty), _) => self.typed_operand(ty),
                (Parameter::Depth, Some(depth)) => depth.to_owned(),
                (Parameter::Depth, None) => {
                    temporary!(self, "and.i32 {}, {DEEPEST_RECURSION}", self.value(Type::I32))
                }
                (Parameter::Pointer | Parameter::Restrict, _) => {
                    let is_restrict = param == Parameter::Restrict;
                    let taken = if is_restrict { passed } else { promised };
                    let free = self.scope.arrays.iter().filter(|array| array.objects & taken == 0);
                    let array = self.random.choice(Vec::from_iter(free))?;
                    passed |= array.objects;
                    promised |= if is_restrict { array.objects } else { 0 };
                    array.base.clone()
                }
            });
        }
        Some(args)
    }
}
