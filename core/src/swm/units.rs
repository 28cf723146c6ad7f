//! Lengths and angles as people write them: `64 mm`, `1,78 m`, `5'10"`, `2 1/2 in`.

use super::Measure;
use crate::files::parse_number;
use crate::{Error, Result, refuse};

/// How many centimetres or degrees it is, and its spellings with the usual one first.
type Unit = (f64, &'static [&'static str]);

const CENTIMETRE: Unit =
    (1.0, &["cm", "cms", "centimetre", "centimetres", "centimeter", "centimeters"]);
const MILLIMETRE: Unit = (0.1, &["mm", "millimetre", "millimetres", "millimeter", "millimeters"]);
const METRE: Unit = (100.0, &["m", "metre", "metres", "meter", "meters"]);
const INCH: Unit = (2.54, &["in", "ins", "inch", "inches", "\"", "''", "″", "”", "“", "’’"]);
const FOOT: Unit = (30.48, &["ft", "foot", "feet", "'", "′", "’", "‘"]);
const DEGREE: Unit = (1.0, &["°", "º", "deg", "degree", "degrees"]);
const RADIAN: Unit = (180.0 / std::f64::consts::PI, &["rad", "radian", "radians"]);

/// The value in centimetres or degrees, if a person could have it.
pub fn parse(measure: Measure, text: &str) -> Result<f32> {
    let units: &[Unit] = if measure.is_angle() {
        &[DEGREE, RADIAN]
    } else {
        &[CENTIMETRE, MILLIMETRE, METRE, INCH, FOOT]
    };
    let (key, possible, text) = (measure.key(), measure.possible(), text.trim());
    let unreadable = || {
        let names: Vec<_> = units.iter().map(|unit| unit.1[0]).collect();
        let shown: String = text.chars().take(40).collect();
        Error::new(format!(
            "{key} is `{shown}`; write a number, with {} if you like",
            names.join(", ")
        ))
    };
    let terms = terms(text, units).ok_or_else(unreadable)?;
    let value = match terms[..] {
        [(number, None | Some(FOOT))]
            if measure == Measure::BODY_HEIGHT
                && let Some(meant) = feet_and_inches(number, text) =>
        {
            refuse!("{key} is `{text}`, which could be feet and inches; did you mean {meant}?")
        }
        [(number, unit)] => number * unit.unwrap_or(units[0]).0,
        [(feet, Some(FOOT)), (inches @ 0.0..12.0, Some(INCH) | None)] => {
            feet * FOOT.0 + inches * INCH.0
        }
        [(metres, Some(METRE)), (rest @ 0.0..100.0, Some(CENTIMETRE))] => metres * METRE.0 + rest,
        [(metres, Some(METRE)), (rest @ 10.0..100.0, None)] => metres * METRE.0 + rest,
        _ => return Err(unreadable()),
    };
    let rounded = |value: f64| ((value * 1e4).round() / 1e4) as f32;
    if possible.contains(&rounded(value)) {
        return Ok(rounded(value));
    }
    let middle = f64::from(measure.usual().start() + measure.usual().end()) / 2.0;
    let readings = units
        .iter()
        .filter(|unit| terms.len() == 1 && possible.contains(&rounded(terms[0].0 * unit.0)));
    let oddness = |unit: &Unit| (terms[0].0 * unit.0 - middle).abs();
    let likely = readings.min_by(|a, b| oddness(a).total_cmp(&oddness(b)));
    let hint = likely
        .map_or(String::new(), |unit| format!("; did you mean {} {}?", terms[0].0, unit.1[0]));
    let unit = measure.unit();
    refuse!(
        "{key} is {} {unit}, outside {} to {} {unit}{hint}",
        rounded(value),
        possible.start(),
        possible.end()
    )
}

/// What a height such as `5.10` means to those who write the inches after a point.
fn feet_and_inches(number: f64, text: &str) -> Option<String> {
    let (_, after_point) = text.split_once(['.', ','])?;
    let digits: String = after_point.chars().take_while(char::is_ascii_digit).collect();
    let has_unit = digits.len() < after_point.len();
    let feet = number.trunc();
    match digits.parse::<u8>().ok()? {
        _ if !(4.0..=7.0).contains(&feet) => None,
        inches @ (10 | 11) => Some(format!("{feet} ft {inches} in")),
        // `5.5 ft` says what it is.
        _ if has_unit => None,
        // TOML hands over 5.10 as the number 5.1.
        1 => Some(format!("{feet} ft 10 in, or {feet} ft 1 in")),
        inches @ ..12 => Some(format!("{feet} ft {inches} in")),
        _ => None,
    }
}

/// Splits the text into numbers, each with the unit that follows it.
fn terms(text: &str, units: &[Unit]) -> Option<Vec<(f64, Option<Unit>)>> {
    let text = text.to_lowercase().replace('½', " 1/2").replace('¼', " 1/4").replace('¾', " 3/4");
    let in_number = |letter: char| {
        letter.is_ascii_digit() || letter.is_whitespace() || ".,/+-−–".contains(letter)
    };
    let mut rest = text.trim();
    let mut terms = Vec::new();
    while !rest.is_empty() {
        let (digits, after) =
            rest.split_at(rest.find(|letter| !in_number(letter)).unwrap_or(rest.len()));
        let (name, after) = after
            .split_at(after.find(|letter: char| letter.is_ascii_digit()).unwrap_or(after.len()));
        let unit = match name.trim_end_matches([' ', '.', ',', '-']) {
            "" => None,
            name => Some(*units.iter().find(|unit| unit.1.contains(&name))?),
        };
        terms.push((mixed_number(digits)?, unit));
        rest = after;
    }
    Some(terms)
}

fn mixed_number(text: &str) -> Option<f64> {
    let Some((start, denominator)) = text.split_once('/') else { return parse_number(text) };
    let (whole, numerator) = start.trim().rsplit_once([' ', '-']).unwrap_or(("0", start));
    let [whole, numerator, denominator] =
        [whole, numerator, denominator].map(|part| part.trim().parse::<u8>().ok());
    (numerator < denominator)
        .then_some(f64::from(whole?) + f64::from(numerator?) / f64::from(denominator?))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn one_height_reads_the_same_however_it_is_written() {
        for text in [
            "177.8",
            "177,8",
            "177.8cm",
            "1778 MM",
            "1,778 m",
            "70 in",
            "70\"",
            "5 ft 10 in",
            "5'10\"",
            "5’ 10”",
            "5'10",
            "5 ft. 10 in.",
            "1 m 77.8 cm",
            "1m77,8",
        ] {
            assert_eq!(parse(Measure::BODY_HEIGHT, text), Ok(177.8), "{text}");
        }
        for text in ["2 1/2 in", "2½\"", "2-1/2 inches", "63.5\u{a0}mm"] {
            assert_eq!(parse(Measure::PINNA_HEIGHT, text), Ok(6.35), "{text}");
        }
    }

    #[test]
    fn an_impossible_value_names_the_field_the_range_and_the_likely_unit() {
        let message = |measure, text| parse(measure, text).unwrap_err().to_string();
        assert_eq!(
            message(Measure::PINNA_HEIGHT, "64"),
            "pinna_height is 64 cm, outside 4 to 9 cm; did you mean 64 mm?"
        );
        assert!(message(Measure::BODY_HEIGHT, "1,78").ends_with("1.78 m?"));
        assert!(message(Measure::BODY_HEIGHT, "70").ends_with("70 in?"));
        assert!(message(Measure::HEAD_WIDTH, "6").ends_with("6 in?"));
    }

    #[test]
    fn inches_after_a_point_are_asked_about() {
        for (text, meant) in [
            ("5.10", "5 ft 10 in?"),
            ("5,10 ft", "5 ft 10 in?"),
            ("5.11'", "5 ft 11 in?"),
            ("5.1", "5 ft 10 in, or 5 ft 1 in?"),
            ("6.2", "6 ft 2 in?"),
            ("5.75", "5.75 ft?"),
        ] {
            let message = parse(Measure::BODY_HEIGHT, text).unwrap_err().to_string();
            assert!(message.ends_with(&format!("did you mean {meant}")), "{message}");
        }
        assert_eq!(parse(Measure::BODY_HEIGHT, "5.5 ft"), Ok(167.64));
        assert_eq!(parse(Measure::PINNA_HEIGHT, "5.10"), Ok(5.1));
    }

    #[test]
    fn doubtful_text_is_refused() {
        for text in [
            "tall",
            "5.10 ft",
            "5 10",
            "170-180",
            "178 kg",
            "5 ft 13 in",
            "1 m 8",
            "nan",
            "-178",
            "1e400",
        ] {
            assert!(parse(Measure::BODY_HEIGHT, text).is_err(), "{text}");
        }
    }
}
