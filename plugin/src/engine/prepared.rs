//! The project's state, made ready for the audio thread, and the slot through which it gets there.

use std::sync::Arc;

use atomic_refcell::{AtomicRefCell, AtomicRefMut};
use crossbeam::atomic::AtomicCell;
use earprint_core::dsp::Equaliser;
use earprint_core::experiment::Repertoire;
use earprint_core::heads::{Head, HeadChoice};
use earprint_core::render::{RoomBank, RoomRenderer};

use super::file_stream::FileStream;
use super::tracking::Follower;
use super::trial_rooms::TrialRooms;
use crate::parameters::values::SceneRooms;

/// Everything that the audio thread needs from the state. It never changes.
#[derive(Clone)]
pub struct Prepared {
    pub rate: f32,
    /// The head that each choice of the `HRTF` parameter names. Automation can pick any of them on
    /// any sample, so all are needed. Choices with the same recipe share one head.
    pub heads: Vec<Arc<Head>>,
    pub choices: Choices,
    /// The project's plan, which the `Trial` lane presents.
    pub planned_trials: Arc<Repertoire>,
    /// The plan of the test in the editor. It is the same, unless that test brings its own.
    pub running_trials: Arc<Repertoire>,
    /// For the project's plan. The tests that bring their own have no rooms.
    pub trial_rooms: TrialRooms,
    pub equaliser: Equaliser,
    pub room: Option<PreparedRoom>,
    pub clip: Option<Arc<FileStream>>,
    pub follower: Option<Follower>,
}

#[derive(Clone)]
pub struct PreparedRoom {
    pub bank: Arc<RoomBank>,
    /// Its memory depends on the room, so it comes ready-made. Only the audio thread borrows it,
    /// which therefore never has to wait.
    pub renderer: Arc<AtomicRefCell<RoomRenderer>>,
    /// The channels that the renderer was made for.
    pub inputs: usize,
    pub is_monitoring: bool,
    /// It takes the place of the usual one while the room plays.
    pub equaliser: Option<Equaliser>,
}

/// What takes no time to prepare, and so never waits for a head.
#[derive(Clone, Copy)]
pub struct Choices {
    /// The head that plays for each choice of the `HRTF` parameter.
    pub playing: [HeadChoice; HeadChoice::ALL.len()],
    pub rooms: SceneRooms,
    pub correcting: Correcting,
    pub prints_monitoring: bool,
    /// The localizer listens to what Earprint renders, and not to its input.
    pub taps_output: bool,
}

/// What an instance applies the headphone correction to.
#[derive(Clone, Copy, PartialEq)]
pub enum Correcting {
    WhatItRenders,
    /// It is on the master, and corrects a binaural input too.
    WholeMix,
    /// The master does it.
    Nothing,
}

impl Prepared {
    pub fn head(&self, choice: HeadChoice) -> &Arc<Head> {
        &self.heads[choice as usize]
    }

    pub(super) fn room_renderer(&self) -> Option<AtomicRefMut<'_, RoomRenderer>> {
        self.room.as_ref()?.renderer.try_borrow_mut().ok()
    }

    pub(super) fn has_room_of(&self, other: &Self) -> bool {
        let rooms = self.room.as_ref().zip(other.room.as_ref());
        rooms.is_some_and(|(own, others)| Arc::ptr_eq(&own.renderer, &others.renderer))
    }

    /// How long its impulse responses go on: a measured room's, and then a correction's.
    pub fn response_frames(&self) -> usize {
        let usual = self.equaliser.response_frames();
        let Some(room) = &self.room else { return usual };
        room.bank.tail_frames()
            + room.equaliser.iter().map(Equaliser::response_frames).fold(usual, usize::max)
    }
}

/// Whoever posts to it must keep a reference, so that the audio thread never drops the last one.
pub type Inbox = AtomicCell<Option<Arc<Prepared>>>;

const _: () = assert!(Inbox::is_lock_free());
