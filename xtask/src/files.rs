use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

/// The files in a folder and below it, by their paths within it.
pub fn within(folder: &Path) -> Result<Vec<PathBuf>> {
    let (mut found, mut open) = (Vec::new(), vec![folder.to_owned()]);
    while let Some(path) = open.pop() {
        if path.is_dir() {
            open.extend(std::fs::read_dir(&path)?.flatten().map(|entry| entry.path()));
        } else {
            found.push(path.strip_prefix(folder)?.to_owned());
        }
    }
    found.sort();
    Ok(found)
}

/// Copies a file or a folder, and makes the folders on the way to it.
pub fn copy(from: &Path, to: &Path) -> Result<()> {
    if from.is_dir() {
        return within(from)?.iter().try_for_each(|name| copy(&from.join(name), &to.join(name)));
    }
    // A new file under the old name, since writing into a loaded library crashes its host.
    let draft = tempfile::NamedTempFile::new_in(make_parent(to)?)?.into_temp_path();
    std::fs::copy(from, &draft).with_context(|| format!("cannot copy {}", from.display()))?;
    Ok(draft.persist(to)?)
}

pub fn make_parent(path: &Path) -> Result<&Path> {
    let parent = path.parent().context("a file must lie in a folder")?;
    std::fs::create_dir_all(parent)?;
    Ok(parent)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_bundle_replaces_an_earlier_one() {
        let root = tempfile::tempdir().unwrap();
        let [built, installed] = ["built", "VST3/Earprint.vst3"].map(|name| root.path().join(name));
        let library = "Contents/library";
        make_parent(&built.join(library)).unwrap();
        for version in ["old", "new"] {
            std::fs::write(built.join(library), version).unwrap();
            copy(&built, &installed).unwrap();
        }
        assert_eq!(std::fs::read_to_string(installed.join(library)).unwrap(), "new");
    }
}
