//! The files that a plan names. A plan file holds their paths, and a project their contents too.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::{
    Condition, HeadSource, Plan, RecordedSound, SofaSource, Stimulus, TrialRoom, file_stem,
};
use crate::brir::StoredRoom;
use crate::experiment::name::require_all_letters;
use crate::files::{read_text, write_atomically};
use crate::hrtf::ImportedHrtf;
use crate::swm::Profile;
use crate::{Error, Result, refuse};

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Attachment {
    Profile(Arc<Profile>),
    Sofa(Arc<ImportedHrtf>),
    Sound(Arc<RecordedSound>),
    Room(StoredRoom),
}

/// An editor compares plans in every frame, and these can hold megabytes.
impl PartialEq for Attachment {
    fn eq(&self, other: &Self) -> bool {
        fn same<T: PartialEq>(one: &Arc<T>, other: &Arc<T>) -> bool {
            Arc::ptr_eq(one, other) || one == other
        }
        match (self, other) {
            (Self::Profile(one), Self::Profile(other)) => same(one, other),
            (Self::Sofa(one), Self::Sofa(other)) => same(one, other),
            (Self::Sound(one), Self::Sound(other)) => same(one, other),
            (Self::Room(one), Self::Room(other)) => one == other,
            _ => false,
        }
    }
}

/// By their paths.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Attachments(BTreeMap<String, Attachment>);

impl Attachments {
    pub fn insert(&mut self, path: String, attachment: Attachment) {
        self.0.insert(path, attachment);
    }

    pub(super) fn profile(&self, path: &str) -> Result<&Profile> {
        match self.0.get(path) {
            Some(Attachment::Profile(profile)) => Ok(profile),
            _ => refuse!("{path} is not loaded as a profile"),
        }
    }

    pub(super) fn sofa(&self, path: &str) -> Result<&Arc<ImportedHrtf>> {
        match self.0.get(path) {
            Some(Attachment::Sofa(file)) => Ok(file),
            _ => refuse!("{path} is not loaded as a SOFA file"),
        }
    }

    pub(in crate::experiment) fn room(&self, path: &str) -> Result<&StoredRoom> {
        match self.0.get(path) {
            Some(Attachment::Room(room)) => Ok(room),
            _ => refuse!("{path} is not loaded as a room"),
        }
    }

    pub fn sound(&self, path: &str) -> Result<&RecordedSound> {
        match self.0.get(path) {
            Some(Attachment::Sound(recording)) => Ok(recording),
            _ => refuse!("{path} is not loaded as a sound"),
        }
    }
}

type Reader = fn(&Path) -> Result<Attachment>;

impl Plan {
    /// With the files that it names, whose paths count from its own folder.
    pub fn load(path: &Path) -> Result<Self> {
        let mut plan = read_text(path, 1, |text| {
            let plan = Self::parse(text)?;
            plan.require_all_letters(text).map(|()| plan)
        })?;
        let folder = folder_of(path)?;
        for named in plan.paths_mut() {
            // A plan from Windows should open elsewhere, and Windows reads either slash.
            let whole = folder.join(named.replace('\\', "/"));
            *named = whole.components().collect::<PathBuf>().to_string_lossy().into_owned();
        }
        plan.attach(&Attachments::default()).map_err(|error| error.in_file(path))?;
        Ok(plan)
    }

    /// Only a file is checked, since a project must open with whatever names it stored.
    fn require_all_letters(&self, text: &str) -> Result<()> {
        let line_of = |part: &str| 1 + text.lines().position(|it| it.contains(part)).unwrap_or(0);
        let conditions = self.conditions.iter().map(Condition::name);
        let ratings = self.task.ratings.iter().map(|scale| &*scale.name);
        for name in conditions.chain(ratings).chain(self.stimuli.iter().map(Stimulus::name)) {
            require_all_letters(name)
                .map_err(|error| error.at(format!("line {}", line_of(name))))?;
        }
        let questions =
            self.task.ratings.iter().flat_map(|it| it.labels.iter().chain([&it.question]));
        let mut lines = questions.map(String::as_str).chain(self.task.instructions.lines());
        if let Some(shown) = lines.find(|shown| shown.contains(char::REPLACEMENT_CHARACTER)) {
            refuse!("line {}: its text has lost letters; save the plan as UTF-8", line_of(shown));
        }
        Ok(())
    }

    /// Files in the plan's folder or below it are named from there, so that the folder can move.
    pub fn save(&self, path: &Path) -> Result<()> {
        let folder = folder_of(path)?;
        let mut plan = self.clone();
        for named in plan.paths_mut() {
            if let Ok(rest) = Path::new(named).strip_prefix(&folder) {
                *named = rest.to_string_lossy().replace('\\', "/");
            }
        }
        write_atomically(path, plan.to_toml())
    }

    /// Leaves it with exactly the files that it names: its own, else `known` ones, else from disk.
    pub fn attach(&mut self, known: &Attachments) -> Result<()> {
        let mut files = Attachments::default();
        for (path, read) in self.needs() {
            let found = [&files, &self.files, known].iter().find_map(|files| files.0.get(path));
            let attachment = found.cloned().map_or_else(|| read(Path::new(path)), Ok)?;
            files.insert(path.to_owned(), attachment);
        }
        self.files = files;
        Ok(())
    }

    /// Lets go of the files that it no longer names.
    pub fn prune(&mut self) {
        let needed: Vec<_> = self.needs().iter().map(|(path, _)| path.to_string()).collect();
        self.files.0.retain(|path, _| needed.contains(path));
    }

    pub fn without_files(&self) -> Self {
        Self { files: Attachments::default(), ..self.clone() }
    }

    /// What all the tests of one experiment have in common.
    pub(in crate::experiment) fn design(&self) -> Self {
        let mut design = Self { participant: 0, ..self.without_files() };
        for path in design.paths_mut() {
            *path = file_stem(path).to_owned();
        }
        design
    }

    fn needs(&self) -> Vec<(&str, Reader)> {
        let mut needs = Vec::<(&str, Reader)>::new();
        for condition in &self.conditions {
            match &condition.head.source {
                HeadSource::Synthesised { profile: Some(path), .. } => {
                    needs.push((path, |path| Ok(Attachment::Profile(Profile::load(path)?.into()))));
                }
                HeadSource::Sofa { file: SofaSource::File(path), .. } => {
                    needs.push((path, |path| {
                        Ok(Attachment::Sofa(ImportedHrtf::load(path)?.into()))
                    }));
                }
                _ => {}
            }
            if let Some(TrialRoom::Measured { path, .. }) = &condition.room {
                needs.push((path, |path| StoredRoom::load(path).map(Attachment::Room)));
            }
        }
        for stimulus in &self.stimuli {
            if let Stimulus::File(path) = stimulus {
                needs.push((path, |path| Ok(Attachment::Sound(RecordedSound::load(path)?.into()))));
            }
        }
        needs
    }

    fn paths_mut(&mut self) -> impl Iterator<Item = &mut String> {
        let sounds = self.stimuli.iter_mut().filter_map(|stimulus| match stimulus {
            Stimulus::File(path) => Some(path),
            _ => None,
        });
        self.conditions.iter_mut().flat_map(Condition::paths_mut).chain(sounds)
    }
}

fn folder_of(file: &Path) -> Result<PathBuf> {
    let mut folder = std::path::absolute(file)?;
    folder.pop();
    Ok(folder)
}

/// A plan in a project or in a test's record.
#[derive(Serialize, Deserialize)]
#[serde(untagged)]
pub(super) enum StoredPlan {
    Text(String),
    WithFiles { text: String, files: Attachments },
}

impl TryFrom<StoredPlan> for Plan {
    type Error = Error;

    fn try_from(stored: StoredPlan) -> Result<Self> {
        match stored {
            StoredPlan::Text(text) => Self::parse(&text),
            StoredPlan::WithFiles { text, files } => Ok(Self { files, ..Self::parse(&text)? }),
        }
    }
}

impl From<Plan> for StoredPlan {
    fn from(plan: Plan) -> Self {
        let text = plan.to_toml();
        if plan.files.0.is_empty() {
            Self::Text(text)
        } else {
            Self::WithFiles { text, files: plan.files }
        }
    }
}

#[cfg(test)]
mod tests {
    use std::fs;

    use super::*;

    #[test]
    fn a_plan_s_names_are_whole_and_look_different() {
        let file = tempfile::NamedTempFile::new().unwrap();
        let load = |names: [&[u8]; 2]| {
            let sections = names.map(|name| [b"[[condition]]\nemphasis = 0\nname = ", name, b"\n"]);
            fs::write(&file, sections.as_flattened().concat()).unwrap();
            Plan::load(file.path()).map_err(|error| error.to_string())
        };
        assert!(load([b"A", b"M\xfcller"]).unwrap_err().contains("line 6: the name"));
        assert!(load([b"My ears", "My\u{a0}ears".as_bytes()]).unwrap_err().contains("twice"));
        assert!(
            load([b"A", b"B\ninstructions = H\xf6r"]).unwrap_err().contains("line 7: its text")
        );
        let plan = load([b"A # f\xfcr alle", "My\u{a0}ears".as_bytes()]).unwrap();
        assert!(crate::experiment::key_csv(&plan).contains(",My ears,"));
    }

    #[test]
    fn an_experiment_s_folder_can_move() {
        let root = tempfile::tempdir().unwrap();
        let [before, after] = ["before", "after"].map(|name| root.path().join(name));
        fs::create_dir_all(before.join("heads")).unwrap();
        fs::write(before.join("heads/other.toml"), "head_width = 14").unwrap();
        fs::write(before.join("typed.toml"), "[[condition]]\nprofile = '.\\heads\\other.toml'")
            .unwrap();
        Plan::load(&before.join("typed.toml")).unwrap().save(&before.join("saved.toml")).unwrap();
        fs::rename(&before, &after).unwrap();
        let plan = Plan::load(&after.join("saved.toml")).unwrap();
        assert_eq!((plan.conditions[0].name(), plan.files.0.len()), ("other", 1));

        fs::remove_file(after.join("heads/other.toml")).unwrap();
        let error = Plan::load(&after.join("saved.toml")).unwrap_err().to_string();
        assert!(error.contains("saved.toml") && error.contains("other.toml"), "{error}");
    }
}
