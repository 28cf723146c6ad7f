//! What a localizer knows of the ears or microphones that the sound came through.

use std::sync::{Arc, LazyLock};

use serde::{Deserialize, Serialize};

use super::gammatone::Hearing;
use super::spectral::{Hemispheres, SourcePrior, Templates};
use super::{Model, lateral};
use crate::hrtf::{HrtfSet, Responses};
use crate::{Error, Result};

#[derive(Clone)]
pub enum Knowledge {
    /// Two ears, and the head that they belong to if that is known.
    Ears { any_head: Arc<AnyHead>, known: Option<Arc<KnownHead>> },
    /// One of the paper's classifiers by itself, as for a hearing aid.
    Classifier(Arc<Model>),
}

impl Knowledge {
    pub fn unknown_head() -> Self {
        Self::Ears { any_head: AnyHead::embedded(), known: None }
    }

    pub fn known_head(head: Arc<KnownHead>) -> Self {
        Self::Ears { any_head: AnyHead::embedded(), known: Some(head) }
    }

    pub fn microphones(&self) -> usize {
        match self {
            Self::Ears { .. } => 2,
            Self::Classifier(model) => model.microphones(),
        }
    }
}

impl From<Arc<Model>> for Knowledge {
    fn from(model: Arc<Model>) -> Self {
        Self::Classifier(model)
    }
}

/// What carries over from one head to another.
#[derive(Serialize, Deserialize)]
pub struct AnyHead {
    pub(super) laterals: Model,
    pub(super) hemispheres: Hemispheres,
    pub prior: SourcePrior,
}

impl AnyHead {
    pub const SPEECH_RATE: usize = Hearing::SPEECH.rate;

    pub fn embedded() -> Arc<Self> {
        static EMBEDDED: LazyLock<Arc<AnyHead>> = LazyLock::new(|| {
            let bytes = include_bytes!("../../../assets/localizer.model");
            Arc::new(AnyHead::from_bytes(bytes).expect("`cargo xtask train` wrote the model"))
        });
        Arc::clone(&EMBEDDED)
    }

    /// `speech` is talkers at [`AnyHead::SPEECH_RATE`], each longer than two seconds.
    pub fn train(heads: &[Responses], speech: &[Vec<f32>], prior: SourcePrior) -> Self {
        let (laterals, hemispheres) =
            rayon::join(|| lateral::train(heads, speech), || Hemispheres::fit(heads));
        Self { laterals, hemispheres, prior }
    }

    pub fn to_bytes(&self) -> Result<Vec<u8>> {
        postcard::to_stdvec(self).map_err(Error::new)
    }

    pub fn from_bytes(bytes: &[u8]) -> Result<Self> {
        postcard::from_bytes(bytes).map_err(Error::new)
    }
}

/// Gives the head's classifier once there is one, and always the same. It is asked only for several
/// sources or a noisy one, since training takes seconds.
type Mixtures = dyn Fn() -> Option<Arc<Model>> + Send + Sync;

pub struct KnownHead {
    pub(super) templates: Templates,
    pub(super) mixtures: Box<Mixtures>,
}

impl KnownHead {
    /// Takes a fraction of a second. The sound may have come through the `hrtf` as Earprint plays
    /// it, or through the responses that were `measured` for it.
    pub fn new(
        hrtf: &HrtfSet,
        measured: Option<&Responses>,
        mixtures: impl Fn() -> Option<Arc<Model>> + Send + Sync + 'static,
    ) -> Result<Self> {
        Ok(Self { templates: Templates::new(hrtf, measured)?, mixtures: Box::new(mixtures) })
    }
}
