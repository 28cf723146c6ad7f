use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;
use std::thread;
use std::time::{Duration, Instant};

use earprint_core::localize::{Estimate, Knowledge, Localizer};

use super::trainer::{Learnt, Trainer, TrainingHead};
use super::{Analysis, ESTIMATES_PER_SECOND, Readings};
use crate::engine::tap::Outlet;
use crate::parameters::layout::Layout;
use crate::project::AnalysisSettings;

const POLL: Duration = Duration::from_millis(20);
/// After this long without a sample, the host has stopped.
const PATIENCE: Duration = Duration::from_millis(600);

/// A localizer, and what it was made for.
struct Running {
    localizer: Localizer,
    learnt: Learnt,
    rate: f32,
    integration_seconds: f32,
}

impl Running {
    /// `None` at a rate that the localizer cannot take.
    fn start(learnt: Learnt, rate: f32, integration_seconds: f32) -> Option<Self> {
        let knowledge = match (&learnt.hearing_aid, &learnt.head) {
            (Some(model), _) => Knowledge::from(model.clone()),
            (None, Some(head)) => Knowledge::known_head(head.clone()),
            (None, None) => Knowledge::unknown_head(),
        };
        let hop_seconds = 1.0 / ESTIMATES_PER_SECOND;
        let localizer = Localizer::new(knowledge, rate as u32, integration_seconds, hop_seconds);
        Some(Self { localizer: localizer.ok()?, learnt, rate, integration_seconds })
    }

    /// A change of head alone keeps the window, so that the display goes on without a gap.
    fn adapt(mut self, learnt: &Learnt, rate: f32, integration_seconds: f32) -> Option<Self> {
        let fits = is_same(&self.learnt.hearing_aid, &learnt.hearing_aid)
            && (self.rate, self.integration_seconds) == (rate, integration_seconds);
        if !is_same(&self.learnt.head, &learnt.head) {
            self.learnt.head = learnt.head.clone();
            self.localizer.change_head(learnt.head.clone());
        }
        fits.then_some(self)
    }
}

fn is_same<T>(a: &Option<Arc<T>>, b: &Option<Arc<T>>) -> bool {
    a.as_ref().map(Arc::as_ptr) == b.as_ref().map(Arc::as_ptr)
}

pub fn run(analysis: &Analysis) {
    let live = &analysis.audio.live;
    let mut trainer = Trainer::default();
    let mut running: Option<Running> = None;
    let mut heard_at = Instant::now();
    while !analysis.is_closing.load(Relaxed) {
        thread::sleep(POLL);
        if !live.is_editor_open.load(Relaxed) && !trainer.is_busy() {
            clear(analysis);
            running = None;
            thread::park();
            continue;
        }
        let settings = analysis.project.state().analysis.clone();
        let is_declined = analysis.is_declined.load(Relaxed);
        let (learnt, training) =
            trainer.follow(subject(analysis, &settings), settings.classifier, is_declined);
        if std::mem::replace(&mut analysis.readings.lock().training, training.clone()) != training {
            live.repaint.request_repaint();
        }
        let microphones = learnt.hearing_aid.as_ref().map_or(2, |model| model.microphones());
        let read = |outlet: &mut Outlet| (outlet.read(microphones), outlet.rate);
        let Some((channels, rate)) = analysis.outlet.lock().as_mut().map(read) else { continue };
        if channels[0].is_empty() {
            if heard_at.elapsed() > PATIENCE && running.take().is_some() {
                clear(analysis);
            }
            continue;
        }
        heard_at = Instant::now();
        let seconds = settings.integration_seconds;
        running = running.and_then(|running| running.adapt(&learnt, rate, seconds));
        running = running.or_else(|| Running::start(learnt, rate, seconds));
        if let Some(running) = &mut running {
            for (_, estimate) in running.localizer.listen(&channels) {
                publish(analysis, estimate);
            }
        }
    }
}

/// Whose ears the sound came through, if that is known.
fn subject(analysis: &Analysis, settings: &AnalysisSettings) -> Option<TrainingHead> {
    let values = analysis.audio.values();
    if values.layout == Layout::HearingAid {
        return Some(TrainingHead::HearingAid(settings.hearing_aid.clone()));
    }
    // What is passed through untouched did not go through this head.
    let is_rendered = settings.hears_output && !values.is_input_binaural && !values.is_bypassed;
    let is_known = is_rendered || settings.knows_input_head;
    analysis.supply.head(values.head_choice).filter(|_| is_known).map(TrainingHead::Head)
}

fn publish(analysis: &Analysis, estimate: Estimate) {
    let mut readings = analysis.readings.lock();
    let was_at_rest = readings.is_at_rest();
    readings.take_in(estimate);
    analysis.audio.live.repaint.request_repaint_with(!was_at_rest || !readings.is_at_rest());
}

fn clear(analysis: &Analysis) {
    let mut readings = analysis.readings.lock();
    analysis.audio.live.repaint.request_repaint_with(!readings.is_at_rest());
    *readings = Readings { training: readings.training.clone(), ..Readings::default() };
}
