"""Which keys leave the editor on X11. xev listens on the host's frame, as a host would."""

import re
import sys
from pathlib import Path

from pytest import mark

from conftest import VST3
from desktop import eventually

OPENER = Path(__file__).with_name("open_editor.py")
SHIFT, CONTROL = 1, 4


class Editor:
    """It has been clicked, and so has the keys."""

    def __init__(self, desktop):
        self.desktop = desktop
        desktop.start(sys.executable, OPENER, VST3, 1)
        self.home = eventually(desktop.sources)[0]
        tree = desktop.ask("xwininfo", "-tree", "-name", "Earprint").decode()
        frame = re.search(r"Parent window id: (\w+)", tree)
        self.log = Path("keys.txt")
        with self.log.open("w") as log:
            desktop.start("stdbuf", "-oL", "xev", "-id", frame[1], "-event", "keyboard", stdout=log)
        eventually(self.takes_focus)

    def takes_focus(self):
        """xev may not be listening yet."""
        self.desktop.do("mousemove", *self.home, "sleep", 0.5, "click", 1, "sleep", 0.5)
        self.press("F9")
        return self.heard()

    def press(self, *keys):
        self.desktop.do("key", "--delay", 100, *keys)

    def heard(self):
        """The name of each key that the editor has passed on, with the modifiers that were down."""
        pattern = r"KeyPress event, serial \d+, synthetic YES.*\n.*\n *state (\w+), .*keysym \w+, (\w+)"
        presses = re.findall(pattern, self.log.read_text())
        return {(name, int(state, 16) & (SHIFT | CONTROL)) for state, name in presses}


def test_the_keys_that_the_editor_does_not_use_reach_the_host(desktop):
    editor = Editor(desktop)
    alone = ["space", "r", "F1", "Return", "KP_Add", "KP_Enter", "Home", "Delete", "Tab", "Left", "comma"]
    editor.press(*alone, "shift+r", "ctrl+s", "F12")
    eventually(lambda: ("F12", 0) in editor.heard())
    assert editor.heard() >= {(name, 0) for name in alone} | {("R", SHIFT), ("s", CONTROL)}


@mark.parametrize("layout", ["us", "de"])
def test_undo_and_redo_follow_the_letters_on_the_keys_and_stay_in_the_editor(desktop, layout):
    desktop.ask("setxkbmap", layout)
    editor = Editor(desktop)
    desktop.drag(*editor.home, right=100, down=90, steps=2)
    eventually(lambda: desktop.sources()[0] != editor.home)
    moved = desktop.sources()[0]
    for redo in "ctrl+shift+z", "ctrl+y":
        editor.press("ctrl+z")
        eventually(lambda: desktop.sources()[0] == editor.home, 20)
        editor.press(redo)
        eventually(lambda: desktop.sources()[0] == moved, 20)
    assert not {name for name, _ in editor.heard()} & {"y", "z", "Z"}
