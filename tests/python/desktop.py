"""A virtual screen with a window manager, and a mouse, keys and eyes for it."""

import os
import subprocess
import threading
import time
from contextlib import contextmanager

import numpy as np
from scipy import ndimage

WIDTH, HEIGHT = 1700, 1050
# Colours of Earprint's theme.
ACCENT = 0x4F, 0xD1, 0xC5
AMBER = 0xF6, 0xAD, 0x55
PANEL = 0x1B, 0x21, 0x29
RED = 0xFC, 0x81, 0x81


def eventually(probe, seconds=60):
    """The first answer of `probe` that is true."""
    deadline = time.monotonic() + seconds
    while not (answer := probe()):
        assert time.monotonic() < deadline, f"still false after {seconds} s"
        time.sleep(0.05)
    return answer


@contextmanager
def repeating(step):
    """Takes a step again and again on another thread, for as long as the block lasts."""
    is_over = threading.Event()

    def repeat():
        while not is_over.is_set():
            step()

    thread = threading.Thread(target=repeat)
    thread.start()
    try:
        yield
    finally:
        is_over.set()
        thread.join()


class Desktop:
    def __init__(self):
        self.processes = []
        self.environment = dict(os.environ)
        size = f"{WIDTH}x{HEIGHT}x24"
        server = self.start("Xvfb", "-displayfd", 1, "-noreset", "-screen", 0, size, stdout=subprocess.PIPE)
        self.environment["DISPLAY"] = f":{int(server.stdout.readline())}"
        manager = self.start("openbox", "--startup", "echo ready", stdout=subprocess.PIPE)
        assert b"ready\n" in manager.stdout

    def close(self):
        for process in reversed(self.processes):
            # Ardour would ask whether to save, but a screen must clear its socket away.
            process.terminate() if process is self.processes[0] else process.kill()
            process.wait()

    def start(self, *command, **options):
        self.processes.append(subprocess.Popen(list(map(str, command)), env=self.environment, **options))
        return self.processes[-1]

    def ask(self, *command):
        words = list(map(str, command))
        return subprocess.run(
            words, env=self.environment, capture_output=True, check=False, timeout=60
        ).stdout

    def do(self, *steps):
        self.ask("xdotool", *steps)

    def window(self, title):
        """The ID of the first window whose title holds `title`, or None."""
        for line in self.ask("wmctrl", "-l").decode().splitlines():
            number, _desktop, _machine, *name = line.split(maxsplit=3)
            if title in "".join(name):
                return int(number, 16)
        return None

    def focus(self, window):
        self.do("windowactivate", "--sync", window)

    def geometry(self, window):
        """Left, top, width and height on the screen."""
        lines = self.ask("xwininfo", "-id", window).decode().splitlines()
        facts = dict(line.strip().split(":", 1) for line in lines if ":" in line)
        names = "Absolute upper-left X", "Absolute upper-left Y", "Width", "Height"
        return [int(facts[name]) for name in names]

    def pixels(self, colour, area=(0, 0, WIDTH, HEIGHT)):
        """For each pixel of the screen, or of an area as `geometry` gives it, whether it has this colour."""
        left, top, width, height = area
        crop = f"{width}x{height}+{left}+{top}"
        image = self.ask("import", "-silent", "-window", "root", "-crop", crop, "-depth", 8, "rgb:-")
        return (np.frombuffer(image, np.uint8).reshape(height, width, 3) == colour).all(axis=2)

    def patches(self, colour, fewest_pixels, thickness):
        """The middles of the patches of a colour that are at least so large and thick, from the left."""
        labels, _ = ndimage.label(self.pixels(colour))
        found = []
        for number, (rows, columns) in enumerate(ndimage.find_objects(labels), 1):
            patch = labels[rows, columns] == number
            if patch.sum() >= fewest_pixels and min(patch.shape) >= thickness:
                found.append(((columns.start + columns.stop) // 2, (rows.start + rows.stop) // 2))
        return sorted(found)

    def sources(self):
        """Where Earprint's views show the selected source: first from the top, then from the side."""
        return self.patches(ACCENT, 200, 15)

    def drag(self, x, y, right, down, steps=10):
        self.do("mousemove", x, y, "sleep", 0.4, "mousedown", 1, "sleep", 0.4)
        for step in range(1, steps + 1):
            self.do("mousemove", x + right * step // steps, y + down * step // steps, "sleep", 0.15)
        self.do("sleep", 0.3, "mouseup", 1, "sleep", 0.4)
