//! Earprint without a DAW: `earprint-app [AUDIO_FILE] [OPTIONS]`. The file plays in a loop.

use std::process::ExitCode;

use earprint_plugin::{Earprint, loop_on_opening, start_muted};
use nice_plug::prelude::nice_export_standalone_with_args;

fn main() -> ExitCode {
    // The framework's own handler would stop the sound and leave the window open.
    ctrlc::set_handler(|| std::process::exit(130)).ok();
    let mut arguments: Vec<_> = std::env::args().collect();
    if arguments.get(1).is_some_and(|first| !first.starts_with('-')) {
        loop_on_opening(arguments.remove(1).into());
    }
    // Microphones and a loudspeaker would howl.
    let inputs = ["--input-device", "--connect-jack-inputs"];
    if arguments.iter().any(|argument| inputs.iter().any(|input| argument.starts_with(input))) {
        start_muted();
    }
    if nice_export_standalone_with_args::<Earprint, _>(arguments) {
        ExitCode::SUCCESS
    } else {
        ExitCode::FAILURE
    }
}
