//! The audio file that the editor loops. It is read as it plays, so it may be as long as a film.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;

use earprint_core::files::AudioReader;
use earprint_core::hrtf::RATES;
use earprint_core::render::MAX_ORDER;
use earprint_core::{Error, Result, refuse};
use parking_lot::Mutex;

use super::clip_reader::ClipReader;
use super::dialog::file_name;
use crate::engine::file_stream::FileStream;
use crate::parameters::layout::Layout;

#[derive(Clone)]
pub struct Clip {
    pub path: PathBuf,
    pub channels: usize,
    /// What the file says that its channels are.
    pub layout: Option<Layout>,
    /// `None` until the end of a file that does not state its length has been reached.
    pub seconds: Option<f64>,
}

impl Clip {
    pub fn open(path: &Path, most_channels: usize) -> Result<Self> {
        let mut reader = Self::reader(path)?;
        let name = file_name(path);
        let AudioReader { rate, channels, frames, .. } = reader;
        if channels > most_channels || !RATES.contains(&rate) {
            refuse!(
                "{name} has {channels} channels at {rate} Hz; up to {most_channels} channels at {} \
                 to {} Hz can be looped",
                RATES.start(),
                RATES.end()
            );
        }
        let mut frames_read = 0;
        while frames_read < rate as usize / 10 {
            match reader.read()? {
                Some(packet) => frames_read += packet[0].len(),
                None => refuse!("{name} lasts less than a tenth of a second"),
            }
        }
        let field = reader.labels.field().filter(|field| field.channels.len() == channels);
        let order = (channels.isqrt() - 1).min(MAX_ORDER);
        let bed = reader.labels.bed().filter(|bed| bed.channels.len() == channels);
        Ok(Self {
            path: path.to_owned(),
            channels,
            layout: field
                .map(|_| Layout::Ambisonics { order })
                .or(bed.map(|bed| Layout::Bed(bed.kind))),
            seconds: frames.map(|frames| frames as f64 / f64::from(rate)),
        })
    }

    pub(super) fn reader(path: &Path) -> Result<AudioReader> {
        let mut reader = AudioReader::open(path)?;
        reader.use_usual_order()?;
        Ok(reader)
    }
}

#[derive(Clone)]
pub struct ClipStatus {
    pub clip: Clip,
    pub position_seconds: f64,
    /// Why it has stopped.
    pub fault: Option<Error>,
}

struct Cued {
    clip: Clip,
    start_seconds: f64,
    reader: Option<ClipReader>,
}

impl Cued {
    fn status(&self) -> ClipStatus {
        let mut clip = self.clip.clone();
        let mut position_seconds = self.start_seconds;
        let mut fault = None;
        if let Some(reader) = &self.reader {
            let stream = &reader.stream;
            position_seconds += stream.frames_played.load(Relaxed) as f64 / f64::from(stream.rate);
            clip.seconds = clip.seconds.or(reader.findings.seconds.get().copied());
            fault = reader.findings.fault.get().cloned();
        }
        position_seconds %= clip.seconds.unwrap_or(f64::INFINITY);
        ClipStatus { clip, position_seconds, fault }
    }
}

#[derive(Default)]
pub struct Clips(Mutex<Option<Cued>>);

impl Clips {
    /// It is read once [`Clips::start`] has been called.
    pub fn cue(&self, clip: Clip, start_seconds: f64) {
        self.replace(Some(Cued { clip, start_seconds, reader: None }));
    }

    /// Waits for the reader's thread to end.
    pub fn clear(&self) {
        self.replace(None);
    }

    fn replace(&self, cued: Option<Cued>) {
        let old = std::mem::replace(&mut *self.0.lock(), cued);
        // The editor should not have to wait for the old reader.
        drop(old);
    }

    pub fn status(&self) -> Option<ClipStatus> {
        self.0.lock().as_ref().map(Cued::status)
    }

    pub fn name(&self) -> Option<String> {
        self.0.lock().as_ref().map(|cued| file_name(&cued.clip.path))
    }

    /// `None` until [`Clips::start`] has been called for this rate.
    pub fn stream(&self, rate: f32) -> Option<Arc<FileStream>> {
        let stream = self.0.lock().as_ref()?.reader.as_ref()?.stream.clone();
        (stream.rate == rate).then_some(stream)
    }

    pub fn needs_starting(&self, rate: f32) -> bool {
        self.name().is_some() && self.stream(rate).is_none()
    }

    /// Begins to read at this rate, from where it last was. Returns whether that was needed.
    pub fn start(&self, rate: f32) -> Result<bool> {
        let Some(status) = self.status().filter(|_| self.needs_starting(rate)) else {
            return Ok(false);
        };
        let ClipStatus { clip, position_seconds: start_seconds, .. } = status;
        let reader = ClipReader::start(&clip, start_seconds, rate).inspect_err(|_| self.clear())?;
        self.replace(Some(Cued { clip, start_seconds, reader: Some(reader) }));
        Ok(true)
    }
}

#[cfg(test)]
mod tests {
    use std::time::{Duration, Instant};

    use earprint_core::dsp::{energy, sine};
    use earprint_core::files::write_wav;

    use super::*;

    /// The next `frames` of the first channel, however long the reader takes over them.
    fn heard(clips: &Clips, rate: f32, frames: usize) -> Vec<f32> {
        clips.start(rate).unwrap();
        let stream = clips.stream(rate).unwrap();
        let deadline = Instant::now() + Duration::from_secs(60);
        let mut samples = Vec::new();
        while samples.len() < frames && clips.status().unwrap().fault.is_none() {
            assert!(Instant::now() < deadline);
            stream.play(1, |_, frame| samples.push(frame[0]));
        }
        samples
    }

    #[test]
    fn a_file_loops_from_where_it_was_cued_and_goes_on_at_another_rate() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("ramp.wav");
        let ramp = Vec::from_iter((0..48_000).map(|frame| frame as f32 / 48_000.0));
        write_wav(&path, 48_000, &[&ramp]).unwrap();
        let clips = Clips::default();
        clips.cue(Clip::open(&path, 2).unwrap(), 0.75);

        let samples = heard(&clips, 48_000.0, 36_000);
        assert!(samples[0].abs() < 0.01, "it does not fade in");
        assert_eq!(samples[1000..12_000], ramp[37_000..]);
        assert_eq!(samples[12_000..], ramp[..24_000]);
        assert!((clips.status().unwrap().position_seconds - 0.5).abs() < 1e-6);
        assert!((heard(&clips, 8000.0, 2001)[2000] - 0.75).abs() < 1e-3);
    }

    #[test]
    fn a_file_keeps_its_treble_at_another_rate_and_stops_where_it_is_cut_short() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("treble.wav");
        write_wav(&path, 48_000, &[&sine(10_000.0, 96_000, 48_000.0)]).unwrap();
        let clips = Clips::default();
        clips.cue(Clip::open(&path, 2).unwrap(), 0.0);
        std::fs::File::options().write(true).open(&path).unwrap().set_len(200_000).unwrap();
        clips.start(44_100.0).unwrap();
        let deadline = Instant::now() + Duration::from_secs(60);
        while clips.status().unwrap().fault.is_none() {
            assert!(Instant::now() < deadline);
        }
        assert!(clips.status().unwrap().fault.unwrap().to_string().contains("cut short"));

        write_wav(&path, 48_000, &[&sine(10_000.0, 96_000, 48_000.0)]).unwrap();
        clips.cue(Clip::open(&path, 2).unwrap(), 0.0);
        let power = energy(&heard(&clips, 44_100.0, 44_100)) / 44_100.0;
        assert!((power - 0.5).abs() < 0.01, "{power}");
    }
}
