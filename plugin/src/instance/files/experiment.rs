//! What the Test tab's buttons do with a file, once it has been chosen.

use std::path::Path;

use earprint_core::brir::{EXTENSIONS, StoredRoom};
use earprint_core::experiment::{
    Attachment, Columns, HeadSource, NamedHead, Plan, SofaSource, Stimulus, TrialRoom,
    automation_csv, key_csv, scores_csv,
};
use earprint_core::files::write_atomically;
use earprint_core::swm::Method;
use earprint_core::{Result, refuse};

use super::{FileJob, file_name};
use crate::instance::Instance;
use crate::project::Edit;
use crate::services::experiment::require_heads;

pub fn load_plan() -> FileJob {
    FileJob::open("Load a plan", &["toml"], |instance, path| {
        instance.edit(Edit::Plan(Box::new(Plan::load(path)?)));
        Ok(format!("Loaded {}.", file_name(path)))
    })
}

pub fn save_plan() -> FileJob {
    FileJob::save("Save the plan", "plan.toml", |instance, path| {
        instance.project.state().plan.save(path)?;
        Ok(format!("Saved {}.", path.display()))
    })
}

pub fn add_sofa() -> FileJob {
    FileJob::open("Add a SOFA file as a condition", &["sofa"], |instance, path| {
        add_to_plan(instance, path, |plan, path| {
            let source =
                HeadSource::Sofa { file: SofaSource::File(path.into()), is_equalised: true };
            plan.add_condition(NamedHead::of_file(path, source));
        })
    })
}

pub fn add_profile() -> FileJob {
    FileJob::open("Add a profile as a condition", &["toml"], |instance, path| {
        add_to_plan(instance, path, |plan, path| {
            let source = HeadSource::synthesised(Method::Personal, Some(path.into()));
            plan.add_condition(NamedHead::of_file(path, source));
        })
    })
}

pub fn add_stimulus() -> FileJob {
    let endings = &["wav", "flac", "aiff", "aif", "caf", "ogg", "mp3", "m4a"];
    FileJob::open("Add an audio file as a stimulus", endings, |instance, path| {
        add_to_plan(instance, path, |plan, path| plan.stimuli.push(Stimulus::File(path.into())))
    })
}

/// For the condition with this index.
pub fn load_room(condition: usize) -> FileJob {
    FileJob::open("Load a measured room for a condition", &EXTENSIONS, move |instance, path| {
        let room = Attachment::Room(StoredRoom::load(path)?);
        let name = path.to_string_lossy().into_owned();
        let mut plan = instance.project.state().plan.clone();
        let Some(condition) = plan.conditions.get_mut(condition) else {
            refuse!("That condition has been removed.");
        };
        condition.room = Some(TrialRoom::Measured { path: name.clone(), has_own_ears: false });
        plan.files.insert(name, room);
        plan.prune();
        instance.edit(Edit::Plan(Box::new(plan)));
        Ok(format!("Added {}. The project keeps a copy of it.", file_name(path)))
    })
}

fn add_to_plan(instance: &Instance, path: &Path, add: impl Fn(&mut Plan, &str)) -> Result<String> {
    let name = path.to_string_lossy();
    // Reading can take seconds, so it is done apart from the plan that the user may go on editing.
    let mut alone = Plan { conditions: Vec::new(), stimuli: Vec::new(), ..Plan::default() };
    add(&mut alone, &name);
    alone.attach(&Default::default())?;

    let mut plan = instance.project.state().plan.clone();
    add(&mut plan, &name);
    plan.check()?;
    plan.attach(&alone.files)?;
    instance.edit(Edit::Plan(Box::new(plan)));
    Ok(format!("Added {}. The project keeps a copy of it.", file_name(path)))
}

pub fn export_key() -> FileJob {
    FileJob::save("Export the key", "key.csv", |instance, path| {
        let state = instance.project.state();
        require_heads(&state)?;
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
        let file = Columns::default().load(path)?;
        let notice = format!("{} holds {} answers.", file_name(path), file.count());
        instance.experiment.add_results(file)?;
        Ok(notice)
    })
}

pub fn export_scores() -> FileJob {
    FileJob::save("Export the scores", "scores.csv", |instance, path| {
        let results = instance.experiment.results();
        write(path, scores_csv(&results.scores, results.scoring.factor))
    })
}

fn write(path: &Path, text: String) -> Result<String> {
    write_atomically(path, text)?;
    Ok(format!("Saved {}.", path.display()))
}
