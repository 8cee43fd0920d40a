//! Numbers and names in text formats.

use foldhash::HashMap;

/// Appends each number after a space, in the fewest digits that read back the same.
pub(crate) fn push_numbers(text: &mut String, numbers: &[f32]) {
    let mut digits = zmij::Buffer::new();
    for &number in numbers {
        // Posing can overflow, and no reader takes `inf`.
        let number = digits.format_finite(if number.is_finite() { number + 0.0 } else { 0.0 });
        text.push(' ');
        text.push_str(number.strip_suffix(".0").unwrap_or(number));
    }
}

/// `name` as one word that cannot end a line, start a comment or open a block.
pub(crate) fn word(name: &str) -> String {
    name.replace(|it: char| it.is_whitespace() || it.is_control() || "#\\{}".contains(it), "_")
}

/// Hands out names that differ from each other in more than letter case.
#[derive(Default)]
pub(crate) struct UniqueNames(HashMap<String, u32>);

impl UniqueNames {
    /// `name`, or `fallback` if that is empty, with a number added if it is taken.
    pub fn claim(&mut self, name: &str, fallback: &str) -> String {
        let name = if name.is_empty() { fallback } else { name };
        let mut candidate = name.to_owned();
        while self.0.contains_key(&candidate.to_lowercase()) {
            let copies = self.0.entry(name.to_lowercase()).or_insert(1);
            *copies += 1;
            candidate = format!("{name}_{copies}");
        }
        self.0.insert(candidate.to_lowercase(), 1);
        candidate
    }
}
