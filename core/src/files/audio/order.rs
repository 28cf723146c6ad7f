//! Brings a file's channels into the order that Earprint plays: WAV's for loudspeakers, and
//! AmbiX's (ACN order, SN3D levels) for Ambisonics.

use crate::{Result, refuse};

/// What a file says that its channels are.
pub enum Content {
    Unnamed,
    /// Loudspeakers in the order of the bits of a WAV channel mask.
    Mask(u64),
    /// For each channel, its loudspeaker's bit in such a mask.
    Loudspeakers(Vec<u32>),
    Ambix,
    /// ACN order with N3D levels.
    N3d,
    FurseMalham,
}

/// The components of B-format, at the places that ACN gives them.
const ACN_ORDER: &str = "WYZXVTRSUQOMKLNP";

impl Content {
    /// `Unnamed` unless each channel has a loudspeaker of its own.
    pub fn loudspeakers(bits: Vec<u32>) -> Self {
        let is_distinct = mask_of(&bits).count_ones() as usize == bits.len();
        if is_distinct && !bits.is_empty() { Self::Loudspeakers(bits) } else { Self::Unnamed }
    }

    pub fn mask(&self) -> Option<u64> {
        match self {
            Self::Mask(mask) => Some(*mask),
            Self::Loudspeakers(bits) => Some(mask_of(bits)),
            _ => None,
        }
    }

    pub fn is_ambisonic(&self) -> bool {
        matches!(self, Self::Ambix | Self::N3d | Self::FurseMalham)
    }

    /// `None` if the channels are right as they are.
    pub fn remap(&self, channels: usize) -> Result<Option<Remap>> {
        let feeds = match self {
            Self::Unnamed | Self::Mask(_) | Self::Ambix => return Ok(None),
            Self::Loudspeakers(bits) if bits.len() != channels => {
                refuse!("it has {channels} channels, and names {} loudspeakers", bits.len())
            }
            Self::Loudspeakers(bits) => {
                let mut order = Vec::from_iter(0..channels);
                order.sort_by_key(|&channel| bits[channel]);
                order.into_iter().map(|channel| Some(Feed { channel, gain: 1.0 })).collect()
            }
            Self::N3d => (0..channels).map(from_n3d).collect(),
            Self::FurseMalham => from_furse_malham(channels)?,
        };
        Ok(Some(Remap(feeds)))
    }
}

fn mask_of(bits: &[u32]) -> u64 {
    bits.iter().fold(0, |mask, bit| mask | 1 << bit)
}

fn from_n3d(channel: usize) -> Option<Feed> {
    let order = channel.isqrt() as f32;
    Some(Feed { channel, gain: (2.0 * order + 1.0).sqrt().recip() })
}

fn from_furse_malham(channels: usize) -> Result<Vec<Option<Feed>>> {
    // In an `.amb` file the number of channels says which components there are.
    let (components, order) = match channels {
        3 => ("WXY", 1),
        4 => ("WXYZ", 1),
        5 => ("WXYUV", 2),
        6 => ("WXYZUV", 2),
        9 => ("WXYZRSTUV", 2),
        7 => ("WXYUVPQ", 3),
        8 => ("WXYZUVPQ", 3),
        11 => ("WXYZRSTUVPQ", 3),
        16 => ("WXYZRSTUVKLMNOPQ", 3),
        _ => {
            refuse!("it has {channels} channel(s), and Furse-Malham B-format has 3 to 9, 11 or 16")
        }
    };
    let feeds = ACN_ORDER.chars().take((order + 1) * (order + 1)).map(|component| {
        // Furse-Malham scales each component to a peak of one, and W to 3 dB less.
        let power: f32 = match component {
            'W' => 2.0,
            'S' | 'T' | 'U' | 'V' => 3.0 / 4.0,
            'L' | 'M' => 32.0 / 45.0,
            'N' | 'O' => 5.0 / 9.0,
            'P' | 'Q' => 5.0 / 8.0,
            _ => 1.0,
        };
        Some(Feed { channel: components.find(component)?, gain: power.sqrt() })
    });
    Ok(feeds.collect())
}

#[derive(Clone, Copy)]
struct Feed {
    channel: usize,
    gain: f32,
}

/// Where each channel comes from; `None` for one that the file lacks.
pub struct Remap(Vec<Option<Feed>>);

impl Remap {
    pub fn channels(&self) -> usize {
        self.0.len()
    }

    pub fn apply(&self, packet: &[Vec<f32>]) -> Vec<Vec<f32>> {
        let channels = self.0.iter().map(|feed| match feed {
            Some(feed) => packet[feed.channel].iter().map(|sample| feed.gain * sample).collect(),
            None => vec![0.0; packet[0].len()],
        });
        channels.collect()
    }
}
