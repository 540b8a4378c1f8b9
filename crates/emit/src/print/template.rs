//! Strings of a description with `{name}` holes, split once so that filling them is a copy.

#[derive(Clone, Debug)]
pub(super) struct Template {
    /// Each hole, as an index in the names, with the text before it.
    pub holes: Vec<(String, usize)>,
    pub end: String,
}

impl Template {
    /// Braces around anything but one of `names` are plain text.
    pub fn new(text: &str, names: &[&str]) -> Template {
        let mut pieces = text.split('{');
        let mut end = pieces.next().unwrap_or_default().to_owned();
        let mut holes = Vec::new();
        for piece in pieces {
            let hole = piece.split_once('}').and_then(|(name, rest)| {
                Some((names.iter().position(|&known| known == name)?, rest))
            });
            match hole {
                Some((index, rest)) => {
                    holes.push((std::mem::replace(&mut end, rest.into()), index))
                }
                None => end.extend(["{", piece]),
            }
        }
        Template { holes, end }
    }

    pub fn is_empty(&self) -> bool {
        self.holes.is_empty() && self.end.is_empty()
    }

    /// Appends the text, with one of `words` for each name.
    pub fn fill(&self, out: &mut String, words: &[&str]) {
        for (text, index) in &self.holes {
            out.extend([text, words[*index]]);
        }
        out.push_str(&self.end);
    }
}
