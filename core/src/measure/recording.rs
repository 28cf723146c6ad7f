//! Recordings of sweeps, in memory and in files.

use std::path::Path;

use super::capture::Capture;
use super::finder::{Arrival, Finder};
use super::sweep::{RATES, Sweep};
use super::{Cause, Fault, POSE_COUNT, PoseModel, Preview, RulerComparison, Take, checks, order};
use crate::files::AudioReader;
use crate::hrtf::HrtfSet;
use crate::{Result, refuse};

const LONGEST_SECONDS: u32 = 900;

/// What the microphones in the two ears caught.
#[derive(Clone, Debug)]
pub struct Recording {
    pub rate: u32,
    pub ears: [Vec<f32>; 2],
}

impl Recording {
    pub fn sweeps(&self) -> RecordedSweeps {
        RecordedSweeps { rate: self.rate, captures: self.captures(), redone: Default::default() }
    }

    /// Of its first sweep, for which the listener faced the loudspeaker.
    pub fn preview(&self) -> Option<Preview> {
        self.captures().first().map(|capture| Preview::new(capture, self.rate))
    }

    /// Every whole sweep of a pose, in the order of time.
    pub(super) fn captures(&self) -> Vec<Capture> {
        true_sweeps(self.find(Sweep::POSE, Capture::new))
    }

    /// What `analyse` makes of each sweep of this kind.
    pub(super) fn find<T>(&self, sweep: Sweep, analyse: fn(&Arrival) -> T) -> Vec<T> {
        let mut finder = Finder::new(sweep, self.rate, analyse);
        finder.hear([&self.ears[0], &self.ears[1]]);
        finder.finish()
    }
}

/// The sweeps of the poses, which are all that is kept of a recording.
#[derive(Clone, Debug)]
pub struct RecordedSweeps {
    rate: u32,
    captures: Vec<Capture>,
    /// For each pose, a sweep from another recording that takes its place.
    redone: [Option<Capture>; POSE_COUNT],
}

impl RecordedSweeps {
    /// Reads the two `channels` of an audio file, which count from 0, as the left and right ear.
    pub fn read(path: &Path, channels: [usize; 2]) -> Result<Self> {
        let (rate, captures) = find_in_file(path, channels, Sweep::POSE, Capture::new)?;
        Ok(Self { rate, captures: true_sweeps(captures), redone: Default::default() })
    }

    /// Puts the sweep of one `pose` from another recording in the place of a bad or a missing one.
    /// That recording holds only this sweep, or all of them.
    pub fn redo(&mut self, pose: usize, mut again: Self) -> Result<()> {
        if again.rate != self.rate {
            refuse!("its sample rate is {} Hz, and the take's is {} Hz", again.rate, self.rate);
        }
        self.redone[pose] = Some(match again.captures.len() {
            0 => refuse!("{}", Cause::NoSweep),
            1 => again.captures.remove(0),
            POSE_COUNT => again.captures.remove(pose),
            found => refuse!("it holds {found} sweeps, where one pose has one"),
        });
        Ok(())
    }

    /// The take and how it compares with the `ruler`'s head, or why that head is the better one.
    pub fn judge(
        &self,
        ruler: &HrtfSet,
        model: &PoseModel,
    ) -> Result<(Take, RulerComparison), Fault> {
        let captures = order::by_pose(&self.captures, &self.redone, self.rate, model)?;
        checks::judge(&captures, self.rate, ruler, model)
    }
}

fn true_sweeps(mut captures: Vec<Capture>) -> Vec<Capture> {
    captures.retain(|capture| capture.is_broadband);
    captures
}

/// An audio file's rate, and what `analyse` makes of each sweep in two of its `channels`.
pub(super) fn find_in_file<T>(
    path: &Path,
    channels: [usize; 2],
    sweep: Sweep,
    analyse: fn(&Arrival) -> T,
) -> Result<(u32, Vec<T>)> {
    let mut reader = AudioReader::open(path)?;
    let rate = reader.rate;
    check_format(rate, reader.channels, channels).map_err(|error| error.in_file(path))?;
    let mut finder = Finder::new(sweep, rate, analyse);
    reader.read_each(LONGEST_SECONDS, |packet| finder.hear(channels.map(|at| &packet[at][..])))?;
    Ok((rate, finder.finish()))
}

pub(super) fn check_rate(rate: u32) -> Result<()> {
    if !RATES.contains(&rate) {
        refuse!(
            "the sample rate is {rate} Hz, and a measurement needs {} to {} Hz",
            RATES.start(),
            RATES.end()
        );
    }
    Ok(())
}

/// Whether `wanted`, which count from 0, are two different ones of `available` channels.
pub(super) fn check_format(rate: u32, available: usize, wanted: [usize; 2]) -> Result<()> {
    if available < 2 {
        refuse!("there is one channel, and a measurement needs one for each ear");
    }
    if wanted[0] == wanted[1] || wanted.iter().any(|&channel| channel >= available) {
        refuse!("there are {available} channels; choose two different ones for the ears");
    }
    check_rate(rate)
}
