use std::process::Command;

use anyhow::Result;

use crate::bundle;
use crate::platform::Platform;

pub fn run() -> Result<()> {
    let platform = Platform::own()?;
    let built = bundle::run(&platform)?;
    let library = if built.clap.is_dir() {
        built.clap.join(crate::macos::EXECUTABLE)
    } else {
        built.clap.clone()
    };
    let sound = crate::workspace().join("demo.wav");
    let player = crate::target_folder()?.join("release").join(platform.program("demo"));
    crate::succeed(Command::new(player).arg(library).arg(&sound))?;

    println!("\nPlay this on headphones. Noise goes round your head to the left, then over it:");
    println!("  {}\n", sound.display());
    println!("VST3     {}", built.vst3.display());
    println!("CLAP     {}", built.clap.display());
    println!("Command  {}\n", built.command.display());
    println!("`cargo xtask install` puts the plugins where your DAW looks for them.");
    Ok(())
}
