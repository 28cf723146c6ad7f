//! The licences of other people's code and fonts, which have to go with every copy of them.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;
use std::process::Command;

use anyhow::{Context, Result};
use cargo_metadata::{MetadataCommand, Package};
use spdx::{Expression, ParseMode};

use crate::platform::Platform;
use crate::{files, printed_by, workspace};

const HEADING: &str = "\
Earprint's programs contain these Rust crates, unchanged. Each one's source can be had at the
address beside it. The texts of their licences follow, with those of the editor's fonts.
";

/// How the name of a file begins that holds a licence or a notice.
const NOTICES: [&str; 6] = ["copying", "copyright", "licence", "license", "notice", "unlicense"];

pub fn write(platform: &Platform, folder: &Path) -> Result<()> {
    let rust = printed_by(Command::new("rustc").args(["--print", "sysroot"]))?;
    let standard_library = Path::new(&rust).join("share/doc/rust/COPYRIGHT-library.html");
    files::copy(&standard_library, &folder.join("rust-standard-library.html"))?;
    Ok(std::fs::write(folder.join("crates-and-fonts.txt"), notice(&linked_crates(platform)?)?)?)
}

fn linked_crates(platform: &Platform) -> Result<Vec<Package>> {
    // Only `cargo tree` leaves out what the tests and the tools turn on, and only the metadata
    // says where a crate lies.
    let mut tree = crate::cargo();
    tree.current_dir(workspace());
    tree.args(["tree", "--package", "earprint", "--package", "earprint-plugin", "--all-features"]);
    tree.args(["--edges", "normal,no-proc-macro", "--prefix", "none", "--color", "never"]);
    let mut metadata_options = vec!["--all-features".to_owned()];
    for target in &platform.targets {
        tree.args(["--target", target]);
        metadata_options.push(format!("--filter-platform={target}"));
    }
    let tree = printed_by(&mut tree)?;
    let linked: BTreeSet<_> = tree.lines().map(|line| line.trim_end_matches(" (*)")).collect();
    let metadata =
        MetadataCommand::new().current_dir(workspace()).other_options(metadata_options).exec()?;
    // Our own crates fall out here, since their lines end with their folders.
    let is_linked = |package: &Package| linked.contains(title(package).as_str());
    Ok(metadata.packages.into_iter().filter(is_linked).collect())
}

fn title(package: &Package) -> String {
    format!("{} v{}", package.name, package.version)
}

/// A list of the crates, and then each different text once.
fn notice(crates: &[Package]) -> Result<String> {
    let mut notice = HEADING.to_owned();
    let mut users_of_text = BTreeMap::<_, BTreeSet<_>>::new();
    for package in crates {
        let licence = package.license.as_deref().unwrap_or("see its text");
        let source = package.repository.clone();
        let source = source.unwrap_or_else(|| format!("https://docs.rs/crate/{}", package.name));
        notice += &format!("\n{} ({licence}) {source}\n", title(package));
        if !package.authors.is_empty() {
            notice += &format!("    by {}\n", package.authors.join(", "));
        }
        let folder = package.manifest_path.parent().context("a crate lies in a folder")?;
        let texts = texts(folder.as_std_path(), licence)
            .with_context(|| format!("cannot read the licence of {}", title(package)))?;
        for text in texts {
            let text = text.replace("\r\n", "\n").trim_end().to_owned();
            users_of_text.entry(text).or_default().insert(title(package));
        }
    }
    let rule = "=".repeat(80);
    for (text, users) in users_of_text {
        let users = Vec::from_iter(users).join("\n");
        notice += &format!("\n{rule}\n{users}\n{rule}\n\n{text}\n");
    }
    Ok(notice)
}

/// The licences and notices that come with a crate. Some crates only name their licence, and get
/// its standard text.
fn texts(folder: &Path, licence: &str) -> Result<Vec<String>> {
    let mut texts = Vec::new();
    let mut has_own_licence = false;
    for file in files::within(folder)? {
        let name = file.file_name().unwrap_or_default().to_string_lossy().to_lowercase();
        let is_notice =
            NOTICES.iter().any(|start| name.starts_with(start)) && !name.ends_with(".rs");
        let is_beside_fonts = file.starts_with("fonts") && name.ends_with(".txt");
        if is_notice || is_beside_fonts {
            texts.push(std::fs::read_to_string(folder.join(&file))?);
            has_own_licence |= file.components().count() == 1;
        }
    }
    if !has_own_licence {
        for requirement in Expression::parse_mode(licence, ParseMode::LAX)?.requirements() {
            let id = requirement.req.license.id().context("it names no standard licence")?;
            texts.push(id.text().to_owned());
        }
    }
    Ok(texts)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn texts_of_crate_with(names: &[&str], licence: &str) -> Result<Vec<String>> {
        let folder = tempfile::tempdir()?;
        for name in names {
            let file = folder.path().join(name);
            files::make_parent(&file)?;
            std::fs::write(file, name)?;
        }
        texts(folder.path(), licence)
    }

    #[test]
    fn a_crate_s_own_texts_are_taken_and_its_fonts_too() {
        let names =
            ["LICENSE-MIT", "NOTICE", "fonts/UFL.txt", "lib/oemlicense.a", "src/license.rs"];
        assert_eq!(texts_of_crate_with(&names, "MIT").unwrap(), names[..3]);
    }

    #[test]
    fn a_licence_that_is_only_named_gets_its_standard_text() {
        let texts = texts_of_crate_with(&["fonts/mit-license.txt"], "ISC").unwrap();
        assert!(texts[1].contains("Permission to use, copy, modify, and/or distribute"));
    }

    #[test]
    fn a_crate_with_no_licence_is_refused() {
        assert!(texts_of_crate_with(&["README.md"], "see its text").is_err());
    }
}
