//! The installer for Windows. NSIS makes it, on any system, from `packaging/installer.nsi`.

use std::collections::BTreeSet;
use std::path::Path;
use std::process::Command;

use anyhow::{Context, Result, ensure};

use crate::compile::Compiled;
use crate::platform::Platform;
use crate::{VERSION, files, succeed, workspace};

/// How the names of Visual C++'s and MinGW's runtimes begin. Windows comes with none of them.
const RUNTIMES: [&str; 6] = ["concrt", "lib", "msvcp1", "msvcr1", "vcomp", "vcruntime"];

/// Adds the app, and what its shortcut and the command's need.
pub fn complete(compiled: &Compiled, contents: &Path) -> Result<()> {
    compiled.put("earprint-app.exe", &contents.join("earprint-app.exe"))?;
    for name in ["earprint.ico", "prompt.cmd"] {
        files::copy(&workspace().join("packaging").join(name), &contents.join(name))?;
    }
    Ok(())
}

pub fn check_needs(libraries: &[&str]) -> Result<()> {
    for library in libraries {
        let is_runtime = RUNTIMES.iter().any(|start| library.to_lowercase().starts_with(start));
        ensure!(!is_runtime, "it needs {library}, which Windows does not come with");
    }
    Ok(())
}

pub fn write_installer(contents: &Path, platform: &Platform, installer: &Path) -> Result<()> {
    let removals = contents.with_file_name("removals.nsh");
    std::fs::write(&removals, removal_script(contents)?)?;
    let mut makensis = Command::new("makensis");
    makensis.args(["-V2", "-WX"]);
    for (name, value) in [
        ("VERSION", VERSION.to_owned()),
        ("PROCESSOR", platform.processor.clone()),
        ("LIBRARY_IN_VST3", platform.library_in_vst3().replace('/', "\\")),
        ("CONTENTS", contents.display().to_string()),
        ("REMOVALS", removals.display().to_string()),
        ("INSTALLER", installer.display().to_string()),
    ] {
        makensis.arg(format!("-D{name}={value}"));
    }
    succeed(makensis.arg(workspace().join("packaging").join("installer.nsi")))
        .context("the installer is made by NSIS 3, whose makensis must be on the PATH")
}

/// Deletes the installed files by name, and then their folders if those are empty. Users may
/// install into a folder that holds files of their own.
fn removal_script(contents: &Path) -> Result<String> {
    let installed = |path: &Path| format!("$INSTDIR\\{}", path.display()).replace('/', "\\");
    let files = files::within(contents)?;
    let mut folders = BTreeSet::new();
    let mut script = String::new();
    for file in &files {
        script += &format!("Delete \"{}\"\n", installed(file));
        folders.extend(file.ancestors().skip(1).filter(|folder| *folder != ""));
    }
    for folder in folders.into_iter().rev() {
        script += &format!("RMDir \"{}\"\n", installed(folder));
    }
    Ok(script)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_compiler_s_runtime_is_refused() {
        let own = ["KERNEL32.dll", "msvcrt.dll", "api-ms-win-crt-math-l1-1-0.dll"];
        assert!(check_needs(&own).is_ok());
        for runtime in ["VCRUNTIME140.dll", "libgcc_s_seh-1.dll", "libwinpthread-1.dll"] {
            let error = check_needs(&["KERNEL32.dll", runtime]).unwrap_err();
            assert!(error.to_string().contains(runtime));
        }
    }

    #[test]
    fn files_are_removed_by_name_and_inner_folders_before_outer_ones() {
        let contents = tempfile::tempdir().unwrap();
        let picture = contents.path().join("docs/images/editor.png");
        files::make_parent(&picture).unwrap();
        std::fs::write(picture, "").unwrap();
        let expected = [
            r#"Delete "$INSTDIR\docs\images\editor.png""#,
            r#"RMDir "$INSTDIR\docs\images""#,
            r#"RMDir "$INSTDIR\docs""#,
        ];
        assert_eq!(removal_script(contents.path()).unwrap().lines().collect::<Vec<_>>(), expected);
    }
}
