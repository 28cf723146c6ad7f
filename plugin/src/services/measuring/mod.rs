//! Measuring the listener's ears, loudspeakers and headphones: the guided measurement, and what
//! there is to show of the results.

mod run;

use std::sync::Arc;
use std::sync::atomic::Ordering::SeqCst;
use std::thread::{self, JoinHandle};

use earprint_core::Result;
use earprint_core::hrtf::Population;
use earprint_core::measure::{
    GuideProgress, MeasuredHeadphones, MeasuredLoudspeakers, MedianPlane, Outcome, PoseModel,
    RecordedSweeps, RulerComparison, Step, Subject, Take,
};
use earprint_core::swm::Profile;
use parking_lot::Mutex;

use self::run::Measurement;
use super::Editing;
use super::notices::Notices;
use super::worker::Worker;
use crate::engine::AudioShared;
use crate::engine::live::Sound;
use crate::project::{Edit, Project};

#[derive(Clone, Copy)]
pub enum MeasuringCommand {
    MuteInput,
    /// Only the user can know that the microphones no longer hear the loudspeaker.
    UnmuteInput,
    Start(Request),
    Repeat(Step),
    Stop,
    /// Compares the profile's take with its ruler's head.
    Review,
}

#[derive(Clone, Copy)]
pub struct Request {
    pub subject: Subject,
    /// The channels of the two microphones, from 0.
    pub inputs: [usize; 2],
    /// The headphones' correction follows the broad trend of the one that is loaded.
    pub follows_trend: bool,
}

/// Makes a result the listener's, and keeps it. Returns what to tell them.
pub type Adopting = Box<dyn Fn(&Outcome) -> Result<String> + Send + Sync>;

#[derive(Clone)]
pub struct MeasuringStatus {
    pub is_input_muted: bool,
    /// The loudspeaker is speaking or sweeping, or about to.
    pub is_running: bool,
    /// Of the guided measurement, until it is stopped.
    pub progress: Option<GuideProgress>,
    /// The last one made, which may be of an earlier profile.
    pub review: Option<Arc<Review>>,
    pub is_reviewing: bool,
    pub latest: Latest,
}

/// The last of each kind since the plugin was loaded. The project keeps only what plays.
#[derive(Clone, Default)]
pub struct Latest {
    /// With the advice on it, which a stored take no longer tells.
    ears: Option<(Arc<Take>, RulerComparison)>,
    pub loudspeakers: Option<Arc<MeasuredLoudspeakers>>,
    pub headphones: Option<Arc<MeasuredHeadphones>>,
    /// A phone's recording of the poses, accepted or not, so that one of them can be done again.
    pub recording: Option<Arc<RecordedSweeps>>,
}

/// A profile's take beside its ruler's head.
pub struct Review {
    pub profile: Profile,
    pub comparison: RulerComparison,
    pub median_plane: MedianPlane,
}

pub struct Measuring {
    audio: Arc<AudioShared>,
    project: Arc<Project>,
    worker: Arc<Worker>,
    notices: Arc<Notices>,
    edit: Editing,
    adopt: Adopting,
    pub latest: Mutex<Latest>,
    /// The newest run. Each one's thread waits for that of the one before.
    run: Mutex<Option<(Arc<Measurement>, JoinHandle<()>)>>,
    reviews: Mutex<Reviews>,
}

#[derive(Default)]
struct Reviews {
    last: Option<Arc<Review>>,
    is_pending: bool,
}

impl Measuring {
    pub fn new(
        audio: Arc<AudioShared>,
        project: Arc<Project>,
        worker: Arc<Worker>,
        notices: Arc<Notices>,
        edit: Editing,
        adopt: Adopting,
    ) -> Self {
        Self {
            audio,
            project,
            worker,
            notices,
            edit,
            adopt,
            latest: Mutex::default(),
            run: Mutex::default(),
            reviews: Mutex::default(),
        }
    }

    pub fn status(&self) -> MeasuringStatus {
        let reviews = self.reviews.lock();
        MeasuringStatus {
            is_input_muted: self.project.state().is_input_muted,
            is_running: self.audio.exchange.is_running.load(SeqCst),
            progress: self.run.lock().as_ref().and_then(|(run, _)| run.progress()),
            review: reviews.last.clone(),
            is_reviewing: reviews.is_pending,
            latest: self.latest.lock().clone(),
        }
    }

    pub fn carry_out(self: &Arc<Self>, command: MeasuringCommand) {
        match command {
            MeasuringCommand::MuteInput => self.set_muted(true),
            MeasuringCommand::UnmuteInput => {
                self.stop();
                self.set_muted(false);
            }
            MeasuringCommand::Start(request) => self.start(request),
            MeasuringCommand::Repeat(step) => {
                if let Some((run, thread)) = &*self.run.lock() {
                    run.repeat(step, &self.audio.exchange);
                    thread.thread().unpark();
                }
            }
            MeasuringCommand::Stop => self.stop(),
            MeasuringCommand::Review => {
                if !std::mem::replace(&mut self.reviews.lock().is_pending, true) {
                    let measuring = self.clone();
                    self.worker.run(move || measuring.review());
                }
            }
        }
    }

    /// For a result that has passed every check. Returns what to tell the user.
    pub fn conclude(&self, outcome: &Outcome) -> Result<String> {
        match outcome {
            Outcome::Ears { take, comparison } => {
                self.latest.lock().ears = Some((take.clone(), comparison.clone()));
            }
            Outcome::Loudspeakers(room) => self.latest.lock().loudspeakers = Some(room.clone()),
            Outcome::Headphones(fit) => self.latest.lock().headphones = Some(fit.clone()),
        }
        (self.adopt)(outcome)
    }

    /// The project keeps the mute, since it may be reopened with the microphones still live.
    fn set_muted(&self, is_muted: bool) {
        (self.edit)(Edit::InputMuted(is_muted));
    }

    fn start(self: &Arc<Self>, request: Request) {
        self.stop();
        self.set_muted(true);
        self.audio.live.sound.store(Sound::Track);
        self.notices.dismiss();

        let mut newest = self.run.lock();
        let before = newest.take();
        let run = Arc::new(Measurement::default());
        let own_run = run.clone();
        let measuring = self.clone();
        let work = move || {
            if let Some((_, thread)) = before {
                thread.join().ok();
            }
            own_run.lead(&measuring, request);
        };
        match thread::Builder::new().name("earprint-guide".into()).spawn(work) {
            Ok(thread) => *newest = Some((run, thread)),
            Err(error) => self.notices.tell(Err(error.into())),
        }
    }

    /// Silences the loudspeaker at once. The input stays muted.
    pub fn stop(&self) {
        if let Some((run, thread)) = &*self.run.lock() {
            run.stop(&self.audio.exchange);
            thread.thread().unpark();
        }
    }

    pub fn shut_down(&self) {
        self.stop();
        let newest = self.run.lock().take();
        if let Some((_, thread)) = newest {
            thread.join().ok();
        }
    }

    fn review(&self) {
        let profile = self.project.state().profile.clone();
        let review = profile.take.clone().map(|take| {
            let model = PoseModel::new(Population::embedded());
            let ruler = profile.ruler_head();
            let mut comparison = take.compare(&ruler, &model);
            if let Some((_, judged)) = self.latest.lock().ears.as_ref().filter(|it| it.0 == take) {
                comparison.advice.clone_from(&judged.advice);
            }
            Arc::new(Review {
                comparison,
                median_plane: MedianPlane::new(&model.head(&take), &ruler),
                profile,
            })
        });
        *self.reviews.lock() = Reviews { last: review, is_pending: false };
    }
}
