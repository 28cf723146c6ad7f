use std::sync::LazyLock;

use super::{Config, Measure, Model, Profile, Weighting};
use crate::hrtf::HrtfSet;

/// Goes into every HRTF that is exported from the embedded models.
pub const CREDIT: &str = "Synthesised by Earprint from two databases. \
    CIPIC: Algazi, Duda, Thompson and Avendano (2001). Copyright (c) 2001 The Regents of the \
    University of California. All Rights Reserved. \
    HUTUBS: Brinkmann et al. (2019), TU Berlin, CC BY 4.0. The data were aligned and blended.";

static ALIGNED: LazyLock<Model> =
    LazyLock::new(|| embedded(include_bytes!("../../../assets/swm.model")));
static PAPER: LazyLock<Model> =
    LazyLock::new(|| embedded(include_bytes!("../../../assets/paper.model")));

fn embedded(bytes: &[u8]) -> Model {
    Model::from_bytes(bytes).expect("`cargo xtask train` wrote the model")
}

/// The heads that the embedded models can make.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Method {
    /// SWM on aligned ears: the default, and the only one that the trims adjust.
    Personal,
    Published,
    Sparse,
    Average,
    Kemar,
}

impl Method {
    /// The part of `profile` that this method depends on.
    pub fn relevant(self, profile: &Profile) -> Profile {
        let measurements = super::Measurements::from_fn(|measure| {
            profile.measurements.get(measure).filter(|_| self.uses(measure))
        });
        let trims = if self == Self::Personal {
            [profile.ear_size_trim, profile.head_size_trim]
        } else {
            [0.0; 2]
        };
        Profile {
            name: String::new(),
            measurements,
            ear_size_trim: trims[0],
            head_size_trim: trims[1],
        }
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
        match self {
            Self::Personal | Self::Average => {
                Self::model(Config::Aligned).synthesize(&profile, Weighting::Mapped)
            }
            Self::Published => Self::model(Config::Paper).synthesize(&profile, Weighting::Mapped),
            Self::Sparse => Self::model(Config::Paper).synthesize(&profile, Weighting::Sparse),
            Self::Kemar => Self::model(Config::Aligned).kemar(),
        }
    }

    fn model(config: Config) -> &'static Model {
        if config == Config::Aligned { &ALIGNED } else { &PAPER }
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
    fn no_measurements_give_the_average_head() {
        let someone = Profile::parse("head_width = 16").unwrap();
        assert_eq!(personal("").spectra(), Method::Average.synthesize(&someone).spectra());
    }

    #[test]
    fn every_method_gives_a_usable_head_at_the_limits_of_the_measurements() {
        for pick in [f32::min, f32::max] {
            let measurements = crate::swm::Measurements::from_fn(|measure| {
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
