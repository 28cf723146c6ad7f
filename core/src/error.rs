use std::fmt::Display;
use std::path::Path;

/// A message for the user: what was found, where, and what would work.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct Error(String);

pub type Result<T, E = Error> = std::result::Result<T, E>;

impl Error {
    pub fn new(message: impl Display) -> Self {
        Self(message.to_string())
    }

    /// Says where the problem lies: a line, a field or a step.
    pub fn at(self, place: impl Display) -> Self {
        Self(format!("{place}: {}", self.0))
    }

    pub fn in_file(self, path: &Path) -> Self {
        self.at(path.display())
    }
}

impl From<std::io::Error> for Error {
    fn from(error: std::io::Error) -> Self {
        Self::new(error)
    }
}

/// Returns early with a formatted [`Error`].
#[macro_export]
macro_rules! refuse {
    ($($message:tt)*) => {
        return Err($crate::Error::new(format!($($message)*)))
    };
}

/// Turns a panic in someone else's parser into an error, since users' files reach it.
pub(crate) fn contain<T>(parse: impl FnOnce() -> Result<T>) -> Result<T> {
    std::panic::catch_unwind(std::panic::AssertUnwindSafe(parse)).unwrap_or_else(|_| {
        Err(Error::new("the file is damaged in a way that its reader cannot handle"))
    })
}
