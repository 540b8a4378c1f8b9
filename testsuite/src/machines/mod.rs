//! Random machine descriptions. Each is complete, so it must run every kernel.
//!
//! A seed first decides which mechanisms the machine has; the parts of the text then follow that.

mod instructions;
mod registers;
mod timing;

use fastrand::Rng;

/// How a machine keeps the idle stages of a rotating loop from acting.
#[derive(Clone, Copy, PartialEq)]
enum Staging {
    Predicates,
    Suppression,
}

struct Machine {
    random: Rng,
    word: &'static str,
    width: u32,
    /// The number of general registers.
    count: u32,
    longest_latency: u32,
    by_slot: bool,
    guards: bool,
    negated_guards: bool,
    float_file: bool,
    zero_register: bool,
    window: bool,
    counter: bool,
    staging: Option<Staging>,
    /// Whether faults can be deferred: with checks if operations act in slot order, else by marks.
    speculation: bool,
    prepared_branches: bool,
    special_link: bool,
    delay_slots: bool,
}

/// The RON text of machine number `seed`.
pub fn description(seed: u64) -> String {
    let mut machine = Machine::draw(seed);
    let (name, word) = (format!("random{seed}"), machine.word);
    let parts = [machine.registers(), machine.timing(), machine.instructions()].concat();
    format!("(\n  name: \"{name}\",\n  word: {word},\n{parts})\n")
}

impl Machine {
    fn draw(seed: u64) -> Machine {
        let mut random = Rng::with_seed(seed.wrapping_mul(0x9e37_79b9_7f4a_7c15));
        let (count, width) = (spread(&mut random, 12, 256), spread(&mut random, 1, 16));
        let longest_latency = spread(&mut random, 1, 20);
        let mut often = |percent: u32| random.u32(..100) < percent;
        let (is_narrow, by_slot, guards, counter, speculation) =
            (often(50), often(25), often(60), often(50), often(40));
        let staging = match (counter && guards && count >= 24 && often(75), speculation && !by_slot)
        {
            (false, _) => None,
            (true, true) => Some(Staging::Suppression),
            (true, false) => Some(Staging::Predicates),
        };
        Machine {
            word: if is_narrow { "i32" } else { "i64" },
            negated_guards: often(50),
            float_file: is_narrow || often(60),
            zero_register: often(70),
            window: count >= 32 && often(35),
            prepared_branches: often(25),
            special_link: often(30),
            delay_slots: !by_slot && often(55),
            width,
            count,
            longest_latency,
            by_slot,
            guards,
            counter,
            staging,
            speculation,
            random,
        }
    }

    fn often(&mut self, percent: u32) -> bool {
        self.random.u32(..100) < percent
    }

    /// `text`, or nothing.
    fn maybe(&mut self, percent: u32, text: &str) -> String {
        when(self.often(percent), text)
    }

    fn is_narrow(&self) -> bool {
        self.word == "i32"
    }
}

fn when(condition: bool, text: &str) -> String {
    if condition { text.to_owned() } else { String::new() }
}

/// A number from `least` to `most`, with each doubling about as likely as another.
fn spread(random: &mut Rng, least: u32, most: u32) -> u32 {
    let limit = (least << random.u32(..=(most / least).ilog2() + 1)).min(most);
    random.u32((limit / 2).max(least)..=limit)
}
