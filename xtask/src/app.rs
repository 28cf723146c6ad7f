use std::process::Command;

use anyhow::{Result, ensure};

/// What the audio back ends need on Linux: the name for pkg-config, and Debian's package.
const LIBRARIES: [(&str, &str); 2] = [("alsa", "libasound2-dev"), ("jack", "libjack-jackd2-dev")];

pub fn run(arguments: &[String]) -> Result<()> {
    if cfg!(target_os = "linux") {
        let has = |argument: &str| {
            Command::new("pkg-config")
                .args(["--exists", argument])
                .status()
                .is_ok_and(|status| status.success())
        };
        let tool =
            Command::new("pkg-config").arg("--version").output().is_err().then_some("pkg-config");
        let missing: Vec<_> = tool
            .into_iter()
            .chain(LIBRARIES.into_iter().filter(|(name, _)| !has(name)).map(|(_, package)| package))
            .collect();
        ensure!(
            missing.is_empty(),
            "the app needs system packages. On Debian or Ubuntu: sudo apt install {}",
            missing.join(" ")
        );
    }
    let run = [
        "run",
        "--release",
        "--bin",
        "earprint-app",
        "--features",
        "earprint-plugin/standalone",
        "--",
    ];
    crate::cargo(run.into_iter().chain(arguments.iter().map(String::as_str)))
}
