//! A headphone correction, from impulse responses or from a recording of the sweeps.

use std::io::Write;
use std::path::{Path, PathBuf};

use anyhow::{Result, anyhow, ensure};
use earprint_core::files::{Correction, write_atomically};
use earprint_core::measure::headphones::{
    FitCheck, HeadphoneFit, LEAST_SEATINGS, Seating, SeatingFault, Target,
};

use super::MeasureOptions;
use crate::output::{CORRECTION_TITLE, Product};

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
pub enum TargetName {
    /// For Earprint's heads
    Diffuse,
    /// Only for a room that was measured with the same microphones
    Flat,
}

pub fn run(options: &MeasureOptions, output: &Path) -> Result<()> {
    let target = options.target.unwrap_or(TargetName::Diffuse);
    ensure!(
        options.trend.is_none() || target == TargetName::Diffuse,
        "--trend cannot go with --target flat, which needs the microphones' own colour to cancel"
    );
    let (trend, included) = options.trend.as_deref().map(Correction::load).transpose()?.unzip();
    let inputs = || options.inputs().chain(included.iter().flatten());
    Product::Correction.check(output, inputs())?;
    if let Some(plot) = &options.plot {
        Product::Plot.check(plot, inputs().chain(&options.output))?;
    }

    let target = match (target, &trend) {
        (TargetName::Flat, _) => Target::Flat,
        (TargetName::Diffuse, None) => Target::Diffuse,
        (TargetName::Diffuse, Some(published)) => Target::DiffuseWithTrend(published),
    };
    let (fit, check) = match &options.headphone_recording {
        Some(file) => HeadphoneFit::checked(&Seating::read_all(file, options.channels)?, target)
            .map_err(|fault| anyhow!("{}: {fault}. Nothing was written.", file.display()))?,
        None => fit_responses(&options.headphone_responses, options.channels, target)?,
    };

    if let Some(plot) = &options.plot {
        let unchecked = || anyhow!("--plot needs one more seating, to check the others with");
        write_atomically(plot, check.as_ref().ok_or_else(unchecked)?.svg())?;
    }
    write_atomically(output, format!("{CORRECTION_TITLE}\n{}", String::from(fit.correction)))?;
    let verdict = check.map_or_else(
        || "No seating was left over to check the correction with.".to_owned(),
        |check| check.to_string(),
    );
    Ok(writeln!(std::io::stdout(), "{verdict}")?)
}

/// Every file goes into the correction. The check is of the last one, by a correction without it.
fn fit_responses(
    files: &[PathBuf],
    channels: [usize; 2],
    target: Target,
) -> Result<(HeadphoneFit, Option<FitCheck>)> {
    let mut seatings = Vec::new();
    for file in files {
        let seating = Seating::read_responses(file, channels)?;
        ensure!(
            !seatings.contains(&seating),
            "{} holds the same response as an earlier file; give each seating once",
            file.display()
        );
        seatings.push(seating);
    }
    let explain = |fault: SeatingFault| {
        let place = fault.seating.map(|index| format!("{}: ", files[index].display()));
        anyhow!("{}{}. Nothing was written.", place.unwrap_or_default(), fault.cause)
    };
    let fit = HeadphoneFit::new(&seatings, target).map_err(explain)?;
    let check = match seatings.split_last() {
        Some((last, others)) if others.len() >= LEAST_SEATINGS => {
            HeadphoneFit::new(others, target).ok().map(|fit| fit.check(last))
        }
        _ => None,
    };
    Ok((fit, check))
}
