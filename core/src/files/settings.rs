use toml::{Table, Value};

use super::normalise_name;
use crate::{Error, Result, refuse};

/// Parses flat TOML as people type it: keys in any case, a title on top, and values such as
/// `15,2` or `64 mm` without their quotes, which come back as text.
///
/// `is_key` knows the file's keys, as [`normalise_name`] spells them. A line that begins with one
/// is a setting that lacks its `=`, and not a title.
pub fn parse_settings_with(text: &str, is_key: impl Fn(&str) -> bool) -> Result<Table> {
    let table = text.parse().or_else(|_| parse_tidied(&tidy(text, is_key)))?;
    let mut settings = Table::new();
    for (key, value) in table {
        if settings.insert(normalise_name(&key), value).is_some() {
            refuse!("{key} is given twice");
        }
    }
    Ok(settings)
}

fn parse_tidied(text: &str) -> Result<Table> {
    text.parse().map_err(|error: toml::de::Error| {
        let start = error.span().map_or(0, |span| span.start);
        let index = text.bytes().take(start).filter(|&byte| byte == b'\n').count();
        let line = text.lines().nth(index).unwrap_or_default().trim();
        let (number, cause) = (index + 1, error.message());
        Error::new(format!(
            "line {number}: `{line:.60}` cannot be read ({cause}); write each line as name = \
             value, and begin a note with #"
        ))
    })
}

/// Makes TOML of each line by itself, so that errors still point at the user's file.
fn tidy(text: &str, is_key: impl Fn(&str) -> bool) -> String {
    let mut lines = Vec::new();
    let mut has_setting = false;
    // The quotation marks that will end a text of several lines.
    let mut open_quotes = None;
    for line in text.lines() {
        if let Some(quotes) = open_quotes {
            lines.push(line.to_owned());
            open_quotes = (!line.contains(quotes)).then_some(quotes);
            continue;
        }
        let is_comment = line.trim_start().starts_with('#');
        match line.split_once('=') {
            Some((key, value)) if !is_comment => {
                has_setting = true;
                let value = value.trim();
                let opens =
                    |quotes: &&str| value.starts_with(quotes) && !value[3..].contains(quotes);
                open_quotes = ["\"\"\"", "'''"].into_iter().find(opens);
                let value = if open_quotes.is_some() { value.to_owned() } else { quoted(value) };
                lines.push(format!("{} = {value}", normalise_name(key)));
            }
            _ if !has_setting && is_title(line, &is_key) => lines.push(String::new()),
            _ => lines.push(line.to_owned()),
        }
    }
    lines.join("\n")
}

/// A title is mere words. A number, a colon or a key at its start makes a line look like a setting.
fn is_title(line: &str, is_key: impl Fn(&str) -> bool) -> bool {
    let name = normalise_name(line);
    let mut word_ends = name.match_indices('_').map(|(end, _)| end).chain([name.len()]);
    let begins_with_key = word_ends.any(|end| is_key(&name[..end]));
    !begins_with_key && !line.contains(|letter: char| letter.is_ascii_digit() || letter == ':')
}

/// The value as it is if TOML can read it, and otherwise as a string.
fn quoted(value: &str) -> String {
    if value.starts_with('[') || format!("key = {value}").parse::<Table>().is_ok() {
        return value.to_owned();
    }
    let bare = value.split('#').next().unwrap_or_default().trim();
    // Word processors turn quotation marks into these.
    Value::from(bare.trim_matches(['“', '”', '„'])).to_string()
}

/// The error for a misspelt `name`. It suggests the closest of the `known` ones, or lists them all
/// if none is close.
pub fn unknown_name<'a>(kind: &str, name: &str, known: impl IntoIterator<Item = &'a str>) -> Error {
    let name: String = name.chars().take(60).collect();
    let known = Vec::from_iter(known);
    let typed = name.to_lowercase();
    let likeness = |other: &str| {
        let other = other.to_lowercase();
        strsim::sorensen_dice(&typed, &other) + strsim::jaro(&typed, &other)
    };
    let is_close = |other: &&&str| {
        let other = other.to_lowercase();
        let is_part = other.contains(&typed) || typed.contains(&other);
        is_part || known.len() == 1 || strsim::normalized_damerau_levenshtein(&typed, &other) >= 0.5
    };
    let closest = known.iter().filter(is_close).max_by(|a, b| likeness(a).total_cmp(&likeness(b)));
    let advice = match closest {
        Some(closest) => format!("did you mean `{closest}`?"),
        None => format!("it must be one of {}", known.join(", ")),
    };
    Error::new(format!("unknown {kind} `{name}`; {advice}"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn typed_settings_read_like_clean_ones() {
        let typed = "My head\n\nHead Width = 15,2 # calipers\npinna-height=64 mm\nseed = 3\n";
        let clean = "head_width = '15,2'\npinna_height = '64 mm'\nseed = 3";
        assert_eq!(parse_settings_with(typed, |_| false).unwrap(), clean.parse::<Table>().unwrap());
    }

    #[test]
    fn a_line_without_its_equals_sign_is_named() {
        let error = parse_settings_with("seed = 3\nhead_width 15", |_| false).unwrap_err();
        assert!(error.to_string().starts_with("line 2"), "{error}");
    }

    #[test]
    fn a_first_line_that_looks_like_a_setting_is_not_taken_for_a_title() {
        let parse = |first: &str| {
            let is_key = |key: &str| ["stimulus", "level_roving"].contains(&key);
            parse_settings_with(&format!("{first}\n\nseed = 3"), is_key)
        };
        for line in ["conditions: KEMAR, Personal", "cuont 2", "Stimulus track", "level roving off"]
        {
            let message = parse(line).unwrap_err().to_string();
            assert!(message.starts_with(&format!("line 1: `{line}`")), "{message}");
        }
        assert_eq!(parse("The pilot's stimulus"), parse("# stimulus: 2"));
    }
}
