//! A measured room made ready to play.

use super::anchoring::{Anchor, anchored};
use super::direct::{DirectSound, DirectTools};
use super::loudness::matching_gain;
use crate::brir::direct::{Split, onset};
use crate::brir::{EarResponses, MeasuredRoom, RoomHead, RoomTreatment};
use crate::dsp::{Fourier, PartitionedFilter, resample};
use crate::geometry::{self, Direction, HeadPose, wrap_degrees};
use crate::render::bank::Filters;
use crate::render::lines::Interpolator;
use crate::render::{FilterBank, Kernel, TimeGrid};
use crate::swm::{Method, Profile};

/// A bed's channel takes a loudspeaker as it is if that stands within so many degrees of its place,
/// round the listener and in height. Rooms differ most in how high their tops are, as BS.2051 allows.
const NEAR_ENOUGH_AROUND: f32 = 5.5;
const NEAR_ENOUGH_IN_HEIGHT: f32 = 15.5;
/// Another loudspeaker or orientation must be nearer by this much, or a trembling head would flit
/// between two.
const HYSTERESIS_DEGREES: f32 = 4.0;

/// The loudspeaker that one of a bed's channels takes.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Assignment {
    pub speaker: usize,
    /// The room has none in the channel's place, so this one's direct sound is turned there.
    pub is_turned: bool,
}

/// A room as filters for one sample rate. It never changes, so renderers can share it.
pub struct RoomBank {
    pub(super) speakers: Vec<Direction>,
    yaws: Vec<f32>,
    /// For each path: the first orientation's loudspeakers, then the second's, and so on.
    pub(super) directs: Vec<DirectSound>,
    pub(super) rests: Vec<PartitionedFilter<2>>,
    /// Of the rests.
    pub(super) length: usize,
    /// The model of the measured head. `None` if the chosen head takes its place.
    measured_head: Option<Filters>,
    gain: f32,
    pub(super) grid: TimeGrid,
    pub(super) kernel: Kernel,
}

impl RoomBank {
    pub fn new(room: &MeasuredRoom, treatment: RoomTreatment, rate: f32) -> Self {
        Self::with_kernel(room, treatment, rate, Kernel::chosen())
    }

    pub fn with_kernel(
        room: &MeasuredRoom,
        treatment: RoomTreatment,
        rate: f32,
        kernel: Kernel,
    ) -> Self {
        let grid = TimeGrid::new(rate);
        let average = Method::Average.synthesize(&Profile::default());
        let room = treatment.applied_to(room, &average);
        let mut responses = responses_at(&room, rate as u32);
        let [left, right] = [30.0, -30.0]
            .map(|azimuth| geometry::nearest(&room.speakers, Direction::new(azimuth, 0.0)));
        let gain = matching_gain(&responses[left], &responses[right], rate);
        responses.iter_mut().flatten().flatten().for_each(|tap| *tap *= gain);

        let yaws = Vec::from_iter(room.orientations.iter().map(|orientation| orientation.yaw));
        let heard_from = yaws.iter().flat_map(|&yaw| {
            room.speakers.iter().map(move |&speaker| HeadPose::new(yaw, 0.0, 0.0).to_head(speaker))
        });
        let splits = Vec::from_iter(responses.iter().map(|ears| Split::of(ears, rate as u32)));
        let anchors = heard_from.zip(&splits);
        let anchors = Vec::from_iter(
            anchors.map(|(direction, split)| Anchor { direction, ears: &split.direct }),
        );
        let head = match treatment.head {
            RoomHead::Measured => anchored(&average, &anchors, grid),
            RoomHead::Chosen => Filters::new(&average, rate),
        };

        let ends = splits.iter().map(|split| split.start + grid.reach());
        let length = ends.fold(responses[0][0].len(), usize::max);
        let fourier = Fourier::new(16 * grid.period);
        let sinc = Interpolator::new(rate);
        let mut tools = DirectTools::new(grid);
        let mut played = vec![[0.0; 2]; grid.reach()];
        let mut directs = Vec::new();
        let mut rests = Vec::new();
        for ((mut ears, split), anchor) in responses.into_iter().zip(&splits).zip(&anchors) {
            tools.look_up(&head, anchor.direction, 1.0, &mut 0);
            let direct = DirectSound::new(split, &tools, &fourier);
            direct.write(&mut tools, &sinc, &mut played);
            for (ear, rest) in ears.iter_mut().enumerate() {
                rest.resize(length, 0.0);
                rest[direct.delay..]
                    .iter_mut()
                    .zip(&played)
                    .for_each(|(tap, own)| *tap -= own[ear]);
            }
            directs.push(direct);
            rests.push(PartitionedFilter::new([&ears[0], &ears[1]], kernel));
        }
        Self {
            speakers: room.speakers.clone(),
            yaws,
            directs,
            rests,
            length,
            measured_head: (treatment.head == RoomHead::Measured).then_some(head),
            gain,
            grid,
            kernel,
        }
    }

    /// The factor by which the responses play, which matches the room's loudness.
    pub fn gain(&self) -> f32 {
        self.gain
    }

    /// Which of a room's `speakers` plays a bed's channel that belongs in this `direction`.
    pub fn assign(speakers: &[Direction], direction: Direction) -> Assignment {
        let speaker = geometry::nearest(speakers, direction);
        let found = speakers[speaker];
        let at_one_height = Direction::new(found.azimuth(), direction.elevation());
        let is_turned = at_one_height.angle_to(direction) > NEAR_ENOUGH_AROUND
            || (found.elevation() - direction.elevation()).abs() > NEAR_ENOUGH_IN_HEIGHT;
        Assignment { speaker, is_turned }
    }

    /// For a source that may move, and has `held` on to a loudspeaker so far.
    pub(super) fn nearest_speaker(&self, direction: Direction, held: Option<usize>) -> usize {
        let speaker = geometry::nearest(&self.speakers, direction);
        keep_or_take(held, speaker, |index| self.speakers[index].angle_to(direction))
    }

    pub(super) fn nearest_orientation(&self, head: HeadPose, held: Option<usize>) -> usize {
        if self.yaws.len() == 1 {
            return 0;
        }
        let yaw = head.nose().azimuth();
        let degrees_off = |index: usize| wrap_degrees(self.yaws[index] - yaw).abs();
        let nearest =
            (0..self.yaws.len()).min_by(|&a, &b| degrees_off(a).total_cmp(&degrees_off(b)));
        keep_or_take(held, nearest.unwrap_or(0), degrees_off)
    }

    pub(super) fn path(&self, orientation: usize, speaker: usize) -> usize {
        orientation * self.speakers.len() + speaker
    }

    /// How unlike two paths are. A wrong loudspeaker counts for more than a wrong orientation.
    pub(super) fn degrees_between(&self, one: usize, other: usize) -> f32 {
        let count = self.speakers.len();
        let turn = wrap_degrees(self.yaws[one / count] - self.yaws[other / count]).abs();
        self.speakers[one % count].angle_to(self.speakers[other % count]) + 0.1 * turn
    }

    /// Those of the head by which the direct sounds are turned.
    #[inline(always)]
    pub(super) fn turning_filters<'a>(&'a self, chosen: &'a FilterBank) -> &'a Filters {
        self.measured_head.as_ref().unwrap_or(&chosen.filters)
    }
}

/// Each path's responses at a `rate`.
fn responses_at(room: &MeasuredRoom, rate: u32) -> Vec<EarResponses> {
    /// At the lower of the two rates.
    const RINGING_TAPS: u32 = 10;
    let paths = room.orientations.iter().flat_map(|orientation| &orientation.responses);
    if rate == room.sample_rate {
        return paths.cloned().collect();
    }
    // A resampler spreads each tap both ways in time, and without all of that a response is off by
    // decibels. So if the file leaves no time before its first sound, all its responses wait.
    let ringing = (RINGING_TAPS * room.sample_rate / rate.min(room.sample_rate)) as usize;
    let wait = ringing.saturating_sub(paths.clone().map(onset).min().unwrap_or(0));
    let (before, after) = (vec![0.0; wait], vec![0.0; ringing]);
    let convert = |ears: &EarResponses| {
        let padded = ears.each_ref().map(|ear| [&before[..], ear, &after].concat());
        let converted = resample(&padded, room.sample_rate, rate).expect("any rate can be reached");
        converted.try_into().expect("there are still two ears")
    };
    paths.map(convert).collect()
}

fn keep_or_take(held: Option<usize>, nearest: usize, degrees_off: impl Fn(usize) -> f32) -> usize {
    match held {
        Some(held)
            if held != nearest && degrees_off(held) < degrees_off(nearest) + HYSTERESIS_DEGREES =>
        {
            held
        }
        _ => nearest,
    }
}
