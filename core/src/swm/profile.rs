use std::ops::RangeInclusive;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use serde::{Deserialize, Serialize};
use toml::Value;

use super::{Measure, Measurements};
use crate::files::{
    Correction, config_folder, parse_number, parse_settings_with, read_text, unknown_name,
    write_atomically,
};
use crate::measure::Take;
use crate::{Error, Result, refuse};

const TRIMS: [&str; 2] = ["ear_size_trim", "head_size_trim"];
/// The trims as the window calls them.
const TRIM_LABELS: [&str; 2] = ["ear_size", "head_size"];
const OTHER_KEYS: [&str; 6] = ["name", "emphasis", "ears", "take", "take_rate", "headphones"];

/// A listener, as a TOML file or a project keeps them.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub struct Profile {
    pub name: String,
    pub measurements: Measurements,
    /// Per cent larger than the measurements predict; larger ears have lower notches.
    pub ear_size_trim: f32,
    /// Per cent more ITD than the measurements predict.
    pub head_size_trim: f32,
    /// How much of the emphasis a head from the ruler gets. Measured ears get none. It is 0 by
    /// default, since a published model of a listener finds that it does harm.
    pub emphasis_pct: f32,
    /// The listener's own ears, as measured at home.
    pub take: Option<Arc<Take>>,
    /// Personal plays the ruler's head although there is a take.
    pub prefers_ruler: bool,
    /// The correction of the listener's headphones, as measured on their own ears.
    pub headphones: Option<Arc<Correction>>,
}

impl Profile {
    pub const MAX_TRIM_PCT: f32 = 25.0;
    pub const FULL_EMPHASIS_PCT: f32 = 100.0;

    /// Whether it says nothing of whose ears these are. Emphasis is the same for everyone.
    pub fn is_blank(&self) -> bool {
        *self == Self { emphasis_pct: self.emphasis_pct, ..Self::default() }
    }

    /// The take, if Personal plays it.
    pub fn playing_take(&self) -> Option<&Arc<Take>> {
        self.take.as_ref().filter(|_| !self.prefers_ruler)
    }

    /// Keeps a new take in place of any other, and plays it.
    pub fn adopt(&mut self, take: Arc<Take>) {
        self.take = Some(take);
        self.prefers_ruler = false;
    }

    /// Where the profile that new plugin instances start with is kept.
    pub fn default_path() -> Option<PathBuf> {
        config_folder().map(|folder| folder.join("default-profile.toml"))
    }

    pub fn load(path: &Path) -> Result<Self> {
        read_text(path, 1, Self::parse)
    }

    pub fn save(&self, path: &Path) -> Result<()> {
        write_atomically(path, self.to_toml())
    }

    pub fn parse(text: &str) -> Result<Self> {
        let is_key = |key: &str| OTHER_KEYS.contains(&key) || Measure::named(key).is_some();
        let settings = parse_settings_with(text, is_key)?;
        if settings.is_empty()
            && text.lines().any(|line| !line.trim().is_empty() && !line.trim().starts_with('#'))
        {
            refuse!("it holds no measurements; write each line as name = value");
        }
        let mut profile = Self::default();
        let mut take = TakeKeys::default();
        for (key, value) in settings {
            let text = match value {
                Value::String(text) => text,
                Value::Integer(_) | Value::Float(_) => value.to_string(),
                Value::Table(_) => refuse!("a profile has no sections; remove the line [{key}]"),
                _ => refuse!("{key} is {value}, where a number or text is needed"),
            };
            match &*key {
                "take" => take.responses = Some(text),
                "take_rate" => take.rate = Some(text),
                "ears" => take.ears = Some(text),
                _ => profile.set(&key, &text)?,
            }
        }
        take.apply(&mut profile)?;
        Ok(profile)
    }

    fn set(&mut self, key: &str, text: &str) -> Result<()> {
        let trim = TRIM_LABELS.iter().position(|label| *label == key);
        let key = trim.map_or(key, |index| TRIMS[index]);
        if let Some(measure) = Measure::named(key) {
            if self.measurements.get(measure).is_some() {
                refuse!(
                    "{key} and an earlier line are one measurement, {0}; keep one, or name the other ear's right_{0}",
                    measure.key()
                );
            }
            return self.measurements.set(measure, text);
        }
        match key {
            "name" => self.name = text.to_owned(),
            "headphones" => {
                let correction = Correction::try_from(text.to_owned());
                self.headphones = Some(Arc::new(correction.map_err(|error| error.at(key))?));
            }
            "ear_size_trim" => self.ear_size_trim = parse_trim(key, text)?,
            "head_size_trim" => self.head_size_trim = parse_trim(key, text)?,
            "emphasis" => {
                self.emphasis_pct = parse_percentage(key, text, 0.0..=Self::FULL_EMPHASIS_PCT)?
            }
            "height" => return Err(unknown_name("key", key, ["body_height"])),
            _ => {
                let keys: Vec<_> = Measure::all().map(Measure::key).collect();
                let known = keys.iter().map(String::as_str).chain(TRIMS).chain(OTHER_KEYS);
                let likely = key
                    .strip_prefix("ear_")
                    .map(|rest| format!("pinna_{rest}"))
                    .filter(|key| keys.contains(key));
                return Err(likely.map_or_else(
                    || unknown_name("key", key, known),
                    |likely| unknown_name("key", key, [&*likely]),
                ));
            }
        }
        Ok(())
    }

    pub fn to_toml(&self) -> String {
        let mut text =
            "# Earprint profile: lengths in cm, angles in degrees, trims in per cent.\n".to_owned();
        if !self.name.is_empty() {
            text += &format!("name = {}\n", Value::from(self.name.replace(char::is_control, " ")));
        }
        let measured = Measure::all()
            .filter_map(|measure| Some((measure.key(), self.measurements.get(measure)?)));
        let trims =
            TRIMS.map(str::to_owned).into_iter().zip([self.ear_size_trim, self.head_size_trim]);
        for (key, value) in measured.chain(trims.filter(|(_, trim)| *trim != 0.0)) {
            text += &format!("{key} = {value}\n");
        }
        // Releases differ in their default, so even 0 is written.
        text += &format!("emphasis = {}\n", self.emphasis_pct);
        if let Some(take) = &self.take {
            let ears = if self.prefers_ruler { "ruler" } else { "measured" };
            text += &format!("ears = \"{ears}\" # measured or ruler\n");
            text += &format!("take_rate = {}\ntake = \"{}\"\n", take.rate(), take.encode());
        }
        if let Some(correction) = &self.headphones {
            let lines = String::from(Correction::clone(correction));
            text += &format!("headphones = {}\n", Value::from(lines));
        }
        text
    }
}

/// The keys that only make sense together.
#[derive(Default)]
struct TakeKeys {
    responses: Option<String>,
    rate: Option<String>,
    ears: Option<String>,
}

impl TakeKeys {
    fn apply(self, profile: &mut Profile) -> Result<()> {
        profile.take = match (self.responses, self.rate) {
            (None, None) => None,
            (Some(responses), Some(rate)) => {
                let Some(hz) = parse_number(&rate).filter(|hz| hz.fract() == 0.0) else {
                    refuse!("take_rate is `{rate}`; write the recording's sample rate in Hz");
                };
                Some(Arc::new(
                    Take::decode(hz as u32, &responses).map_err(|error| error.at("take"))?,
                ))
            }
            _ => refuse!("take and take_rate belong together; copy both lines, or neither"),
        };
        match (self.ears.map(|ears| ears.trim().to_lowercase()).as_deref(), &profile.take) {
            (None, _) | (Some("measured"), Some(_)) => {}
            (Some("ruler"), take) => profile.prefers_ruler = take.is_some(),
            (Some("measured"), None) => {
                refuse!("ears is `measured`, but the profile holds no take; measure them first")
            }
            (Some(other), _) => refuse!("ears is `{other}`; write `measured` or `ruler`"),
        }
        Ok(())
    }
}

fn parse_trim(key: &str, text: &str) -> Result<f32> {
    parse_percentage(key, text, -Profile::MAX_TRIM_PCT..=Profile::MAX_TRIM_PCT)
}

fn parse_percentage(key: &str, text: &str, range: RangeInclusive<f32>) -> Result<f32> {
    match parse_number(text.trim().trim_end_matches('%')).map(|number| number as f32) {
        Some(number) if range.contains(&number) => Ok(number),
        _ => refuse!(
            "{key} is `{text}`; write a percentage from {} to {}",
            range.start(),
            range.end()
        ),
    }
}

impl TryFrom<String> for Profile {
    type Error = Error;

    fn try_from(text: String) -> Result<Self> {
        Self::parse(&text)
    }
}

impl From<Profile> for String {
    fn from(profile: Profile) -> Self {
        profile.to_toml()
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    #[test]
    fn a_typed_profile_reads_like_a_clean_one() {
        let clean =
            Profile::parse("body_height = 178\npinna_height = 6.4\nhead_width = 15.2").unwrap();
        let typed = "My ears\n\nBody Height = 1,78 m\nLEFT_PINNA_HEIGHT = \"64 mm\"\nhead-width = 15,2 # callipers";
        assert_eq!(Profile::parse(typed), Ok(clean));
    }

    #[test]
    fn a_correction_comes_back_from_its_profile_even_if_that_was_then_typed_in() {
        let apo = "Channel: L\nGraphicEQ: 20 -1; 900 -6.5\nChannel: R\nGraphicEQ: 20 0; 900 -3";
        let headphones = Some(Arc::new(Correction::parse(apo).unwrap()));
        let text = Profile { headphones: headphones.clone(), ..Profile::default() }.to_toml();
        for text in [text.clone(), format!("{text}Head Width = 15,2")] {
            assert_eq!(Profile::parse(&text).unwrap().headphones, headphones);
        }
        let message = Profile::parse(&text.replace("900", "nine")).unwrap_err().to_string();
        assert!(message.starts_with("headphones"), "{message}");
    }

    #[test]
    fn an_unknown_key_suggests_the_right_one() {
        for (key, meant) in [
            ("pina_height", "pinna_height"),
            ("ear_width", "pinna_width"),
            ("height", "body_height"),
            ("shoulders", "shoulder_width"),
        ] {
            let message = Profile::parse(&format!("{key} = 6")).unwrap_err().to_string();
            assert!(message.ends_with(&format!("`{meant}`?")), "{message}");
        }
    }

    #[test]
    fn a_file_that_is_no_profile_is_not_taken_for_the_average_head() {
        assert!(Profile::parse("time,azimuth,elevation").is_err());
        assert!(Profile::parse("pinna_height = 6\nleft_pinna_height = 7").is_err());
    }

    #[test]
    fn keys_that_contradict_each_other_or_their_range_are_named() {
        for (text, complaint) in [
            ("emphasis = 120", "from 0 to 100"),
            ("ears = measured", "holds no take"),
            ("ears = mine", "`measured` or `ruler`"),
            ("take_rate = 48000", "belong together"),
        ] {
            let message = Profile::parse(text).unwrap_err().to_string();
            assert!(message.contains(complaint), "{message}");
        }
    }

    proptest! {
        #![proptest_config(crate::seeded_cases(64))]
        #[test]
        fn a_saved_profile_loads_whole(name in "\\PC{0,12}", shares in prop::collection::vec(prop::option::of(0.01f32..0.99), 37), trim in -25f32..25.0) {
            let mut profile = Profile { name, ear_size_trim: trim, head_size_trim: -trim, emphasis_pct: 50.0 + 2.0 * trim, ..Profile::default() };
            for (measure, share) in Measure::all().zip(shares) {
                let (low, high) = measure.possible().into_inner();
                let text = share.map_or(String::new(), |share| (low + share * (high - low)).to_string());
                profile.measurements.set(measure, &text).unwrap();
            }
            prop_assert_eq!(Profile::parse(&profile.to_toml()), Ok(profile));
        }
    }

    #[test]
    fn the_window_s_labels_are_keys() {
        let keys = Profile::parse("body_height = 195\npinna_height = 7.2\near_size_trim = 3");
        assert!(keys.is_ok());
        assert_eq!(Profile::parse("Body height = 195\nEar height = 7.2\nEar size = 3%"), keys);
    }
}
