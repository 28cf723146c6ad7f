//! What the Test tab's buttons do with a file, once it has been chosen.

use std::path::Path;
use std::sync::Arc;

use earprint_core::Result;
use earprint_core::experiment::{Plan, automation_csv, key_csv, load_results};
use earprint_core::files::write_atomically;

use super::require_files;
use crate::project::Edit;
use crate::services::dialog::FileJob;
use crate::services::files::file_name;

pub fn load_plan() -> FileJob {
    FileJob::open("Load a plan", &["toml"], |instance, path| {
        instance.edit(Edit::Plan(Box::new(Plan::load(path)?)));
        Ok(format!("Loaded {}.", file_name(path)))
    })
}

pub fn save_plan() -> FileJob {
    FileJob::save("Save the plan", "plan.toml", |instance, path| {
        write(path, instance.project.state().plan.to_toml())
    })
}

pub fn export_key() -> FileJob {
    FileJob::save("Export the key", "key.csv", |instance, path| {
        let state = instance.project.state();
        require_files(&state)?;
        write(path, key_csv(&state.plan))
    })
}

pub fn export_automation() -> FileJob {
    FileJob::save("Export the automation", "automation.csv", |instance, path| {
        write(path, automation_csv(&instance.project.state().plan))
    })
}

/// Pools them with any that are open.
pub fn open_results() -> FileJob {
    FileJob::open("Open results", &["csv"], |instance, path| {
        let answers = load_results(path)?;
        let notice = format!("{} holds {} answers.", file_name(path), answers.len());
        Arc::make_mut(&mut instance.study.0.lock().results).add(path.to_owned(), answers);
        Ok(notice)
    })
}

fn write(path: &Path, text: String) -> Result<String> {
    write_atomically(path, text)?;
    Ok(format!("Saved {}.", path.display()))
}
