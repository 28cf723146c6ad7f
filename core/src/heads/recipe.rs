use std::sync::Arc;

use super::Fingerprint;
use crate::Result;
use crate::hrtf::{HrtfSet, ImportedHrtf};
use crate::swm::{CREDIT, Method, Profile};

/// What a head is made from. Equal recipes give the same head.
#[derive(Clone, Debug, PartialEq)]
pub enum HeadRecipe {
    /// Build it with [`HeadRecipe::synthesised`], which drops what the method does not use.
    Synthesised {
        method: Method,
        profile: Arc<Profile>,
    },
    Imported(Arc<ImportedHrtf>),
    /// An imported file with its own frequency response.
    Unequalised(Arc<ImportedHrtf>),
}

impl HeadRecipe {
    pub fn synthesised(method: Method, profile: &Profile) -> Self {
        let profile = Arc::new(method.relevant(profile));
        // The average head is Personal with no measurements, so a new listener needs only one.
        let method = if method == Method::Average { Method::Personal } else { method };
        Self::Synthesised { method, profile }
    }

    /// Fails only if an imported file's stored copy is damaged, or lacks its own response.
    pub fn hrtf(&self) -> Result<HrtfSet> {
        match self {
            Self::Synthesised { method, profile } => Ok(method.synthesize(profile)),
            Self::Imported(file) => file.hrtf(),
            Self::Unequalised(file) => file.unequalised(),
        }
    }

    /// Whose data the head is made from.
    pub fn credit(&self) -> &str {
        match self {
            Self::Synthesised { .. } => CREDIT,
            Self::Imported(file) | Self::Unequalised(file) => &file.credit,
        }
    }

    /// Covers all that decides the sound, and so neither a listener's name nor a file's.
    pub fn fingerprint(&self) -> Fingerprint {
        match self {
            Self::Synthesised { method, profile } => {
                Fingerprint::of(&format!("{method:?}\n{}", profile.to_toml()))
            }
            Self::Imported(file) => Fingerprint::of(&file.plain_form()),
            Self::Unequalised(file) => Fingerprint::of(&format!("as it is {}", file.plain_form())),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn fingerprint(method: Method, profile: &str) -> Fingerprint {
        HeadRecipe::synthesised(method, &Profile::parse(profile).unwrap()).fingerprint()
    }

    #[test]
    fn a_file_as_it_is_keeps_the_colour_that_equalisation_takes() {
        use crate::geometry::{Direction, fibonacci_sphere};
        use crate::hrtf::{BIN_HZ, sofa, sphere};

        // A head whose left ear was measured through y[n] = x[n] + 0.5 x[n - 1], and its right not.
        let plain = sphere::ears(fibonacci_sphere(100).collect(), 48_000.0);
        let mut coloured = plain.clone();
        let delayed = plain.taps.slice(ndarray::s![.., 0, ..-1]);
        coloured.taps.slice_mut(ndarray::s![.., 0, 1..]).scaled_add(0.5, &delayed);
        let file = tempfile::NamedTempFile::new().unwrap();
        std::fs::write(&file, sofa::encode(&coloured, "", "").unwrap()).unwrap();
        let file = Arc::new(ImportedHrtf::load(file.path()).unwrap());

        let [equalised, as_it_is] = [HeadRecipe::Imported, HeadRecipe::Unequalised]
            .map(|recipe| recipe(file.clone()).hrtf().unwrap().at(&[Direction::FRONT]).db);
        for bin in [5, 30, 60] {
            let cosine = (std::f32::consts::TAU * bin as f32 * BIN_HZ / 48_000.0).cos();
            let expected_db = 10.0 * (1.25 + cosine).log10();
            let added_db = |ear| as_it_is[[0, ear, bin]] - equalised[[0, ear, bin]];
            assert!((added_db(0) - added_db(1) - expected_db).abs() < 0.2, "bin {bin}");
            assert!(added_db(0).abs() < 4.0);
        }
    }

    /// A test that it began is resumed only if they do.
    #[test]
    fn fingerprints_stay_as_version_0_2_0_recorded_them() {
        let saved = "head_width = 15\nemphasis = 100";
        assert_eq!(fingerprint(Method::Personal, saved).to_string(), "06fa023049a6f723");
        assert_eq!(fingerprint(Method::Kemar, "").to_string(), "922011477e7130d3");
    }

    #[test]
    fn a_fingerprint_follows_what_the_method_uses_and_nothing_else() {
        let personal = fingerprint(Method::Personal, "head_width = 15");
        let with_unused = "name = \"L1\"\nhead_width = 15\nneck_width = 12";
        assert_eq!(personal, fingerprint(Method::Personal, with_unused));
        assert_ne!(personal, fingerprint(Method::Personal, "head_width = 15.1"));
        assert_ne!(personal, fingerprint(Method::Published, "head_width = 15"));
        assert_eq!(fingerprint(Method::Kemar, ""), fingerprint(Method::Kemar, with_unused));
    }
}
