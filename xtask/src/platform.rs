use std::process::Command;

use anyhow::{Result, bail};

use crate::{macos, printed_by};

#[derive(Clone, Copy, PartialEq)]
pub enum System {
    Linux,
    Macos,
    Windows,
}

/// What a build is for.
pub struct Platform {
    pub system: System,
    /// As Rust names it, or "universal".
    pub processor: String,
    /// One of Rust's targets, or two for a universal build.
    pub targets: Vec<String>,
}

impl Platform {
    pub fn of(target: &str) -> Result<Self> {
        let parts: Vec<_> = target.split('-').collect();
        let system = match parts.get(2) {
            Some(&"linux") => System::Linux,
            Some(&"darwin") => System::Macos,
            Some(&"windows") => System::Windows,
            _ => bail!("{target} is not one of Rust's targets for Linux, macOS or Windows"),
        };
        Ok(Self { system, processor: parts[0].to_owned(), targets: vec![target.to_owned()] })
    }

    pub fn own() -> Result<Self> {
        Self::of(&printed_by(Command::new("rustc").args(["--print", "host-tuple"]))?)
    }

    /// This computer's, but on macOS with both processors, since a DAW may run under Rosetta.
    pub fn for_users() -> Result<Self> {
        if !cfg!(target_os = "macos") {
            return Self::own();
        }
        let targets = macos::TARGETS.map(String::from).into();
        Ok(Self { system: System::Macos, processor: "universal".to_owned(), targets })
    }

    pub fn name(&self) -> String {
        let system = match self.system {
            System::Linux => "linux",
            System::Macos => "macos",
            System::Windows => "windows",
        };
        format!("{system}-{}", self.processor)
    }

    /// The name that cargo gives the plugin's library.
    pub fn library(&self) -> &'static str {
        match self.system {
            System::Linux => "libearprint_plugin.so",
            System::Macos => "libearprint_plugin.dylib",
            System::Windows => "earprint_plugin.dll",
        }
    }

    pub fn program(&self, name: &str) -> String {
        match self.system {
            System::Windows => format!("{name}.exe"),
            System::Linux | System::Macos => name.to_owned(),
        }
    }

    /// Where a host looks for the library, by Steinberg's "Plug-in Format Structure".
    pub fn library_in_vst3(&self) -> String {
        match (self.system, self.processor.as_str()) {
            (System::Linux, processor) => format!("Contents/{processor}-linux/Earprint.so"),
            (System::Macos, _) => macos::EXECUTABLE.to_owned(),
            (System::Windows, "aarch64") => "Contents/arm64-win/Earprint.vst3".to_owned(),
            (System::Windows, "i686") => "Contents/x86-win/Earprint.vst3".to_owned(),
            (System::Windows, processor) => format!("Contents/{processor}-win/Earprint.vst3"),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_vst3_s_library_lies_where_the_specification_says() {
        for (target, path) in [
            ("x86_64-pc-windows-msvc", "Contents/x86_64-win/Earprint.vst3"),
            ("aarch64-pc-windows-msvc", "Contents/arm64-win/Earprint.vst3"),
            ("aarch64-unknown-linux-gnu", "Contents/aarch64-linux/Earprint.so"),
            ("aarch64-apple-darwin", "Contents/MacOS/Earprint"),
        ] {
            assert_eq!(Platform::of(target).unwrap().library_in_vst3(), path);
        }
    }
}
