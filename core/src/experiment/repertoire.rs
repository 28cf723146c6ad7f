//! A plan made ready to play, for the listener who is loaded.

use std::sync::Arc;

use super::run::Cue;
use super::setup::Material;
use super::{Condition, Loaded, NamedHead, Plan, Stimulus, Trial, TrialRoom};
use crate::Result;
use crate::brir::{RoomHead, RoomTreatment};
use crate::heads::Head;
use crate::render::RoomBank;

/// What a trial sends through its head.
#[derive(Clone)]
pub enum TrialSound {
    Bursts,
    Track,
    Samples(Arc<[f32]>),
}

/// Something to play, with what a test's record says of it.
struct Item<T> {
    playable: T,
    record: Material,
}

pub struct Repertoire {
    /// Without its files.
    pub plan: Plan,
    pub rate: f32,
    /// What [`Plan::unmeasured_targets`] says.
    pub unmeasured_targets: Vec<String>,
    trials: Vec<Trial>,
    level_trial: Trial,
    heads: Vec<Result<Item<Arc<Head>>>>,
    /// For each condition that has a measured one.
    rooms: Vec<Option<Result<Item<Arc<RoomBank>>>>>,
    sounds: Vec<Result<Item<TrialSound>>>,
}

impl Repertoire {
    /// Takes as long as making the heads that are not yet in use.
    pub fn new(plan: &Plan, loaded: Loaded, rate: f32) -> Self {
        let head = |condition: &Condition| {
            make_head(&condition.head, plan, loaded, rate)
                .map_err(|error| error.at(format!("The condition {}", condition.name())))
        };
        let sound = |stimulus: &Stimulus| {
            make_sound(stimulus, plan, rate)
                .map_err(|error| error.at(format!("The stimulus {}", stimulus.name())))
        };
        let heads = Vec::from_iter(plan.conditions.iter().map(head));
        let unmeasured = |(condition, made): (&Condition, &Result<Item<Arc<Head>>>)| {
            let head = made.as_ref().ok().map(|item| &item.playable);
            plan.unmeasured_in(condition, head.map(|head| (&head.recipe, &head.hrtf)))
        };
        Self {
            plan: plan.without_files(),
            rate,
            unmeasured_targets: plan.conditions.iter().zip(&heads).filter_map(unmeasured).collect(),
            trials: plan.numbered(),
            level_trial: plan.level_trial(),
            heads,
            rooms: plan
                .conditions
                .iter()
                .map(|condition| make_room(condition, plan, rate))
                .collect(),
            sounds: plan.stimuli.iter().map(sound).collect(),
        }
    }

    /// `None` if there is no such trial, or if its head, its room or its sound is missing. It
    /// does not allocate, so the audio thread can call it.
    pub fn get(&self, number: u32) -> Option<(&Trial, &Head, &TrialSound)> {
        let trial = match number {
            Cue::LEVEL => &self.level_trial,
            _ => self.trials.get((number as usize).checked_sub(1)?)?,
        };
        let head = self.heads[trial.condition].as_ref().ok()?;
        let sound = self.sounds[trial.stimulus].as_ref().ok()?;
        let lacks_room = matches!(self.rooms[trial.condition], Some(Err(_)));
        (!lacks_room).then_some((trial, &head.playable, &sound.playable))
    }

    /// `None` unless the condition with this index has a measured room.
    pub fn room_bank(&self, condition: usize) -> Option<&Arc<RoomBank>> {
        Some(&self.rooms[condition].as_ref()?.as_ref().ok()?.playable)
    }

    /// Fails with the first that cannot be played.
    pub fn head_records(&self) -> Result<Vec<Material>> {
        records(&self.heads)
    }

    pub fn room_records(&self) -> Result<Vec<Material>> {
        records(self.rooms.iter().flatten())
    }

    pub fn stimulus_records(&self) -> Result<Vec<Material>> {
        records(&self.sounds)
    }
}

fn records<'a, T: 'a>(
    items: impl IntoIterator<Item = &'a Result<Item<T>>>,
) -> Result<Vec<Material>> {
    items.into_iter().map(|item| Ok(item.as_ref().map_err(Clone::clone)?.record.clone())).collect()
}

fn make_head(
    condition: &NamedHead,
    plan: &Plan,
    loaded: Loaded,
    rate: f32,
) -> Result<Item<Arc<Head>>> {
    let head = Head::shared(condition.recipe(&plan.files, loaded)?, rate)?;
    let description = condition.description(&plan.files, loaded)?;
    Ok(Item { record: Material::of_head(&condition.name, description, &head), playable: head })
}

/// `None` unless the condition has a measured room.
fn make_room(condition: &Condition, plan: &Plan, rate: f32) -> Option<Result<Item<Arc<RoomBank>>>> {
    let Some(TrialRoom::Measured { path, has_own_ears }) = &condition.room else { return None };
    let name = format!("The room of {}", condition.name());
    let (head, ears) = match has_own_ears {
        true => (RoomHead::Measured, "its own ears"),
        false => (RoomHead::Chosen, "the condition's head"),
    };
    let made = plan.files.room(path).and_then(|room| {
        let record = Material {
            name: name.clone(),
            description: format!("{}, with {ears}", room.name()),
            fingerprint: room.fingerprint().to_string(),
            ..Material::default()
        };
        let treatment = RoomTreatment { head, ..RoomTreatment::default() };
        Ok(Item { playable: RoomBank::shared(room, treatment, rate)?, record })
    });
    Some(made.map_err(|error| error.at(name)))
}

fn make_sound(stimulus: &Stimulus, plan: &Plan, rate: f32) -> Result<Item<TrialSound>> {
    let mut record = Material { name: stimulus.name().to_owned(), ..Material::default() };
    let playable = match stimulus {
        Stimulus::Bursts => TrialSound::Bursts,
        Stimulus::Track => TrialSound::Track,
        Stimulus::File(path) => {
            let recording = plan.files.sound(path)?;
            record.description = format!("{:.2} s", recording.seconds());
            record.fingerprint = recording.fingerprint().to_string();
            TrialSound::Samples(recording.playable(rate as u32)?)
        }
    };
    Ok(Item { playable, record })
}
