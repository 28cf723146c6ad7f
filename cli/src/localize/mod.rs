mod report;

use std::io::Write;
use std::ops::ControlFlow;
use std::path::PathBuf;
use std::sync::{Arc, LazyLock};

use anyhow::{Result, bail, ensure};
use clap::builder::{PossibleValuesParser, TypedValueParser};
use earprint_core::files::{AtomicFile, AudioReader};
use earprint_core::hrtf::sofa::SofaFile;
use earprint_core::hrtf::{HrtfSet, ImportedHrtf, Responses};
use earprint_core::localize::{
    Classifier, Knowledge, KnownHead, Localizer, Model, hearing_aid_on_a_sphere, plot, train_cached,
};

use self::report::SourceReport;
use crate::arguments::{HeadOptions, within};
use crate::output::Product;
use crate::progress::Progress;

#[derive(clap::Args)]
#[command(
    after_help = "With no --profile or --sofa the head is unknown, and only the lateral angle is reported, with front or back where that is clear."
)]
pub struct LocalizeOptions {
    /// Two ears, or four microphones: left front, right front, left rear, right rear; - for standard input
    #[arg(value_name = "IN")]
    input: PathBuf,
    #[command(flatten)]
    head: HeadOptions,
    /// The length of a block, from 0.2 to 10. Blocks overlap by half.
    #[arg(long, value_name = "SECONDS", default_value = "1", value_parser = within(0.2..=10.0))]
    window: f32,
    /// For a hearing aid, or several sources on a known head [default: full-grid]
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

pub fn run(options: &LocalizeOptions) -> Result<()> {
    if let Some(file) = &options.plot {
        Product::Plot.check(file, options.head.files().chain([&options.input]))?;
    }
    let input = AudioReader::open(&options.input)?;
    let name = input.name().to_owned();
    let drawing = options.plot.as_deref().map(AtomicFile::create).transpose()?;
    let knowledge = knowledge(options, &input)?;
    let mut localizer =
        Localizer::new(knowledge, input.rate, options.window, options.window / 2.0)?;
    let progress = Progress::new("Listening", input.frames);
    let mut report =
        SourceReport { is_json: options.json, blocks: 0, kept: drawing.is_some().then(Vec::new) };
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

fn knowledge(options: &LocalizeOptions, audio: &AudioReader) -> Result<Knowledge> {
    let head = &options.head;
    let classifier = options.classifier.unwrap_or_default();
    let input = audio.name().display();
    let channels = audio.channels;
    ensure!(
        audio.labels.field().is_none(),
        "{input} holds Ambisonics; `earprint render` makes two ears of it"
    );
    match (channels, &head.sofa, head.profile.is_some() || head.method.is_some()) {
        (2 | 4, Some(file), _) => {
            let sofa = SofaFile::read(file)?;
            let receivers = sofa.responses.microphones();
            ensure!(
                receivers == channels,
                "{input} has {channels} channels and {} has {receivers} receivers; a head needs 2 of each, hearing aids 4",
                file.display()
            );
            let measured = sofa.responses.clone();
            let learnt = if channels == 4 {
                learn(&[measured], classifier).map(Knowledge::from)
            } else {
                let hrtf = ImportedHrtf::new("", sofa).and_then(|imported| imported.hrtf());
                hrtf.and_then(|hrtf| known_head(hrtf, Some(measured), classifier))
            };
            Ok(learnt.map_err(|error| error.in_file(file))?)
        }
        (2, None, true) => Ok(known_head(head.hrtf()?, None, classifier)?),
        (2, None, false) => {
            if options.classifier.is_some() {
                eprintln!(
                    "An unknown head has one classifier, for the lateral angle. --profile or --sofa names the head."
                );
            }
            Ok(Knowledge::unknown_head())
        }
        (4, None, false) => {
            eprintln!("Assuming hearing aids on a rigid sphere. --sofa gives measured ones.");
            Ok(learn(&[hearing_aid_on_a_sphere()], classifier)?.into())
        }
        (4, None, true) => bail!(
            "{input} has 4 channels, and a profile describes 2 ears; give the hearing aids' responses with --sofa"
        ),
        _ => bail!(
            "{input} has {channels} channel(s). It needs 2 (left and right ear) or 4 (left front, right front, left rear, right rear)"
        ),
    }
}

/// The mixtures take seconds, so they and the responses that they are fitted to are made only once a
/// block needs them.
fn known_head(
    hrtf: HrtfSet,
    measured: Option<Responses>,
    classifier: Classifier,
) -> earprint_core::Result<Knowledge> {
    let (hrtf, measured) = (Arc::new(hrtf), measured.map(Arc::new));
    let (played, as_measured) = (hrtf.clone(), measured.clone());
    let mixtures = LazyLock::new(move || {
        let mut versions = Vec::from_iter(as_measured.map(Arc::unwrap_or_clone));
        versions.push(played.responses(48_000.0));
        // The templates refuse the same heads, so this does not fail.
        learn(&versions, classifier).ok()
    });
    let head = KnownHead::new(&hrtf, measured.as_deref(), move || mixtures.clone())?;
    Ok(Knowledge::known_head(Arc::new(head)))
}

fn learn(versions: &[Responses], classifier: Classifier) -> earprint_core::Result<Arc<Model>> {
    let progress = Progress::new("Learning this head", Some(1000));
    let mut report = |done: f32| {
        progress.reach((1e3 * done) as u64);
        ControlFlow::Continue(())
    };
    let model = train_cached(versions, classifier, &mut report)?;
    Ok(Arc::new(model.expect("nothing cancels it")))
}
