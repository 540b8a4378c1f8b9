//! The built-in machine descriptions, embedded so that an installed binary needs no files.

/// The name and RON text of each built-in machine.
pub const BUILT_IN: &[(&str, &str)] = &[
    ("elbrus", include_str!("../elbrus.ron")),
    ("itanium", include_str!("../itanium.ron")),
    ("embedded", include_str!("../embedded.ron")),
    ("scalar", include_str!("../scalar.ron")),
];

/// The machine to compile for when none is named.
pub const DEFAULT: &str = "elbrus";

/// The RON text of the built-in machine called `name`.
pub fn source(name: &str) -> Option<&'static str> {
    BUILT_IN.iter().find(|(known, _)| *known == name).map(|(_, text)| *text)
}

/// A small, commented description of a machine called `template`, to start a new one from.
pub const TEMPLATE: &str = include_str!("../template.ron");
