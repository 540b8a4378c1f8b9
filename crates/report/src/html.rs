//! What every page shares. A page is one file that loads nothing else, and only the style and the
//! script, which are ours, go into it unescaped.

use maud::{DOCTYPE, Markup, PreEscaped, html};

/// As many as `style.css` has.
const COLOURS: usize = 8;

pub fn document(title: &str, body: Markup) -> String {
    let page = html! {
        (DOCTYPE)
        html lang="en" {
            head {
                meta charset="utf-8";
                meta name="viewport" content="width=device-width, initial-scale=1";
                title { (title) }
                style { (PreEscaped(include_str!("style.css"))) }
            }
            body { (body) }
        }
    };
    page.into_string() + "\n"
}

/// The class of an element of series number `index`.
pub fn colour(index: usize) -> String {
    format!("c{}", index % COLOURS)
}

pub fn legend(series: impl Iterator<Item = String>) -> Markup {
    html! { p.legend {
        @for (index, name) in series.enumerate() { span.(colour(index)) { i {} (name) } }
    } }
}
