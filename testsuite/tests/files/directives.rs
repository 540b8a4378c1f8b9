//! Finds the comments of the form `; KEY: TEXT` and `; KEY MACHINE: TEXT`.

use crate::machines::BUILT_IN;

const KEYS: [&str; 12] = [
    "machines", "options", "also", "run", "error", "expect", "cycles", "explain", "has", "lacks",
    "place", "under",
];

pub struct Directive<'a> {
    pub line: u32,
    pub key: &'a str,
    /// The one machine that it is for, if not all.
    machine: Option<&'a str>,
    pub text: &'a str,
    /// The function that it stands in or before.
    pub function: &'a str,
}

pub struct File<'a> {
    pub name: &'a str,
    pub text: &'a str,
    directives: Vec<Directive<'a>>,
}

impl<'a> File<'a> {
    pub fn parse(name: &'a str, text: &'a str) -> File<'a> {
        let mut directives: Vec<Directive<'a>> = Vec::new();
        let (mut function, mut settled) = ("", 0);
        for (line, content) in (1..).zip(text.lines()) {
            let (code, comment) = content.split_once(';').unwrap_or((content, ""));
            if let Some((_, rest)) = code.split_once("func ") {
                function = rest.split('(').next().unwrap_or(rest);
            }
            directives.extend(Directive::parse(line, comment));
            if !code.trim().is_empty() {
                directives[settled..].iter_mut().for_each(|own| own.function = function);
                settled = directives.len();
            }
        }
        let file = File { name, text, directives };
        let machines = file.machines();
        for Directive { line, key, machine, .. } in &file.directives {
            assert!(KEYS.contains(key), "{name}:{line}: there is no directive `{key}`");
            let is_tested = machine.is_none_or(|machine| machines.contains(&machine));
            assert!(is_tested, "{name}:{line}: the file is not run on that machine");
        }
        let asserts = |own: &Directive| !KEYS[..3].contains(&own.key);
        assert!(file.directives.iter().any(asserts), "{name} asserts nothing");
        file
    }

    pub fn machines(&self) -> Vec<&'a str> {
        let listed = self.directives.iter().find(|directive| directive.key == "machines");
        listed.map_or(BUILT_IN.to_vec(), |listed| listed.text.split_whitespace().collect())
    }

    pub fn all(&self, machine: &str) -> impl Iterator<Item = &Directive<'a>> {
        self.directives.iter().filter(move |own| own.machine.is_none_or(|own| own == machine))
    }

    pub fn directives(&self, key: &str, machine: &str) -> impl Iterator<Item = &Directive<'a>> {
        self.all(machine).filter(move |directive| directive.key == key)
    }
}

impl<'a> Directive<'a> {
    /// One word in lower case and a colon is never prose, so a misspelt key is caught.
    fn parse(line: u32, comment: &'a str) -> Option<Directive<'a>> {
        let (head, text) = comment.strip_prefix(' ')?.split_once(": ")?;
        let (key, machine) = head.split_once(' ').map_or((head, None), |(a, b)| (a, Some(b)));
        let is_word = |word: &str| {
            !word.is_empty() && word.chars().all(|own| own.is_ascii_lowercase() || own == '/')
        };
        (is_word(key) && machine.is_none_or(|machine| KEYS.contains(&key) && is_word(machine)))
            .then(|| Directive { line, key, machine, text: text.trim(), function: "" })
    }
}
