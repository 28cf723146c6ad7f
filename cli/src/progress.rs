use std::sync::Once;
use std::sync::atomic::{AtomicBool, Ordering};

use anyhow::{Result, ensure};
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};

static IS_INTERRUPTED: AtomicBool = AtomicBool::new(false);

/// A bar on the terminal. While there is one, Ctrl-C becomes an error, so that unfinished files
/// are removed on the way out.
pub struct Progress(ProgressBar);

impl Progress {
    pub fn new(task: &'static str, steps: Option<u64>) -> Self {
        static HANDLER: Once = Once::new();
        // A second Ctrl-C ends a command that is stuck on its input.
        let on_signal = || {
            if IS_INTERRUPTED.swap(true, Ordering::Relaxed) {
                std::process::exit(130)
            }
        };
        HANDLER.call_once(|| drop(ctrlc::set_handler(on_signal)));
        let template = if steps.is_some() {
            "{msg} {wide_bar} {percent}%, {eta} left"
        } else {
            "{msg} {spinner} {elapsed}"
        };
        let style = ProgressStyle::with_template(template).expect("the templates are valid");
        Self(
            steps
                .map_or_else(ProgressBar::new_spinner, ProgressBar::new)
                .with_style(style)
                .with_message(task)
                .with_finish(ProgressFinish::AndClear),
        )
    }

    pub fn reach(&self, step: u64) -> Result<()> {
        self.0.set_position(step);
        ensure!(!IS_INTERRUPTED.load(Ordering::Relaxed), "interrupted");
        Ok(())
    }

    /// Keeps the bar out of the way of what `print` writes.
    pub fn suspend<T>(&self, print: impl FnOnce() -> T) -> T {
        self.0.suspend(print)
    }
}
