//! Writes the held-out heads as SOFA files, for `lab/judge.py`.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::Result;
use earprint_core::hrtf::{HrtfSet, sofa};
use earprint_core::swm::CREDIT;

use crate::swm::{HeadPool, PooledHead};

/// Holds one listener's own head, and those that were made for them.
pub struct ListenerFolder(PathBuf);

impl ListenerFolder {
    pub fn new(parent: &Path, pool: &HeadPool, head: &PooledHead) -> Result<Self> {
        let database = pool.databases[head.database].name;
        let folder = parent.join(format!("{database}-{}", head.subject.id));
        fs::create_dir_all(&folder)?;
        fs::write(folder.join("measured.sofa"), fs::read(&head.subject.file)?)?;
        Ok(Self(folder))
    }

    pub fn add(&self, name: &str, head: &HrtfSet) -> Result<()> {
        Ok(sofa::export(&self.0.join(format!("{name}.sofa")), head, 44_100, name, CREDIT)?)
    }
}
