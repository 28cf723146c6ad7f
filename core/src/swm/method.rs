use std::sync::LazyLock;

use super::emphasis::Emphasis;
use super::{HeadModel, Measure, Measurements, Profile, Weighting};
use crate::hrtf::{HrtfSet, Population};

/// Goes into every HRTF that is exported from the embedded models.
pub const CREDIT: &str = "Synthesised by Earprint from two databases. \
    CIPIC: Algazi, Duda, Thompson and Avendano (2001). Copyright (c) 2001 The Regents of the \
    University of California. All Rights Reserved. \
    HUTUBS: Brinkmann et al. (2019), TU Berlin, CC BY 4.0. The data were aligned and blended.";

static ALIGNED: LazyLock<HeadModel> = embedded_model!("swm");
static PAPER: LazyLock<HeadModel> = embedded_model!("paper");
static EMPHASIS: LazyLock<Emphasis> = embedded_model!("emphasis");

/// The heads that the embedded models can make.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Method {
    /// The default: the listener's measured ears if the profile plays them, or else SWM on aligned
    /// ears, which is the only one that the trims adjust.
    Personal,
    Published,
    Sparse,
    Average,
    Kemar,
}

impl Method {
    /// The part of `profile` that this method depends on.
    pub fn relevant(self, profile: &Profile) -> Profile {
        // Where emphasis plays no part any value would do, but the fingerprints in the records of
        // tests were taken with this one.
        let mut relevant =
            Profile { emphasis_pct: Profile::FULL_EMPHASIS_PCT, ..Profile::default() };
        if let (Self::Personal, Some(take)) = (self, profile.playing_take()) {
            relevant.take = Some(take.clone());
            return relevant;
        }
        relevant.measurements = Measurements::from_fn(|measure| {
            profile.measurements.get(measure).filter(|_| self.uses(measure))
        });
        if self == Self::Personal {
            relevant.ear_size_trim = profile.ear_size_trim;
            relevant.head_size_trim = profile.head_size_trim;
        }
        if matches!(self, Self::Personal | Self::Average) {
            relevant.emphasis_pct = profile.emphasis_pct;
        }
        relevant
    }

    pub fn uses(self, measure: Measure) -> bool {
        match self {
            Self::Personal => Measure::SIX
                .iter()
                .any(|&used| used == measure || used.other_ear() == Some(measure)),
            Self::Published | Self::Sparse => true,
            Self::Average | Self::Kemar => false,
        }
    }

    pub fn synthesize(self, profile: &Profile) -> HrtfSet {
        let profile = self.relevant(profile);
        if let Some(take) = &profile.take {
            return take.head(Population::embedded());
        }
        match self {
            Self::Personal | Self::Average => {
                ALIGNED.synthesize(&profile, Weighting::Mapped, Some(&EMPHASIS))
            }
            Self::Published => PAPER.synthesize(&profile, Weighting::Mapped, None),
            Self::Sparse => PAPER.synthesize(&profile, Weighting::Sparse, None),
            Self::Kemar => ALIGNED.kemar(),
        }
    }
}

impl Profile {
    /// The ruler's best estimate of this listener's HRTF, which a take has to beat. It has no
    /// emphasis, since that would make it easier to beat.
    pub fn ruler_head(&self) -> HrtfSet {
        ALIGNED.synthesize(self, Weighting::Mapped, None)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::geometry::Direction;
    use crate::hrtf::BIN_HZ;

    fn personal(profile: &str) -> HrtfSet {
        Method::Personal.synthesize(&Profile::parse(profile).unwrap())
    }

    fn first_notch_hz(hrtf: &HrtfSet) -> f32 {
        let spectra = hrtf.at(&[Direction::new(0.0, -10.0)]);
        let deepest =
            (25..60).min_by(|&a, &b| spectra.db[[0, 0, a]].total_cmp(&spectra.db[[0, 0, b]]));
        deepest.unwrap() as f32 * BIN_HZ
    }

    #[test]
    fn larger_ears_have_lower_notches() {
        let small = personal("body_height = 155\npinna_height = 5.4");
        let large = personal("body_height = 195\npinna_height = 7.4");
        assert!(first_notch_hz(&large) < 0.95 * first_notch_hz(&small));
        assert!(
            first_notch_hz(&personal("ear_size_trim = 20")) < 0.9 * first_notch_hz(&personal(""))
        );
    }

    #[test]
    fn wider_heads_have_longer_itds() {
        let itd = |profile| personal(profile).at(&[Direction::LEFT]).itd_seconds[0];
        assert!((600e-6..760e-6).contains(&itd("")), "{}", itd(""));
        assert!(itd("head_width = 16.5") > itd("head_width = 13") + 20e-6);
        assert!((itd("head_size_trim = 10") / itd("") - 1.1).abs() < 1e-3);
    }

    #[test]
    fn a_head_has_emphasis_only_if_its_profile_asks_for_it() {
        let plain = Profile::parse("head_width = 16").unwrap().ruler_head();
        assert_eq!(personal("head_width = 16").spectra(), plain.spectra());
        assert_ne!(personal("head_width = 16\nemphasis = 100").spectra(), plain.spectra());
    }

    #[test]
    fn no_measurements_give_the_average_head() {
        let someone = Profile::parse("head_width = 16").unwrap();
        assert_eq!(personal("").spectra(), Method::Average.synthesize(&someone).spectra());
    }

    #[test]
    fn every_method_gives_a_usable_head_at_the_limits_of_the_measurements() {
        for pick in [f32::min, f32::max] {
            let measurements = Measurements::from_fn(|measure| {
                Some(pick(*measure.possible().start(), *measure.possible().end()))
            });
            for method in [Method::Personal, Method::Published, Method::Sparse, Method::Kemar] {
                let left = method
                    .synthesize(&Profile {
                        measurements: measurements.clone(),
                        ..Profile::default()
                    })
                    .at(&[Direction::LEFT]);
                assert!(left.db.iter().all(|db| (-60.0..15.0).contains(db)), "{method:?}");
                assert!(
                    left.db[[0, 0, 25]] > left.db[[0, 1, 25]] + 6.0 && left.itd_seconds[0] > 450e-6,
                    "{method:?}"
                );
            }
        }
    }
}
