use std::fs::File;
use std::io::Read;
use std::path::Path;

use heck::ToSnakeCase;
use unicode_normalization::UnicodeNormalization;

use crate::{Error, Result, refuse};

/// Reads a text file of at most `limit_mb` megabytes and parses it. Errors name the file.
pub fn read_text<T>(
    path: &Path,
    limit_mb: u64,
    parse: impl FnOnce(&str) -> Result<T>,
) -> Result<T> {
    let read = || {
        let (file, limit) = (File::open(path)?, limit_mb * 1_000_000);
        let mut bytes = Vec::new();
        if file.metadata()?.len() > limit
            || file.take(limit + 1).read_to_end(&mut bytes)? as u64 > limit
        {
            refuse!("the file is larger than the limit of {limit_mb} MB");
        }
        Ok(encoding_rs::UTF_8.decode(&bytes).0.replace("\r\n", "\n").replace('\r', "\n"))
    };
    read().and_then(|text| parse(&text)).map_err(|error: Error| error.in_file(path))
}

/// A finite number as people type it, with a decimal point or comma and any kind of minus.
pub fn parse_number(text: &str) -> Option<f64> {
    let plain = text.trim().replace(',', ".").replace(['−', '–'], "-");
    plain.parse().ok().filter(|number: &f64| number.is_finite())
}

/// One spelling for text that looks the same. macOS may store an accent apart from its letter, and
/// East Asian keyboards type Latin letters and digits at full width.
pub fn usual_letters(text: &str) -> String {
    let narrowed = text.chars().map(|letter| match letter {
        '！'..='～' => char::from((u32::from(letter) - u32::from('！')) as u8 + b'!'),
        _ => letter,
    });
    narrowed.nfc().collect()
}

/// `Head Width`, `head-width` and `headWidth` all become `head_width`.
pub fn normalise_name(name: &str) -> String {
    name.to_snake_case()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn numbers_are_read_as_typed() {
        assert_eq!(["1,5", " −2.25 ", "+1e2"].map(parse_number), [1.5, -2.25, 100.0].map(Some));
        assert_eq!(["", "NaN", "inf", "1,234.5"].map(parse_number), [None; 4]);
    }

    #[test]
    fn a_file_past_its_limit_is_refused() {
        let file = tempfile::NamedTempFile::new().unwrap();
        file.as_file().set_len(50_000_000).unwrap();
        let error = read_text(file.path(), 1, |_| Ok(())).unwrap_err();
        assert!(error.to_string().contains("limit of 1 MB"), "{error}");
    }
}
