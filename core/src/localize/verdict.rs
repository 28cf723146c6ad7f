//! What kind of sound a window held, and how that is put to the user.

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Verdict {
    #[default]
    Silence,
    Diffuse,
    Panned,
    Centre,
    Narrow,
    Located,
}

impl Verdict {
    pub fn name(self) -> &'static str {
        match self {
            Self::Silence => "silence",
            Self::Diffuse => "diffuse",
            Self::Panned => "panned",
            Self::Centre => "centre",
            Self::Narrow => "narrow",
            Self::Located => "located",
        }
    }

    pub fn explanation(self) -> &'static str {
        match self {
            Self::Silence => "Silence.",
            Self::Diffuse => {
                "No direction stands out: the sound is diffuse, or the channels are unrelated."
            }
            Self::Panned => {
                "The channels differ in level or polarity, not in time: this is panned stereo, not binaural sound."
            }
            Self::Centre => {
                "Both channels are the same: this is mono, or a source somewhere in the median plane."
            }
            Self::Narrow => {
                "The sound is too narrow to place: a single tone fits several directions alike."
            }
            Self::Located => "",
        }
    }
}
