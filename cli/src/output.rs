//! No output destroys an input, a recording, or anything else that the command could not make again.

use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use earprint_core::experiment::{StudyPreset, is_scores_csv};
use earprint_core::files::sofa::read_sofa;
use earprint_core::files::{AudioReader, is_own_wav};
use earprint_core::measure::SweepsFile;
use earprint_core::render::OutputFormat;
use earprint_core::swm::Profile;

/// The first line of a measured correction.
pub const CORRECTION_TITLE: &str = "# Headphones, measured by Earprint";

/// What a subcommand writes.
#[derive(Clone, Copy)]
pub enum Product<'a> {
    Rendering,
    Sweeps,
    HesuviHead,
    SofaHead,
    /// This profile, with a new take in it.
    MeasuredProfile(&'a Profile),
    Correction,
    Scores,
    Plot,
    StudyPreset,
}

impl Product<'_> {
    /// Fails unless `output` is a fit name, and is free or holds an earlier product of this kind.
    pub fn check<'a>(
        self,
        output: &Path,
        inputs: impl IntoIterator<Item = &'a PathBuf>,
    ) -> Result<()> {
        let name = output.display();
        ensure!(
            !inputs.into_iter().any(|input| is_same_file(input, output)),
            "{name} is also an input; choose another name for the output"
        );
        let ending = self.ending();
        ensure!(
            output.extension().is_none_or(|found| found.eq_ignore_ascii_case(ending)),
            "{name} would be a {} file; give it a name that ends in .{ending}",
            ending.to_uppercase()
        );
        let start = start_of(output).with_context(|| format!("cannot write {name}"))?;
        // A WAV or a SOFA file always has a zero near its start. Without one it holds no sound.
        let is_placeholder = matches!(ending, "wav" | "sofa")
            && output.extension().is_some()
            && !start.contains('\0');
        ensure!(
            start.is_empty() || is_placeholder || self.is_earlier_one(output, &start),
            "{name} exists, and {}. Choose another name, or delete it first",
            self.what_would_be_lost()
        );
        Ok(())
    }

    fn ending(self) -> &'static str {
        match self {
            Self::Rendering | Self::Sweeps | Self::HesuviHead => "wav",
            Self::SofaHead => "sofa",
            Self::MeasuredProfile(_) => "toml",
            Self::Correction => "txt",
            Self::Scores => "csv",
            Self::Plot => "svg",
            Self::StudyPreset => "vstpreset",
        }
    }

    fn is_earlier_one(self, file: &Path, start: &str) -> bool {
        match self {
            Self::Rendering => OutputFormat::all().any(|format| is_own_wav(file, format)),
            Self::HesuviHead => is_own_wav(file, 14),
            Self::Sweeps => {
                let is_as_long = |audio: AudioReader| audio.frames.is_some_and(SweepsFile::any_has);
                is_own_wav(file, 2) && AudioReader::open(file).is_ok_and(is_as_long)
            }
            Self::SofaHead => {
                read_sofa(file, |attributes, _| Ok(attributes.text("APIName") == "Earprint"))
                    .unwrap_or(false)
            }
            Self::MeasuredProfile(new) => {
                let typed = |profile| Profile { take: None, prefers_ruler: false, ..profile };
                Profile::load(file).is_ok_and(|old| typed(old) == typed(new.clone()))
            }
            Self::Correction => start.starts_with(CORRECTION_TITLE),
            Self::Scores => is_scores_csv(start),
            Self::Plot => start.starts_with("<svg"),
            Self::StudyPreset => StudyPreset::is_start_of_file(start),
        }
    }

    fn what_would_be_lost(self) -> &'static str {
        match self {
            Self::Rendering => "may be a recording: Earprint did not render it",
            Self::Sweeps => "may be a recording: it is not the sweeps, which --sweeps writes",
            Self::HesuviHead => "may be a recording: it is not a head that Earprint exported",
            Self::SofaHead => "may be a measurement: Earprint did not export it",
            Self::MeasuredProfile(_) => "holds settings that --profile does not give",
            Self::Correction => "is not a correction that this command measured",
            Self::Scores => "is not a table of scores; to score it, name it before --csv",
            Self::Plot => "is not a plot",
            Self::StudyPreset => {
                "may hold settings that a host saved: this command did not write it"
            }
        }
    }
}

fn is_same_file(a: &Path, b: &Path) -> bool {
    let resolved = |path: &Path| path.canonicalize().or_else(|_| std::path::absolute(path)).ok();
    resolved(a) == resolved(b)
}

/// The first kilobyte. It is empty for what is no file, which the writer refuses or creates.
fn start_of(path: &Path) -> std::io::Result<String> {
    let mut bytes = Vec::new();
    if path.is_file() {
        File::open(path)?.take(1000).read_to_end(&mut bytes)?;
    }
    Ok(String::from_utf8_lossy(&bytes).into_owned())
}
