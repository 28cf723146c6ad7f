//! The names of listeners, conditions and stimuli. Answers are grouped by them, so two that look
//! alike must be one, and two that differed must stay two.

use std::collections::HashMap;
use std::ffi::OsStr;
use std::ops::Index;

use crate::files::usual_letters;
use crate::{Result, refuse};

/// Text that is pasted from a web page or a word processor brings these along: a soft hyphen, a
/// space of no width, the marks of writing direction, a word joiner and a byte order mark.
const INVISIBLE: [char; 10] = [
    '\u{ad}', '\u{200b}', '\u{200e}', '\u{200f}', '\u{202a}', '\u{202b}', '\u{202c}', '\u{202d}',
    '\u{2060}', '\u{feff}',
];
/// A hyphen, and one that does not break.
const HYPHENS: [char; 2] = ['\u{2010}', '\u{2011}'];

/// The one spelling of all the names that look like this one.
pub fn as_seen(name: &str) -> String {
    let visible = usual_letters(&name.replace(INVISIBLE, "")).replace(HYPHENS, "-");
    Vec::from_iter(visible.split_whitespace()).join(" ")
}

/// A file's name need not be text. Its other bytes are spelt out, so that none is lost.
pub fn from_file_name(name: &OsStr) -> String {
    name.to_str().map_or_else(|| name.as_encoded_bytes().escape_ascii().to_string(), as_seen)
}

/// A letter that is not UTF-8 is read as U+FFFD, and a spreadsheet saves one that its code page
/// lacks as a question mark. One at the end of a word may be meant.
pub fn require_all_letters(name: &str) -> Result<()> {
    let is_within_a_word =
        |rest: &str| rest.starts_with(|next: char| next.is_alphanumeric() || next == '?');
    let stands_for_a_letter =
        name == "?" || name.split_inclusive('?').skip(1).any(is_within_a_word);
    if name.contains('\u{fffd}') || stands_for_a_letter {
        refuse!(
            "the name `{name}` has lost letters, and could be taken for another; save the original \
             as UTF-8"
        );
    }
    Ok(())
}

/// A name's place among the [`Names`] of its kind.
pub type NameId = u32;

/// Each name once, as it was first spelt. Letter case makes no new name, and nor does a full stop at
/// the end: a slip in one row would make a listener of one trial, who would count as much as any.
#[derive(Clone, Default, PartialEq)]
pub struct Names {
    spellings: Vec<String>,
    ids: HashMap<String, NameId>,
}

impl Names {
    fn key(name: &str) -> String {
        match name.trim_end_matches(|letter: char| letter == '.' || letter.is_control()) {
            "" => name.to_owned(),
            bare => bare.to_lowercase(),
        }
    }

    pub fn add(&mut self, name: &str) -> NameId {
        *self.ids.entry(Self::key(name)).or_insert_with(|| {
            self.spellings.push(name.to_owned());
            self.spellings.len() as NameId - 1
        })
    }

    /// By any spelling.
    pub fn find(&self, name: &str) -> Option<NameId> {
        self.ids.get(&Self::key(&as_seen(name))).copied()
    }

    pub fn all(&self) -> impl ExactSizeIterator<Item = &str> {
        self.spellings.iter().map(String::as_str)
    }

    /// Puts those that are among `first` in its order, and the others after them, with P2 before
    /// P10. Returns the new id for each old one.
    pub fn sort(&mut self, first: &[String]) -> Vec<NameId> {
        let mut places = vec![first.len(); self.spellings.len()];
        for (place, name) in first.iter().enumerate().rev() {
            if let Some(id) = self.find(name) {
                places[id as usize] = place;
            }
        }
        let mut old_ids = Vec::from_iter(0..self.spellings.len() as NameId);
        old_ids.sort_by_cached_key(|&id| {
            (places[id as usize], with_padded_numbers(&self[id].to_lowercase()), &self[id])
        });
        let mut new_ids = vec![0; old_ids.len()];
        for (new, &old) in (0..).zip(&old_ids) {
            new_ids[old as usize] = new;
        }
        self.spellings = old_ids.iter().map(|&old| self[old].to_owned()).collect();
        self.ids.values_mut().for_each(|id| *id = new_ids[*id as usize]);
        new_ids
    }
}

impl Index<NameId> for Names {
    type Output = str;

    fn index(&self, id: NameId) -> &str {
        &self.spellings[id as usize]
    }
}

/// With zeros before each number, so that numbers sort by their size.
fn with_padded_numbers(name: &str) -> Vec<u8> {
    const DIGITS: usize = 12;
    let mut padded = Vec::new();
    for run in name.as_bytes().chunk_by(|a, b| a.is_ascii_digit() == b.is_ascii_digit()) {
        if run[0].is_ascii_digit() {
            padded.extend(std::iter::repeat_n(b'0', DIGITS.saturating_sub(run.len())));
        }
        padded.extend(run);
    }
    padded
}

/// For a sentence: the first few of the `names`, and how many more there are.
pub fn some_of(names: &[impl AsRef<str>]) -> String {
    const SHOWN: usize = 10;
    let shown = Vec::from_iter(names.iter().take(SHOWN).map(AsRef::as_ref)).join(", ");
    match names.len().saturating_sub(SHOWN) {
        0 => shown,
        more => format!("{shown} and {more} more"),
    }
}

/// Such as `1 trial` or `2 trials`.
pub fn counted(count: usize, thing: &str) -> String {
    format!("{count} {thing}{}", if count == 1 { "" } else { "s" })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_sort_as_given_and_then_as_people_count() {
        let mut names = Names::default();
        let ids = ["P10", "p2", "Zoe", "P1b", "P02 again", "Ann"].map(|name| names.add(name));
        let new_ids = names.sort(&["ZOE", "Nobody", "Ann", "Zoe"].map(String::from));
        assert_eq!(Vec::from_iter(names.all()), ["Zoe", "Ann", "P1b", "p2", "P02 again", "P10"]);
        assert_eq!(names.find("p10"), Some(new_ids[ids[0] as usize]));
    }
}
