//! Units, classes, the latency table and the formats of wide instructions.

use crate::issue::{FilePort, MOST_PORTS, MOST_UNITS, Ports, USES, Unit};
use crate::schema::{self, Bundles, Bypass, Cluster, Description, Map};
use crate::text::{Checked, Text};
use crate::{Class, ClassId, Format, Issue, Order, Position, Slot, UnitId, Use};
use vliw_ir::{EntityRef, PrimaryMap};

const MOST_CLASSES: usize = 128;
const MOST_FORMATS: usize = 4096;
const MOST_DELAY_SLOTS: u8 = 8;

pub fn compile(description: &Description) -> Checked<Issue> {
    let own = &description.issue;
    let (declared, file_ports) = all_ports(description);
    if declared.len() > MOST_PORTS || description.classes.len() > MOST_CLASSES {
        let message =
            format!("a machine has {MOST_PORTS} ports and {MOST_CLASSES} classes at most");
        return Err(Text::keyword("classes:").mistake(message));
    }
    let steps = own.interlocks.map_or([1; 3], |all| [all.step, all.guard_step, all.branch_step]);
    let literal_bits = own.literals.as_ref().map_or(64, |literals| literals.bits);
    if steps.contains(&0) || literal_bits == 0 || own.most_operations == Some(0) {
        return Err(Text::keyword("issue:").mistake("a step, size or count in `issue` is 0"));
    }
    let ports = |wanted: &Map<u8>| count_ports(wanted, &declared);
    let mut issue = Issue {
        order: own.order,
        most_operations: own.most_operations.unwrap_or(MOST_UNITS as u32),
        interlocks: own.interlocks,
        units: units(description)?,
        clusters: own.clusters.len() as u8,
        classes: PrimaryMap::new(),
        formats: Vec::new(),
        most_delay_slots: description
            .classes
            .values()
            .map(|class| class.delay_slots.into())
            .max()
            .unwrap_or(0),
        file_ports,
        port_names: declared.keys().map(Text::to_string).collect(),
        capacity: ports(&declared)?,
        guard_ports: description
            .guards
            .as_ref()
            .map_or(Ok(Ports::default()), |own| ports(&own.ports))?,
        literal_bits,
        literal_ports: own
            .literals
            .as_ref()
            .map_or(Ok(Ports::default()), |own| ports(&own.ports))?,
        conflicts: Vec::new(),
        latencies: Vec::new(),
    };
    for (name, class) in &description.classes {
        let class = compile_class(name, class, &issue, &own.ports)?;
        issue.classes.push(class);
    }
    for (a, b) in &own.conflicts {
        let seat = |(class, unit): &(Text, Text)| {
            Ok((class_named(&issue, class, class)?, unit_named(&issue, unit, unit)?))
        };
        let pair = [seat(a)?, seat(b)?];
        issue.conflicts.push(pair);
    }
    for (id, class) in description.classes.values().enumerate() {
        let conflicts = second_units(&issue, ClassId::new(id), class)?;
        issue.conflicts.extend(conflicts);
    }
    description
        .syntax
        .units
        .keys()
        .try_for_each(|name| unit_named(&issue, name, name).map(drop))?;
    classes_named(&issue, &description.syntax.unmarked)?;
    issue.latencies = latencies(&issue, &description.bypasses)?;
    let rows = issue.latencies.chunks((issue.classes.len() * USES * 2).max(1));
    for (class, row) in issue.classes.values_mut().zip(rows) {
        class.longest = row.iter().copied().max().unwrap_or(0).into();
    }
    issue.formats = formats(&issue, own.bundles.as_ref())?;
    for (id, name) in description.classes.keys().enumerate() {
        if issue.formats.iter().all(|format| format.class_slots[id] == 0) {
            return Err(name.mistake(format!("no unit can issue class `{name}`; give it `units` that suit its `position` and the templates")));
        }
    }
    Ok(issue)
}

/// A unit that an operation `also_takes` conflicts with every class that could issue there.
fn second_units(
    issue: &Issue,
    id: ClassId,
    class: &schema::Class,
) -> Checked<Vec<[(ClassId, UnitId); 2]>> {
    let (own, others) = (units_named(issue, &class.units)?, units_named(issue, &class.also_takes)?);
    if !others.is_empty()
        && (others.len() != own.len() || others.iter().any(|unit| own.contains(unit)))
    {
        return Err(class
            .also_takes
            .mistake("`also_takes` needs one other unit for each of `units`"));
    }
    let conflicts = own.into_iter().zip(others).flat_map(|(unit, other)| {
        let rivals =
            issue.classes.iter().filter(move |(_, rival)| rival.units >> other.index() & 1 != 0);
        rivals.map(move |(rival, _)| [(id, unit), (rival, other)])
    });
    Ok(conflicts.collect())
}

/// The ports of `issue`, then one for each limit on the reads or writes of a file.
fn all_ports(description: &Description) -> (Map<u8>, Vec<FilePort>) {
    let (mut ports, mut of_files) = (description.issue.ports.clone(), Vec::new());
    for (index, (name, file)) in description.register_files.iter().enumerate() {
        for (limit, writes) in [(file.read_ports, false), (file.write_ports, true)] {
            let Some(limit) = limit else { continue };
            let name = name.reworded(format!("{name} {}", if writes { "writes" } else { "reads" }));
            let port = ports.insert_full(name, limit).0;
            of_files.push(FilePort { file: vliw_ir::FileId::new(index), writes, port });
        }
    }
    (ports, of_files)
}

fn count_ports(wanted: &Map<u8>, declared: &Map<u8>) -> Checked<Ports> {
    let mut ports = Ports::default();
    for (name, &count) in wanted {
        let unknown = || name.unknown("port", name, declared.keys().map(|name| &**name));
        let (index, _, &capacity) = declared.get_full(name).ok_or_else(unknown)?;
        if count > capacity || count > 120 {
            return Err(
                name.mistake(format!("there are {} of port `{name}` at most", capacity.min(120)))
            );
        }
        ports[index] = count;
    }
    Ok(ports)
}

/// Units exist by being named: in the slots of bundles if there are any, else in clusters and classes.
fn units(description: &Description) -> Checked<PrimaryMap<UnitId, Unit>> {
    let clusters = &description.issue.clusters;
    let lists: Vec<&Text> = match &description.issue.bundles {
        Some(bundles) => bundles.slots.values().map(|slot| &slot.units).collect(),
        None => {
            clusters.iter().chain(description.classes.values().map(|class| &class.units)).collect()
        }
    };
    let clusters = clusters.iter().map(Text::names).collect::<Checked<Vec<_>>>()?;
    let mut units = PrimaryMap::<UnitId, Unit>::new();
    for list in lists {
        for name in list.names()? {
            if units.values().all(|unit| unit.name != name) {
                let cluster = clusters.iter().position(|names| names.contains(&name));
                units.push(Unit { name, cluster: cluster.map(|index| index as u8) });
            }
            if units.len().max(clusters.len()) > MOST_UNITS {
                return Err(list.mistake(format!("a machine has {MOST_UNITS} units at most")));
            }
        }
    }
    Ok(units)
}

fn unit_named(issue: &Issue, near: &Text, name: &str) -> Checked<UnitId> {
    let names = || issue.units.values().map(|unit| unit.name.as_str());
    names()
        .position(|known| known == name)
        .map(UnitId::new)
        .ok_or_else(|| near.unknown("unit", name, names()))
}

pub fn class_named(issue: &Issue, near: &Text, name: &str) -> Checked<ClassId> {
    let names = || issue.classes.values().map(|class| class.name.as_str());
    names()
        .position(|known| known == name)
        .map(ClassId::new)
        .ok_or_else(|| near.unknown("class", name, names()))
}

fn classes_named(issue: &Issue, list: &Text) -> Checked<Vec<ClassId>> {
    list.split_whitespace().map(|name| class_named(issue, list, name)).collect()
}

fn units_named(issue: &Issue, list: &Text) -> Checked<Vec<UnitId>> {
    list.names()?.iter().map(|name| unit_named(issue, list, name)).collect()
}

fn compile_class(
    name: &Text,
    class: &schema::Class,
    issue: &Issue,
    declared: &Map<u8>,
) -> Checked<Class> {
    let ports = count_ports(&class.ports, declared)?;
    let mut busy = Vec::<Ports>::new();
    for (port, &cycles) in &class.busy {
        let index = declared.get_index_of(port).filter(|&index| ports[index] > 0);
        let index = index
            .ok_or_else(|| port.mistake(format!("`{port}` is not among the class's `ports`")))?;
        busy.resize(busy.len().max(usize::from(cycles.saturating_sub(1))), Ports::default());
        busy.iter_mut()
            .take(cycles.saturating_sub(1).into())
            .for_each(|later| later[index] = ports[index]);
    }
    if class.latency == 0 && issue.order == Order::ReadsFirst {
        return Err(name.mistake("a latency of 0 needs `order: BySlot`"));
    }
    if class.delay_slots > MOST_DELAY_SLOTS {
        return Err(name.mistake(format!("a class has {MOST_DELAY_SLOTS} delay slots at most")));
    }
    if class.delay_slots > 0 && issue.order == Order::BySlot {
        return Err(name.mistake("delay slots need `order: ReadsFirst`"));
    }
    let units = units_named(issue, &class.units)?;
    let mut clusters: Vec<Option<u8>> =
        units.iter().map(|&unit| issue.units[unit].cluster).collect();
    clusters.sort();
    clusters.dedup();
    clusters.truncate(if clusters.contains(&None) { 1 } else { usize::MAX });
    let by_port = (0..ports.len()).map(|port| {
        let held: f32 = busy.iter().map(|later| f32::from(later[port])).sum();
        f32::from(issue.capacity[port]) / (f32::from(ports[port]) + held)
    });
    Ok(Class {
        throughput: by_port.fold(units.len() as f32, f32::min),
        name: name.to_string(),
        clusters,
        longest: 0,
        units: units.iter().fold(0, |set, unit| set | 1 << unit.index()),
        latency: class.latency.into(),
        ports,
        busy,
        position: class.position,
        guardable: class.guardable,
        interlocked: class.interlocked && issue.interlocks.is_some(),
        taken_penalty: class.taken_penalty.into(),
        delay_slots: class.delay_slots.into(),
    })
}

fn latencies(issue: &Issue, bypasses: &[Bypass]) -> Checked<Vec<u8>> {
    let row = issue.classes.len() * USES * 2;
    let mut table: Vec<u8> =
        issue.classes.values().flat_map(|class| vec![class.latency as u8; row]).collect();
    let least = i32::from(issue.order == Order::ReadsFirst);
    for bypass in bypasses {
        let everyone = || Ok(issue.classes.keys().collect());
        let consumers =
            bypass.to.as_ref().map_or_else(everyone, |list| classes_named(issue, list))?;
        let uses = [Use::Plain, Use::Address, Use::Data, Use::Guard, Use::Tied];
        let uses = uses.map(|used| bypass.operand.is_none_or(|only| only == used).then_some(used));
        let sides =
            bypass.cluster.map_or(0..2, |side| if side == Cluster::Same { 0..1 } else { 1..2 });
        for from in classes_named(issue, &bypass.from)? {
            let latency = match (bypass.latency, bypass.change) {
                (Some(latency), None) => i32::from(latency),
                (None, Some(change)) => issue.classes[from].latency as i32 + i32::from(change),
                _ => {
                    return Err(bypass.from.mistake("a bypass needs either `latency` or `change`"));
                }
            };
            // A relative bypass follows the latency that it refines down to the machine's least.
            let latency = latency.clamp(least, 255) as u8;
            for (&to, &used) in
                consumers.iter().flat_map(|to| uses.iter().flatten().map(move |used| (to, used)))
            {
                let start = issue.latency_index(from, to, used);
                table[start + sides.start..start + sides.end].fill(latency);
            }
        }
    }
    Ok(table)
}

/// A slot, and the classes that it is reserved for.
type Seat = (Slot, Option<Vec<ClassId>>);

fn formats(issue: &Issue, bundles: Option<&Bundles>) -> Checked<Vec<Format>> {
    let Some(bundles) = bundles else {
        let seats: Vec<Seat> = issue
            .units
            .keys()
            .map(|unit| (Slot { unit, nop: None, template: None }, None))
            .collect();
        return Ok(vec![format(issue, seats, &[])]);
    };
    let lists = bundles.slots.values().filter_map(|slot| slot.only.as_ref());
    let reserved =
        lists.map(|list| classes_named(issue, list)).collect::<Checked<Vec<_>>>()?.concat();
    let (mut formats, mut open) = (Vec::new(), vec![Vec::<Seat>::new()]);
    for _ in 0..bundles.per_cycle.min(MOST_UNITS as u32) {
        for start in std::mem::take(&mut open) {
            for (name, letters) in &bundles.templates {
                let Some((seats, ends)) =
                    append_bundle(issue, bundles, start.clone(), name, letters)?
                else {
                    continue;
                };
                open.extend((!ends).then(|| seats.clone()));
                formats.push(format(issue, seats, &reserved));
                if formats.len() > MOST_FORMATS {
                    return Err(
                        name.mistake(format!("the templates combine in over {MOST_FORMATS} ways"))
                    );
                }
            }
        }
    }
    Ok(formats)
}

/// The seats with one more bundle and whether it ends the cycle, unless the units run out.
fn append_bundle(
    issue: &Issue,
    bundles: &Bundles,
    mut seats: Vec<Seat>,
    name: &Text,
    letters: &Text,
) -> Checked<Option<(Vec<Seat>, bool)>> {
    if letters.is_empty() {
        return Err(name.mistake("a template needs a letter for each of its slots"));
    }
    let mut ends = false;
    for (index, letter) in letters.chars().map(String::from).enumerate() {
        let unknown = || letters.unknown("slot", &letter, bundles.slots.keys().map(|name| &**name));
        let kind = bundles.slots.get(letter.as_str()).ok_or_else(unknown)?;
        let is_free = |unit: &UnitId| seats.iter().all(|(slot, _)| slot.unit != *unit);
        let Some(unit) = units_named(issue, &kind.units)?.into_iter().find(is_free) else {
            return Ok(None);
        };
        let slot = Slot {
            unit,
            nop: Some(kind.nop.to_string()),
            template: (index == 0).then(|| name.to_string()),
        };
        seats.push((slot, kind.only.as_ref().map(|list| classes_named(issue, list)).transpose()?));
        ends |= kind.ends_cycle;
    }
    Ok(Some((seats, ends)))
}

fn format(issue: &Issue, seats: Vec<Seat>, reserved: &[ClassId]) -> Format {
    let mask = |test: &dyn Fn(usize, &Seat) -> bool| {
        seats
            .iter()
            .enumerate()
            .fold(0u32, |set, (index, seat)| set | u32::from(test(index, seat)) << index)
    };
    let class_slots = issue.classes.iter().map(|(id, class)| {
        mask(&|index, (slot, only)| {
            let position = match class.position {
                Position::Any => true,
                Position::First => index == 0,
                Position::Last => index + 1 == seats.len(),
            };
            let welcome = only.as_ref().map_or(!reserved.contains(&id), |only| only.contains(&id));
            position && welcome && class.units >> slot.unit.index() & 1 != 0
        })
    });
    let cluster_slots = (0..issue.clusters).map(|cluster| {
        mask(&|_, (slot, _)| issue.units[slot.unit].cluster.is_none_or(|own| own == cluster))
    });
    let (class_slots, cluster_slots) = (class_slots.collect(), cluster_slots.collect());
    let units = seats.iter().fold(0, |set, (slot, _)| set | 1 << slot.unit.index());
    Format {
        units,
        slots: seats.into_iter().map(|(slot, _)| slot).collect(),
        class_slots,
        cluster_slots,
    }
}
