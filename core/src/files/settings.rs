use toml::{Table, Value};

use super::normalise_name;
use crate::{Error, Result, refuse};

/// Parses flat TOML as people type it: keys in any case, a title on top, and values such as
/// `15,2` or `64 mm` without their quotes, which come back as text.
pub fn parse_settings(text: &str) -> Result<Table> {
    let strict = text.parse::<Table>().or_else(|_| tidy(text).parse());
    let table = strict.map_err(|error: toml::de::Error| {
        let tidied = tidy(text);
        let before =
            error.span().map_or(&[][..], |span| &tidied.as_bytes()[..span.start.min(tidied.len())]);
        let line = 1 + before.iter().filter(|&&byte| byte == b'\n').count();
        Error::new(format!("line {line}: {}; write each line as name = value", error.message()))
    })?;
    let mut settings = Table::new();
    for (key, value) in table {
        if settings.insert(normalise_name(&key), value).is_some() {
            refuse!("{key} is given twice");
        }
    }
    Ok(settings)
}

/// Keeps the line numbers, so that errors still point at the user's file.
fn tidy(text: &str) -> String {
    let mut in_title = true;
    let lines = text.lines().map(|line| {
        let Some((key, value)) = line.split_once('=').filter(|_| !line.trim().starts_with('#'))
        else {
            let is_title = in_title && !line.contains(|letter: char| letter.is_ascii_digit());
            return if is_title { String::new() } else { line.to_owned() };
        };
        in_title = false;
        let (key, value) = (normalise_name(key), value.trim());
        if value.starts_with('[') || format!("key = {value}").parse::<Table>().is_ok() {
            return format!("{key} = {value}");
        }
        let bare = value.split('#').next().unwrap_or_default().trim();
        let bare =
            bare.strip_prefix(['“', '„']).map_or(bare, |rest| rest.trim_end_matches(['”', '“']));
        format!("{key} = {}", Value::from(bare))
    });
    lines.collect::<Vec<_>>().join("\n")
}

/// The error for a misspelt `name`, which suggests the closest of the `known` ones.
pub fn unknown_name<'a>(kind: &str, name: &str, known: impl IntoIterator<Item = &'a str>) -> Error {
    let name: String = name.chars().take(60).collect();
    let likeness = |other: &str| strsim::sorensen_dice(&name, other) + strsim::jaro(&name, other);
    let closest = known.into_iter().max_by(|a, b| likeness(a).total_cmp(&likeness(b)));
    Error::new(format!("unknown {kind} `{name}`; did you mean `{}`?", closest.unwrap_or_default()))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn typed_settings_read_like_clean_ones() {
        let typed = "My head\n\nHead Width = 15,2 # calipers\npinna-height=64 mm\nseed = 3\n";
        let clean = "head_width = '15,2'\npinna_height = '64 mm'\nseed = 3";
        assert_eq!(parse_settings(typed).unwrap(), clean.parse::<Table>().unwrap());
    }

    #[test]
    fn a_line_without_its_equals_sign_is_named() {
        let error = parse_settings("seed = 3\nhead_width 15").unwrap_err();
        assert!(error.to_string().starts_with("line 2"), "{error}");
        assert!(parse_settings("head_width: 15\nseed = 3").is_err());
    }
}
