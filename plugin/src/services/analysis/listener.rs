use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;
use std::thread;
use std::time::{Duration, Instant};

use earprint_core::localize::{Estimate, Localizer, Model, Verdict};

use super::trainer::{Subject, Trainer};
use super::{ESTIMATES_PER_SECOND, HISTORY_SECONDS, Readings};
use crate::host::layout::Layout;
use crate::instance::Instance;
use crate::project::AnalysisSettings;

const POLL: Duration = Duration::from_millis(20);
/// After this long without a sample, the host has stopped.
const PATIENCE: Duration = Duration::from_millis(600);

/// A localizer, and what it was made for: the model, the rate and the integration time.
type Running = (Localizer, Arc<Model>, [f32; 2]);

pub fn run(instance: &Instance) {
    let (analysis, live) = (&instance.analysis, &instance.live);
    let (mut trainer, mut running) = (Trainer::default(), None::<Running>);
    let mut heard_at = Instant::now();
    while !analysis.is_closing.load(Relaxed) {
        thread::sleep(POLL);
        if !live.is_editor_open.load(Relaxed) && !trainer.is_busy() {
            publish(instance, None, Estimate::default());
            running = None;
            thread::park();
            continue;
        }
        let settings = instance.project.state().analysis.clone();
        let (known, training) =
            trainer.follow(instance, subject(instance, &settings), settings.classifier);
        if std::mem::replace(&mut analysis.readings.lock().training, training.clone()) != training {
            live.repaint.request_repaint();
        }
        let model = known.unwrap_or_else(Model::unknown_head);
        let Some((channels, rate)) = analysis
            .outlet
            .lock()
            .as_mut()
            .map(|outlet| (outlet.read(model.microphones()), outlet.rate))
        else {
            continue;
        };
        if channels[0].is_empty() {
            if heard_at.elapsed() > PATIENCE && running.take().is_some() {
                publish(instance, None, Estimate::default());
            }
            continue;
        }
        heard_at = Instant::now();
        let wanted = [rate, settings.integration_seconds];
        if !running
            .as_ref()
            .is_some_and(|(_, used, made_for)| Arc::ptr_eq(used, &model) && *made_for == wanted)
        {
            let localizer = Localizer::new(
                model.clone(),
                rate as u32,
                settings.integration_seconds,
                1.0 / ESTIMATES_PER_SECOND,
            );
            running = localizer.ok().map(|localizer| (localizer, model.clone(), wanted));
        }
        for (_, estimate) in
            running.iter_mut().flat_map(|(localizer, ..)| localizer.listen(&channels))
        {
            publish(instance, Some(model.clone()), estimate);
        }
    }
}

/// Whose ears the sound came through, if that is known.
fn subject(instance: &Instance, settings: &AnalysisSettings) -> Option<Subject> {
    let values = instance.values();
    if values.layout == Layout::HearingAid {
        return Some(Subject::HearingAid(settings.hearing_aid.clone()));
    }
    // What is passed through untouched did not go through this head.
    let is_rendered = settings.hears_output && !values.is_input_binaural && !values.is_bypassed;
    let prepared = instance.supply.newest().filter(|_| is_rendered || settings.knows_input_head)?;
    Some(Subject::Head(prepared.head(values.condition).clone()))
}

fn publish(instance: &Instance, model: Option<Arc<Model>>, estimate: Estimate) {
    let Readings { estimate: shown, model: shown_model, history, .. } =
        &mut *instance.analysis.readings.lock();
    let was_still = shown.verdict == Verdict::Silence && history.iter().all(Vec::is_empty);
    instance.live.repaint.request_repaint_with(!was_still || estimate.verdict != Verdict::Silence);
    history.push_back(estimate.sources.clone());
    let kept = if model.is_some() { (HISTORY_SECONDS * ESTIMATES_PER_SECOND) as usize } else { 0 };
    history.drain(..history.len().saturating_sub(kept));
    (*shown, *shown_model) = (estimate, model);
}
