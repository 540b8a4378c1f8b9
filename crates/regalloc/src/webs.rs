//! Webs: the definitions that reach a common use must share a register, and no others need to.

use crate::ranges::{Kind, Point, Ranges, is_tied, rename_at};
use crate::rounds::Code;
use petgraph::unionfind::UnionFind;
use rustc_hash::FxHashMap;
use vliw_ir::{EntityRef, Function, Value};
use vliw_liveness::Action;

/// The references that belong to a second or later web of their value, each with that web's number.
pub(crate) struct Strays(Vec<(Value, usize, Point)>);

pub(crate) fn find(code: Code) -> Strays {
    let Code { function, liveness, .. } = code;
    let mut writes = vec![0u8; function.values.len()];
    for event in function.layout.iter().flat_map(|&block| liveness.events(block)) {
        if let Action::Write(value, _) = event.action {
            writes[value.index()] = writes[value.index()].saturating_add(1);
        }
    }
    let may_split =
        |value: Value| writes[value.index()] > 1 && function.values[value].reg.is_none();
    let mut strays = Vec::new();
    if !function.values.keys().any(may_split) {
        return Strays(strays);
    }
    let ranges = Ranges::new(code, may_split);
    for &value in &ranges.values {
        let points = ranges.of(value);
        let mut webs = UnionFind::new(points.len());
        let spans = (1..points.len()).filter(|&end| {
            points[end].joined || is_tied(code, value, &points[end - 1], &points[end])
        });
        for (from, to) in spans.map(|end| (end - 1, end)).chain(ranges.links(points)) {
            webs.union(from, to);
        }
        let webs = webs.into_labeling();
        let is_stray = |&(&web, point): &(&usize, &Point)| {
            web != webs[0] && !matches!(point.kind, Kind::Entry | Kind::Exit(_))
        };
        strays.extend(
            webs.iter().zip(points).filter(is_stray).map(|(&web, &point)| (value, web, point)),
        );
    }
    Strays(strays)
}

impl Strays {
    /// Gives each web a value of its own. Returns whether anything changed.
    pub fn rename(self, function: &mut Function) -> bool {
        let mut names = FxHashMap::default();
        for (value, web, point) in self.0 {
            let name = *names.entry((value, web)).or_insert_with(|| function.new_value_like(value));
            rename_at(function, &point, value, name);
        }
        !names.is_empty()
    }
}
