//! The Earprint plugins, in layers. Each uses only those before it in this list.
//!
//! | layer | holds |
//! |---|---|
//! | `parameters` | the lanes, their values and their automation |
//! | `project` | the stored state, its edits and its migrations |
//! | `scene` | what instances know of each other, and how copies are told apart |
//! | `engine` | the audio thread, which is handed nothing that can lock |
//! | `services` | the other threads |
//! | `instance` | one of each; the snapshot, the commands and the advice |
//! | `editor` | what draws a snapshot and emits commands |
//! | `host` | the plugins, the adapters and the window |

mod editor;
mod engine;
mod host;
mod instance;
mod parameters;
mod project;
mod scene;
mod services;
#[cfg(test)]
mod tests;

pub use self::engine::allocator::CountingAllocator;
pub use self::host::clap::clap_entry;
#[cfg(feature = "standalone")]
pub use self::host::standalone::{AppOptions, run_app};
#[doc(hidden)]
pub use self::host::unhosted::UnhostedTrack;
pub use self::host::vst3::GetPluginFactory;
