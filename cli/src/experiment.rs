mod report;
mod score;

use std::io::Write;
use std::path::PathBuf;

use anyhow::Result;
use earprint_core::experiment::{Plan, automation_csv, key_csv};

#[derive(clap::Subcommand)]
pub enum Command {
    /// Score each listener and the group, and compare the conditions
    Score(score::Options),
    /// Print, as CSV, what each value of the Trial parameter presents
    Key {
        /// [default: the quick preset]
        #[arg(value_name = "PLAN.toml")]
        plan: Option<PathBuf>,
    },
    /// Print, as CSV, the points of a Trial lane that runs a plan
    Automation {
        /// [default: the quick preset]
        #[arg(value_name = "PLAN.toml")]
        plan: Option<PathBuf>,
    },
}

pub fn run(command: &Command) -> Result<()> {
    let load = |plan: &Option<PathBuf>| {
        plan.as_deref().map(Plan::load).transpose().map(Option::unwrap_or_default)
    };
    let text = match command {
        Command::Key { plan } => key_csv(&load(plan)?),
        Command::Automation { plan } => automation_csv(&load(plan)?),
        Command::Score(options) => score::run(options)?,
    };
    Ok(std::io::stdout().write_all(text.as_bytes())?)
}
