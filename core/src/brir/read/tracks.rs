//! Audio files with a channel for each loudspeaker and ear. Nothing in them says in which order,
//! and one count can mean several, so each known order is tried against the sound.

use std::f64::consts::FRAC_1_SQRT_2;

use super::read_channels;
use super::sides::{CLEAR_GAIN, leftness, mismatch};
use crate::brir::direct::onset;
use crate::brir::{EarResponses, MeasuredRoom, Orientation};
use crate::dsp::{Biquad, energy, peak};
use crate::files::AudioReader;
use crate::geometry::Direction;
use crate::hrtf::hesuvi;
use crate::{Result, refuse};

/// These files state no angles, so their loudspeakers stand where those of Earprint's beds do.
const FRONTS: [[f32; 2]; 3] = [[30.0, 0.0], [-30.0, 0.0], [0.0, 0.0]];
const BACKS_AND_SIDES: [[f32; 2]; 4] = [[135.0, 0.0], [-135.0, 0.0], [90.0, 0.0], [-90.0, 0.0]];
/// Impulcifer's successors add some or all of these to either of its files.
#[rustfmt::skip]
const WIDES_AND_TOPS: [[f32; 2]; 8] = [
    [60.0, 0.0], [-60.0, 0.0], [45.0, 30.0], [-45.0, 30.0],
    [90.0, 30.0], [-90.0, 30.0], [135.0, 30.0], [-135.0, 30.0],
];

/// One way to lay a room out in channels.
struct TrackOrder {
    name: &'static str,
    /// Each loudspeaker, with the channels of its left and right ear.
    speakers: Vec<(Direction, [usize; 2])>,
}

impl TrackOrder {
    fn new(name: &'static str, level: impl IntoIterator<Item = (f32, [usize; 2])>) -> Self {
        let place = |(azimuth, channels)| (Direction::new(azimuth, 0.0), channels);
        Self { name, speakers: level.into_iter().map(place).collect() }
    }

    /// With more loudspeakers, whose left and right ears follow each other from channel `first` on.
    fn and_pairs(mut self, first: usize, angles: &[[f32; 2]]) -> Self {
        for (&[azimuth, elevation], left) in angles.iter().zip((first..).step_by(2)) {
            self.speakers.push((Direction::new(azimuth, elevation), [left, left + 1]));
        }
        self
    }

    /// The orders that have so many channels, the commonest first.
    fn all_of(count: usize) -> Vec<Self> {
        let stereo = |name, left, right| Self::new(name, [(30.0, left), (-30.0, right)]);
        let hesuvi = || Self::new("HeSuVi's order", hesuvi::SPEAKERS);
        let impulcifer = |first_back| {
            Self::new("the order of Impulcifer's hrir.wav", [])
                .and_pairs(0, &FRONTS)
                .and_pairs(first_back, &BACKS_AND_SIDES)
        };
        match count {
            4 => vec![
                stereo("true stereo: LL, LR, RL, RR", [0, 1], [2, 3]),
                stereo("true stereo, ear by ear: LL, RL, LR, RR", [0, 2], [1, 3]),
                stereo("true stereo, the nearer ear first: LL, LR, RR, RL", [0, 1], [3, 2]),
            ],
            7 => {
                // The second half of HeSuVi's channels mirrors the first, and so can be left out.
                let halved = hesuvi::SPEAKERS.map(|(azimuth, ears)| (azimuth, ears.map(|c| c % 7)));
                vec![Self::new("HeSuVi's order, with the right side mirroring the left", halved)]
            }
            // Impulcifer's first releases left out the LFE's two channels.
            14 => vec![hesuvi(), impulcifer(6)],
            16..=32 if count.is_multiple_of(2) => {
                let with_more = |order: Self, first: usize| {
                    Some(order.and_pairs(first, WIDES_AND_TOPS.get(..(count - first) / 2)?))
                };
                with_more(impulcifer(8), 16).into_iter().chain(with_more(hesuvi(), 14)).collect()
            }
            _ => Vec::new(),
        }
    }

    /// The loudspeakers that were measured. Those that were not are silent in the file.
    fn sounding(&self, channels: &[Vec<f32>]) -> Vec<(Direction, EarResponses)> {
        let sounds = |ears: &[usize; 2]| ears.iter().any(|&ear| peak(&channels[ear]) > 0.0);
        let measured = self.speakers.iter().filter(|(_, ears)| sounds(ears));
        measured.map(|(speaker, ears)| (*speaker, ears.map(|ear| channels[ear].clone()))).collect()
    }

    /// How badly the channels fit this order, from 0 up.
    fn misfit(&self, channels: &[Vec<f32>], rate: u32) -> f32 {
        const DEAF_EAR: f32 = 3.0;
        let speakers = self.sounding(channels);
        let each = speakers.iter().map(|(speaker, ears)| {
            if ears.iter().any(|ear| peak(ear) == 0.0) {
                return DEAF_EAR;
            }
            mismatch(leftness(ears, rate), *speaker) + strangeness(ears, rate)
        });
        if speakers.is_empty() { DEAF_EAR } else { each.sum::<f32>() / speakers.len() as f32 }
    }
}

/// From 0 if two responses are surely one loudspeaker's at two ears, to 0.5 if nothing says so.
///
/// A head is small beside the waves of the bass, so there its ears get nearly the same
/// reverberation from one loudspeaker. From two loudspeakers they do not. Only this tells apart the
/// orders of true stereo that exchange the two paths across the head.
fn strangeness(ears: &EarResponses, rate: u32) -> f32 {
    const BAND_HZ: [f64; 2] = [120.0, 300.0];
    /// In a symmetrical room, the first reflections of a stereo pair are alike too.
    const LATE_SECONDS: f32 = 0.05;
    /// Unrelated reverberation can be this alike by chance, and one head's is at least the second.
    const CORRELATIONS: [f32; 2] = [0.35, 0.75];

    let late = (onset(ears) + (LATE_SECONDS * rate as f32) as usize).min(ears[0].len());
    let [left, right] = ears.each_ref().map(|ear| {
        let mut bass = ear[late..].to_vec();
        for _ in 0..2 {
            Biquad::high_pass(BAND_HZ[0], FRAC_1_SQRT_2, rate.into()).filter(&mut bass);
            Biquad::low_pass(BAND_HZ[1], FRAC_1_SQRT_2, rate.into()).filter(&mut bass);
        }
        bass
    });
    let product: f32 = left.iter().zip(&right).map(|(left, right)| left * right).sum();
    let correlation = product / (energy(&left).sqrt() * energy(&right).sqrt()).max(1e-30);
    let [chance, sure] = CORRELATIONS;
    0.5 * ((sure - correlation) / (sure - chance)).clamp(0.0, 1.0)
}

pub fn read(reader: AudioReader) -> Result<MeasuredRoom> {
    let (path, rate, count) = (reader.name().to_owned(), reader.rate, reader.channels);
    if reader.labels.field().is_some() {
        refuse!("{}: it is Ambisonic, and a room needs responses at two ears", path.display());
    }
    let mut orders = TrackOrder::all_of(count).into_iter();
    let Some(mut best) = orders.next() else {
        refuse!(
            "{}: it has {count} channel{}, and a room has 4 (true stereo), 7 or 14 (HeSuVi), or \
             14 to 32 in pairs (Impulcifer)",
            path.display(),
            if count == 1 { "" } else { "s" }
        );
    };
    let channels = read_channels(reader)?;
    for other in orders {
        if other.misfit(&channels, rate) < best.misfit(&channels, rate) - CLEAR_GAIN {
            best = other;
        }
    }
    let (speakers, responses): (Vec<_>, _) = best.sounding(&channels).into_iter().unzip();
    if speakers.is_empty() {
        refuse!("{}: it is silent", path.display());
    }
    let room = MeasuredRoom::new(rate, speakers, vec![Orientation { yaw: 0.0, responses }]);
    let note = format!("Its {count} channels were read as {}.", best.name);
    Ok(room.map_err(|error| error.in_file(&path))?.described(String::new(), vec![note]))
}
