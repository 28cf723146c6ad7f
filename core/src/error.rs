use std::fmt::Display;
use std::path::Path;

/// A message for the user: what was found, where, and what would work. Code that must tell one
/// error from another asks for its [`ErrorKind`], and never reads the message.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{message}")]
pub struct Error {
    kind: ErrorKind,
    message: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ErrorKind {
    /// The input cannot be used, for a reason that only the message gives.
    Refused,
    /// A table lacks a column that it must have.
    MissingColumn,
    /// A room was given where a head belongs, and can be offered as a room.
    RoomAsHead,
    /// A head was given where a room belongs, and can be offered as a head.
    HeadAsRoom,
    /// The system could not read or write.
    Io(std::io::ErrorKind),
}

pub type Result<T, E = Error> = std::result::Result<T, E>;

impl Error {
    pub fn new(message: impl Display) -> Self {
        Self::of_kind(ErrorKind::Refused, message)
    }

    pub fn of_kind(kind: ErrorKind, message: impl Display) -> Self {
        Self { kind, message: message.to_string() }
    }

    pub fn kind(&self) -> ErrorKind {
        self.kind
    }

    /// Says where the problem lies: a line, a field or a step.
    pub fn at(self, place: impl Display) -> Self {
        Self::of_kind(self.kind, format!("{place}: {self}"))
    }

    pub fn in_file(self, path: &Path) -> Self {
        self.at(path.display())
    }
}

impl From<std::io::Error> for Error {
    fn from(error: std::io::Error) -> Self {
        Self::of_kind(ErrorKind::Io(error.kind()), error)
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
