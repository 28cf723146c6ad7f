//! Rooms and headphones as files for other programs. Each is written whole or not at all.

use std::path::Path;
use std::sync::Arc;

use super::{EarResponses, MeasuredRoom, Orientation, RoomTreatment};
use crate::dsp::convolve;
use crate::files::sofa::netcdf::NetcdfVariable;
use crate::files::sofa::write::{CARTESIAN, SPHERICAL, SofaDraft, at_the_ears, spherical};
use crate::files::{Correction, write_atomically, write_wav};
use crate::geometry::Direction;
use crate::hrtf::{check_rate, hesuvi};
use crate::render::{FilterBank, Headphones, Placement, RoomBank, RoomRenderer, Scene, Signal};
use crate::swm::{Method, Profile};
use crate::{Result, refuse};

const OWN_CREDIT: &str = "No license provided, ask the author for permission";

/// The 14 channels of HeSuVi, as the plugin plays a 7.1 bed to a head that faces ahead: at its
/// loudness, and with the nearest loudspeaker turned to the place of each that the room lacks.
pub fn hesuvi(path: &Path, room: &MeasuredRoom, rate: u32) -> Result<()> {
    check_rate(rate)?;
    let bank = Arc::new(RoomBank::new(room, RoomTreatment::default(), rate as f32));
    let unheard_head =
        FilterBank::new(&Method::Average.synthesize(&Profile::default()), rate as f32);
    // A turn can move the direct sound to beyond the end of a very short response.
    let length = ((room.seconds() + 0.005) * rate as f32) as usize;
    let mut click = vec![0.0; length];
    click[0] = 1.0;
    let speakers = hesuvi::directions().map(|direction| {
        let mut scene = Scene::default();
        scene.sources.is_bed = true;
        scene.sources.signals[0] = Signal::Point(Placement::at(direction));
        let [mut left, mut right] = [vec![0.0; length], vec![0.0; length]];
        let mut renderer = RoomRenderer::new(bank.clone(), 1);
        renderer.process(&unheard_head, &scene, &[&click], [&mut left, &mut right]);
        [left, right]
    });
    hesuvi::write(path, rate, |speaker, ear| &speakers[speaker][ear])
}

/// As SingleRoomSRIR, with a measurement for each loudspeaker at each turn of the head. A room
/// does not know how far away its loudspeakers are, so they are all said to be at 1 m.
pub fn sofa(path: &Path, room: &MeasuredRoom, title: &str) -> Result<()> {
    let mut views = Vec::new();
    let mut sources = Vec::new();
    for orientation in &room.orientations {
        for &speaker in &room.speakers {
            views.extend(spherical(Direction::new(orientation.yaw, 0.0)));
            sources.extend(spherical(speaker));
        }
    }
    let count = room.orientations.len() * room.speakers.len();
    let towards_listener =
        room.speakers.iter().flat_map(|speaker| <[f32; 3]>::from(-speaker.vector()));
    let source_views = towards_listener.map(f64::from).cycle().take(3 * count);
    let pairs = room.orientations.iter().flat_map(|orientation| &orientation.responses);
    let draft = SofaDraft {
        convention: "SingleRoomSRIR",
        version: "2.1",
        room_type: "reverberant",
        comment: "Binaural room impulse responses. The loudspeakers' distances are not known.",
        title,
        credit: if room.credit.is_empty() { OWN_CREDIT } else { &room.credit },
        rate: room.sample_rate as f32,
        shape: [count, 2, room.length()],
        taps: pairs.flatten().flatten().map(|&tap| tap.into()).collect(),
        emitters: 1,
        variables: vec![
            NetcdfVariable::new("ListenerPosition", "MC", vec![0.0; 3 * count], CARTESIAN),
            NetcdfVariable::new("ListenerView", "MC", views, SPHERICAL),
            NetcdfVariable::new("ListenerUp", "IC", spherical(Direction::UP), &[]),
            NetcdfVariable::new("SourcePosition", "MC", sources, SPHERICAL),
            NetcdfVariable::new("SourceView", "MC", source_views, CARTESIAN),
            NetcdfVariable::new("SourceUp", "IC", [0.0, 0.0, 1.0], &[]),
            NetcdfVariable::new("EmitterPosition", "ECI", [0.0; 3], CARTESIAN),
            NetcdfVariable::new("Data.Delay", "IR", [0.0; 2], &[]),
        ],
        attributes: &[("RoomDescription", "Not described")],
    };
    write_atomically(path, draft.encode()?)
}

/// As SimpleHeadphoneIR: what each side of the headphones gave its ear, each time that they were
/// put on.
pub fn headphones_sofa(
    path: &Path,
    rate: u32,
    seatings: &[EarResponses],
    title: &str,
) -> Result<()> {
    check_rate(rate)?;
    let length = seatings.iter().flatten().map(Vec::len).max().unwrap_or(0);
    if length == 0 {
        refuse!("there are no responses of the headphones to export");
    }
    let mut taps = Vec::new();
    for response in seatings.iter().flatten() {
        taps.extend(response.iter().map(|&tap| f64::from(tap)));
        taps.resize(taps.len() + length - response.len(), 0.0);
    }
    let draft = SofaDraft {
        convention: "SimpleHeadphoneIR",
        version: "2.1",
        room_type: "free field",
        comment: "Each measurement is one seating of the headphones.",
        title,
        credit: OWN_CREDIT,
        rate: rate as f32,
        shape: [seatings.len(), 2, length],
        taps,
        emitters: 2,
        variables: vec![
            NetcdfVariable::new("ListenerPosition", "IC", [0.0; 3], CARTESIAN),
            NetcdfVariable::new("SourcePosition", "IC", [0.0; 3], CARTESIAN),
            at_the_ears("EmitterPosition", "ECI", 2),
            NetcdfVariable::new("Data.Delay", "IR", [0.0; 2], &[]),
        ],
        attributes: &[
            ("ReceiverDescription", "In-ear microphones"),
            ("EmitterDescription", "Headphones"),
        ],
    };
    write_atomically(path, draft.encode()?)
}

/// A headphone correction as a stereo impulse response, for any convolver.
pub fn correction_wav(path: &Path, correction: &Correction, rate: u32) -> Result<()> {
    check_rate(rate)?;
    write_wav(path, rate, &impulse_responses(correction, rate))
}

impl MeasuredRoom {
    /// With a headphone correction in every response, for programs that have no place for one.
    pub fn corrected(&self, correction: &Correction) -> Result<Self> {
        let filters = impulse_responses(correction, self.sample_rate);
        let most_taps = (super::MAX_SECONDS * self.sample_rate as f32) as usize;
        let correct = |ears: &EarResponses| {
            let mut ears = [0, 1].map(|ear| convolve(&ears[ear], &filters[ear]));
            ears.iter_mut().for_each(|ear| ear.truncate(most_taps));
            ears
        };
        let orientations = self.orientations.iter().map(|Orientation { yaw, responses }| {
            Orientation { yaw: *yaw, responses: responses.iter().map(correct).collect() }
        });
        let room = Self::new(self.sample_rate, self.speakers.clone(), orientations.collect())?;
        Ok(room.described(self.credit.clone(), self.notes.clone()))
    }
}

/// What the correction makes of a click, as Earprint plays it.
fn impulse_responses(correction: &Correction, rate: u32) -> EarResponses {
    let equaliser = correction.equaliser(rate as f32);
    let mut left = vec![0.0; equaliser.tail_frames()];
    left[0] = 1.0;
    let mut right = left.clone();
    Headphones::new(rate as f32).process(&equaliser, [&mut left, &mut right]);
    [left, right]
}
