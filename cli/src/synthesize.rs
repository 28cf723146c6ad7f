use std::path::PathBuf;

use anyhow::Result;
use earprint_core::hrtf::sofa;
use earprint_core::swm::CREDIT;

use crate::arguments::{MethodName, load_profile, protect_inputs, require_ending};

#[derive(clap::Args)]
pub struct Options {
    /// The listener's measurements, as TOML [default: the average head]
    profile: Option<PathBuf>,
    /// The SOFA file to write
    #[arg(short, long, value_name = "OUT.sofa")]
    output: PathBuf,
    /// How the HRTF is made from the measurements
    #[arg(long, default_value = "swm", ignore_case = true)]
    method: MethodName,
    /// The sample rate
    #[arg(long, value_name = "HZ", default_value_t = 48_000)]
    rate: u32,
}

pub fn run(options: &Options) -> Result<()> {
    protect_inputs(&options.output, &options.profile)?;
    require_ending(&options.output, "sofa")?;
    let hrtf = options.method.synthesize(&load_profile(options.profile.as_deref())?);
    Ok(sofa::export(&options.output, &hrtf, options.rate, "Earprint HRTF", CREDIT)?)
}
