//! Fits the localizer to a head or a hearing aid, on a thread of its own.

use std::ops::ControlFlow;
use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicU8, Ordering::Relaxed};
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};

use earprint_core::heads::Head;
use earprint_core::hrtf::sofa::SofaFile;
use earprint_core::localize::{Classifier, Model, hearing_aid_on_a_sphere, train_cached};
use earprint_core::{Error, Result, refuse};

use crate::instance::Instance;

/// Training starts once the head has stayed the same for this long.
const SETTLING: Duration = Duration::from_millis(700);

#[derive(Clone, Debug, Default, PartialEq)]
pub enum Training {
    /// The unknown-head model is all that is needed.
    #[default]
    NotNeeded,
    /// With the percentage done.
    Running(u8),
    Declined,
    Failed(String),
    Done,
}

#[derive(Clone)]
pub enum Subject {
    Head(Arc<Head>),
    /// Measured, or else simulated.
    HearingAid(Option<PathBuf>),
}

impl PartialEq for Subject {
    fn eq(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Head(a), Self::Head(b)) => Arc::ptr_eq(a, b),
            (Self::HearingAid(a), Self::HearingAid(b)) => a == b,
            _ => false,
        }
    }
}

#[derive(Default)]
pub struct Trainer {
    wanted: Option<(Subject, Classifier, Instant)>,
    job: Option<Job>,
    outcome: Option<Result<Arc<Model>>>,
}

impl Trainer {
    pub fn is_busy(&self) -> bool {
        self.job.is_some()
    }

    /// Keeps the training in step with what is wanted. Returns the model once there is one.
    pub fn follow(
        &mut self,
        instance: &Instance,
        subject: Option<Subject>,
        classifier: Classifier,
    ) -> (Option<Arc<Model>>, Training) {
        let Some(subject) = subject else {
            self.job = None;
            return (None, Training::NotNeeded);
        };
        let since = match &self.wanted {
            Some((old, old_classifier, since))
                if *old == subject && *old_classifier == classifier =>
            {
                *since
            }
            _ => {
                *self = Self {
                    wanted: Some((subject.clone(), classifier, Instant::now())),
                    job: None,
                    outcome: None,
                };
                Instant::now()
            }
        };
        if let Some(mut job) =
            self.job.take_if(|job| job.thread.as_ref().is_none_or(JoinHandle::is_finished))
        {
            let result = job.thread.take().and_then(|thread| thread.join().ok());
            self.outcome = result
                .unwrap_or_else(|| Err(Error::new("the training failed")))
                .transpose()
                .map(|result| result.map(Arc::new));
        }
        match &self.outcome {
            Some(Ok(model)) => (Some(model.clone()), Training::Done),
            Some(Err(error)) => (None, Training::Failed(error.to_string())),
            None if instance.analysis.is_declined.load(Relaxed) => {
                self.job = None;
                (None, Training::Declined)
            }
            None if since.elapsed() < SETTLING => (None, Training::Running(0)),
            None => (
                None,
                Training::Running(
                    self.job
                        .get_or_insert_with(|| Job::start(subject, classifier))
                        .control
                        .percent
                        .load(Relaxed),
                ),
            ),
        }
    }
}

#[derive(Default)]
struct Control {
    percent: AtomicU8,
    is_cancelled: AtomicBool,
}

/// Dropping it cancels it.
struct Job {
    control: Arc<Control>,
    thread: Option<JoinHandle<Result<Option<Model>>>>,
}

impl Job {
    fn start(subject: Subject, classifier: Classifier) -> Self {
        let control = Arc::<Control>::default();
        let shared = control.clone();
        let train = move || {
            let responses = match subject {
                Subject::Head(head) => head.hrtf.responses(48_000.0),
                Subject::HearingAid(None) => hearing_aid_on_a_sphere(),
                Subject::HearingAid(Some(file)) => match SofaFile::read(&file)?.responses {
                    responses if responses.microphones() == 4 => responses,
                    responses => refuse!(
                        "{} has {} receivers, and a pair of hearing aids has 4",
                        file.display(),
                        responses.microphones()
                    ),
                },
            };
            train_cached(&[responses], classifier, &mut |done| {
                shared.percent.store((100.0 * done) as u8, Relaxed);
                if shared.is_cancelled.load(Relaxed) {
                    ControlFlow::Break(())
                } else {
                    ControlFlow::Continue(())
                }
            })
        };
        Self {
            control,
            thread: thread::Builder::new().name("earprint-trainer".into()).spawn(train).ok(),
        }
    }
}

impl Drop for Job {
    fn drop(&mut self) {
        self.control.is_cancelled.store(true, Relaxed);
        self.thread.take().map(JoinHandle::join);
    }
}
