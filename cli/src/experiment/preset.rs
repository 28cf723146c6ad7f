//! `earprint experiment preset`: a plan and a listener, as a file for any VST3 host.

use std::path::PathBuf;
use std::sync::Arc;

use anyhow::Result;
use earprint_core::experiment::{Loaded, Plan, StudyPreset};
use earprint_core::files::write_atomically;
use earprint_core::swm::Profile;

use super::Participant;
use crate::arguments::import_sofa;
use crate::output::Product;

#[derive(clap::Args)]
pub struct PresetOptions {
    #[arg(value_name = "PLAN.toml")]
    plan: PathBuf,
    /// The file to write
    #[arg(short, long, value_name = "OUT.vstpreset")]
    output: PathBuf,
    /// The listener, as TOML [default: whoever the plugin has loaded]
    #[arg(long, value_name = "FILE")]
    profile: Option<PathBuf>,
    #[command(flatten)]
    participant: Participant,
    /// The listener's file for SOFA A [default: whichever the plugin has loaded]
    #[arg(long, value_name = "FILE")]
    sofa_a: Option<PathBuf>,
    /// The same for SOFA B
    #[arg(long, value_name = "FILE")]
    sofa_b: Option<PathBuf>,
}

pub fn run(options: &PresetOptions) -> Result<()> {
    let files = [&options.profile, &options.sofa_a, &options.sofa_b].into_iter().flatten();
    Product::StudyPreset.check(&options.output, files.chain([&options.plan]))?;
    let import = |file: &Option<PathBuf>| file.as_deref().map(import_sofa).transpose();
    let preset = StudyPreset {
        plan: options.participant.in_plan(Plan::load(&options.plan)?),
        profile: options.profile.as_deref().map(Profile::load).transpose()?,
        sofa: [import(&options.sofa_a)?.map(Arc::new), import(&options.sofa_b)?.map(Arc::new)],
    };

    let profile = preset.profile.clone().unwrap_or_default();
    let loaded = Loaded { profile: &profile, slots: &preset.sofa };
    for condition in &preset.plan.conditions {
        if let Err(error) = condition.head.recipe(&preset.plan.files, loaded) {
            let name = condition.name();
            eprintln!("The preset alone leaves the trials of {name} silent: {error}");
        }
    }
    for sentence in preset.plan.unmeasured_targets(loaded)? {
        eprintln!("{sentence}");
    }
    Ok(write_atomically(&options.output, preset.to_file())?)
}
