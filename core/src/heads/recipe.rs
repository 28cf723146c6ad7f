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
}

impl HeadRecipe {
    pub fn synthesised(method: Method, profile: &Profile) -> Self {
        let profile = Arc::new(method.relevant(profile));
        // The average head is Personal with no measurements, so a new listener needs only one.
        let method = if method == Method::Average { Method::Personal } else { method };
        Self::Synthesised { method, profile }
    }

    /// Fails only if an imported file's stored copy has been damaged.
    pub fn hrtf(&self) -> Result<HrtfSet> {
        match self {
            Self::Synthesised { method, profile } => Ok(method.synthesize(profile)),
            Self::Imported(file) => file.hrtf(),
        }
    }

    /// Whose data the head is made from.
    pub fn credit(&self) -> &str {
        match self {
            Self::Synthesised { .. } => CREDIT,
            Self::Imported(file) => &file.credit,
        }
    }

    /// Covers all that decides the sound, and so neither a listener's name nor a file's.
    pub fn fingerprint(&self) -> Fingerprint {
        match self {
            Self::Synthesised { method, profile } => {
                Fingerprint::of(&format!("{method:?}\n{}", profile.to_toml()))
            }
            Self::Imported(file) => Fingerprint::of(file.stored_form()),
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
    fn a_fingerprint_follows_what_the_method_uses_and_nothing_else() {
        let personal = fingerprint(Method::Personal, "head_width = 15");
        let with_unused = "name = \"L1\"\nhead_width = 15\nneck_width = 12";
        assert_eq!(personal, fingerprint(Method::Personal, with_unused));
        assert_ne!(personal, fingerprint(Method::Personal, "head_width = 15.1"));
        assert_ne!(personal, fingerprint(Method::Published, "head_width = 15"));
        assert_eq!(fingerprint(Method::Kemar, ""), fingerprint(Method::Kemar, with_unused));
    }
}
