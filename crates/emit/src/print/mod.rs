//! The assembly printer. Directives are those of GNU as; all else is spelled by the description.

mod code;
mod data;
mod exclusive;
mod names;
mod operation;
mod template;

use crate::Image;
use operation::Part;
use template::Template;
use vliw_ir::{InstrId, Linkage, PrimaryMap, Symbol};
use vliw_target::Target;

/// The text of a whole program.
pub fn assembly(image: &Image, target: &Target) -> String {
    let printer = Printer::new(image, target);
    let mut out = String::new();
    lines(&mut out, &target.syntax.file_start);
    lines(&mut out, ".text");
    (0..image.routines.len()).for_each(|routine| printer.routine(&mut out, routine));
    printer.data(&mut out);
    out
}

/// A description's syntax and an image's names, prepared once for printing.
pub struct Printer<'a> {
    image: &'a Image,
    target: &'a Target,
    /// Each symbol's name, in a form that the assembler takes.
    names: PrimaryMap<Symbol, String>,
    instrs: PrimaryMap<InstrId, Vec<Part>>,
    /// For a guard that wants its predicate true, and false.
    guards: [Template; 2],
    /// For a hold alone, and after a guard.
    holds: [Template; 2],
    symbol: Template,
    function_pointer: Template,
    bundle_start: Template,
    idle: Template,
    exclusive_guards: Template,
}

impl<'a> Printer<'a> {
    pub fn new(image: &'a Image, target: &'a Target) -> Printer<'a> {
        let (syntax, guards) = (&target.syntax, target.guards.as_ref());
        let negated = guards.and_then(|own| own.negated.as_deref());
        let guards = [guards.map(|own| &*own.syntax), negated];
        Printer {
            image,
            target,
            names: names::mangle_all(&image.data, target),
            instrs: target.instrs.values().map(|instr| operation::parts(instr, target)).collect(),
            guards: guards.map(|text| Template::new(text.unwrap_or_default(), &["p"])),
            holds: [&syntax.hold, &syntax.hold_after_guard].map(|text| Template::new(text, &["n"])),
            symbol: Template::new(&syntax.symbol, &["name"]),
            function_pointer: Template::new(&syntax.function_pointer, &["name"]),
            bundle_start: Template::new(&syntax.bundle_start, &["template"]),
            idle: Template::new(syntax.idle.as_ref().map_or("", |idle| &idle.syntax), &["n"]),
            exclusive_guards: Template::new(&syntax.exclusive_guards, &["p", "q"]),
        }
    }

    /// Makes a symbol that is defined here visible to other files, if it is meant to be.
    fn export(&self, out: &mut String, symbol: Symbol) {
        out.push_str(match self.image.data.symbols[symbol].linkage {
            Linkage::Public => "\t.global ",
            Linkage::Weak => "\t.weak ",
            Linkage::Private => return,
        });
        self.symbol.fill(out, &[&self.names[symbol]]);
        out.push('\n');
    }

    fn pointer(&self, out: &mut String, symbol: Symbol, offset: i64) {
        let is_function = self.image.data.symbols[symbol].is_function;
        let template = if is_function { &self.function_pointer } else { &self.symbol };
        template.fill(out, &[&self.names[symbol]]);
        if offset != 0 {
            put!(out, "{offset:+}");
        }
    }
}

/// Appends each line of `text`, indented unless it is a label.
fn lines(out: &mut String, text: &str) {
    for line in text.lines() {
        put!(out, "{}{line}\n", if line.ends_with(':') { "" } else { "\t" });
    }
}

/// Formats into a `String`, which cannot fail.
macro_rules! put {
    ($out:expr, $($format:tt)*) => {
        _ = std::fmt::Write::write_fmt($out, format_args!($($format)*))
    };
}
use put;
