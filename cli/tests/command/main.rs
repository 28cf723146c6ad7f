//! The command as a user runs it.

mod ambix;
mod bodies;
mod channels;
mod input;
mod layouts;
mod listener;
mod localize;
mod options;
mod paths;
mod rooms;

use std::fs;
use std::path::PathBuf;
use std::process::{Command, Output};

use earprint_core::dsp::{artefacts_db, energy, seeded, sine, white_noise};
use earprint_core::files::AudioReader;
use earprint_core::geometry::Direction;
use earprint_core::hrtf::measure_itd;
use serde_json::Value;

const RATE: u32 = 48_000;

struct Folder(tempfile::TempDir);

impl Folder {
    /// With a second of noise in mono.wav.
    fn new() -> Self {
        let folder = Self(tempfile::tempdir().unwrap());
        folder.wav("mono.wav", &[noise(1.0)]);
        folder
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    fn text(&self, name: &str, text: &str) {
        fs::write(self.path(name), text).unwrap();
    }

    fn wav(&self, name: &str, channels: &[Vec<f32>]) {
        let spec = hound::WavSpec {
            channels: channels.len() as u16,
            sample_rate: RATE,
            bits_per_sample: 32,
            sample_format: hound::SampleFormat::Float,
        };
        let mut file = hound::WavWriter::create(self.path(name), spec).unwrap();
        (0..channels[0].len())
            .flat_map(|frame| channels.iter().map(move |channel| channel[frame]))
            .for_each(|sample| file.write_sample(sample).unwrap());
    }

    /// As [`Self::wav`], with a channel mask.
    fn bed(&self, name: &str, channels: &[Vec<f32>], mask: u32) {
        self.wav(name, channels);
        let mut bytes = fs::read(self.path(name)).unwrap();
        bytes[40..44].copy_from_slice(&mask.to_le_bytes());
        fs::write(self.path(name), bytes).unwrap();
    }

    fn command(&self, arguments: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_earprint"));
        command.args(arguments.split(' '));
        command.current_dir(self.0.path()).env("EARPRINT_HOME", self.path("home"));
        command
    }

    fn run(&self, arguments: &str) -> Output {
        self.command(arguments).output().unwrap()
    }

    /// What a render that succeeds has to say.
    fn remarks(&self, arguments: &str) -> String {
        let output = self.run(&format!("render {arguments} -o out.wav"));
        let remarks = String::from_utf8(output.stderr).unwrap();
        assert!(output.status.success(), "{arguments}: {remarks}");
        remarks
    }

    fn print(&self, arguments: &str) -> String {
        let output = self.run(arguments);
        assert!(
            output.status.success(),
            "{arguments}: {}",
            String::from_utf8_lossy(&output.stderr)
        );
        String::from_utf8(output.stdout).unwrap()
    }

    fn json(&self, arguments: &str) -> Value {
        serde_json::from_str(&self.print(&format!("{arguments} --json"))).unwrap()
    }

    fn render(&self, arguments: &str) -> Vec<Vec<f32>> {
        self.print(&format!("render {arguments} -o out.wav"));
        AudioReader::open(&self.path("out.wav")).unwrap().read_all(60).unwrap()
    }

    /// It must fail, name the `cause`, and leave every file as it was.
    fn refuses(&self, arguments: &str, cause: &str) {
        let contents = || {
            let files = fs::read_dir(self.0.path())
                .unwrap()
                .map(|entry| entry.unwrap().path())
                .filter(|path| path.is_file());
            std::collections::BTreeMap::from_iter(
                files.map(|path| (path.clone(), fs::read(path).unwrap())),
            )
        };
        let (before, output) = (contents(), self.run(arguments));
        let message = String::from_utf8_lossy(&output.stderr);
        assert!(
            !output.status.success() && message.contains(cause) && !message.contains("panicked"),
            "{arguments}: {message}"
        );
        assert!(before == contents(), "{arguments} changed a file");
    }
}

fn noise(seconds: f32) -> Vec<f32> {
    white_noise((seconds * RATE as f32) as usize, &mut seeded(0))
        .iter()
        .map(|sample| 0.05 * sample)
        .collect()
}

/// But for rounding, 120 dB down.
fn are_alike(a: &[Vec<f32>], b: &[Vec<f32>]) -> bool {
    let [a, b] = [a.concat(), b.concat()];
    let difference: Vec<_> = a.iter().zip(&b).map(|(a, b)| a - b).collect();
    a.len() == b.len() && energy(&difference) < 1e-12 * energy(&b)
}

/// A click on one of `count` channels.
fn click_on(channel: usize, count: usize) -> Vec<Vec<f32>> {
    (0..count)
        .map(|index| (0..64).map(|frame| f32::from(index == channel && frame == 0)).collect())
        .collect()
}
