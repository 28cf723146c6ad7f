use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::sync::{Arc, LazyLock};
use std::time::Duration;

use anyhow::{Result, anyhow, ensure};
use earprint_core::files::AudioReader;
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use signal_hook::{consts, flag};

/// How soon Ctrl-C is noticed while the input is stalled.
const PATIENCE: Duration = Duration::from_millis(50);
const PACKETS_AHEAD: usize = 4;
/// Handing a shorter packet from thread to thread would cost about as much as rendering it.
const PACKET_FRAMES: usize = 8192;

/// The signal's own handler sets it. Ctrl-C also ends the program that feeds a pipe, and a handler
/// on a thread could lose the race against the end of input that follows.
static IS_INTERRUPTED: LazyLock<Arc<AtomicBool>> = LazyLock::new(|| {
    let is_interrupted = Arc::new(AtomicBool::new(false));
    for signal in [consts::SIGINT, consts::SIGTERM] {
        // A second signal ends the command at once. If a handler cannot be set, the first does.
        flag::register_conditional_shutdown(signal, 128 + signal, is_interrupted.clone()).ok();
        flag::register(signal, is_interrupted.clone()).ok();
    }
    is_interrupted
});

/// A bar on the terminal. From the first one on, Ctrl-C becomes an error, so that unfinished files
/// are removed on the way out.
pub struct Progress(ProgressBar);

impl Progress {
    pub fn new(task: &'static str, steps: Option<u64>) -> Self {
        LazyLock::force(&IS_INTERRUPTED);
        let template = if steps.is_some() {
            "{msg} {wide_bar} {percent}%, {eta} left"
        } else {
            "{msg} {spinner} {elapsed}"
        };
        let style = ProgressStyle::with_template(template).expect("the templates are valid");
        Self(
            steps
                .map_or_else(ProgressBar::new_spinner, ProgressBar::new)
                .with_style(style)
                .with_message(task)
                .with_finish(ProgressFinish::AndClear),
        )
    }

    pub fn reach(&self, step: u64) -> Result<()> {
        self.0.set_position(step);
        Self::check()
    }

    /// Fails once Ctrl-C has been pressed.
    pub fn check() -> Result<()> {
        ensure!(!IS_INTERRUPTED.load(Ordering::Relaxed), "interrupted");
        Ok(())
    }

    /// Gives `take` every packet of `input`, and counts the frames as steps. Another thread does
    /// the reading, so that a stalled pipe can be interrupted too.
    pub fn follow(
        &self,
        mut input: AudioReader,
        mut take: impl FnMut(&[Vec<f32>]) -> Result<()>,
    ) -> Result<()> {
        let (sender, packets) = mpsc::sync_channel(PACKETS_AHEAD);
        let reader = std::thread::spawn(move || -> Result<AudioReader> {
            let mut has_ended = false;
            while !has_ended {
                let packet = long_packet(&mut input)?;
                has_ended = packet[0].len() < PACKET_FRAMES;
                if !packet[0].is_empty() {
                    sender.send(packet)?;
                }
            }
            Ok(input)
        });
        let mut frames_done = 0;
        loop {
            let next = packets.recv_timeout(PATIENCE);
            self.reach(frames_done)?;
            match next {
                Ok(packet) => {
                    frames_done += packet[0].len() as u64;
                    take(&packet)?;
                }
                Err(RecvTimeoutError::Timeout) => {}
                Err(RecvTimeoutError::Disconnected) => break,
            }
        }
        let input = reader.join().map_err(|_| anyhow!("the reader of the input failed"))??;
        if input.not_finite > 0 {
            self.suspend(|| {
                eprintln!(
                    "{}: {} sample(s) are not finite numbers, and were taken as silence.",
                    input.name().display(),
                    input.not_finite
                )
            });
        }
        Ok(())
    }

    /// Keeps the bar out of the way of what `print` writes.
    pub fn suspend<T>(&self, print: impl FnOnce() -> T) -> T {
        self.0.suspend(print)
    }
}

/// It is short only where the input ends.
fn long_packet(input: &mut AudioReader) -> Result<Vec<Vec<f32>>> {
    let mut joined = Vec::from_iter((0..input.channels).map(|_| Vec::with_capacity(PACKET_FRAMES)));
    while joined[0].len() < PACKET_FRAMES
        && let Some(packet) = input.read()?
    {
        for (joined, samples) in joined.iter_mut().zip(packet) {
            joined.extend_from_slice(samples);
        }
    }
    Ok(joined)
}
