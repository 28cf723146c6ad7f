use std::path::PathBuf;

use anyhow::{Result, ensure};
use earprint_core::brir;
use earprint_core::hrtf::{hesuvi, sofa};
use earprint_core::swm::CREDIT;

use crate::arguments::{MethodName, import_sofa, load_profile, read_room};
use crate::output::Product;

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum HeadFormat {
    /// SimpleFreeFieldHRIR with every direction, or for a room SingleRoomSRIR
    Sofa,
    /// A 14-channel WAV file with the loudspeakers of 7.1, for HeSuVi and PipeWire
    Hesuvi,
}

#[derive(clap::Args)]
pub struct SynthesizeOptions {
    /// The listener's measurements, as TOML [default: the average head]
    profile: Option<PathBuf>,
    /// Export this HRTF instead, with whatever it lacks filled in
    #[arg(long, value_name = "FILE", conflicts_with_all = ["profile", "method"])]
    sofa: Option<PathBuf>,
    /// Export this measured room instead
    #[arg(long, value_name = "FILE", conflicts_with_all = ["profile", "method", "sofa"])]
    brir: Option<PathBuf>,
    /// The file to write
    #[arg(short, long, value_name = "OUT.sofa")]
    output: PathBuf,
    /// What kind of file to write
    #[arg(long, default_value = "sofa", ignore_case = true)]
    format: HeadFormat,
    /// How the HRTF is made from the measurements
    #[arg(long, default_value = "swm", ignore_case = true)]
    method: MethodName,
    /// The sample rate [default: 48000]
    #[arg(long, value_name = "HZ")]
    rate: Option<u32>,
}

pub fn run(options: &SynthesizeOptions) -> Result<()> {
    let output = &options.output;
    let is_wav = output.extension().is_some_and(|ending| ending.eq_ignore_ascii_case("wav"));
    ensure!(
        !is_wav || options.format == HeadFormat::Hesuvi,
        "{} would be a SOFA file; give it a name that ends in .sofa, or add --format hesuvi",
        output.display()
    );
    let product = match options.format {
        HeadFormat::Sofa => Product::SofaHead,
        HeadFormat::Hesuvi => Product::HesuviHead,
    };
    product.check(output, options.profile.iter().chain(&options.sofa).chain(&options.brir))?;
    let rate = options.rate.unwrap_or(48_000);

    if let Some(file) = &options.brir {
        if options.format == HeadFormat::Hesuvi {
            return Ok(brir::export::hesuvi(output, &read_room(file)?, rate)?);
        }
        ensure!(options.rate.is_none(), "as SOFA a room keeps its own rate; leave out --rate");
        return Ok(brir::export::sofa(output, &read_room(file)?, "Measured room")?);
    }

    let (hrtf, credit) = match &options.sofa {
        Some(file) => {
            let imported = import_sofa(file)?;
            (imported.hrtf()?, imported.credit)
        }
        None => {
            let profile = load_profile(options.profile.as_deref())?;
            (options.method.synthesize(&profile), CREDIT.to_owned())
        }
    };
    match options.format {
        HeadFormat::Sofa => sofa::export(output, &hrtf, rate, "Earprint HRTF", &credit)?,
        HeadFormat::Hesuvi => hesuvi::export(output, &hrtf, rate)?,
    }
    Ok(())
}
