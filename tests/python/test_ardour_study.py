"""The manual's study of head movement, in Ardour's real window, with a simulated listener and tracker."""

import csv
import itertools
import json
import re
import socket
import struct
import time
from contextlib import contextmanager
from pathlib import Path
from xml.etree import ElementTree

from pytest import approx

import ardour
from conftest import COMMAND, run
from desktop import PANEL, repeating

MANUAL = Path(__file__).parents[2] / "docs" / "listening-tests.md"
# In the editor at its usual size.
TEST_TAB = 1162, 98
START_TEST = 839, 325


class Head:
    """A tracker that sends yaw and pitch a hundred times a second, as ADM-OSC has them."""

    def __init__(self):
        self.pose = 0, 0
        self.shaking_degrees = 0
        with socket.socket(type=socket.SOCK_DGRAM) as free:
            free.bind(("127.0.0.1", 0))
            self.port = free.getsockname()[1]

    @contextmanager
    def sending(self):
        sides = itertools.cycle([1] * 5 + [-1] * 5)

        def send():
            yaw, pitch = self.pose
            angles = struct.pack(">3f", yaw + next(sides) * self.shaking_degrees, pitch, 0)
            sender.sendto(b"/adm/lis/ypr\0\0\0\0,fff\0\0\0\0" + angles, ("127.0.0.1", self.port))
            time.sleep(0.01)

        with socket.socket(type=socket.SOCK_DGRAM) as sender, repeating(send):
            yield


def set_up(plan, port):
    """Makes a project whose Earprint holds the plan, and follows a tracker."""
    ardour.install()
    ardour.script(ardour.creation() + "close_session()")
    project = json.loads(ardour.stored())
    own = json.loads(project["fields"]["earprint"])
    own["state"]["plan"] = json.loads(run(COMMAND, "experiment", "pack", plan))
    own["state"]["tracking"].update(is_on=True, preset="adm", port=port)
    # On a busy computer Ardour falls behind the clock, which Earprint would take for a render.
    own["state"]["prints_monitoring"] = True
    project["fields"]["earprint"] = json.dumps(own)
    ardour.store(json.dumps(project).encode())


class Listener:
    """Sits at the editor, and tells its screens apart by where they have a round view."""

    def __init__(self, daw, head):
        self.daw, self.head, self.desktop = daw, head, daw.desktop
        self.left, self.top, self.width, self.height = self.desktop.geometry(daw.open_editor())

    def click(self, x, y):
        self.desktop.do("mousemove", self.left + x, self.top + y, "sleep", 0.5, "click", 1, "sleep", 0.5)

    def screen(self):
        row = self.desktop.pixels(PANEL, (self.left, self.top + self.height // 3, self.width, 1))[0]
        if row[self.width // 2 - 10]:
            return "sight"
        return "views" if row[self.width // 4 - 10] else "words"

    def wait_for(self, screen):
        self.daw.until(lambda: self.screen() == screen)

    def answer(self, direction, rating, shaking_degrees=0):
        """Faces ahead, hears the sound out, turns to the direction, and rates."""
        if self.head.pose != (0, 0):
            self.wait_for("sight")
        self.head.pose, self.head.shaking_degrees = (0, 0), shaking_degrees
        self.wait_for("views")
        time.sleep(1)
        self.head.pose, self.head.shaking_degrees = direction, 0
        self.desktop.do("sleep", 0.3, "key", "Return")
        self.wait_for("words")
        self.desktop.do("key", rating, "sleep", 0.3, "key", "Return")


def rows(text):
    return list(csv.DictReader(text.splitlines()))


def test_two_heads_with_and_without_tracking_are_answered_by_head_rated_scored_and_plotted(desktop):
    plans = re.findall(r"```toml\n(.*?)```", MANUAL.read_text(), re.DOTALL)
    Path("plan.toml").write_text(next(plan for plan in plans if 'tracking = "both"' in plan))
    key = rows(run(COMMAND, "experiment", "key", "plan.toml"))
    # The first trial begins as soon as the tracker is centred.
    restless = next(trial for trial in key[1:] if trial["tracking"] == "false")
    head = Head()
    set_up("plan.toml", head.port)
    listener = Listener(ardour.Ardour(desktop), head)
    with head.sending():
        listener.click(*TEST_TAB)
        listener.click(*START_TEST)
        listener.wait_for("words")
        # The instructions, the level and the centring.
        for _ in range(2):
            desktop.do("sleep", 1, "key", "Return")
        listener.wait_for("sight")
        desktop.do("key", "Return")
        listener.wait_for("views")
        # This listener takes every still sound for one in front, and hears it inside the head.
        for trial in key:
            azimuth, elevation = (float(trial[f"target_{angle}"]) for angle in ("azimuth", "elevation"))
            if trial["tracking"] == "true":
                listener.answer((azimuth, elevation), 6)
            else:
                # A head that shakes by 4° to each side still faces ahead, but is not still.
                listener.answer((min(azimuth, 180 - azimuth), elevation), 2, 4 * (trial is restless))
        (results,) = Path("home").rglob("results/*.csv")
        listener.daw.until(lambda: len(rows(results.read_text())) == len(key) == 12)

    answers = rows(results.read_text())
    moved = [row["trial"] for row in answers if row["head_moved"] == "true"]
    assert moved == [restless["trial"]]
    path = rows((results.parent / "head-paths" / results.name).read_text())
    last_yaws = {row["trial"]: float(row["yaw"]) for row in path}
    assert last_yaws == approx({row["trial"]: float(row["response_azimuth"]) for row in answers}, abs=4.1)

    scores = json.loads(run(COMMAND, "experiment", "score", results, "--json", "--figures", "figures"))
    for name in "Personal", "KEMAR":
        still, tracked = (scores["conditions"][f"{name} {word}"] for word in ("still", "tracked"))
        assert (round(still["correct_pct"]), still["rating_externalisation"]) == (67, 2)
        assert (tracked["correct_pct"], tracked["rating_externalisation"]) == (100, 6)
    words = "".join(ElementTree.parse("figures/rating_externalisation.svg").getroot().itertext())
    assert "KEMAR" in words and "tracked" in words
