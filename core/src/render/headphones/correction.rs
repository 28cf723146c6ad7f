use std::path::Path;

use serde::{Deserialize, Serialize};

use super::MAX_FILTERS;
use crate::dsp::Biquad;
use crate::files::{parse_number, read_text};
use crate::{Error, Result, refuse};

/// A correction that ends up louder than this anywhere is a slip of the keyboard.
const MAX_BOOST_DB: f64 = 24.0;

#[derive(Clone, Copy, Debug, PartialEq)]
enum Shape {
    Peak,
    LowShelf,
    HighShelf,
}

#[derive(Clone, Copy, Debug, PartialEq)]
struct Filter {
    shape: Shape,
    hz: f64,
    gain_db: f64,
    q: f64,
}

/// Stored as the text of its file, so that it is checked again when it is read.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub struct Correction {
    pub preamp_db: f64,
    filters: Vec<Filter>,
}

impl Correction {
    pub fn load(path: &Path) -> Result<Self> {
        read_text(path, 1, Self::parse)
    }

    /// Without a `Preamp` line, the highest point of the curve is brought down to 0 dB.
    pub fn parse(text: &str) -> Result<Self> {
        let (mut preamp_db, mut filters) = (None, Vec::new());
        for (index, line) in text.lines().enumerate() {
            parse_line(line, &mut preamp_db, &mut filters)
                .map_err(|error| error.at(format!("line {}", index + 1)))?;
        }
        if filters.is_empty() {
            refuse!(
                "it has no filters; a line looks like `Filter 1: ON PK Fc 105 Hz Gain -2.5 dB Q 0.70`"
            );
        }
        let flat = Self { preamp_db: 0.0, filters };
        let grid = (0..=1000)
            .map(|step| 10.0 * 2300f64.powf(f64::from(step) / 1000.0))
            .chain(flat.filters.iter().map(|filter| filter.hz.min(23_000.0)));
        let peak_db = grid.map(|hz| flat.gain_db(hz, 48_000.0)).fold(0.0, f64::max);
        let preamp_db = preamp_db.unwrap_or(-peak_db);
        if preamp_db + peak_db > MAX_BOOST_DB {
            refuse!(
                "it boosts by {:.0} dB, and the limit is {MAX_BOOST_DB} dB",
                preamp_db + peak_db
            );
        }
        Ok(Self { preamp_db, ..flat })
    }

    /// Filters at or above half the `rate` are left out.
    pub(super) fn biquads(&self, rate: f64) -> impl Iterator<Item = Biquad> {
        self.filters.iter().filter(move |filter| filter.hz < rate / 2.0).map(move |filter| {
            let design = match filter.shape {
                Shape::Peak => Biquad::peak,
                Shape::LowShelf => Biquad::low_shelf,
                Shape::HighShelf => Biquad::high_shelf,
            };
            design(filter.hz, filter.gain_db, filter.q, rate)
        })
    }

    pub fn gain_db(&self, hz: f64, rate: f64) -> f64 {
        self.preamp_db + self.biquads(rate).map(|biquad| biquad.gain_db(hz, rate)).sum::<f64>()
    }
}

fn parse_line(line: &str, preamp_db: &mut Option<f64>, filters: &mut Vec<Filter>) -> Result<()> {
    let line = line.split('#').next().unwrap_or_default().to_lowercase();
    let line = line
        .replace("khz", " khz")
        .replace("hz", " hz")
        .replace("db", " db")
        .replace(" k hz", " khz");
    let words: Vec<_> = line
        .split(|letter: char| letter.is_whitespace() || ":;=\"".contains(letter))
        .map(|word| word.trim_matches(','))
        .filter(|word| !word.is_empty())
        .collect();
    let after = |label: &str, limits: [f64; 2]| {
        let Some(&[_, text, ref rest @ ..]) =
            words.iter().position(|word| *word == label).map(|start| &words[start..])
        else {
            refuse!("it gives no {label}");
        };
        let scale = if rest.first() == Some(&"khz") { 1e3 } else { 1.0 };
        let is_doubtful = label == "fc"
            && scale == 1.0
            && text.rsplit_once(',').is_some_and(|(_, digits)| digits.len() == 3);
        match parse_number(text).map(|number| number * scale) {
            Some(_) if is_doubtful => refuse!(
                "fc `{text}` could be a decimal or thousands; write it without digit grouping"
            ),
            Some(number) if (limits[0]..=limits[1]).contains(&number) => Ok(number),
            _ => refuse!(
                "{label} is `{text}`; it must be a number from {} to {}",
                limits[0],
                limits[1]
            ),
        }
    };
    match words[..] {
        ["preamp", ..] if preamp_db.is_some() => {
            refuse!("a second Preamp; a file holds one correction for both ears")
        }
        ["preamp", ..] => *preamp_db = Some(after("preamp", [-1000.0, MAX_BOOST_DB])?),
        ["graphiceq", ..] => {
            refuse!("this is a GraphicEQ file; choose the one named ParametricEQ.txt")
        }
        [command @ ("channel" | "include" | "convolution" | "copy" | "delay"), ..] => {
            refuse!("`{command}` is not supported; only Preamp and Filter lines are")
        }
        _ if words.contains(&"off") => {}
        _ if words.contains(&"fc")
            || words.contains(&"gain")
            || (line.trim().starts_with("filter") && words.contains(&"on")) =>
        {
            let shape = words.iter().find_map(|&word| match word {
                "pk" | "peq" => Some(Shape::Peak),
                "lsc" => Some(Shape::LowShelf),
                "hsc" => Some(Shape::HighShelf),
                _ => None,
            });
            let shape =
                shape.ok_or_else(|| Error::new("the filter's type must be PK, LSC or HSC"))?;
            if filters.len() == MAX_FILTERS {
                refuse!("the limit is {MAX_FILTERS} filters");
            }
            filters.push(Filter {
                shape,
                hz: after("fc", [10.0, 192_000.0])?,
                gain_db: after("gain", [-40.0, 40.0])?,
                q: after("q", [0.05, 50.0])?,
            });
        }
        // Anything else is a title, unless it stands among the filters.
        [_, ..] if !filters.is_empty() && line.trim().starts_with("filter") => {
            refuse!("the filter is incomplete")
        }
        _ => {}
    }
    Ok(())
}

impl TryFrom<String> for Correction {
    type Error = Error;

    fn try_from(text: String) -> Result<Self> {
        Self::parse(&text)
    }
}

impl From<Correction> for String {
    fn from(correction: Correction) -> Self {
        let lines =
            correction.filters.iter().zip(1..).map(|(Filter { shape, hz, gain_db, q }, number)| {
                format!(
                    "Filter {number}: ON {} Fc {hz} Hz Gain {gain_db} dB Q {q}\n",
                    ["PK", "LSC", "HSC"][*shape as usize]
                )
            });
        format!("Preamp: {} dB\n{}", correction.preamp_db, String::from_iter(lines))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const CLEAN: &str = "Preamp: -6.5 dB\nFilter 1: ON LSC Fc 105 Hz Gain 6.4 dB Q 0.70\nFilter 2: ON PK Fc 3000 Hz Gain -2.5 dB Q 2";

    #[test]
    fn a_typed_correction_reads_like_a_clean_one_and_survives_storage() {
        let typed = "My headphones\n\nPREAMP: -6,5dB\nfilter 1:\ton lsc fc 105hz gain 6,4db q 0,70\nFilter 9: OFF PK Fc 50 Hz Gain 3 dB Q 1\nFilter 2: ON PK Fc 3 kHz Gain −2.5 dB Q 2 # harsh";
        let clean = Correction::parse(CLEAN).unwrap();
        assert_eq!(Correction::parse(typed), Ok(clean.clone()));
        assert_eq!(Correction::parse(&String::from(clean.clone())), Ok(clean));
    }

    #[test]
    fn a_missing_preamp_brings_the_peak_to_zero() {
        let correction = Correction::parse("Filter 1: ON PK Fc 1234 Hz Gain 7 dB Q 9").unwrap();
        assert!((correction.preamp_db + 7.0).abs() < 1e-6);
    }

    #[test]
    fn a_filter_above_nyquist_is_skipped() {
        let correction =
            Correction::parse("Preamp: 0 dB\nFilter 1: ON PK Fc 19000 Hz Gain -9 dB Q 0.5")
                .unwrap();
        assert_eq!(correction.gain_db(10_000.0, 22_050.0), 0.0);
    }

    #[test]
    fn what_cannot_be_played_as_meant_is_refused() {
        for (line, cause) in [
            ("Filter 3: ON LP Fc 100 Hz", "line 4: the filter's type"),
            ("Filter 3: ON PK Fc 100 Hz Gain 3 dB", "no q"),
            ("Filter 3: ON PK Fc 100 Hz Gain 39 dB Q 1", "boosts"),
            ("Channel: R", "not supported"),
            ("Filter 3: ON PK Fc 12,500 Hz Gain 1 dB Q 1", "thousands"),
        ] {
            let message = Correction::parse(&format!("{CLEAN}\n{line}")).unwrap_err().to_string();
            assert!(message.contains(cause), "{message}");
        }
    }
}
