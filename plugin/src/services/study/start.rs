//! Starts and resumes a test, if the project can play it.

use std::path::Path;

use earprint_core::experiment::{Mode, Session, Setup};
use earprint_core::{Result, refuse};

use crate::instance::Instance;
use crate::project::{Edit, State};

pub fn new(instance: &Instance, listener: String, mode: Mode, folder: &Path) -> Result<Session> {
    let state = instance.project.state();
    if !folder.is_absolute() {
        refuse!("Give the whole path of the folder for the results.");
    }
    if mode != Mode::DirectLanes {
        require_files(&state)?;
    }
    let setup = Setup {
        version: Session::VERSION,
        listener,
        mode,
        plan: state.plan.clone(),
        profile: state.profile.clone(),
        sofa_files: sofa_files(&state),
    };
    Session::create(folder, setup)
}

/// Restores the plan and the listener that the test began with.
pub fn resumed(instance: &Instance, results: &Path) -> Result<Session> {
    let session = Session::open(results)?;
    let Setup { plan, profile, sofa_files: files, .. } = session.setup.clone();
    if files != sofa_files(&instance.project.state()) {
        let [a, b] = files.map(|name| if name.is_empty() { "nothing".into() } else { name });
        refuse!("That test began with {a} in SOFA A and {b} in SOFA B. Set them so under Compare.");
    }
    instance.edit(Edit::Plan(Box::new(plan)));
    instance.edit(Edit::Profile(Box::new(profile)));
    Ok(session)
}

/// Whether the plugin would play this test's trials as they were meant.
pub fn fits(setup: &Setup, state: &State) -> bool {
    setup.plan == state.plan
        && setup.profile == state.profile
        && setup.sofa_files == sofa_files(state)
}

pub fn require_files(state: &State) -> Result<()> {
    for &condition in &state.plan.conditions {
        if state.playing(condition) != condition {
            refuse!(
                "The plan uses {}, which is empty. Load a file under Compare.",
                condition.name()
            );
        }
    }
    Ok(())
}

fn sofa_files(state: &State) -> [String; 2] {
    state.sofa.each_ref().map(|file| file.as_ref().map_or(String::new(), |file| file.name.clone()))
}
