//! The register files, the window, the calling convention and the loop counters.

use super::{Machine, Staging, spread, when};

/// `r0` to `r2` may be zero, the stack pointer and the link.
pub const FIRST_FREE: u32 = 3;
const OUTGOING: u32 = 6;

fn range(stem: &str, first: u32, end: u32) -> String {
    if first < end { format!("{stem}{first}-{stem}{}", end - 1) } else { String::new() }
}

impl Machine {
    pub(super) fn registers(&mut self) -> String {
        let (general, floating, predicates) =
            (self.general_file(), self.floating_file(), self.predicate_file());
        let specials = [
            "    \"product\": (registers: {\"lo hi\": \"m{n}\"}),\n".to_owned(),
            when(self.counter, "    \"loop\": (registers: {\"lc0-lc2\": \"lc{n}\"}),\n"),
            when(self.special_link, "    \"link\": (registers: {\"lr\": \"lr\"}),\n"),
            when(
                self.prepared_branches,
                &format!(
                    "    \"transfer\": (registers: {{\"t0-t{}\": \"t{{n}}\"}}),\n",
                    self.random.u32(1..4)
                ),
            ),
        ];
        let files = [general, floating, predicates, specials.concat()].concat();
        format!("  register_files: {{\n{files}  }},\n{}{}", self.convention(), self.loops())
    }

    /// The upper half of the general registers holds the window and those that rotate.
    fn upper_half(&self) -> (u32, u32) {
        let end = self.count - if self.window { OUTGOING } else { 0 };
        (end - (end - self.count / 2) / 4 * 4, end)
    }

    fn ports(&mut self) -> String {
        let (reads, writes) =
            (self.random.u32(3..=2 * self.width + 3), self.random.u32(2..=self.width + 2));
        self.maybe(30, &format!(", read_ports: {reads}, write_ports: {writes}"))
    }

    fn general_file(&mut self) -> String {
        let (first, end) = self.upper_half();
        let holds =
            if self.float_file { self.word.to_owned() } else { format!("{}, f32, f64", self.word) };
        let zero = when(self.zero_register, ", constants: {\"r0\": 0}");
        let preserved = match self.window || self.staging.is_some() {
            true => range("r", 10, first),
            false => range("r", self.random.u32(9..=self.count), self.count),
        };
        let granule =
            if self.window { ", granule: 4".into() } else { self.maybe(50, ", granule: 4") };
        let rotation = format!(", rotation: (registers: \"{}\"{granule})", range("r", first, end));
        let (rotation, ports) = (when(self.staging.is_some(), &rotation), self.ports());
        format!(
            "    \"general\": (registers: {{\"{}\": \"r{{n}}\"}}, holds: [{holds}]{zero}, preserved: \"{preserved}\"{rotation}{ports}),\n",
            range("r", 0, self.count)
        )
    }

    fn floating_file(&mut self) -> String {
        let count = spread(&mut self.random, 12, 128);
        let rotates = self.staging.is_some() && self.often(80);
        let (half, ports) = (count / 2, self.ports());
        let rotation =
            when(rotates, &format!(", rotation: (registers: \"{}\")", range("f", half, count)));
        let preserved = range("f", self.random.u32(4..=half), half);
        let file = format!(
            "    \"float\": (registers: {{\"{}\": \"f{{n}}\"}}, holds: [f64, f32], preserved: \"{preserved}\"{rotation}{ports}),\n",
            range("f", 0, count)
        );
        when(self.float_file, &file)
    }

    fn predicate_file(&mut self) -> String {
        let count = spread(&mut self.random, if self.staging.is_some() { 12 } else { 4 }, 64);
        let rotates =
            self.staging == Some(Staging::Predicates) || (self.staging.is_some() && self.often(60));
        let rotation = when(
            rotates,
            &format!(", rotation: (registers: \"{}\")", range("p", count / 2, count)),
        );
        let stacked = self.maybe(20, ", stacked: true");
        format!(
            "    \"predicate\": (registers: {{\"{}\": \"p{{n}}\"}}, holds: [i1]{rotation}{stacked}),\n",
            range("p", 0, count)
        )
    }

    fn convention(&mut self) -> String {
        let (passed, (first, end)) = (2 * self.random.u32(1..=3), self.upper_half());
        let results = range("r", FIRST_FREE, FIRST_FREE + self.random.u32(2..=4));
        let (window, arguments) = match self.window {
            true => (
                format!(
                    "  window: (locals: \"{}\", outgoing: \"{}\"),\n",
                    range("r", first, end),
                    range("r", end, self.count)
                ),
                format!(
                    "\"{}\", parameters: \"{}\"",
                    range("r", end, end + passed),
                    range("r", first, first + passed)
                ),
            ),
            false => {
                (String::new(), format!("\"{}\"", range("r", FIRST_FREE, FIRST_FREE + passed)))
            }
        };
        let floats = ", float_arguments: \"f0-f3\", float_results: \"f0-f1\"";
        let floats = when(self.float_file && self.often(75), floats);
        let link = if self.special_link {
            ", link: \"lr\"".into()
        } else {
            self.maybe(80, ", link: \"r2\"")
        };
        let oddities = [
            self.maybe(25, ", floats_take_slots: true"),
            self.maybe(20, ", function_descriptors: true"),
            self.maybe(25, ", stack_arguments_at: 48, variadics_on_stack: true"),
        ];
        format!(
            "{window}  convention: (arguments: {arguments}, results: \"{results}\", stack_pointer: \"r1\"{link}{floats}{}),\n",
            oddities.concat()
        )
    }

    fn loops(&mut self) -> String {
        let bias = self.maybe(50, ", bias: -1");
        let stages = ", stages: (register: \"lc1\", bits: 6), staging:";
        let staging = match self.staging {
            None => String::new(),
            Some(Staging::Predicates) => format!("{stages} Predicates"),
            Some(Staging::Suppression) => {
                format!("{stages} Suppression(prologue: (register: \"lc2\", bits: 6))")
            }
        };
        when(self.counter, &format!("  loops: (trips: (register: \"lc0\"{bias}){staging}),\n"))
    }
}
