/// A position that is further off than this is a seek, not rounding or varispeed.
const SEEK_SECONDS: f32 = 0.02;

#[derive(Clone, Copy, Default)]
pub enum Transport {
    #[default]
    Stopped,
    /// Not every host gives its position.
    Playing { frame: Option<i64> },
}

impl Transport {
    pub fn after(self, frames: usize) -> Self {
        match self {
            Self::Playing { frame: Some(frame) } => {
                Self::Playing { frame: Some(frame.wrapping_add(frames as i64)) }
            }
            other => other,
        }
    }
}

/// Watches the transport from block to block.
#[derive(Default)]
pub struct TransportWatch {
    last: Transport,
    last_frames: usize,
}

impl TransportWatch {
    pub fn has_started_or_jumped(&mut self, now: Transport, frames: usize, rate: f32) -> bool {
        let before = std::mem::replace(self, Self { last: now, last_frames: frames });
        match (before.last, now) {
            (Transport::Stopped, Transport::Playing { .. }) => true,
            // Some hosts give one position for a whole block, however it is split, or never move
            // it, so only a step back or a long one forward counts.
            (Transport::Playing { frame: Some(old) }, Transport::Playing { frame: Some(new) }) => {
                let longest_step = 2.0 * before.last_frames as f32 + SEEK_SECONDS * rate;
                new < old || new.abs_diff(old) as f32 > longest_step
            }
            _ => false,
        }
    }
}
