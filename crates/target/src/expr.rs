//! The language of `does` and `with`: statements such as `d = add(shl(a, n), b)` over the generic
//! operations.
//!
//! An operation without a type has the default one. A conversion names its source type, then its
//! result type. `not(p)` is `xor.i1(p, 1)`, and `width` is the number of bits of its type.

use smallvec::SmallVec;
use vliw_ir::{Opcode, Operand, Type};

const DEEPEST: usize = 32;

#[derive(Clone, Debug, PartialEq)]
pub enum Expr {
    /// A name that is read before anything assigns it, by its index in [`Program::inputs`].
    Input(usize),
    /// A result of an earlier statement, by its index in [`Program::outputs`].
    Output(usize),
    Const(Operand),
    Op {
        opcode: Opcode,
        ty: Type,
        from: Type,
        args: Vec<Expr>,
    },
    /// Not a generic operation: a role, or an instruction named by its mnemonic.
    Named(String, Vec<Expr>),
}

#[derive(Clone, Debug, PartialEq)]
pub struct Statement {
    /// Indices in [`Program::outputs`].
    pub results: std::ops::Range<usize>,
    pub expr: Expr,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Variable {
    pub name: String,
    pub ty: Type,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Program {
    pub inputs: Vec<Variable>,
    /// One for each assignment, so a name may repeat.
    pub outputs: Vec<Variable>,
    pub statements: Vec<Statement>,
}

impl Expr {
    /// Visits this expression and all below it.
    pub fn walk<'a>(&'a self, visit: &mut impl FnMut(&'a Expr)) {
        visit(self);
        if let Expr::Op { args, .. } | Expr::Named(_, args) = self {
            args.iter().for_each(|arg| arg.walk(visit));
        }
    }

    /// The operand of an `i1` negation.
    pub fn negates(&self) -> Option<&Expr> {
        match self {
            Expr::Op { opcode: Opcode::Xor, ty: Type::I1, args, .. }
                if args[1] == Expr::Const(Operand::bool(true)) =>
            {
                Some(&args[0])
            }
            _ => None,
        }
    }
}

impl Program {
    /// Parses `text`. The first inputs are `given`, whether or not they are read.
    pub fn parse(
        text: &str,
        default: Type,
        pointer: Type,
        given: &[Variable],
    ) -> Result<Program, String> {
        let program = Program { inputs: given.to_vec(), ..Program::default() };
        let mut parser = Parser { rest: "", default, pointer, program };
        for statement in text.split(';').filter(|statement| !statement.trim().is_empty()) {
            parser.statement(statement)?;
        }
        match parser.program.statements.is_empty() {
            true => Err("expected a statement such as `d = add(a, b)`".into()),
            false => Ok(parser.program),
        }
    }
}

struct Parser<'a> {
    rest: &'a str,
    default: Type,
    pointer: Type,
    program: Program,
}

impl<'a> Parser<'a> {
    fn statement(&mut self, text: &'a str) -> Result<(), String> {
        let (names, body) = text.split_once('=').unwrap_or(("", text));
        self.rest = body;
        let mut expr = self.expr(self.default, 0)?;
        if !self.rest.trim().is_empty() {
            return Err(format!("unexpected `{}`", self.rest.trim()));
        }
        if !matches!(expr, Expr::Op { .. } | Expr::Named(..)) {
            let ty = self.default;
            expr = Expr::Op { opcode: Opcode::Copy, ty, from: ty, args: vec![expr] };
        }
        let names: SmallVec<[&str; 2]> = names.split_terminator(',').map(str::trim).collect();
        let (first_type, counts) = match expr {
            Expr::Op { opcode: Opcode::Store, ty, .. } => (ty, 0..=0),
            Expr::Op { opcode, ty, .. } => {
                (opcode.result_type(ty), 1..=1 + usize::from(opcode.is_estimate()))
            }
            _ => (self.default, 0..=1),
        };
        if !counts.contains(&names.len()) || !names.iter().all(|name| is_name(name)) {
            return Err(format!("`{}` needs {} result name(s)", body.trim(), counts.start()));
        }
        let start = self.program.outputs.len();
        let outputs = names.iter().zip([first_type, Type::I1]);
        self.program.outputs.extend(outputs.map(|(&name, ty)| Variable { name: name.into(), ty }));
        self.program.statements.push(Statement { results: start..start + names.len(), expr });
        Ok(())
    }

    fn eat(&mut self, mark: char) -> bool {
        self.rest.trim_start().strip_prefix(mark).map(|rest| self.rest = rest).is_some()
    }

    fn word(&mut self) -> &'a str {
        let text = self.rest.trim_start();
        let end = text.find(|c: char| c.is_whitespace() || "(),".contains(c)).unwrap_or(text.len());
        self.rest = &text[end..];
        &text[..end]
    }

    fn expr(&mut self, wanted: Type, depth: usize) -> Result<Expr, String> {
        if depth > DEEPEST {
            return Err(format!("expressions nest {DEEPEST} deep at most"));
        }
        let word = self.word();
        if self.eat('(') {
            return self.operation(word, depth);
        }
        if word == "width" {
            return Ok(Expr::Const(Operand::int(wanted, wanted.bits().into())));
        }
        if !is_name(word) {
            let constant = constant(word, wanted);
            return constant.map(Expr::Const).ok_or_else(|| format!("`{word}` is not an {wanted}"));
        }
        let Program { inputs, outputs, .. } = &mut self.program;
        if let Some(index) = outputs.iter().rposition(|output| output.name == word) {
            return Ok(Expr::Output(index));
        }
        Ok(Expr::Input(inputs.iter().position(|input| input.name == word).unwrap_or_else(|| {
            inputs.push(Variable { name: word.into(), ty: wanted });
            inputs.len() - 1
        })))
    }

    fn arguments(
        &mut self,
        wanted: impl Fn(usize) -> Type,
        depth: usize,
    ) -> Result<Vec<Expr>, String> {
        let mut args = Vec::new();
        while !self.eat(')') {
            if !args.is_empty() && !self.eat(',') {
                return Err("expected `,` or `)`".into());
            }
            args.push(self.expr(wanted(args.len()), depth + 1)?);
        }
        Ok(args)
    }

    fn operation(&mut self, word: &str, depth: usize) -> Result<Expr, String> {
        let (default, pointer) = (self.default, self.pointer);
        let mut parts = word.split('.');
        let name = parts.next().unwrap_or_default();
        let is_generic = |opcode: &Opcode| *opcode <= Opcode::Store;
        let Some(opcode) =
            (if name == "not" { "xor" } else { name }).parse().ok().filter(is_generic)
        else {
            return Ok(Expr::Named(word.into(), self.arguments(|_| default, depth)?));
        };
        let types: SmallVec<[Type; 2]> = parts.map(str::parse).collect::<Result<_, _>>()?;
        let (from, ty) = match types[..] {
            _ if name == "not" => (Type::I1, Type::I1),
            [from, to] if opcode.is_conversion() => (from, to),
            _ if opcode.is_conversion() => return Err(format!("write `{name}.FROM.TO`")),
            [] => (default, default),
            [ty] => (ty, ty),
            _ => return Err(format!("`{name}` takes one type")),
        };
        let mut args =
            self.arguments(|index| opcode.operand_type(index, ty, from, pointer), depth)?;
        if name == "not" {
            args.push(Expr::Const(Operand::bool(true)));
        }
        if opcode.arity() != Some(args.len()) {
            return Err(format!("`{name}` takes {} operands", opcode.arity().unwrap_or(0)));
        }
        if !opcode.suits(ty, from) {
            return Err(format!("`{word}` needs other types, as in `fadd.f64` or `add.i32`"));
        }
        Ok(Expr::Op { opcode, ty, from, args })
    }
}

fn is_name(word: &str) -> bool {
    word.starts_with(|c: char| c.is_ascii_alphabetic())
        && word.chars().all(|c| c.is_ascii_alphanumeric() || c == '_')
}

fn constant(word: &str, ty: Type) -> Option<Operand> {
    if ty.is_float() {
        return word.parse().ok().map(|number| Operand::float(ty, number));
    }
    let number = match word.strip_prefix("0x") {
        Some(digits) => u64::from_str_radix(digits, 16).ok()? as i64,
        None => word.parse().ok()?,
    };
    Some(Operand::int(ty, number))
}
