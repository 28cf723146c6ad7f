//! `earprint render`.

mod body;
mod channels;
mod layout;
mod master;
mod mix;
mod output;
mod part;
mod room;
mod sound;
mod speakers;

use std::io::IsTerminal;
use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use earprint_core::dsp::{Equaliser, peak};
use earprint_core::files::adm::Programme;
use earprint_core::files::{AudioReader, Correction, WavWriter, path_beyond_audio};
use earprint_core::hrtf::RATES;
use earprint_core::render::{Channels, FilterBank, Headphones, OutputFormat};
use rayon::prelude::*;

use self::master::MasterOptions;
use self::mix::{MixOptions, MixPlan};
use self::output::RenderOutput;
use self::part::{MixPart, RenderPart, RenderSetup};
use self::room::{PlayedRoom, RoomOptions};
use self::sound::SoundOptions;
use crate::arguments::HeadOptions;
use crate::output::Product;
use crate::progress::Progress;

#[derive(clap::Args)]
pub struct RenderOptions {
    /// A WAV, ADM, CAF, AIFF, FLAC, Ogg Vorbis, MP3 or AAC file, or - for standard input
    #[arg(value_name = "IN")]
    input: PathBuf,
    /// The file to write: 32-bit float at the input's rate, tail included; - for standard output
    #[arg(
        short,
        long,
        value_name = "OUT.wav",
        required = false,
        required_unless_present = "list_programmes",
        default_value_if("list_programmes", "true", "-")
    )]
    output: PathBuf,
    /// Two ears, or an Ambisonic field of that order, in ACN order with SN3D levels
    #[arg(long, value_name = "FORMAT", default_value = "binaural", value_parser = output::formats(), ignore_case = true)]
    to: OutputFormat,
    #[command(flatten)]
    head: HeadOptions,
    #[command(flatten)]
    mix: MixOptions,
    #[command(flatten)]
    sound: SoundOptions,
    #[command(flatten)]
    master: MasterOptions,
    #[command(flatten)]
    room: RoomOptions,
    /// A headphone correction from AutoEq, squig.link, REW or Equalizer APO, or an impulse response as WAV
    #[arg(long, value_name = "FILE")]
    headphones: Option<PathBuf>,
    /// Render in blocks of this size, as a host would; the output changes only by rounding
    #[arg(long, value_name = "FRAMES", default_value_t = 4096, value_parser = clap::value_parser!(u32).range(1..))]
    block: u32,
}

pub fn run(options: &RenderOptions) -> Result<()> {
    if options.master.list_programmes {
        return master::list_programmes(&mut AudioReader::open(&options.input)?);
    }
    check_listener(options)?;
    check_output(options, &[])?;
    let mut input = AudioReader::open(&options.input)?;
    let name = input.name().display().to_string();
    ensure!(
        RATES.contains(&input.rate),
        "{name}: its sample rate is {} Hz, outside {} to {} Hz",
        input.rate,
        RATES.start(),
        RATES.end()
    );
    let programme = master::programme(options, &mut input)?;
    // It could yet turn out to be a master, and then nothing of it must have been heard.
    let is_in_doubt =
        programme.is_none() && !options.mix.names_channels() && input.adm.may_come_last;
    let material = match programme {
        Some(programme) => Staging::Master(programme),
        None => match MixPlan::new(options, &mut input) {
            Err(error) if is_in_doubt => return Err(master::with_doubt(error)),
            mix => Staging::Mix(mix?),
        },
    };
    let room = PlayedRoom::load(options, input.rate)?;
    let parts = material.parts(options, &input, room.as_ref())?;
    let mut job = FileRendering::new(options, parts, input.rate as f32)?;
    let progress = Progress::new("Rendering", input.frames);
    let mut output = RenderOutput::new(&options.output, input.rate, options.to, is_in_doubt)?;
    let silence = vec![vec![0.0; 256]; input.channels];
    progress.follow(input, |packet| job.render(packet, &mut output.writer))?;
    ensure!(job.frames_done > 0, "{name} holds no audio");
    let audio_seconds = job.frames_done as f64 / f64::from(job.rate);
    for _ in 0..job.tail_frames().div_ceil(256) {
        job.render(&silence, &mut output.writer)?;
    }
    output.finish()?;
    drop(progress);
    if let Staging::Mix(MixPlan { path: Some(path), .. }) = &material
        && let Some(note) = path_beyond_audio(path, audio_seconds)
    {
        eprintln!("{note}");
    }
    if job.peak > 1.0 {
        eprintln!(
            "The output peaks at {:+.1} dB. The file is not clipped, but a player may clip it; --gain lowers it.",
            20.0 * job.peak.log10()
        );
    }
    Ok(())
}

/// What says where the input's channels are.
enum Staging {
    Mix(MixPlan),
    Master(Programme),
}

impl Staging {
    fn parts(
        &self,
        options: &RenderOptions,
        input: &AudioReader,
        room: Option<&PlayedRoom>,
    ) -> Result<Vec<Box<dyn RenderPart + '_>>> {
        match self {
            Self::Master(programme) => master::parts(options, programme, input.rate, room),
            Self::Mix(mix) => {
                let scene = options.sound.scene(mix.channels)?;
                room::refuse_field(room, matches!(mix.channels, Channels::Field { .. }))?;
                mix.report(input.channels, room);
                Ok(MixPart::all(mix, &scene, input.rate as f32, room))
            }
        }
    }
}

/// `named_files` are inputs that other inputs name.
fn check_output(options: &RenderOptions, named_files: &[PathBuf]) -> Result<()> {
    if options.output == Path::new("-") {
        let is_terminal = std::io::stdout().is_terminal();
        ensure!(!is_terminal, "standard output is a terminal; pipe it to a player or a file");
        return Ok(());
    }
    // Where the system has this name, it leads to the file that the shell gave as the input.
    let audio =
        if options.input == Path::new("-") { "/dev/stdin".into() } else { options.input.clone() };
    let inputs = options.head.files().chain(&options.room.brir).chain([&audio]).chain(named_files);
    Product::Rendering
        .check(&options.output, inputs.chain(&options.mix.path).chain(&options.headphones))
}

/// Refuses the options that a field would leave out.
fn check_listener(options: &RenderOptions) -> Result<()> {
    let RenderOptions { head, sound, .. } = options;
    for (name, is_given) in [
        ("profile", head.profile.is_some()),
        ("sofa", head.sofa.is_some()),
        ("method", head.method.is_some()),
        ("headphones", options.headphones.is_some()),
        ("brir", options.room.brir.is_some()),
        ("yaw", sound.yaw != 0.0),
        ("colour", sound.colour != 1.0),
    ] {
        ensure!(
            options.to.is_binaural() || !is_given,
            "--{name} belongs to a listener, and AmbiX has none; give it when you play the field"
        );
    }
    Ok(())
}

fn load_equaliser(file: &Path, options: &RenderOptions, rate: f32) -> Result<Equaliser> {
    let (correction, named_files) = Correction::load(file)?;
    check_output(options, &named_files)?;
    let equaliser = correction.equaliser(rate);
    for note in correction.notes().iter().chain(&equaliser.notes()) {
        eprintln!("{}: {note}", file.display());
    }
    Ok(equaliser)
}

struct FileRendering<'a> {
    parts: Vec<Box<dyn RenderPart + 'a>>,
    setup: RenderSetup,
    equaliser: Equaliser,
    headphones: Headphones,
    frames_done: u64,
    peak: f32,
    rate: f32,
}

impl<'a> FileRendering<'a> {
    fn new(
        options: &RenderOptions,
        parts: Vec<Box<dyn RenderPart + 'a>>,
        rate: f32,
    ) -> Result<Self> {
        let equaliser =
            options.headphones.as_deref().map(|file| load_equaliser(file, options, rate));
        Ok(Self {
            parts,
            equaliser: equaliser.transpose()?.unwrap_or_default(),
            setup: RenderSetup {
                bank: FilterBank::new(&options.head.hrtf()?, rate),
                format: options.to,
                block: options.block.into(),
            },
            headphones: Headphones::new(rate),
            frames_done: 0,
            peak: 0.0,
            rate,
        })
    }

    fn tail_frames(&self) -> usize {
        let longest = self.parts.iter().map(|part| part.tail_frames()).max().unwrap_or(0);
        longest + self.equaliser.tail_frames()
    }

    fn render(&mut self, packet: &[Vec<f32>], output: &mut WavWriter) -> Result<()> {
        let parts = self.parts.par_iter_mut().map(|part| part.render(&self.setup, packet));
        // They are added in their order, so that the rounding is always the same.
        let mut parts = parts.collect::<Vec<_>>().into_iter();
        let mut channels = parts.next().expect("there is always a part");
        for part in parts {
            for (sums, samples) in channels.iter_mut().zip(part) {
                sums.iter_mut().zip(samples).for_each(|(sum, sample)| *sum += sample);
            }
        }
        if let [left, right] = &mut channels[..] {
            self.headphones.process(&self.equaliser, [left, right]);
        }
        self.peak = channels.iter().map(|channel| peak(channel)).fold(self.peak, f32::max);
        self.frames_done += packet[0].len() as u64;
        Ok(output.write_channels(&channels)?)
    }
}
