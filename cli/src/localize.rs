use std::io::Write;
use std::ops::ControlFlow;
use std::path::PathBuf;
use std::sync::Arc;

use anyhow::{Context, Result, bail, ensure};
use clap::builder::{PossibleValuesParser, TypedValueParser};
use earprint_core::files::{AtomicFile, AudioReader};
use earprint_core::hrtf::ImportedHrtf;
use earprint_core::hrtf::sofa::SofaFile;
use earprint_core::localize::{
    Classifier, Estimate, Localizer, Model, Source, hearing_aid_on_a_sphere, plot, train_cached,
};
use serde_json::json;

use crate::arguments::{HeadOptions, protect_inputs, require_ending, rounded};
use crate::progress::Progress;

#[derive(clap::Args)]
#[command(
    after_help = "With no --profile or --sofa the head is unknown, and only the lateral angle is reported."
)]
pub struct Options {
    /// Two ears, or four microphones: left front, right front, left rear, right rear; - for standard input
    #[arg(value_name = "IN")]
    input: PathBuf,
    #[command(flatten)]
    head: HeadOptions,
    /// For a known head or a hearing aid [default: full-grid]
    #[arg(long, value_name = "NAME", ignore_case = true, value_parser = PossibleValuesParser::new(Classifier::ALL.map(Classifier::name)).map(classifier))]
    classifier: Option<Classifier>,
    /// Print JSON instead of a table
    #[arg(long)]
    json: bool,
    /// Draw the directions over time
    #[arg(long, value_name = "FILE.svg")]
    plot: Option<PathBuf>,
}

fn classifier(name: String) -> Classifier {
    Classifier::ALL
        .into_iter()
        .find(|classifier| classifier.name().eq_ignore_ascii_case(&name))
        .unwrap_or_default()
}

pub fn run(options: &Options) -> Result<()> {
    if let Some(file) = &options.plot {
        protect_inputs(file, options.head.files().chain([&options.input]))?;
        require_ending(file, "svg")?;
    }
    let input = AudioReader::open(&options.input)?;
    let name = input.name().to_owned();
    let drawing = options.plot.as_deref().map(AtomicFile::create).transpose()?;
    let mut localizer = Localizer::new(model(options, &input)?, input.rate, 1.0, 0.5)?;
    let progress = Progress::new("Listening", input.frames);
    let mut report =
        Report { json: options.json, blocks: 0, kept: drawing.is_some().then(Vec::new) };
    progress.follow(input, |packet| {
        for block in localizer.listen(packet) {
            progress.suspend(|| report.add(block))?;
        }
        Ok(())
    })?;
    drop(progress);
    localizer.finish().into_iter().try_for_each(|block| report.add(block))?;
    ensure!(report.blocks > 0, "{} holds less than 10 ms of audio", name.display());
    if options.json {
        writeln!(std::io::stdout(), "\n]}}")?;
    }
    if let (Some(drawing), Some(blocks)) = (drawing, report.kept) {
        drawing.file().write_all(
            plot(&name.file_name().unwrap_or_default().to_string_lossy(), &blocks).as_bytes(),
        )?;
        drawing.commit()?;
    }
    Ok(())
}

fn model(options: &Options, audio: &AudioReader) -> Result<Arc<Model>> {
    let head = &options.head;
    let input = audio.name().display();
    let channels = audio.channels;
    ensure!(!audio.is_ambix, "{input} holds Ambisonics; `earprint render` makes two ears of it");
    let versions = match (channels, &head.sofa, head.profile.is_some() || head.method.is_some()) {
        (2 | 4, Some(file), _) => {
            let sofa = SofaFile::read(file)?;
            let receivers = sofa.responses.microphones();
            ensure!(
                receivers == channels,
                "{input} has {channels} channels and {} has {receivers} receivers; a head needs 2 of each, hearing aids 4",
                file.display()
            );
            ImportedHrtf::versions(sofa)?
        }
        (2, None, true) => vec![head.hrtf()?.responses(48_000.0)],
        (2, None, false) => {
            if options.classifier.is_some() {
                eprintln!(
                    "An unknown head has one classifier, for the lateral angle. --profile or --sofa names the head."
                );
            }
            return Ok(Model::unknown_head());
        }
        (4, None, false) => {
            eprintln!("Assuming hearing aids on a rigid sphere. --sofa gives measured ones.");
            vec![hearing_aid_on_a_sphere()]
        }
        (4, None, true) => bail!(
            "{input} has 4 channels, and a profile describes 2 ears; give the hearing aids' responses with --sofa"
        ),
        _ => bail!(
            "{input} has {channels} channel(s). It needs 2 (left and right ear) or 4 (left front, right front, left rear, right rear)"
        ),
    };
    let progress = Progress::new("Learning this head", Some(1000));
    let mut report = |done: f32| {
        progress.reach((1e3 * done) as u64).map_or(ControlFlow::Break(()), ControlFlow::Continue)
    };
    let model = train_cached(&versions, options.classifier.unwrap_or_default(), &mut report);
    model
        .map_err(|error| head.sofa.iter().fold(error, |error, file| error.in_file(file)))?
        .map(Arc::new)
        .context("interrupted")
}

/// Prints blocks as they come.
struct Report {
    json: bool,
    blocks: usize,
    /// For the plot.
    kept: Option<Vec<(f64, Vec<Source>)>>,
}

impl Report {
    fn add(&mut self, (seconds, estimate): (f64, Estimate)) -> Result<()> {
        let mut out = std::io::stdout().lock();
        let angles = |source: &Source| {
            source.direction.map(|direction| {
                [direction.azimuth(), direction.elevation()].map(|angle| rounded(angle, 1))
            })
        };
        if self.json {
            let sources = estimate.sources.iter().map(|source| {
                let [azimuth, elevation] = [0, 1].map(|index| angles(source).map(|angles| angles[index]));
                json!({"lateral": rounded(source.lateral, 1), "azimuth": azimuth, "elevation": elevation, "strength": rounded(source.strength, 3)})
            });
            let block = json!({"time": seconds, "sources": Vec::from_iter(sources), "verdict": estimate.verdict.name()});
            write!(out, "{}\n{block}", if self.blocks == 0 { "{\"blocks\": [" } else { "," })?;
        } else {
            if self.blocks == 0 {
                writeln!(out, "  time, s  lateral  azimuth  elevation  strength")?;
            }
            let why = estimate.verdict.explanation();
            for source in &estimate.sources {
                let [azimuth, elevation] = angles(source)
                    .map_or(["?".into(), "?".into()], |angles| {
                        angles.map(|angle| format!("{angle:.1}"))
                    });
                let row = format!(
                    "{seconds:9.2} {:8.1} {azimuth:>8} {elevation:>10} {:9.2}  {why}",
                    rounded(source.lateral, 1),
                    source.strength
                );
                writeln!(out, "{}", row.trim_end())?;
            }
            if estimate.sources.is_empty() {
                writeln!(out, "{seconds:9.2}  {why}")?;
            }
        }
        self.blocks += 1;
        self.kept.iter_mut().for_each(|kept| kept.push((seconds, estimate.sources.clone())));
        Ok(())
    }
}
