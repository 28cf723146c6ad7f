//! Earprint without a DAW.

// A double click must not open a console beside the window.
#![cfg_attr(windows, windows_subsystem = "windows")]

use std::process::ExitCode;

use clap::Parser;
use earprint_plugin::{AppOptions, run_app};

fn main() -> ExitCode {
    #[cfg(windows)]
    // SAFETY: it takes no pointer. It lets `--help` reach a console that the app was started from.
    unsafe {
        use windows_sys::Win32::System::Console::{ATTACH_PARENT_PROCESS, AttachConsole};
        AttachConsole(ATTACH_PARENT_PROCESS);
    }
    match run_app(AppOptions::parse()) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("Error: {error}");
            #[cfg(any(windows, target_os = "macos"))]
            if std::env::args_os().len() == 1 {
                // After a double click there is no console to read it in.
                rfd::MessageDialog::new()
                    .set_title("Earprint")
                    .set_description(error.to_string())
                    .show();
            }
            ExitCode::FAILURE
        }
    }
}
