//! What people download.

use std::fs::File;
use std::path::Path;

use anyhow::{Context, Result};
use jiff::tz::TimeZone;
use jiff::{SignedDuration, Timestamp};
use zip::write::SimpleFileOptions;
use zip::{DateTime, ZipWriter};

use crate::compile::{self, Compiled};
use crate::platform::{Platform, System};
use crate::{VERSION, app, bundle, files, licences, linux, macos, windows, workspace};

const PAPERS: [&str; 6] =
    ["README.md", "CHANGELOG.md", "LICENSE-MIT", "LICENSE-APACHE", "assets/CREDITS.md", "docs"];

pub fn run() -> Result<()> {
    app::check_system_packages()?;
    let platform = Platform::for_users()?;
    let mut build = compile::release_build();
    build.args(app::SELECTION);
    if platform.system == System::Linux {
        build.env("EARPRINT_SYSROOT", linux::old_sysroot(&platform)?);
    }
    let compiled = compile::run(build, &platform)?;
    pack(&compiled, &platform, &crate::target_folder()?)
}

pub fn run_on_built(target: &str, folder: &Path) -> Result<()> {
    let folder = std::path::absolute(folder)?;
    pack(&Compiled { folders: vec![folder.clone()] }, &Platform::of(target)?, &folder)
}

fn pack(compiled: &Compiled, platform: &Platform, destination: &Path) -> Result<()> {
    let name = format!("earprint-{VERSION}-{}", platform.name());
    let scratch = tempfile::tempdir_in(destination)?;
    let contents = scratch.path().join(&name);

    bundle::lay_out(compiled, platform, &contents)?;
    for paper in PAPERS {
        files::copy(&workspace().join(paper), &contents.join(paper))?;
    }
    licences::write(platform, &contents.join("licences"))?;
    match platform.system {
        System::Linux => linux::complete(compiled, &contents)?,
        System::Macos => macos::bundle_app(compiled, &contents)?,
        System::Windows => windows::complete(compiled, &contents)?,
    }
    for file in files::within(&contents)? {
        check_needs(&contents.join(&file), platform.system)
            .with_context(|| format!("{} would not run everywhere", file.display()))?;
    }

    let archive = destination.join(format!("{name}.zip"));
    write_archive(&contents, &name, &archive)?;
    println!("Wrote {}", archive.display());
    if platform.system == System::Windows {
        let installer = destination.join(format!("{name}-setup.exe"));
        windows::write_installer(&contents, platform, &installer)?;
        println!("Wrote {}", installer.display());
    }
    Ok(())
}

/// Fails for a program or a library that asks for something which a user's computer may lack.
fn check_needs(file: &Path, system: System) -> Result<()> {
    let bytes = std::fs::read(file)?;
    match system {
        System::Linux if bytes.starts_with(b"\x7fELF") => {
            linux::check_needs(&goblin::elf::Elf::parse(&bytes)?)
        }
        System::Windows if bytes.starts_with(b"MZ") => {
            windows::check_needs(&goblin::pe::PE::parse(&bytes)?.libraries)
        }
        _ => Ok(()),
    }
}

fn write_archive(contents: &Path, name: &str, path: &Path) -> Result<()> {
    let mut archive = ZipWriter::new(File::create(path)?);
    let options = SimpleFileOptions::default().last_modified_time(yesterday()?);
    for file in files::within(contents)? {
        let source = contents.join(&file);
        let inside = file.to_string_lossy().replace('\\', "/");
        let options = options.unix_permissions(mode(&source)?);
        archive.start_file(format!("{name}/{inside}"), options)?;
        std::io::copy(&mut File::open(source)?, &mut archive)?;
    }
    archive.finish()?;
    Ok(())
}

/// A DAW notices an update by the plugin's date. An archive knows no time zones, so the present
/// would lie in the future for some users.
fn yesterday() -> Result<DateTime> {
    let time = TimeZone::UTC.to_datetime(Timestamp::now() - SignedDuration::from_hours(24));
    let [month, day, hour, minute] =
        [time.month(), time.day(), time.hour(), time.minute()].map(|part| part as u8);
    Ok(DateTime::from_date_and_time(time.year() as u16, month, day, hour, minute, 0)?)
}

#[cfg(unix)]
fn mode(file: &Path) -> Result<u32> {
    use std::os::unix::fs::PermissionsExt;
    let is_executable = file.metadata()?.permissions().mode() & 0o100 != 0;
    Ok(if is_executable { 0o755 } else { 0o644 })
}

#[cfg(not(unix))]
fn mode(_: &Path) -> Result<u32> {
    Ok(0o644)
}
