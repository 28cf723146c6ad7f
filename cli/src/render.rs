use std::io::IsTerminal;
use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use earprint_core::dsp::db_to_gain;
use earprint_core::files::{AudioReader, WavWriter};
use earprint_core::geometry::HeadPose;
use earprint_core::hrtf::RATES;
use earprint_core::render::{
    Channels, Correction, Equaliser, FilterBank, Headphones, Renderer, RoomSettings, Scene,
    Timeline,
};

use crate::arguments::{HeadOptions, protect_inputs, require_ending, within};
use crate::mix::{self, Mix};
use crate::progress::Progress;

/// Long enough for a correction's lowest filters to ring out.
const HEADPHONE_TAIL_SECONDS: f32 = 0.1;

#[derive(clap::Args)]
pub struct Options {
    /// A WAV, CAF, AIFF, FLAC, Ogg Vorbis, MP3 or AAC file, or - for standard input
    #[arg(value_name = "IN")]
    input: PathBuf,
    /// The file to write: 32-bit float at the input's rate, tail included; - for standard output
    #[arg(short, long, value_name = "OUT.wav")]
    output: PathBuf,
    #[command(flatten)]
    head: HeadOptions,
    #[command(flatten)]
    mix: mix::Options,
    /// From -60 to 12
    #[arg(long, value_name = "DB", default_value = "0", value_parser = within(-60.0..=12.0), allow_hyphen_values = true)]
    gain: f32,
    /// How far the head is turned to the left
    #[arg(long, value_name = "DEG", default_value = "0", value_parser = within(-180.0..=180.0), allow_hyphen_values = true)]
    yaw: f32,
    /// The amount of room, from 0 to 1
    #[arg(long, default_value = "0", value_parser = within(0.0..=1.0), allow_hyphen_values = true)]
    room: f32,
    /// The length of the room
    #[arg(long, value_name = "M", default_value_t = RoomSettings::default().size_metres, value_parser = within(RoomSettings::SIZES), requires = "room")]
    room_size: f32,
    /// The room's decay time
    #[arg(long, value_name = "S", default_value_t = RoomSettings::default().decay_seconds, value_parser = within(RoomSettings::DECAYS), requires = "room")]
    decay: f32,
    /// Delay sources beyond 1 m, so that motion shifts their pitch
    #[arg(long)]
    doppler: bool,
    /// A headphone correction from AutoEq, squig.link, REW or Equalizer APO
    #[arg(long, value_name = "FILE")]
    headphones: Option<PathBuf>,
    /// Render in blocks of this size, as a host would; the output changes only by rounding
    #[arg(long, value_name = "FRAMES", default_value_t = 4096, value_parser = clap::value_parser!(u32).range(1..))]
    block: u32,
}

pub fn run(options: &Options) -> Result<()> {
    check_output(options)?;
    let mut input = AudioReader::open(&options.input)?;
    let name = input.name().display().to_string();
    ensure!(
        RATES.contains(&input.rate),
        "{name}: its sample rate is {} Hz, outside {} to {} Hz",
        input.rate,
        RATES.start(),
        RATES.end()
    );
    let mut job = Job::new(options, &mut input)?;
    let progress = Progress::new("Rendering", input.frames);
    let mut output = if options.output == Path::new("-") {
        WavWriter::to_standard_output(input.rate, 2)?
    } else {
        WavWriter::new(&options.output, input.rate, 2)?
    };
    progress.follow(input, |packet| job.render(packet, &mut output))?;
    ensure!(job.frames_done > 0, "{name} holds no audio");
    let silence = vec![vec![0.0; 256]; job.stage.mix.channels.count()];
    for _ in 0..job.tail_frames().div_ceil(256) {
        job.render(&silence, &mut output)?;
    }
    progress.reach(job.frames_done)?;
    output.finish()?;
    drop(progress);
    if job.peak > 1.0 {
        eprintln!(
            "The output peaks at {:+.1} dB. The file is not clipped, but a player may clip it; --gain lowers it.",
            20.0 * job.peak.log10()
        );
    }
    Ok(())
}

fn check_output(options: &Options) -> Result<()> {
    if options.output == Path::new("-") {
        let is_terminal = std::io::stdout().is_terminal();
        ensure!(!is_terminal, "standard output is a terminal; pipe it to a player or a file");
        return Ok(());
    }
    // Where the system has this name, it leads to the file that the shell gave as the input.
    let audio =
        if options.input == Path::new("-") { "/dev/stdin".into() } else { options.input.clone() };
    let inputs = options.head.files().chain([&audio]);
    protect_inputs(&options.output, inputs.chain(&options.mix.path).chain(&options.headphones))?;
    require_ending(&options.output, "wav")
}

/// Refuses the options that would change nothing for these channels.
fn check_effects(options: &Options, channels: Channels) -> Result<()> {
    let is_field = matches!(channels, Channels::Field { .. });
    ensure!(
        !(is_field && options.room > 0.0),
        "--room needs sources or loudspeakers; an Ambisonic field brings its own room"
    );
    ensure!(
        !(options.doppler && (is_field || matches!(channels, Channels::Bed(_)))),
        "--doppler needs sources with a distance, and this layout has none"
    );
    Ok(())
}

fn load_equaliser(file: &Path, rate: f32) -> Result<Equaliser> {
    let correction = Correction::load(file)?;
    let equaliser = Equaliser::new(&correction, rate);
    for note in correction.notes().iter().chain(&equaliser.notes()) {
        eprintln!("{}: {note}", file.display());
    }
    Ok(equaliser)
}

/// The scene over time.
struct Stage<'a> {
    mix: Mix<'a>,
    scene: Scene,
    gain: f32,
    /// Of the packet that is being rendered.
    first_frame: u64,
    rate: f32,
}

impl Timeline for Stage<'_> {
    fn scene_at(&mut self, frame: usize) -> &Scene {
        if self.mix.is_moving() {
            // A sound that starts on a row's time starts at that row's place, however the time was
            // rounded to a sample.
            let end_of_frame = self.first_frame + frame as u64 + 1;
            let seconds = end_of_frame as f64 / f64::from(self.rate);
            self.mix.arrange(&mut self.scene, seconds, self.gain);
        }
        &self.scene
    }
}

struct Job<'a> {
    options: &'a Options,
    stage: Stage<'a>,
    bank: FilterBank,
    renderer: Renderer,
    equaliser: Equaliser,
    headphones: Headphones,
    frames_done: u64,
    peak: f32,
}

impl<'a> Job<'a> {
    fn new(options: &'a Options, input: &mut AudioReader) -> Result<Self> {
        let mut mix = Mix::new(&options.mix, input)?;
        check_effects(options, mix.channels)?;
        mix.report(input.channels);
        let rate = input.rate as f32;
        let equaliser = options.headphones.as_deref().map(|file| load_equaliser(file, rate));
        let equaliser = equaliser.transpose()?.unwrap_or_default();
        let room = RoomSettings {
            amount: options.room,
            size_metres: options.room_size,
            decay_seconds: options.decay,
        };
        let mut scene = Scene {
            room,
            doppler: options.doppler,
            head: HeadPose::new(options.yaw, 0.0, 0.0),
            ..Scene::default()
        };
        let gain = db_to_gain(options.gain);
        mix.arrange(&mut scene, 0.0, gain);
        Ok(Self {
            options,
            renderer: Renderer::new(mix.channels.count(), rate),
            stage: Stage { mix, scene, gain, first_frame: 0, rate },
            bank: FilterBank::new(&options.head.hrtf()?, rate),
            equaliser,
            headphones: Headphones::new(rate),
            frames_done: 0,
            peak: 0.0,
        })
    }

    fn tail_frames(&self) -> usize {
        let ringing = if self.options.headphones.is_some() {
            HEADPHONE_TAIL_SECONDS * self.stage.rate
        } else {
            0.0
        };
        self.renderer.tail_frames(&self.stage.scene) + ringing as usize
    }

    fn render(&mut self, packet: &[Vec<f32>], output: &mut WavWriter) -> Result<()> {
        let played = &packet[..self.stage.mix.channels.count()];
        let inputs: Vec<_> = played.iter().map(Vec::as_slice).collect();
        let block = u64::from(self.options.block);
        let length = packet[0].len();
        let mut left = Vec::with_capacity(length);
        let mut right = Vec::with_capacity(length);
        self.stage.first_frame = self.frames_done;
        while left.len() < length {
            let start = left.len();
            let left_in_block = (block - self.frames_done % block) as usize;
            let frames =
                (length - start).min(left_in_block).min(self.renderer.frames_left_in_period());
            let rendered =
                self.renderer.render(&self.bank, &mut self.stage, &inputs, start..start + frames);
            left.extend(rendered.ears[0]);
            right.extend(rendered.ears[1]);
            self.frames_done += frames as u64;
        }
        self.headphones.process(&self.equaliser, [&mut left, &mut right]);
        self.peak =
            left.iter().chain(&right).fold(self.peak, |peak, sample| peak.max(sample.abs()));
        Ok(output.write_channels(&[left, right])?)
    }
}
