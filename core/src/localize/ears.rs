//! Two ears: first the sources' lateral angles, then whatever can be known of where each lies on
//! its cone of confusion.

use std::sync::Arc;

use super::gammatone::Hearing;
use super::lateral::Laterals;
use super::spectral::{Likeness, Spectrogram};
use super::voting::Voting;
use super::{AnyHead, Estimate, FRAMES_PER_SECOND, HeardSource, KnownHead, Verdict};
use crate::dsp::Hop;

/// A moving source's spectrum is taken from a stretch in which it moves by no more than this.
const SMEAR_DEGREES: f32 = 20.0;
/// Where the spectrum of a sound this clean leaves doubt, the mixtures know no better.
const CLEAN_SNR_DB: f32 = 20.0;

pub struct EarAnalysis {
    any_head: Arc<AnyHead>,
    known: Option<Arc<KnownHead>>,
    laterals: Laterals,
    spectrogram: Spectrogram,
    likeness: Likeness,
    voting: Voting,
}

impl EarAnalysis {
    /// Of the two hops that [`EarAnalysis::push`] takes.
    pub const RATES: [usize; 2] = [Hearing::SPEECH.rate, Hearing::WIDE.rate];

    pub fn new(
        any_head: Arc<AnyHead>,
        known: Option<Arc<KnownHead>>,
        window_frames: usize,
        input_rate: u32,
    ) -> Self {
        Self {
            any_head,
            known,
            laterals: Laterals::new(window_frames),
            spectrogram: Spectrogram::new(window_frames, input_rate),
            likeness: Likeness::default(),
            voting: Voting::new(window_frames),
        }
    }

    /// What was heard through another head says nothing about this one, but for the lateral angle.
    pub fn change_head(&mut self, known: Option<Arc<KnownHead>>) {
        if std::mem::replace(&mut self.known, known).is_some() {
            self.spectrogram.clear();
        }
        self.likeness = Likeness::default();
        self.voting.clear();
    }

    pub fn push(&mut self, [narrow, wide]: [Hop; 2]) {
        self.laterals.push(&narrow, &self.any_head.laterals);
        self.spectrogram.push(&wide);
        if self.known.is_some() {
            self.likeness.count_frame();
            self.voting.push(wide);
        }
    }

    pub fn estimate(&mut self) -> Estimate {
        let mut estimate = self.laterals.estimate(&self.any_head.laterals);
        // A tone's level difference is a head's as likely as a pan's.
        let could_be_a_tone = !matches!(estimate.verdict, Verdict::Silence | Verdict::Centre);
        if could_be_a_tone && self.spectrogram.is_narrow() {
            let most_likely = estimate.most_likely;
            return Estimate { verdict: Verdict::Narrow, most_likely, ..Estimate::default() };
        }
        if let (Some(known), Verdict::Located) = (&self.known, estimate.verdict) {
            self.likeness.take_in(
                &known.templates.ild_curves,
                &self.spectrogram,
                &estimate.sources,
            );
        }
        match estimate.sources[..] {
            [] => {}
            [source] => self.place_one(source, &mut estimate),
            _ => self.place_several(&mut estimate),
        }
        estimate
    }

    fn place_one(&mut self, source: HeardSource, estimate: &mut Estimate) {
        let frames = SMEAR_DEGREES / source.speed.abs() * FRAMES_PER_SECOND;
        let heard = self.spectrogram.middle(frames as usize);
        let AnyHead { hemispheres, prior, .. } = &*self.any_head;
        // Channels that are the same may never have been near a head.
        let may_be_mono = estimate.verdict == Verdict::Centre;
        let known = self.known.as_ref();
        let fit =
            known.and_then(|head| head.templates.fit(&heard, source.lateral, may_be_mono, prior));
        if let Some(fit) = &fit {
            estimate.most_likely = Some(fit.direction);
        }
        if known.is_none() || fit.as_ref().is_some_and(|fit| !fit.is_this_head) {
            if !may_be_mono {
                estimate.sources[0].hemisphere = hemispheres.decide(&heard, source.lateral, prior);
            }
            return;
        }
        if let Some(fit) = fit {
            estimate.map = Some(fit.map);
            if fit.is_sure {
                estimate.verdict = Verdict::Located;
                return estimate.sources[0].place_at(fit.direction);
            }
        }
        if !may_be_mono && heard.median_snr_db() < CLEAN_SNR_DB {
            self.ask_the_mixtures(estimate);
        }
    }

    /// The spectrum of a mix is no single source's, so only the mixtures can place them. They take
    /// any head for their own, so on another one their answer is no more than a best guess.
    fn place_several(&mut self, estimate: &mut Estimate) {
        let on_cones = estimate.sources.clone();
        self.ask_the_mixtures(estimate);
        if !self.likeness.is_the_named_head() {
            estimate.sources = on_cones;
        }
    }

    /// They weigh each unit by itself, and so find the clean ones among noise or other sources.
    fn ask_the_mixtures(&mut self, estimate: &mut Estimate) {
        if let Some(model) = self.known.as_ref().and_then(|known| (known.mixtures)()) {
            let (evidence, _) = self.voting.evidence(&model);
            let best_guess = evidence.place_on_cones(&mut estimate.sources);
            estimate.most_likely = best_guess.or(estimate.most_likely);
        }
    }
}
