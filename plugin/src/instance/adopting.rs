//! What becomes of a finished measurement. It is never lost: whether or not a project gets saved,
//! it is written to a folder of its own at once.

use std::path::PathBuf;
use std::sync::Weak;

use earprint_core::files::results_folder;
use earprint_core::measure::Outcome;
use earprint_core::{Error, Result, refuse};

use super::Instance;
use crate::project::{Edit, Measured};
use crate::services::measuring::Adopting;

pub fn adopting(instance: Weak<Instance>) -> Adopting {
    Box::new(move |outcome| match instance.upgrade() {
        Some(instance) => instance.adopt(outcome),
        None => refuse!("the plugin has been removed"),
    })
}

impl Instance {
    fn adopt(&self, outcome: &Outcome) -> Result<String> {
        self.edit(Edit::Measured(Measured::new(outcome)));
        let news = match outcome {
            Outcome::Ears { .. } => "Personal now plays your measured ears",
            Outcome::Loudspeakers(_) => "Your room now plays, as monitoring",
            Outcome::Headphones(_) => "Your headphones are now corrected",
        };
        let folder = self.keep(outcome).map_err(|error| {
            error.at(format!("{news}, but no copy could be kept, so save or export it yourself"))
        })?;
        Ok(format!("{news}. A copy is in {}.", folder.display()))
    }

    fn keep(&self, outcome: &Outcome) -> Result<PathBuf> {
        let documents = results_folder().ok_or(Error::new("this system has no folder for it"))?;
        outcome.keep(&self.project.state().profile, &documents.join("measurements"))
    }
}
