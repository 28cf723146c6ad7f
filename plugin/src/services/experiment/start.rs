//! Starts and resumes a test, if the project can play it.

use std::path::{Path, PathBuf};

use earprint_core::experiment::{
    Condition, Loaded, Material, Mode, NamedHead, Plan, QuickTest, Repertoire, Rig, Session, Setup,
    Stimulus,
};
use earprint_core::heads::HeadChoice;
use earprint_core::swm::Profile;
use earprint_core::{Error, Result, refuse};

use super::Experiments;
use crate::project::{Edit, State};

#[derive(Clone)]
pub struct Start {
    pub listener: String,
    pub mode: Mode,
    pub folder: PathBuf,
    /// For the quick test alone.
    pub quick_heads: [NamedHead; 2],
}

impl Experiments {
    pub(super) fn new_session(&self, start: Start) -> Result<Session> {
        let Start { listener, mode, folder, quick_heads } = start;
        let state = self.project.state();
        if !folder.is_absolute() {
            refuse!("Give the whole path of the folder for the results.");
        }
        let plan = match mode {
            Mode::Guided | Mode::TrialLane => state.plan.clone(),
            Mode::DirectLanes => every_choice(&state),
            Mode::Quick => {
                // A new order each time, so that a second test does not repeat the first.
                let seed = (1e6 * self.audio.live.clock.now_seconds()) as u64 as u32;
                let mut plan = QuickTest::plan(quick_heads, seed);
                plan.check().map_err(|_| Error::new("Choose two different heads."))?;
                plan.attach(&state.plan.files)?;
                plan
            }
        };
        if mode == Mode::TrialLane {
            require_room_in_lane(&plan)?;
        }
        require_tracker(&plan, &state)?;
        require_free_number(&plan, &listener, &folder)?;
        let repertoire = Repertoire::new(&plan, state.loaded(), self.supply.rate());
        let rig = self.rig(&repertoire, &state)?;
        let mut setup = Setup::new(&listener, mode, &plan, &state.profile);
        // A study of still listening needs no tracker, but one that is on can vouch for it.
        setup.logs_head |= mode.uses_project_plan() && state.tracking.is_on;
        let session = Session::create(&folder, setup, rig)?;
        self.prepare(mode, plan);
        Ok(session)
    }

    /// Restores the plan and the listener that the test began with, unless something else would still
    /// make it sound different. Then it changes nothing.
    pub(super) fn resumed_session(&self, results: &Path) -> Result<Session> {
        let mut session = Session::open(results)?;
        let state = self.project.state();
        let mode = session.setup.mode;
        let profile = profile_to_restore(&session.setup, &state);
        let mut plan = if mode == Mode::DirectLanes {
            every_choice(&state)
        } else {
            session.setup.plan.clone()
        };
        let refused = |error: Error| error.at("That test cannot go on as it began");
        plan.attach(&state.plan.files).map_err(refused)?;
        require_tracker(&plan, &state)?;

        let loaded =
            Loaded { profile: profile.as_ref().unwrap_or(&state.profile), ..state.loaded() };
        let repertoire = Repertoire::new(&plan, loaded, self.supply.rate());
        let rig = self.rig(&repertoire, &state).map_err(refused)?;
        session.require_same(&rig).map_err(refused)?;
        session.begin_sitting(rig)?;
        if let Some(profile) = profile {
            (self.edit)(Edit::Profile(Box::new(profile)));
        }
        self.prepare(mode, plan);
        Ok(session)
    }

    /// The first trial must play through the test's own heads, so this waits for them.
    fn prepare(&self, mode: Mode, plan: Plan) {
        if mode.uses_project_plan() {
            (self.edit)(Edit::Plan(Box::new(plan)));
            *self.supply.own_plan.lock() = None;
        } else {
            *self.supply.own_plan.lock() = Some(plan);
        }
        self.supply.prepare(None);
    }

    pub(super) fn rig(&self, repertoire: &Repertoire, state: &State) -> Result<Rig> {
        let headphones = state.headphones.as_ref().filter(|headphones| headphones.is_on);
        let correction =
            headphones.map(|used| Material::of_correction(&used.name, &used.correction));
        Rig::new(repertoire, self.audio.values().gain_db, correction)
    }
}

/// What direct lanes can play, for the test's record.
fn every_choice(state: &State) -> Plan {
    let playable = HeadChoice::ALL.into_iter().filter(|&choice| state.playing(choice) == choice);
    Plan {
        conditions: playable.map(Condition::from).collect(),
        stimuli: vec![Stimulus::Track],
        ..Plan::default()
    }
}

/// Whether resuming would replace the project's plan or its listener.
pub fn needs_restoring(setup: &Setup, state: &State) -> bool {
    let has_other_plan = setup.mode.uses_project_plan() && setup.plan != state.plan.without_files();
    has_other_plan || profile_to_restore(setup, state).is_some()
}

/// `None` if whoever is loaded gives the test's heads just as well.
fn profile_to_restore(setup: &Setup, state: &State) -> Option<Profile> {
    let then = Loaded { profile: &setup.profile, ..state.loaded() };
    let files = &setup.plan.files;
    let differs = |head: &NamedHead| head.recipe(files, then) != head.recipe(files, state.loaded());
    setup
        .plan
        .conditions
        .iter()
        .any(|condition| differs(&condition.head))
        .then(|| setup.profile.clone())
}

/// Fails if a condition has no head, so that its trials would be silent.
pub fn require_heads(state: &State) -> Result<()> {
    for Condition { head, .. } in &state.plan.conditions {
        let place = format!("The condition {}", head.name);
        head.recipe(&state.plan.files, state.loaded()).map_err(|error| error.at(place))?;
    }
    Ok(())
}

fn require_tracker(plan: &Plan, state: &State) -> Result<()> {
    if plan.needs_tracker() && !state.tracking.is_on {
        refuse!("This plan needs a head tracker. Turn on Follow a tracker, on the Monitor tab.");
    }
    Ok(())
}

/// Fails if the lane's next trial would cut a stimulus short.
pub fn require_room_in_lane(plan: &Plan) -> Result<()> {
    for stimulus in &plan.stimuli {
        if let Stimulus::File(path) = stimulus
            && let seconds = plan.files.sound(path)?.seconds()
            && seconds > plan.interval_seconds
        {
            refuse!("{} lasts {seconds:.1} s, longer than the lane's interval.", stimulus.name());
        }
    }
    Ok(())
}

/// Two listeners with one number would get one order, and unbalance the study.
fn require_free_number(plan: &Plan, listener: &str, folder: &Path) -> Result<()> {
    if plan.participant == 0 {
        return Ok(());
    }
    let mut others: Vec<_> = Session::all_in(folder).into_iter().flatten().collect();
    others.retain(|other| other.is_of_experiment(plan) && !other.answers.is_empty());
    let holder = |number: u32| {
        let mut setups = others.iter().map(|other| &other.setup);
        setups.find(|setup| setup.plan.participant == number).map(|setup| &setup.listener)
    };
    match holder(plan.participant) {
        Some(name) if name.to_lowercase() != listener.to_lowercase() => refuse!(
            "Participant {} is {name}. The first free number is {}. To replace a listener, move \
             their files out of the folder.",
            plan.participant,
            (1..).find(|&number| holder(number).is_none()).unwrap_or_default()
        ),
        _ => Ok(()),
    }
}
