//! Random predicate programs, run for every outcome of their compares.

use crate::{parse, target};
use fastrand::Rng;
use std::fmt::Write;
use vliw_liveness::{Condition, Partition};
use vliw_target::Target;

const PREDICATES: usize = 4;
const COMPARES: usize = 6;

/// One bit for each setting of the predicates on entry and the compares.
type Table = Vec<bool>;

fn variable(number: usize) -> Table {
    (0..1 << (PREDICATES + COMPARES)).map(|row: usize| row >> number & 1 != 0).collect()
}

fn constant(truth: bool) -> Table {
    vec![truth; 1 << (PREDICATES + COMPARES)]
}

fn zip(a: &Table, b: &Table, combine: impl Fn(bool, bool) -> bool) -> Table {
    a.iter().zip(b).map(|(&a, &b)| combine(a, b)).collect()
}

fn negate(table: &Table, negated: bool) -> Table {
    table.iter().map(|&bit| bit != negated).collect()
}

struct Program<'a> {
    target: &'a Target,
    rng: Rng,
    text: String,
    holds: Vec<Table>,
    compares: usize,
    /// For each operation.
    guards: Vec<Table>,
}

impl Program<'_> {
    fn name(&self, does: &str) -> &str {
        &self
            .target
            .instrs
            .values()
            .find(|instr| instr.does == does)
            .unwrap_or_else(|| panic!("{does}"))
            .name
    }

    fn compare(&mut self) -> Table {
        self.compares += 1;
        variable(PREDICATES + self.compares - 1)
    }

    /// Adds an operation that gives each of `results` its table, perhaps under a guard.
    fn push(&mut self, (does, args): (&str, String), results: &[(usize, Table)], may_clear: bool) {
        let (guard, negated) =
            (self.rng.usize(..PREDICATES), self.target.negates_guards() && self.rng.bool());
        let (is_guarded, clears) =
            (self.rng.u8(..4) > 0 && !does.starts_with("r ="), may_clear && self.rng.bool());
        let when = if is_guarded { negate(&self.holds[guard], negated) } else { constant(true) };
        let prefix = if is_guarded {
            format!("if {}v{guard}: ", if negated { "!" } else { "" })
        } else {
            String::new()
        };
        let names: Vec<_> = results.iter().map(|(result, _)| format!("v{result}")).collect();
        let (name, flags) = (self.name(does).to_owned(), if clears { "{clears}" } else { "" });
        writeln!(self.text, "{prefix}{} = #{name} {args} {flags}", names.join(", ")).unwrap();
        for (result, table) in results {
            let kept = zip(&when, &self.holds[*result], |when, old| !when && old && !clears);
            self.holds[*result] =
                zip(&zip(&when, table, |when, new| when && new), &kept, |a, b| a || b);
        }
        self.guards.push(when);
    }

    fn add_two_result_op(&mut self) {
        let p = self.rng.usize(..PREDICATES);
        let q = (p + self.rng.usize(1..PREDICATES)) % PREDICATES;
        let pair = |table: Table| {
            [(q, negate(&table, true)), (p, table)].into_iter().rev().collect::<Vec<_>>()
        };
        match self.rng.u8(..if self.compares < COMPARES { 6 } else { 2 }) {
            bit @ 0..2 => {
                let does = format!("p = copy.i1({bit}); q = not(p)");
                self.push((&does, String::new()), &pair(constant(bit == 1)), true);
            }
            2 => {
                let table = zip(&self.compare(), &self.holds[p], |a, b| a || b);
                self.push(
                    ("p = or.i1(p, eq(i, b))", format!("v{p}, %r2, %r3")),
                    &[(p, table)],
                    false,
                );
            }
            _ => {
                let table = self.compare();
                self.push(("p = slt(i, b); q = not(p)", "%r2, %r3".into()), &pair(table), true);
            }
        }
    }

    fn add_one_result_op(&mut self) {
        let [p, q, r] = [(); 3].map(|_| self.rng.usize(..PREDICATES));
        match self.rng.u8(..if self.compares < COMPARES { 6 } else { 3 }) {
            0 => {
                let bit = self.rng.u8(..2);
                self.push(("p = eq(a, b)", format!("0, {bit}")), &[(r, constant(bit == 0))], false);
            }
            1 | 2 => {
                let signs = [self.rng.bool(), self.rng.bool()];
                let [x, y] = signs.map(|negated| if negated { "not" } else { "copy.i1" });
                let table =
                    zip(&self.holds[p], &self.holds[q], |a, b| a != signs[0] && b != signs[1]);
                self.push(
                    (&format!("r = and.i1({x}(p), {y}(q))"), format!("v{p}, v{q}")),
                    &[(r, table)],
                    false,
                );
            }
            _ => {
                let table = self.compare();
                self.push(("p = slt(a, b)", "%r2, %r3".into()), &[(r, table)], false);
            }
        }
    }
}

fn random_program(target: &Target, seed: u64) -> Program<'_> {
    let text = (0..PREDICATES).map(|number| format!("var v{number}: i1/predicate\n")).collect();
    let holds = (0..PREDICATES).map(variable).collect();
    let mut program =
        Program { target, rng: Rng::with_seed(seed), text, holds, compares: 0, guards: Vec::new() };
    for _ in 0..14 {
        if target.negates_guards() {
            program.add_one_result_op()
        } else {
            program.add_two_result_op()
        }
    }
    program.text += "return";
    program
}

#[test]
fn answers_equal_the_truth_tables() {
    let never = |table: Table| !table.contains(&true);
    let mut disjoint_pairs = 0;
    for (target, seed) in ["itanium", "elbrus"]
        .map(target)
        .iter()
        .flat_map(|target| (0..120).map(move |seed| (target, seed)))
    {
        let Program { text, guards, .. } = random_program(target, seed);
        let function = parse(target, &text);
        let ops = &function.blocks[function.entry()].ops;
        let (exact, shallow) =
            (Partition::new(&function, target, ops), Partition::shallow(&function, target, ops));
        for (a, b) in (0..guards.len()).flat_map(|a| (0..guards.len()).map(move |b| (a, b))) {
            let c = (a + b) % guards.len();
            let covered = zip(&guards[a], &guards[b], |a, b| a || b);
            let truth = [
                never(zip(&guards[a], &guards[b], |a, b| a && b)),
                never(zip(&guards[a], &guards[b], |a, b| a && !b)),
                never(zip(&covered, &guards[c], |either, c| either && c)),
                never(zip(&covered, &guards[c], |either, c| c && !either)),
            ];
            let answers = |partition: &Partition| {
                let (algebra, [x, y, z]) =
                    (partition.conditions(), [a, b, c].map(|op| partition.condition(op)));
                let rest = algebra.difference(algebra.difference(z, x), y);
                [
                    partition.ops_disjoint(a, b),
                    partition.implies(a, b),
                    algebra.disjoint(algebra.union(x, y), z),
                    rest == Condition::NEVER,
                ]
            };
            assert_eq!(answers(&exact), truth, "operations {a}, {b}, {c} of\n{text}");
            assert!(
                answers(&shallow).iter().zip(truth).all(|(&claim, truth)| truth || !claim),
                "operations {a}, {b}, {c} of\n{text}"
            );
            disjoint_pairs += usize::from(truth[0]);
        }
    }
    assert!(disjoint_pairs > 1000);
}

#[test]
fn opposite_floating_relations_are_not_complements() {
    let target = target("elbrus");
    let body = "v0: i1/predicate = #fcmpltdb %r0, %r1\n v1: i1/predicate = #fcmpledb %r1, %r0
        if v0: %r2 = #addd 1\n if v1: %r2 = #addd 2\n if !v0: %r2 = #addd 3\n if !v1: %r2 = #addd 4\n return";
    let function = parse(&target, body);
    let partition = Partition::new(&function, &target, &function.blocks[function.entry()].ops);
    assert!(partition.ops_disjoint(2, 4) && !partition.ops_disjoint(4, 5));
}

#[test]
fn a_wide_instruction_reads_its_guards_before_it_writes() {
    let target = target("elbrus");
    let body = "if %pred0: %r2 = #addd 1 {cycle 0, slot 0}
        %pred0 = #cmpldb %r0, %r1 {cycle 1, slot 0}\n if !%pred0: %r2 = #addd 2 {cycle 1, slot 1}
        if !%pred0: %r2 = #addd 3 {cycle 3, slot 0}\n return {cycle 4}";
    let function = parse(&target, body);
    let partition = Partition::new(&function, &target, &function.blocks[function.entry()].ops);
    assert!(partition.ops_disjoint(0, 2) && !partition.ops_disjoint(0, 3));
}

/// The worst order for a decision graph: all first halves, then all second halves.
#[test]
fn logic_too_hard_to_follow_becomes_an_unknown_predicate() {
    let (target, count) = (target("elbrus"), 200);
    let mut body: String =
        (0..2 * count).map(|n| format!("a{n}: i1/predicate = #cmpldb %r0, {n}\n")).collect();
    body += "none: i1/predicate = #cmpedb 0, 0\n";
    for n in 0..count {
        writeln!(
            body,
            "both{n}: i1/predicate = #pass a{n}, a{}\n none = #pass__3 none, both{n}",
            n + count
        )
        .unwrap();
    }
    body += "if none: %r2 = #addd 1\n if !none: %r2 = #addd 2\n if a0: %r2 = #addd 3\n return";
    let function = parse(&target, &body);
    let ops = &function.blocks[function.entry()].ops;
    let (partition, last) = (Partition::new(&function, &target, ops), ops.len() - 2);
    assert!(partition.ops_disjoint(last - 2, last - 1) && !partition.ops_disjoint(last - 2, last));
}
