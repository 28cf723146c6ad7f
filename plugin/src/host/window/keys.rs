//! Which keys are the editor's, and which the host's.
//!
//! baseview takes every key once a click has given it the focus, and shows egui only some of them.
//! So on Windows and X11 each stroke is sorted as the system sent it, and passed on unchanged.

use egui::{Context, Event, Key, Modifiers};
use nice_plug_egui::KeyCapture;

use crate::editor::is_history_key;

/// With these the user works a control that has the focus, and moves on from it.
const CONTROL_KEYS: [Key; 7] = [
    Key::Tab,
    Key::Enter,
    Key::Escape,
    Key::ArrowLeft,
    Key::ArrowRight,
    Key::ArrowUp,
    Key::ArrowDown,
];

/// With Ctrl, these edit the text in a field.
const EDITING_LETTERS: [Key; 6] = [Key::A, Key::C, Key::V, Key::X, Key::Y, Key::Z];

/// What the editor has a use for, as of the last frame.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Claim {
    /// It is the app, which has no host, or a stray shortcut would spoil a listening test.
    All,
    Typing,
    /// A control has the focus, or a list is open.
    Control {
        has_pointer: bool,
    },
    /// The keys for undo and redo, while the pointer is over the editor.
    History,
    #[default]
    Nothing,
}

impl Claim {
    pub fn of(context: &Context, takes_all: bool) -> Self {
        let has_pointer = context.input(|input| input.pointer.has_pointer());
        let has_modal = context.memory(|memory| memory.top_modal_layer().is_some());
        if takes_all {
            Self::All
        } else if context.text_edit_focused() {
            Self::Typing
        } else if context.egui_wants_keyboard_input() || context.any_popup_open() || has_modal {
            Self::Control { has_pointer }
        } else if has_pointer {
            Self::History
        } else {
            Self::Nothing
        }
    }

    /// `key` is `None` for one that egui has no name for.
    pub fn takes(self, key: Option<Key>, modifiers: Modifiers) -> bool {
        let Some(key) = key else { return matches!(self, Self::All | Self::Typing) };
        match self {
            Self::All => true,
            Self::Typing if is_shortcut(key, modifiers) => EDITING_LETTERS.contains(&key),
            Self::Typing => !is_function_key(key),
            Self::Control { has_pointer } => {
                CONTROL_KEYS.contains(&key) || has_pointer && is_history_key(key, modifiers)
            }
            Self::History => is_history_key(key, modifiers),
            Self::Nothing => false,
        }
    }

    /// The same for baseview, which heeds it on macOS alone, and does not look at the modifiers.
    pub fn capture(self, modifiers: Modifiers) -> KeyCapture {
        let named = |is_taken: bool| {
            let keys = Key::ALL.iter().filter(|&&key| self.takes(Some(key), modifiers) == is_taken);
            let names = keys.flat_map(|key| [format!("{key:?}"), key.name().to_lowercase()]);
            names.filter_map(|name| name.parse().ok()).collect()
        };
        match self {
            Self::All | Self::Typing => KeyCapture::IgnoreKeys(named(false)),
            _ => KeyCapture::CaptureKeys(named(true)),
        }
    }

    /// Takes the host's keys out of this frame's input, where egui has seen them too.
    pub fn hide_others(self, context: &Context) {
        context.input_mut(|input| {
            input.events.retain(|event| match *event {
                Event::Key { key, modifiers, .. } => self.takes(Some(key), modifiers),
                _ => true,
            });
        });
        if matches!(self, Self::History | Self::Nothing) {
            // egui has already taken Tab as a wish for the focus.
            context.memory_mut(|memory| memory.move_focus(egui::FocusDirection::None));
        }
    }
}

/// Ctrl with a letter. With Alt as well it may be AltGr, which types a character.
fn is_shortcut(key: Key, modifiers: Modifiers) -> bool {
    modifiers.command && !modifiers.alt && matches!(key.name().as_bytes(), [b'A'..=b'Z'])
}

fn is_function_key(key: Key) -> bool {
    matches!(key.name().as_bytes(), [b'F', b'1'..=b'9', ..])
}

/// A key going down or up, as the system told of it.
#[cfg(not(target_os = "macos"))]
pub struct Stroke {
    /// The system's own number for the key.
    pub code: usize,
    pub key: Option<Key>,
    pub modifiers: Modifiers,
    pub is_pressed: bool,
}

#[cfg(not(target_os = "macos"))]
#[derive(Default)]
pub struct Sorter {
    pub claim: Claim,
    /// The codes of the keys that are down and the editor's. A release goes where its press went.
    held: std::collections::HashSet<usize>,
    /// The editor's shortcuts since the last frame.
    shortcuts: Vec<Event>,
}

#[cfg(not(target_os = "macos"))]
impl Sorter {
    pub fn is_for_host(&mut self, Stroke { code, key, modifiers, is_pressed }: Stroke) -> bool {
        let was_held = self.held.remove(&code);
        if !is_pressed {
            return !was_held;
        }
        if !self.claim.takes(key, modifiers) {
            return true;
        }
        self.held.insert(code);
        if let Some(key) = key.filter(|&key| is_shortcut(key, modifiers)) {
            let press =
                Event::Key { key, physical_key: None, pressed: true, repeat: false, modifiers };
            self.shortcuts.push(press);
        }
        false
    }

    /// Gives this frame the shortcuts as they were struck. baseview loses those with Shift on
    /// Windows, and on X11 names each by its place on an American keyboard.
    pub fn mend_shortcuts(&mut self, context: &Context) {
        context.input_mut(|input| {
            input.events.retain(|event| match *event {
                Event::Key { key, modifiers, .. } => !is_shortcut(key, modifiers),
                _ => true,
            });
            // Text that was typed since the last frame follows a Ctrl+A far more often than not.
            input.events.splice(..0, self.shortcuts.drain(..));
        });
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_field_leaves_the_host_its_function_keys_and_its_own_shortcuts() {
        let takes = |key, modifiers| Claim::Typing.takes(Some(key), modifiers);
        assert!(!takes(Key::F5, Modifiers::NONE) && !takes(Key::S, Modifiers::COMMAND));
        assert!(takes(Key::F, Modifiers::NONE) && takes(Key::V, Modifiers::COMMAND));
        assert!(takes(Key::Q, Modifiers::COMMAND | Modifiers::ALT), "AltGr+Q is @ in Germany");
    }

    #[test]
    fn macos_is_told_of_the_same_keys() {
        let named = |names: &[&str]| names.iter().map(|name| name.parse().unwrap()).collect();
        let capture = |claim: Claim, modifiers| claim.capture(modifiers);
        assert_eq!(capture(Claim::History, Modifiers::NONE), KeyCapture::CaptureKeys(vec![]));
        assert_eq!(
            capture(Claim::History, Modifiers::COMMAND),
            KeyCapture::CaptureKeys(named(&["Y", "y", "Z", "z"]))
        );
        let arrows = ["ArrowDown", "ArrowLeft", "ArrowRight", "ArrowUp"];
        assert_eq!(
            capture(Claim::Control { has_pointer: true }, Modifiers::NONE),
            KeyCapture::CaptureKeys(named(&[&arrows[..], &["Escape", "Tab", "Enter"]].concat()))
        );
    }

    #[cfg(not(target_os = "macos"))]
    #[test]
    fn the_enter_that_ends_typing_is_not_released_in_the_host() {
        let key = Some(Key::Enter);
        let enter = |is_pressed| Stroke { code: 13, key, modifiers: Modifiers::NONE, is_pressed };
        let mut sorter = Sorter { claim: Claim::Typing, ..Sorter::default() };
        assert!(!sorter.is_for_host(enter(true)));
        sorter.claim = Claim::History;
        assert!(!sorter.is_for_host(enter(false)));
        assert!(sorter.is_for_host(enter(true)) && sorter.is_for_host(enter(false)));
    }
}
