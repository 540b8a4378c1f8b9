//! Register files, the window and the calling convention.

use crate::schema::{self, Map};
use crate::text::{Checked, Text, split_number};
use crate::{Convention, File, RegSet, Register, Rotation, Window};
use rustc_hash::FxHashMap;
use vliw_ir::eval::Datum;
use vliw_ir::{FileId, PrimaryMap, Reg, Type};

#[derive(Default)]
pub struct Registers {
    pub files: PrimaryMap<FileId, File>,
    pub registers: PrimaryMap<Reg, Register>,
    by_name: FxHashMap<String, Reg>,
    preserved: RegSet,
}

/// The first file that holds `ty`, taking integers to a floating file last.
pub fn home(files: &PrimaryMap<FileId, File>, ty: Type) -> Option<FileId> {
    let holders = files.iter().filter(|(_, file)| file.can_hold(ty));
    holders.min_by_key(|(_, file)| file.is_floating() && ty.is_int()).map(|(id, _)| id)
}

impl Registers {
    pub fn compile(files: &Map<schema::File>, word: Type) -> Checked<Registers> {
        let mut all = Registers::default();
        for (name, file) in files {
            all.add_file(name, file, word)?;
        }
        Ok(all)
    }

    fn add_registers(&mut self, names: &Text, syntax: &Text) -> Checked<Vec<Reg>> {
        let add = |name: String| {
            let number = split_number(&name).1.unwrap_or(0).to_string();
            let syntax = syntax.replace("{n}", &number);
            let file = self.files.next_key();
            let reg =
                self.registers.push(Register { name: name.clone(), syntax, file, constant: None });
            if self.registers.len() > RegSet::CAPACITY {
                return Err(
                    names.mistake(format!("a machine has {} registers at most", RegSet::CAPACITY))
                );
            }
            match self.by_name.insert(name.clone(), reg) {
                Some(_) => Err(names.mistake(format!("register `{name}` is declared twice"))),
                None => Ok(reg),
            }
        };
        names.names()?.into_iter().map(add).collect()
    }

    fn add_file(&mut self, name: &Text, file: &schema::File, word: Type) -> Checked<()> {
        let mut registers = Vec::new();
        for (names, syntax) in &file.registers {
            registers.extend(self.add_registers(names, syntax)?);
        }
        let id = self.files.next_key();
        let holds: Vec<Type> = file.holds.iter().map(|&ty| ty.into()).collect();
        let floating = holds.first().is_some_and(|ty| ty.is_float());
        let mut constants = Vec::new();
        for (name, &number) in &file.constants {
            let reg = self.one_of(name, id)?;
            constants.push((reg, number));
            self.registers[reg].constant = Some(match floating {
                true => Datum::typed(Type::F64, (number as f64).to_bits()),
                false => Datum::bits(number as u64),
            });
        }
        let fixed = self
            .list_of(&file.reserved, id)?
            .into_iter()
            .chain(constants.iter().map(|pair| pair.0));
        let allocatable = registers.iter().copied().collect::<RegSet>() - fixed.collect();
        self.preserved = self.preserved | self.list_of(&file.preserved, id)?.into_iter().collect();
        let discard = file.discard.as_ref().map(|name| self.one_of(name, id)).transpose()?;
        if discard.is_some_and(|reg| self.registers[reg].constant.is_none()) {
            return Err(name.mistake("the `discard` register must be one of the `constants`"));
        }
        let rotation =
            file.rotation.as_ref().map(|own| self.rotation(own, id, &allocatable)).transpose()?;
        let widest = holds.iter().copied().rev().max_by_key(|ty| ty.bits()).unwrap_or(word);
        let (name, stacked) = (name.to_string(), file.stacked);
        let pairs =
            file.pairs.map(|pairing| crate::PairRule::new(pairing, &registers, rotation.as_ref()));
        self.files.push(File {
            pairs,
            name,
            registers,
            holds,
            widest,
            allocatable,
            constants,
            discard,
            stacked,
            rotation,
        });
        Ok(())
    }

    fn rotation(
        &self,
        rotation: &schema::Rotation,
        file: FileId,
        allocatable: &RegSet,
    ) -> Checked<Rotation> {
        let schema::Rotation { registers: names, step, granule } = rotation;
        let registers = self.list_of(names, file)?;
        let divides = |unit: u32| unit > 0 && (registers.len() as u32).is_multiple_of(unit);
        if registers.is_empty()
            || !divides(*step)
            || !granule.is_none_or(|own| divides(own) && own % step == 0)
        {
            return Err(names.mistake(
                "the rotating registers must be a multiple of `granule`, and that of `step`",
            ));
        }
        if !registers.iter().all(|&reg| allocatable.contains(reg)) {
            return Err(names.mistake("a reserved or constant register cannot rotate"));
        }
        Ok(Rotation { registers, step: *step, granule: *granule })
    }

    pub fn list(&self, names: &Text) -> Checked<Vec<Reg>> {
        let known = || self.registers.values().map(|register| register.name.as_str());
        let find = |name: String| {
            self.by_name
                .get(&name)
                .copied()
                .ok_or_else(|| names.unknown("register", &name, known()))
        };
        names.names()?.into_iter().map(find).collect()
    }

    fn list_of(&self, names: &Text, file: FileId) -> Checked<Vec<Reg>> {
        let list = self.list(names)?;
        match list.iter().map(|&reg| &self.registers[reg]).find(|register| register.file != file) {
            Some(stray) => {
                Err(names.mistake(format!("register `{}` is in the wrong file here", stray.name)))
            }
            None => Ok(list),
        }
    }

    pub fn one(&self, name: &Text) -> Checked<Reg> {
        match self.list(name)?[..] {
            [reg] => Ok(reg),
            _ => Err(name.mistake("expected one register")),
        }
    }

    fn one_of(&self, name: &Text, file: FileId) -> Checked<Reg> {
        self.list_of(name, file)?;
        self.one(name)
    }

    pub fn window(&self, window: &schema::Window) -> Checked<Window> {
        let first = self.list(&window.locals)?.first().copied();
        let file = self.registers
            [first.ok_or_else(|| window.locals.mistake("a window needs locals"))?]
        .file;
        let (locals, outgoing) =
            (self.list_of(&window.locals, file)?, self.list_of(&window.outgoing, file)?);
        let schema::Window { granule, least, delay, .. } = *window;
        if granule == 0 || least as usize > locals.len().min(outgoing.len()) || delay > 255 {
            return Err(window
                .locals
                .mistake("the window's `granule`, `least` or `delay` is out of range"));
        }
        let state = window.state.as_ref().map(|name| self.one(name)).transpose()?;
        Ok(Window { file, locals, outgoing, granule, least, delay, state })
    }

    pub fn convention(
        &mut self,
        own: &schema::Convention,
        window: Option<&Window>,
        word: Type,
    ) -> Checked<Convention> {
        let no_home = || {
            Text::keyword("register_files:")
                .mistake(format!("no register file holds {word}, the `word`"))
        };
        let general = home(&self.files, word).ok_or_else(no_home)?;
        let stack_pointer = self.one_of(&own.stack_pointer, general)?;
        let link = own.link.as_ref().map(|name| self.one(name)).transpose()?;
        for reg in link.into_iter().chain([stack_pointer]) {
            self.files[self.registers[reg].file].allocatable.remove(reg);
        }
        let views = |near: &Text, far: &Option<Text>| {
            let lists = (
                self.list_of(near, general)?,
                self.list_of(far.as_ref().unwrap_or(near), general)?,
            );
            match lists.0.len() == lists.1.len() {
                true => Ok(lists),
                false => {
                    Err(near.mistake("caller and callee must name the same number of registers"))
                }
            }
        };
        let (arguments, parameters) = views(&own.arguments, &own.parameters)?;
        let (results, results_received) = views(&own.results, &own.results_received)?;
        let state = window.and_then(|window| window.state);
        let preserved = self.preserved | link.into_iter().chain(state).collect();
        let stacked =
            self.files.values().filter(|file| file.stacked).flat_map(|file| &file.registers);
        let kept = stacked.chain(window.into_iter().flat_map(|window| &window.locals)).copied();
        let written = self.registers.iter().filter(|(_, register)| register.constant.is_none());
        let scratch = written.map(|(reg, _)| reg).collect::<RegSet>()
            - preserved
            - kept.chain([stack_pointer]).collect();
        Ok(Convention {
            arguments,
            parameters,
            float_arguments: self.list(&own.float_arguments)?,
            floats_take_slots: own.floats_take_slots,
            results,
            results_received,
            float_results: self.list(&own.float_results)?,
            link,
            stack_pointer,
            stack_arguments_at: own.stack_arguments_at,
            variadics_on_stack: own.variadics_on_stack,
            function_descriptors: own.function_descriptors,
            preserved,
            scratch,
        })
    }
}
