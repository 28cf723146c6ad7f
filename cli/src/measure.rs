use std::io::Write;
use std::path::{Path, PathBuf};

use anyhow::{Result, anyhow};
use earprint_core::files::write_atomically;
use earprint_core::hrtf::Population;
use earprint_core::measure::{Cause, Fault, MedianPlane, RecordedSweeps, write_sweeps};
use earprint_core::swm::Profile;

use crate::output::Product;

#[derive(clap::Args)]
#[command(override_usage = "earprint measure --sweeps <FILE.wav>\n       \
    earprint measure <RECORDING> [--profile <FILE>] -o <OUT.toml>")]
pub struct MeasureOptions {
    /// What the microphones in your ears caught while the sweeps played
    #[arg(required_unless_present = "sweeps", requires = "output")]
    recording: Option<PathBuf>,
    /// Write the file to play from a phone: spoken cues, and a sweep for each of 16 poses
    #[arg(long, value_name = "FILE.wav", exclusive = true)]
    sweeps: Option<PathBuf>,
    /// The profile to write
    #[arg(short, long, value_name = "OUT.toml")]
    output: Option<PathBuf>,
    /// Your ruler's measurements, which the recording has to beat; the output keeps them
    #[arg(long, value_name = "FILE")]
    profile: Option<PathBuf>,
    /// The recording's channels that hold the left and the right ear
    #[arg(long, value_name = "LEFT,RIGHT", default_value = "1,2", value_parser = parse_channels)]
    channels: [usize; 2],
    /// Draw the result beside the ruler's head
    #[arg(long, value_name = "OUT.svg")]
    plot: Option<PathBuf>,
}

/// Users count from 1, and the result from 0.
fn parse_channels(text: &str) -> Result<[usize; 2], &'static str> {
    let index = |number: &str| number.trim().parse::<usize>().ok()?.checked_sub(1);
    let pair = text.split_once(',').and_then(|(left, right)| Some([index(left)?, index(right)?]));
    pair.ok_or("give two channel numbers from 1, such as 3,4")
}

pub fn run(options: &MeasureOptions) -> Result<()> {
    match (&options.sweeps, &options.recording, &options.output) {
        (Some(sweeps), ..) => {
            Product::Sweeps.check(sweeps, [])?;
            Ok(write_sweeps(sweeps)?)
        }
        (None, Some(recording), Some(output)) => measure(options, recording, output),
        _ => unreachable!("the parser requires the sweeps, or a recording and an output"),
    }
}

fn measure(options: &MeasureOptions, file: &Path, output: &Path) -> Result<()> {
    let inputs = || options.recording.iter().chain(&options.profile);
    let mut profile =
        options.profile.as_deref().map(Profile::load).transpose()?.unwrap_or_default();
    Product::MeasuredProfile(&profile).check(output, inputs())?;
    if let Some(plot) = &options.plot {
        Product::Plot.check(plot, inputs().chain(&options.output))?;
    }
    let recording = RecordedSweeps::read(file, options.channels)?;

    let explain = |fault: Fault| {
        let [left, right] = options.channels.map(|channel| channel + 1);
        let hint = match fault.cause {
            Cause::ExchangedMicrophones => format!(" (--channels {right},{left})"),
            _ => String::new(),
        };
        anyhow!("{}: {fault}{hint}. Nothing was written.", file.display())
    };
    let population = Population::embedded();
    let ruler = profile.ruler_head();
    let (take, comparison) = recording.judge(&ruler, population).map_err(explain)?;

    if let Some(plot) = &options.plot {
        write_atomically(plot, MedianPlane::new(&take.head(population), &ruler).svg())?;
    }
    profile.adopt(take.into());
    profile.save(output)?;
    Ok(writeln!(std::io::stdout(), "{comparison}")?)
}
