//! Units, ports, classes, bypasses and what guards and speculation the machine has.

use super::{Machine, when};

const COMPUTING: [&str; 9] =
    ["alu", "shift", "compare", "logic", "multiply", "load", "store", "float", "special"];

impl Machine {
    pub(super) fn timing(&mut self) -> String {
        let negated = when(self.negated_guards, ", negated: \"!{p}? \"");
        let guards =
            format!("  guards: (syntax: \"{{p}}? \"{negated}, only_branches: {}),\n", !self.guards);
        let speculation =
            format!("  speculation: (suffix: \".s\", marks_every_operation: {}),\n", !self.by_slot);
        let is_clustered = self.width >= 4 && self.often(30);
        [
            guards,
            when(self.speculation, &speculation),
            self.issue(is_clustered),
            self.classes(),
            self.bypasses(is_clustered),
        ]
        .concat()
    }

    fn issue(&mut self, is_clustered: bool) -> String {
        let (width, half) = (self.width, self.width / 2);
        let interlocks = match self.random.u32(..5) {
            0 | 1 => "None".into(),
            2 => format!("(step: {}, guard_step: 2)", self.random.u32(1..=4)),
            _ => "(step: 1)".into(),
        };
        let ports = format!(
            "\"memory\": {}, \"divider\": 1, \"words\": {}",
            self.random.u32(1..=2),
            self.random.u32(2..=4)
        );
        let most = format!(", most_operations: {}", self.random.u32(half.max(1)..=width));
        let optional = [
            when(self.by_slot, ", order: BySlot"),
            when(
                is_clustered,
                &format!(", clusters: [\"u0-u{}\", \"u{half}-u{}\"]", half.max(1) - 1, width - 1),
            ),
            self.maybe(50, ", literals: (bits: 32, ports: {\"words\": 1})"),
            self.maybe(25, &most),
        ];
        format!("  issue: (interlocks: {interlocks}, ports: {{{ports}}}{}),\n", optional.concat())
    }

    fn units(&mut self) -> String {
        let first = self.random.u32(..self.width);
        format!("u{first}-u{}", self.random.u32(first..self.width))
    }

    fn latency(&mut self) -> u32 {
        self.random.u32(1..=self.longest_latency)
    }

    fn classes(&mut self) -> String {
        let mut classes = Vec::new();
        for name in COMPUTING {
            let units =
                if name == "alu" { format!("u0-u{}", self.width - 1) } else { self.units() };
            let is_quick = matches!(name, "alu" | "compare" | "logic") && self.often(75);
            let latency = if is_quick { 1 } else { self.latency() };
            let ports = when(matches!(name, "load" | "store"), ", ports: {\"memory\": 1}");
            let exposed = self.maybe(10, ", interlocked: false");
            classes.push(format!(
                "\"{name}\": (units: \"{units}\", latency: {latency}{ports}{exposed})"
            ));
        }
        let (units, latency) = (self.units(), self.latency());
        let busy = self.random.u32(1..=latency);
        classes.push(format!(
            "\"divide\": (units: \"{units}\", latency: {latency}, ports: {{\"divider\": 1}}, busy: {{\"divider\": {busy}}})"
        ));
        for name in ["jump", "call", "loop"] {
            let slots = if self.delay_slots && name != "loop" { self.random.u32(1..=3) } else { 0 };
            let (units, penalty) = (self.units(), self.random.u32(..3));
            classes.push(format!("\"{name}\": (units: \"{units}\", latency: 1, taken_penalty: {penalty}, delay_slots: {slots})"));
        }
        format!("  classes: {{\n    {},\n  }},\n", classes.join(",\n    "))
    }

    fn bypasses(&mut self, is_clustered: bool) -> String {
        let mut rules =
            vec![when(is_clustered, "(from: \"alu shift load\", cluster: Other, change: 1),")];
        for _ in 0..self.random.u32(..4) {
            let [from, to] = [(); 2].map(|()| COMPUTING[self.random.usize(..COMPUTING.len())]);
            rules.push(format!("(from: \"{from}\", to: \"{to}\", latency: {}),", self.latency()));
        }
        rules.push(when(
            self.by_slot && self.often(50),
            "(from: \"compare\", to: \"jump\", latency: 0),",
        ));
        format!("  bypasses: [{}],\n", rules.concat())
    }
}
