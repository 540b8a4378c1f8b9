//! The combinations of the values of an experiment's axes.

use super::Experiment;
use crate::{Error, Options, Target, load_target_with};
use vliw_report::Axis;

/// The most variants of one machine.
const MOST_VARIANTS: usize = 4096;

/// A machine and a strategy.
pub struct Variant<'a> {
    pub target_name: &'a str,
    pub values: Vec<String>,
    pub options: Options,
    /// Some values of a sweep may make no sense on some machine, and the rest still do.
    pub target: Result<Target, Error>,
}

/// Reads `NAME=A,B`. A comma within brackets or quotes belongs to its value.
pub fn parse_axis(text: &str) -> Result<Axis, Error> {
    let mistake = |what: &str| Error::Usage(format!("cannot vary `{text}`: {what}"));
    let (name, list) = text.split_once('=').unwrap_or((text, ""));
    let (mut depth, mut is_quoted) = (0, false);
    let separates = |letter: char| {
        match letter {
            '"' => is_quoted = !is_quoted,
            '(' | '[' | '{' if !is_quoted => depth += 1,
            ')' | ']' | '}' if !is_quoted => depth -= 1,
            _ => {}
        }
        letter == ',' && depth == 0 && !is_quoted
    };
    let mut values: Vec<String> = Vec::new();
    for value in list.split(separates).map(str::trim) {
        if name.is_empty() || value.is_empty() {
            return Err(mistake("write NAME=A,B, as in order=before,after"));
        }
        if values.iter().any(|known| known == value) {
            return Err(mistake("a value is given twice"));
        }
        values.push(value.into());
    }
    Ok(Axis { name: name.into(), values })
}

impl Experiment {
    /// For each machine, every combination. The first axis changes fastest, which puts each
    /// variant next to its baseline.
    pub(super) fn variants(&self) -> Result<Vec<Variant<'_>>, Error> {
        let mut combinations = vec![Vec::new()];
        for (index, axis) in self.axes.iter().enumerate() {
            if self.axes[..index].iter().any(|earlier| earlier.name == axis.name) {
                return Err(Error::Usage(format!("`{}` is varied twice", axis.name)));
            }
            let count = combinations.len() * axis.values.len();
            if !(1..=MOST_VARIANTS).contains(&count) {
                let message = format!("the axes must give between 1 and {MOST_VARIANTS} variants");
                return Err(Error::Usage(message));
            }
            let with = |value: &String| {
                let longer = |known: &Vec<String>| [known, std::slice::from_ref(value)].concat();
                Vec::from_iter(combinations.iter().map(longer))
            };
            combinations = axis.values.iter().flat_map(with).collect();
        }
        let mut variants = Vec::new();
        for name in &self.targets {
            for values in &combinations {
                variants.push(self.variant(name, values)?);
            }
        }
        if variants.iter().all(|variant| variant.target.is_err()) {
            let error = variants.into_iter().find_map(|variant| variant.target.err());
            return Err(self
                .with_hint(error.unwrap_or(Error::Usage("an experiment needs a machine".into()))));
        }
        Ok(variants)
    }

    fn is_option(&self, axis: &Axis) -> bool {
        axis.name == "registers" || !self.options.values(&axis.name).is_empty()
    }

    /// An axis that is no field of the description may be a misspelt option.
    fn with_hint(&self, error: Error) -> Error {
        let Error::Source(mut error) = error else { return error };
        let is_blamed = |axis: &Axis| error.file.starts_with(&format!("--set {}=", axis.name));
        if self.axes.iter().any(|axis| is_blamed(axis) && !axis.name.contains('.')) {
            let names = Vec::from_iter(Options::default().pairs().into_iter().map(|pair| pair.0));
            error.message += &format!(
                "\n--vary takes a field of the description, or one of {}",
                names.join(", ")
            );
        }
        error.into()
    }

    fn variant<'a>(&self, target_name: &'a str, values: &[String]) -> Result<Variant<'a>, Error> {
        let mut options = Options { jobs: 0, ..self.options.clone() };
        options.keep.extend(self.machine.measure.iter().chain([&self.run.entry]).cloned());
        let mut fields = self.fields.clone();
        for (axis, value) in self.axes.iter().zip(values) {
            if self.is_option(axis) {
                options.set(&axis.name, value)?;
            } else {
                fields.push(format!("{}={value}", axis.name));
            }
        }
        let target = load_target_with(target_name, &fields);
        let target = target.and_then(|target| options.limits(&target).map(|_| target));
        Ok(Variant { target_name, values: values.to_vec(), options, target })
    }
}
