//! The RON file as written. `docs/targets.md` explains every field.
//!
//! A string that lists registers, units or classes separates them with spaces and may hold ranges:
//! `"r1 r4-r7"`.

pub use crate::text::Text;
use serde::Deserialize;
use vliw_ir::Type;

pub type Map<T> = indexmap::IndexMap<Text, T, rustc_hash::FxBuildHasher>;

fn one() -> u32 {
    1
}

fn yes() -> bool {
    true
}

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Description {
    pub name: Text,
    #[serde(default)]
    pub about: Text,
    /// The type of pointers and of whole general registers.
    pub word: TypeName,
    pub register_files: Map<File>,
    pub window: Option<Window>,
    pub convention: Convention,
    pub loops: Option<Loops>,
    pub guards: Option<Guards>,
    pub speculation: Option<Speculation>,
    #[serde(default)]
    pub issue: Issue,
    pub classes: Map<Class>,
    #[serde(default)]
    pub bypasses: Vec<Bypass>,
    /// What an operand of each name accepts, unless its instruction says otherwise.
    #[serde(default)]
    pub operands: Map<Text>,
    pub instructions: Vec<Instruction>,
    #[serde(default)]
    pub expansions: Vec<Expansion>,
    #[serde(default)]
    pub syntax: Syntax,
}

#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum TypeName {
    I1,
    I32,
    I64,
    F32,
    F64,
    F80,
}

impl From<TypeName> for Type {
    fn from(name: TypeName) -> Type {
        [Type::I1, Type::I32, Type::I64, Type::F32, Type::F64, Type::F80][name as usize]
    }
}

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct File {
    /// Names, and their spelling in assembly, where `{n}` is the number in the name.
    pub registers: Map<Text>,
    #[serde(default)]
    pub holds: Vec<TypeName>,
    #[serde(default)]
    pub constants: Map<i64>,
    /// A register that ignores writes.
    pub discard: Option<Text>,
    /// Never allocated.
    #[serde(default)]
    pub reserved: Text,
    /// Saved by a callee that writes them.
    #[serde(default)]
    pub preserved: Text,
    /// Whether the hardware saves the whole file at a call and restores it on return.
    #[serde(default)]
    pub stacked: bool,
    pub rotation: Option<Rotation>,
    /// How many operands one cycle can read from the file, and how many results it can send there.
    pub read_ports: Option<u8>,
    pub write_ports: Option<u8>,
    /// Which registers an instruction that loads or stores two neighbouring numbers can name.
    pub pairs: Option<Pairing>,
}

/// Positions count from the first register of the file.
#[derive(Clone, Copy, Debug, Deserialize, PartialEq, Eq)]
pub enum Pairing {
    /// The low half is at an even position, and the high half at the next.
    Aligned,
    /// One half is at an even position and the other at an odd one.
    OppositeParity,
}

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Rotation {
    pub registers: Text,
    /// How many places a value moves on each pass.
    #[serde(default = "one")]
    pub step: u32,
    /// A function rotates a multiple of this many; without it, all of them.
    pub granule: Option<u32>,
}

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Window {
    /// Private to each call. A function takes as many as it needs, from the first.
    pub locals: Text,
    /// Lie right above those locals, and are the first locals of a callee.
    pub outgoing: Text,
    /// Both counts are multiples of this.
    #[serde(default = "one")]
    pub granule: u32,
    /// Both counts are at least this.
    #[serde(default)]
    pub least: u32,
    /// Cycles from the `window` instruction to the first use of its registers.
    #[serde(default)]
    pub delay: u32,
    /// The register in which a call leaves the caller's window for the return to restore.
    pub state: Option<Text>,
}

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Convention {
    /// Where a caller puts the first argument slots.
    pub arguments: Text,
    /// Where the callee finds them, if a window renames them.
    pub parameters: Option<Text>,
    /// Without these, floating arguments travel like integers.
    #[serde(default)]
    pub float_arguments: Text,
    /// Whether an argument in a floating register still uses up its slot.
    #[serde(default)]
    pub floats_take_slots: bool,
    /// Where a callee puts its results.
    pub results: Text,
    /// Where the caller finds them, if a window renames them.
    pub results_received: Option<Text>,
    #[serde(default)]
    pub float_results: Text,
    /// Where a call leaves the return address; without it the hardware keeps a stack of them.
    pub link: Option<Text>,
    pub stack_pointer: Text,
    /// The offset from the stack pointer of the first slot that has no register.
    #[serde(default)]
    pub stack_arguments_at: u32,
    /// Whether a caller also stores variable arguments that have a register.
    #[serde(default)]
    pub variadics_on_stack: bool,
    /// Whether a function pointer addresses a word that holds the code's address.
    #[serde(default)]
    pub function_descriptors: bool,
}

/// The hardware loop counter.
#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Loops {
    pub trips: Field,
    /// Counts the passes that drain a pipelined loop. Needed for `rotating_loop`.
    pub stages: Option<Field>,
    /// Always set in the register of `trips`.
    #[serde(default)]
    pub constant_bits: u64,
    pub staging: Option<Staging>,
}

/// Part of a register that holds a number plus `bias`.
#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Field {
    pub register: Text,
    #[serde(default)]
    pub shift: u32,
    pub bits: Option<u32>,
    #[serde(default)]
    pub bias: i32,
}

/// How a kernel keeps stages idle while the pipeline fills and drains.
#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub enum Staging {
    /// The loop branch shifts "an iteration starts" into the first rotating predicate.
    Predicates,
    /// Every stage always runs, speculatively; stores wait until `prologue` has counted down.
    Suppression { prologue: Field },
}

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Guards {
    pub syntax: Text,
    /// The spelling of a guard that wants its predicate false, if the machine has that.
    pub negated: Option<Text>,
    /// Whether jumps alone take a guard.
    #[serde(default)]
    pub only_branches: bool,
    /// What a guard takes from its wide instruction.
    #[serde(default)]
    pub ports: Map<u8>,
}

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Speculation {
    pub suffix: Text,
    /// Whether every operation needs the suffix to pass a deferred fault on, not only the load.
    #[serde(default)]
    pub marks_every_operation: bool,
}

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields, default)]
pub struct Issue {
    pub order: Order,
    pub most_operations: Option<u32>,
    pub clusters: Vec<Text>,
    /// `None` if reading a result early gives a wrong value instead of a stall.
    pub interlocks: Option<Interlocks>,
    /// Resources that are counted in each cycle, and how many there are.
    pub ports: Map<u8>,
    pub literals: Option<Literals>,
    /// Pairs of (class, unit) that cannot share a cycle.
    pub conflicts: Vec<((Text, Text), (Text, Text))>,
    pub bundles: Option<Bundles>,
}

impl Default for Issue {
    fn default() -> Issue {
        Issue {
            order: Order::ReadsFirst,
            most_operations: None,
            clusters: Vec::new(),
            interlocks: Some(Interlocks { step: 1, guard_step: 1, branch_step: 1 }),
            ports: Map::default(),
            literals: None,
            conflicts: Vec::new(),
            bundles: None,
        }
    }
}

/// What the operations of one wide instruction see of each other.
#[derive(Clone, Copy, Debug, Deserialize, PartialEq, Eq)]
pub enum Order {
    /// All operands are read, then all results are written, then control moves.
    ReadsFirst,
    /// They act in slot order; a result is readable in its own cycle only at latency 0.
    BySlot,
}

/// A stall lasts a multiple of the step of the operand that is late.
#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Interlocks {
    #[serde(default = "one")]
    pub step: u32,
    #[serde(default = "one")]
    pub guard_step: u32,
    #[serde(default = "one")]
    pub branch_step: u32,
}

/// A literal takes `ports` for each `bits` of its size. Equal literals share.
#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Literals {
    pub bits: u32,
    pub ports: Map<u8>,
}

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Bundles {
    pub per_cycle: u32,
    /// Each template's name and its slots, one letter each.
    pub templates: Map<Text>,
    pub slots: Map<Slot>,
}

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Slot {
    /// Each such slot of a cycle, filled or not, takes the first of these that is left.
    pub units: Text,
    pub nop: Text,
    /// Classes that issue from such a slot alone, and that it is reserved for.
    pub only: Option<Text>,
    /// Whether a bundle with such a slot is the last of its cycle.
    #[serde(default)]
    pub ends_cycle: bool,
}

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Class {
    /// An operation takes one of these.
    pub units: Text,
    /// For each of `units`, another unit that is then taken too.
    #[serde(default)]
    pub also_takes: Text,
    pub latency: u8,
    #[serde(default)]
    pub ports: Map<u8>,
    /// Ports that stay taken for this many cycles in all.
    #[serde(default)]
    pub busy: Map<u8>,
    #[serde(default)]
    pub position: Position,
    #[serde(default = "yes")]
    pub guardable: bool,
    /// False if the hardware does not wait for this result even though it has interlocks.
    #[serde(default = "yes")]
    pub interlocked: bool,
    /// Cycles lost when such a branch is taken.
    #[serde(default)]
    pub taken_penalty: u8,
    /// Wide instructions after such a jump, call or return that run before control moves.
    #[serde(default)]
    pub delay_slots: u8,
}

/// Which slot of its wide instruction an operation must have.
#[derive(Clone, Copy, Debug, Default, Deserialize, PartialEq, Eq)]
pub enum Position {
    #[default]
    Any,
    First,
    Last,
}

/// An exception to a class's latency. A field that is left out matches everything.
#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Bypass {
    pub from: Text,
    pub to: Option<Text>,
    pub operand: Option<Use>,
    pub cluster: Option<Cluster>,
    pub latency: Option<u8>,
    /// Instead of `latency`: added to the producer's own.
    pub change: Option<i8>,
}

/// What an operand is read for.
#[derive(Clone, Copy, Debug, Deserialize, PartialEq, Eq)]
pub enum Use {
    Plain,
    Address,
    /// What a store writes.
    Data,
    /// A guard, or the condition of a select.
    Guard,
    /// The old value of a register that the instruction updates, unless it is an address.
    Tied,
}

#[derive(Clone, Copy, Debug, Deserialize, PartialEq, Eq)]
pub enum Cluster {
    Same,
    Other,
}

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Instruction {
    pub asm: Text,
    pub does: Text,
    pub class: Text,
    /// What operands accept: a file, some registers, a range, `literal`, or several with `|`.
    #[serde(default)]
    pub operands: Map<Text>,
    /// Results that have the latency of another class.
    #[serde(default)]
    pub timed_as: Map<Text>,
    /// The suffix of the form that clears its `i1` results under a false guard.
    pub clearing: Option<Text>,
    /// Whether the bits of the register above the result's type are arbitrary instead of zero.
    #[serde(default)]
    pub junk_above: bool,
    /// An external function whose calls become this instruction.
    pub function: Option<Text>,
    /// One instruction for each row, whose words replace `$1`, `$2`...
    #[serde(default)]
    pub each: Vec<Text>,
}

/// A generic operation in terms of others, or of instructions named by their mnemonics.
#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Expansion {
    pub does: Text,
    pub with: Text,
    #[serde(default)]
    pub each: Vec<Text>,
}

/// The spelling of assembly. Braces name what is filled in.
#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields, default)]
pub struct Syntax {
    pub comment: String,
    pub file_start: String,
    /// With `{name}`, as are `function_end`, `symbol` and `function_pointer`.
    pub function_start: String,
    pub function_end: String,
    /// With `{guard}`, `{mnemonic}` (an instruction's text up to its first space, and any clearing
    /// suffix), `{speculative}`, `{unit0}`, `{operands}` and `{hold}`.
    pub operation: String,
    /// For each unit, what `{unit0}`, `{unit1}`... stand for, also in an instruction's `asm`.
    pub units: Map<Vec<String>>,
    /// With `{template}`. Without bundles these two enclose a whole wide instruction.
    pub bundle_start: String,
    pub bundle_end: String,
    /// Follows the last operation of a cycle.
    pub stop: String,
    /// Idle cycles after a wide instruction, as a field of it.
    pub idle: Option<Idle>,
    /// An operation that does nothing, for a cycle that must be spent empty.
    pub nop: String,
    /// Written in each wide instruction of a rotating kernel.
    pub kernel_marker: String,
    /// With `{n}`: the spelling of [`Op::hold`](vliw_ir::Op::hold), alone and after a guard.
    pub hold: String,
    pub hold_after_guard: String,
    /// With `{p}` and `{q}`: tells an assembler that checks dependences that two guards of the next
    /// wide instruction are never both true.
    pub exclusive_guards: String,
    /// Classes that pass a deferred fault on without the speculative suffix.
    pub unmarked: Text,
    pub symbol: String,
    pub function_pointer: String,
    /// The directives for one pointer, and for a list of bytes.
    pub pointer_data: String,
    pub byte_data: String,
}

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Idle {
    /// With `{n}`.
    pub syntax: String,
    pub most: u32,
}

impl Default for Syntax {
    fn default() -> Syntax {
        Syntax {
            comment: "#".into(),
            file_start: String::new(),
            function_start: "{name}:".into(),
            function_end: String::new(),
            operation: "{guard}{mnemonic}{speculative} {operands}{hold}".into(),
            units: Map::default(),
            bundle_start: "{".into(),
            bundle_end: "}".into(),
            stop: String::new(),
            idle: None,
            nop: "nop".into(),
            kernel_marker: String::new(),
            hold: " hold {n}".into(),
            hold_after_guard: " hold {n}".into(),
            exclusive_guards: String::new(),
            unmarked: Text::default(),
            symbol: "{name}".into(),
            function_pointer: "{name}".into(),
            pointer_data: ".dc.a".into(),
            byte_data: ".byte".into(),
        }
    }
}
