//! The project's chores: `cargo xtask --help`.

mod app;
mod bundle;
mod compile;
mod demo;
mod dist;
mod files;
mod install;
mod licences;
mod linux;
mod macos;
mod platform;
mod windows;

use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use anyhow::{Context, Result, ensure};
use clap::Parser;

use crate::platform::Platform;

const VERSION: &str = env!("CARGO_PKG_VERSION");

#[derive(Parser)]
#[command(bin_name = "cargo xtask", about)]
enum Task {
    /// Bundle the plugins, and play a sound round the head through them into demo.wav
    Demo,
    /// Build the VST3, the CLAP and the command
    Bundle,
    /// Put the plugins in this user's plugin folders
    Install {
        /// Use the folders that all users share, the only ones that some DAWs look in. It
        /// needs an administrator's rights.
        #[arg(long)]
        system: bool,
    },
    /// Run the editor as a program of its own, with no DAW
    App {
        /// An audio file to loop, and the options --input-device and --output-device
        #[arg(trailing_var_arg = true, allow_hyphen_values = true)]
        arguments: Vec<String>,
    },
    /// Make an archive of the plugins, the app, the command, the manual and the licences, and on
    /// Windows an installer
    Dist,
    /// Do as `dist` does, with files that have been built already, perhaps for another system
    Pack {
        /// What they were built for, such as x86_64-pc-windows-gnu
        #[arg(long)]
        target: String,
        /// Where cargo put the plugin's library, the app and the command. The results go there too.
        folder: PathBuf,
    },
    /// Fit the embedded models, and write them to assets/
    #[command(disable_help_flag = true)]
    Train(LabArguments),
    /// Score the methods on heads and talkers that they were not fitted to
    #[command(disable_help_flag = true)]
    Evaluate(LabArguments),
}

// They go to the `lab` crate as they are, even `--help`.
#[derive(clap::Args)]
struct LabArguments {
    #[arg(trailing_var_arg = true, allow_hyphen_values = true)]
    arguments: Vec<String>,
}

fn main() -> Result<()> {
    match Task::parse() {
        Task::Demo => demo::run(),
        Task::Bundle => bundle::run(&Platform::for_users()?).map(drop),
        Task::Install { system } => install::run(system),
        Task::App { arguments } => app::run(&arguments),
        Task::Dist => dist::run(),
        Task::Pack { target, folder } => dist::run_on_built(&target, &folder),
        Task::Train(lab) => run_lab("train", &lab),
        Task::Evaluate(lab) => run_lab("evaluate", &lab),
    }
}

fn run_lab(work: &str, lab: &LabArguments) -> Result<()> {
    let run = ["run", "--release", "--bin", "earprint-lab", "--", work];
    succeed(cargo().args(run).args(&lab.arguments))
}

fn workspace() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).parent().expect("xtask lies in the workspace")
}

/// This program is target/release/xtask, wherever cargo has been told to keep that.
fn target_folder() -> Result<PathBuf> {
    let program = std::env::current_exe()?;
    Ok(program.ancestors().nth(2).context("cannot find the target folder")?.to_owned())
}

fn cargo() -> Command {
    Command::new(std::env::var_os("CARGO").unwrap_or("cargo".into()))
}

fn succeed(command: &mut Command) -> Result<()> {
    printed_by(command.stdin(Stdio::inherit()).stdout(Stdio::inherit())).map(drop)
}

fn printed_by(command: &mut Command) -> Result<String> {
    let program = Path::new(command.get_program()).file_name().unwrap_or_default();
    let program = program.display().to_string();
    let output = command.stderr(Stdio::inherit()).output();
    let output = output.with_context(|| format!("cannot run {program}"))?;
    ensure!(output.status.success(), "{program} failed");
    Ok(String::from_utf8(output.stdout)?.trim().to_owned())
}
