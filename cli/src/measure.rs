mod headphones;

use std::io::Write;
use std::path::{Path, PathBuf};

use anyhow::{Result, anyhow};
use earprint_core::files::write_atomically;
use earprint_core::hrtf::Population;
use earprint_core::measure::{
    Cause, Fault, MedianPlane, POSE_COUNT, PoseModel, RecordedSweeps, SweepsFile,
};
use earprint_core::swm::Profile;

use self::headphones::TargetName;
use crate::output::Product;

/// With more bad poses than this, a whole new take is less trouble.
const MOST_POSES_TO_REDO: usize = 4;

#[derive(clap::Args)]
#[command(override_usage = "earprint measure --sweeps <FILE.wav> [--pose <POSE>]\n       \
    earprint measure --headphone-sweeps <FILE.wav>\n       \
    earprint measure <RECORDING> [--profile <FILE>] -o <OUT.toml>\n       \
    earprint measure --headphone-recording <FILE> -o <OUT.txt>\n       \
    earprint measure --headphone-responses <FILE>... -o <OUT.txt>")]
#[command(group = clap::ArgGroup::new("task").required(true))]
pub struct MeasureOptions {
    /// What the microphones in your ears caught while the sweeps played
    #[arg(group = "task", requires = "output")]
    recording: Option<PathBuf>,
    /// Write the file to play from a phone: spoken cues, and a sweep for each of 16 poses
    #[arg(long, value_name = "FILE.wav", group = "task", conflicts_with_all = ["output", "profile", "plot"])]
    sweeps: Option<PathBuf>,
    /// With --sweeps, write only this pose, to do it again
    #[arg(long, value_parser = parse_pose, requires = "sweeps", conflicts_with = "output")]
    pose: Option<usize>,
    /// Write the file to play on the headphones: spoken cues, and sweeps for each of 6 seatings
    #[arg(long, value_name = "FILE.wav", group = "task", exclusive = true)]
    headphone_sweeps: Option<PathBuf>,
    /// A pose that was done again, with its own recording; may be given for several poses
    #[arg(long, value_name = "POSE=FILE", value_parser = parse_redone, requires = "recording")]
    #[arg(conflicts_with_all = ["headphone_recording", "headphone_responses"])]
    again: Vec<RedonePose>,
    /// What the microphones caught while the headphones played their sweeps
    #[arg(long, value_name = "FILE", group = "task", requires = "output")]
    headphone_recording: Option<PathBuf>,
    /// Stereo impulse responses of headphones on your ears, one file for each of 3 or more seatings
    #[arg(long, value_name = "FILE", num_args = 1.., group = "task", requires = "output")]
    headphone_responses: Vec<PathBuf>,
    /// What the corrected headphones are to give your ears [default: diffuse]
    #[arg(long, ignore_case = true, conflicts_with = "recording")]
    target: Option<TargetName>,
    /// A published correction of these headphones, such as AutoEq's, to take the broad trend from
    #[arg(long, value_name = "FILE", conflicts_with = "recording")]
    trend: Option<PathBuf>,
    /// The profile to write, or the headphones' correction
    #[arg(short, long, value_name = "OUT")]
    output: Option<PathBuf>,
    /// Your ruler's measurements, which the recording has to beat; the output keeps them
    #[arg(long, value_name = "FILE")]
    #[arg(conflicts_with_all = ["headphone_recording", "headphone_responses"])]
    profile: Option<PathBuf>,
    /// The recording's channels that hold the left and the right ear
    #[arg(long, value_name = "LEFT,RIGHT", default_value = "1,2", value_parser = parse_channels)]
    channels: [usize; 2],
    /// Draw the result beside the ruler's head, or the headphones' last seating
    #[arg(long, value_name = "OUT.svg")]
    plot: Option<PathBuf>,
}

impl MeasureOptions {
    fn inputs(&self) -> impl Iterator<Item = &PathBuf> {
        let files = [&self.recording, &self.profile, &self.headphone_recording, &self.trend];
        let redone = self.again.iter().map(|redone| &redone.file);
        files.into_iter().flatten().chain(&self.headphone_responses).chain(redone)
    }
}

#[derive(Clone)]
struct RedonePose {
    /// From 0.
    pose: usize,
    file: PathBuf,
}

/// Users count from 1, and the result from 0.
fn parse_pose(text: &str) -> Result<usize, String> {
    let pose = text.trim().parse::<usize>().ok().and_then(|number| number.checked_sub(1));
    pose.filter(|&pose| pose < POSE_COUNT).ok_or(format!("give a pose from 1 to {POSE_COUNT}"))
}

fn parse_redone(text: &str) -> Result<RedonePose, String> {
    let redone = text.split_once('=').and_then(|(number, file)| {
        Some(RedonePose { pose: parse_pose(number).ok()?, file: file.into() })
    });
    redone.ok_or_else(|| {
        format!("give a pose from 1 to {POSE_COUNT} and a file, such as 7=again.wav")
    })
}

/// Users count from 1, and the result from 0.
fn parse_channels(text: &str) -> Result<[usize; 2], &'static str> {
    let index = |number: &str| number.trim().parse::<usize>().ok()?.checked_sub(1);
    let pair = text.split_once(',').and_then(|(left, right)| Some([index(left)?, index(right)?]));
    pair.ok_or("give two channel numbers from 1, such as 3,4")
}

pub fn run(options: &MeasureOptions) -> Result<()> {
    if let Some(file) = &options.sweeps {
        return write_sweeps(options.pose.map_or(SweepsFile::Ears, SweepsFile::Pose), file);
    }
    if let Some(file) = &options.headphone_sweeps {
        return write_sweeps(SweepsFile::Headphones, file);
    }
    let output = options.output.as_ref().expect("the parser requires sweeps, or an output");
    match &options.recording {
        Some(recording) => measure(options, recording, output),
        None => headphones::run(options, output),
    }
}

fn write_sweeps(kind: SweepsFile, file: &Path) -> Result<()> {
    Product::Sweeps.check(file, [])?;
    Ok(kind.write(file)?)
}

fn measure(options: &MeasureOptions, file: &Path, output: &Path) -> Result<()> {
    let mut profile =
        options.profile.as_deref().map(Profile::load).transpose()?.unwrap_or_default();
    Product::MeasuredProfile(&profile).check(output, options.inputs())?;
    if let Some(plot) = &options.plot {
        Product::Plot.check(plot, options.inputs().chain(&options.output))?;
    }
    let mut recording = RecordedSweeps::read(file, options.channels)?;
    for RedonePose { pose, file } in &options.again {
        let again = RecordedSweeps::read(file, options.channels)?;
        recording.redo(*pose, again).map_err(|error| error.in_file(file))?;
    }

    let explain = |fault: Fault| {
        let [left, right] = options.channels.map(|channel| channel + 1);
        let hint = match fault.cause {
            Cause::ExchangedMicrophones => format!(" (--channels {right},{left})"),
            _ if (1..=MOST_POSES_TO_REDO).contains(&fault.poses.len()) => {
                format!(". One pose can be recorded again (--again {}=FILE)", fault.poses[0] + 1)
            }
            _ => String::new(),
        };
        anyhow!("{}: {fault}{hint}. Nothing was written.", file.display())
    };
    let model = PoseModel::new(Population::embedded());
    let ruler = profile.ruler_head();
    let (take, comparison) = recording.judge(&ruler, &model).map_err(explain)?;

    if let Some(plot) = &options.plot {
        write_atomically(plot, MedianPlane::new(&model.head(&take), &ruler).svg())?;
    }
    profile.adopt(take.into());
    profile.save(output)?;
    Ok(writeln!(std::io::stdout(), "{comparison}")?)
}
