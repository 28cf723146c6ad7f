//! A looped file's samples, on their way from the thread that reads it.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use atomic_refcell::AtomicRefCell;
use rtrb::Consumer;

pub struct FileStream {
    /// Frame by frame. It holds whole frames, so none lies across its end. Only the audio thread
    /// borrows it.
    samples: AtomicRefCell<Exclusive>,
    channels: usize,
    pub rate: f32,
    pub frames_played: AtomicU64,
}

struct Exclusive(Consumer<f32>);

// SAFETY: nothing is done with the consumer but through `&mut`, which one thread has at a time.
unsafe impl Sync for Exclusive {}

impl FileStream {
    pub fn new(samples: Consumer<f32>, channels: usize, rate: f32) -> Self {
        let samples = AtomicRefCell::new(Exclusive(samples));
        Self { samples, channels, rate, frames_played: AtomicU64::new(0) }
    }

    /// Hands each of the next `frames` to `hear`, with its number. If the reader has fallen behind
    /// there are none.
    pub fn play(&self, frames: usize, mut hear: impl FnMut(usize, &[f32])) {
        let Ok(mut samples) = self.samples.try_borrow_mut() else { return };
        let Ok(chunk) = samples.0.read_chunk(frames * self.channels) else { return };
        let (first, second) = chunk.as_slices();
        let all = first.chunks(self.channels).chain(second.chunks(self.channels));
        all.enumerate().for_each(|(number, frame)| hear(number, frame));
        chunk.commit_all();
        self.frames_played.fetch_add(frames as u64, Relaxed);
    }
}
