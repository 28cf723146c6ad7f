//! The `earprint` command: arguments and files. The work is done in `earprint-core`.

mod arguments;
mod experiment;
mod localize;
mod measure;
mod output;
mod progress;
mod render;
mod signals;
mod synthesize;

use std::io::ErrorKind;
use std::process::ExitCode;

use clap::Parser;

#[derive(Parser)]
#[command(name = "earprint", version, about = env!("CARGO_PKG_DESCRIPTION"), after_help = "Angles are in degrees: azimuth is positive to the left, elevation positive up.")]
enum CommandLine {
    /// Export an HRTF, from a profile or a sparse SOFA file, or a measured room, as SOFA or for HeSuVi
    Synthesize(synthesize::SynthesizeOptions),
    /// Measure your own ears, with a phone and a microphone in each ear
    Measure(measure::MeasureOptions),
    /// Render an audio file for headphones
    Render(Box<render::RenderOptions>),
    /// Find the directions of the sounds in a binaural recording
    Localize(localize::LocalizeOptions),
    /// Prepare and score listening tests
    #[command(subcommand)]
    Experiment(experiment::ExperimentStep),
}

fn main() -> ExitCode {
    signals::watch();
    let result = match CommandLine::parse() {
        CommandLine::Synthesize(options) => synthesize::run(&options),
        CommandLine::Measure(options) => measure::run(&options),
        CommandLine::Render(options) => render::run(&options),
        CommandLine::Localize(options) => localize::run(&options),
        CommandLine::Experiment(command) => experiment::run(&command),
    };
    match result {
        Ok(()) => ExitCode::SUCCESS,
        // Whoever was reading, such as `head`, has seen enough.
        Err(error)
            if error
                .downcast_ref::<std::io::Error>()
                .is_some_and(|error| error.kind() == ErrorKind::BrokenPipe) =>
        {
            ExitCode::SUCCESS
        }
        Err(error) => {
            eprintln!("earprint: {error:#}");
            ExitCode::FAILURE
        }
    }
}
