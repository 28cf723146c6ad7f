"""The app in its real window, on a sound card that ALSA makes out of a pipe."""

import itertools
import json
import os
import select
import shutil
import subprocess
import threading
import time
from contextlib import suppress
from pathlib import Path

import numpy as np
import soundfile
from pytest import fixture
from scipy import signal

from conftest import APP, COMMAND, FIXTURES, RATE, run
from desktop import AMBER, PANEL, RED, eventually

BLOCK = 512
SETTINGS = Path("home/config/app.json")
SURROUND = {"layout": 2 / 9}  # The layout 5.1, as a share of its range.
CARD = """
pcm.{name} {{
  type plug
  slave {{ rate 48000 channels 2 format FLOAT_LE pcm {{ type file file "{pipe}" slave.pcm null }} }}
  hint {{ show on description "{description}" }}
}}
"""
CABLE = """
pcm.cable {{
  type plug
  slave {{
    rate 48000 channels 6 format FLOAT_LE
    pcm {{ type file file "/dev/null" infile "{pipe}" slave.pcm null }}
  }}
  hint {{ show on description "Cable" }}
}}
"""
# Within the window, on the Start tab.
OUTPUT_LIST = 1040, 128
SECOND_DEVICE = 1040, 210
HEAD_WIDTH = 1130, 336
OPEN_FILE = 850, 407
PLAY = 830, 456
KEMAR = 1100, 514
MONITOR_TAB = 1044, 64
# On the Monitor tab.
LOAD_CORRECTION = 865, 128


class Card:
    """Takes the app's sound at the pace of a real card."""

    def __init__(self, name):
        self.pipe = Path(f"{name}.pipe").resolve()
        os.mkfifo(self.pipe)
        self.heard = bytearray()
        self.is_over = False
        self.feeds = None
        # Opened for writing too, so that it stays open while the app changes its streams.
        self.end = os.open(self.pipe, os.O_RDWR | os.O_NONBLOCK)
        self.thread = threading.Thread(target=self.listen)
        self.thread.start()

    def listen(self):
        while not self.is_over:
            time.sleep(BLOCK / RATE)
            with suppress(BlockingIOError):
                self.heard += os.read(self.end, 8 * BLOCK)
            if feeds := self.feeds:
                pipe, blocks = feeds
                if not select.select([pipe], [], [], 0)[0]:
                    os.write(pipe, next(blocks).tobytes())

    def next_seconds(self, seconds):
        start = len(self.heard) // 8 * 8
        end = start + 8 * int(seconds * RATE)
        eventually(lambda: len(self.heard) >= end)
        return np.frombuffer(self.heard[start:end], "float32").reshape(-1, 2).T

    def close(self):
        self.is_over = True
        self.thread.join()
        os.close(self.end)


@fixture
def cards(desktop):
    made = {"default": Card("speakers"), "phones": Card("phones")}
    Path("cards.conf").write_text(
        "pcm.null { type null }\n"
        + CARD.format(name="default", pipe=made["default"].pipe, description="Speakers")
        + CARD.format(name="phones", pipe=made["phones"].pipe, description="Headphones")
    )
    desktop.environment.update(ALSA_CONFIG_PATH=str(Path("cards.conf").resolve()))
    yield made
    for card in made.values():
        card.close()


class App:
    def __init__(self, desktop, *arguments):
        self.desktop = desktop
        self.process = desktop.start(APP, *arguments)
        self.window = eventually(lambda: desktop.window("Earprint"))
        eventually(lambda: desktop.patches(PANEL, 50_000, 100))
        desktop.focus(self.window)

    def click(self, place):
        left, top, _, _ = self.desktop.geometry(self.window)
        self.desktop.do("mousemove", left + place[0], top + place[1], "sleep", 0.4, "click", 1, "sleep", 0.6)

    def enter(self, place, text):
        self.click(place)
        self.desktop.do("type", "--delay", 40, text)
        self.desktop.do("sleep", 0.3, "key", "Return", "sleep", 0.5)

    def choose_file(self, button, path):
        self.click(button)
        self.desktop.do("type", "--delay", 20, path)
        self.desktop.do("sleep", 0.3, "key", "Return")

    def follow_advice(self):
        """Clicks the button that follows the amber text at the foot of the window."""
        left, top, width, height = self.desktop.geometry(self.window)
        foot = height - 80
        rows, columns = np.nonzero(self.desktop.pixels(AMBER, (left, top + foot, width, 80)))
        self.click((columns.max() + 50, foot + int(np.median(rows))))

    def close_window(self):
        self.desktop.ask("wmctrl", "-i", "-c", self.window)

    def close(self):
        self.close_window()
        assert self.process.wait(60) == 0


def write_settings(**changes):
    nothing = {"audio_file": None, "position_seconds": 0, "fields": {}, "devices": {}, "parameters": {}}
    SETTINGS.parent.mkdir(parents=True)
    SETTINGS.write_text(json.dumps(nothing | changes))


def saved_state():
    return json.loads(json.loads(SETTINGS.read_text())["fields"]["earprint"])["state"]


def write_noise(name, channels):
    noise = 0.05 * np.random.default_rng(channels).standard_normal((RATE // 2, channels))
    soundfile.write("plain.wav", noise, RATE, subtype="FLOAT")
    layout = {2: "stereo", 5: "5.0", 6: "5.1"}[channels]
    codec = "flac" if name.endswith(".flac") else "pcm_f32le"
    run("ffmpeg", "-y", "-channel_layout", layout, "-i", "plain.wav", "-c:a", codec, name)
    return Path(name).resolve()


def plays(card, file, *options):
    """Whether the card comes to play what the command makes of the looped file."""
    run("ffmpeg", "-y", "-stream_loop", 3, "-i", file, "-c:a", "pcm_f32le", "looped.wav")
    Path("due.wav").unlink(missing_ok=True)
    run(COMMAND, "render", "looped.wav", "-o", "due.wav", "--gain", -12, *options)
    due = soundfile.read("due.wav", dtype="float32")[0].T[:, RATE // 2 : 3 * RATE // 2]

    def matches():
        heard = card.next_seconds(0.25)
        start = signal.correlate(due[0], heard[0], "valid").argmax()
        error = heard - due[:, start : start + heard.shape[1]]
        return np.sum(error**2) < 1e-8 * np.sum(heard**2)

    return eventually(matches)


def test_a_listener_goes_from_a_measurement_to_personal_against_kemar_and_finds_it_all_again(desktop, cards):
    music = write_noise("music.wav", 2)
    Path("me.toml").write_text("head_width = 13")
    app = App(desktop)
    app.click(OUTPUT_LIST)
    app.click(SECOND_DEVICE)
    app.enter(HEAD_WIDTH, "13")
    app.choose_file(OPEN_FILE, music)
    assert plays(cards["phones"], music, "--layout", "stereo", "--profile", "me.toml")
    app.click(KEMAR)
    assert plays(cards["phones"], music, "--layout", "stereo", "--method", "kemar")
    app.close()

    app = App(desktop)
    assert not cards["phones"].next_seconds(1)[:, -1000:].any(), "it must not start by itself"
    app.click(PLAY)
    assert plays(cards["phones"], music, "--layout", "stereo", "--method", "kemar")
    app.close()
    assert "head_width = 13" in saved_state()["profile"]
    assert not np.frombuffer(cards["default"].heard, "uint8").any()


def test_a_film_s_surround_sound_plays_from_its_loudspeakers(desktop, cards):
    for channels in 6, 5:
        film = write_noise(f"film{channels}.flac", channels)
        app = App(desktop, film, "--output-device", "Headphones")
        assert plays(cards["phones"], film)
        app.close()


def test_a_film_goes_on_from_its_place_without_reading_what_comes_before(desktop, cards):
    scene = write_noise("scene.flac", 6)
    run("ffmpeg", "-stream_loop", 39, "-i", scene, "film.flac")
    film = Path("film.flac").resolve()
    # A reader that began at the start would stop at this hole, two seconds in.
    with open(film, "r+b") as file:
        file.seek(film.stat().st_size // 10)
        file.write(bytes(1000))
    write_settings(audio_file=str(film), position_seconds=12.3, parameters=SURROUND)
    App(desktop).click(PLAY)
    assert plays(cards["default"], scene)


def test_another_program_s_surround_sound_comes_in_live_once_it_is_unmuted(desktop, cards):
    film = write_noise("film.wav", 6)
    os.mkfifo("cable.pipe")
    with open("cards.conf", "a") as configuration:
        configuration.write(CABLE.format(pipe=Path("cable.pipe").resolve()))
    cable = os.open("cable.pipe", os.O_RDWR | os.O_NONBLOCK)
    # ALSA takes what one read gives it, so the pipe is fed a block at a time, as the output is played.
    blocks = np.tile(soundfile.read(film, dtype="float32")[0], (8, 1)).reshape(-1, BLOCK * 6)
    cards["phones"].feeds = cable, itertools.cycle(blocks)
    write_settings(parameters=SURROUND)

    app = App(desktop, "--input-device", "Cable", "--output-device", "Headphones")
    assert not cards["phones"].next_seconds(1).any()
    app.follow_advice()
    assert plays(cards["phones"], film)
    cards["phones"].feeds = None


def test_the_input_cannot_stay_unmuted_while_the_output_is_unplugged(desktop, cards):
    output, microphones = ({"id": f"alsa:{name}", "name": name} for name in ("unplugged", "microphones"))
    write_settings(devices={"output": output, "input": microphones})
    app = App(desktop)
    app.follow_advice()
    time.sleep(1.5)
    app.close()
    assert saved_state()["is_input_muted"]


def test_work_that_ends_after_the_window_has_closed_is_remembered(desktop, cards):
    os.mkfifo("slow.txt")
    app = App(desktop)
    app.click(MONITOR_TAB)
    app.choose_file(LOAD_CORRECTION, Path("slow.txt").resolve())
    with open("slow.txt", "w") as correction:
        app.close_window()
        time.sleep(2)
        correction.write("Preamp: -3 dB")
    assert app.process.wait(60) == 0
    assert saved_state()["headphones"]["is_on"]


def test_settings_of_format_4_open_whole_and_damaged_ones_are_kept(desktop, cards):
    SETTINGS.parent.mkdir(parents=True)
    shutil.copy(FIXTURES / "v4" / "app.json", SETTINGS)
    stored = json.loads(SETTINGS.read_text())
    App(desktop).close()
    saved = json.loads(SETTINGS.read_text())
    assert saved["devices"] == stored["devices"]
    assert stored["parameters"].items() <= saved["parameters"].items()
    states = [json.loads(settings["fields"]["earprint"])["state"] for settings in (stored, saved)]
    assert states[0].items() <= states[1].items()

    SETTINGS.write_text("{ damaged")
    app = App(desktop)
    eventually(lambda: desktop.pixels(RED).any())
    app.close()
    assert SETTINGS.with_name("app-unreadable-1.json").read_text() == "{ damaged"


def test_an_unknown_device_is_refused_with_the_list(desktop, cards):
    done = subprocess.run(
        [APP, "--output-device", ""], env=desktop.environment, capture_output=True, text=True, check=False
    )
    assert done.returncode == 1 and "Headphones" in done.stderr and "Speakers" in done.stderr
