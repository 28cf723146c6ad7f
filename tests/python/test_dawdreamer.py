import csv
import os
import subprocess
import sys
import time
from pathlib import Path

import dawdreamer
import numpy as np
from pytest import fixture, mark
from scipy import signal

from conftest import COMMAND, RATE, VST3, click, render, run


def project(track, block, lane, shares):
    """Returns a function that bounces `track` with one parameter automated."""
    engine = dawdreamer.RenderEngine(RATE, block)
    source = engine.make_playback_processor("track", np.array([track, track], "float32"))
    plugin = engine.make_plugin_processor("earprint", VST3)
    index = next(p["index"] for p in plugin.get_parameters_description() if p["name"] == lane)
    plugin.set_automation(index, shares.astype("float32"))
    engine.load_graph([(source, []), (plugin, ["track"])])

    def bounce():
        engine.render(len(track) / RATE)
        return engine.get_audio()

    return bounce


@mark.parametrize("lane", ["Azimuth", "Yaw"])
@mark.parametrize(
    ("block", "hz", "limit_db"), [(128, 1000, -80), (128, 8000, -60), (1024, 1000, -75), (1024, 8000, -55)]
)
def test_a_sine_automated_round_the_head_is_clean(lane, block, hz, limit_db):
    seconds = np.arange(5 * RATE) / RATE
    ears = project(np.sin(2 * np.pi * hz * seconds), block, lane, (0.5 + seconds / 2) % 1)()[:, RATE:]
    power = np.abs(np.fft.rfft(ears * signal.get_window(("kaiser", 20), ears.shape[1]))) ** 2
    is_far = np.abs(np.fft.rfftfreq(ears.shape[1], 1 / RATE) - hz) > 100
    artefacts_db = 10 * np.log10(power[:, is_far].sum() / power[:, ~is_far].sum())
    print(f"{lane} in blocks of {block}, {hz} Hz: {artefacts_db:.0f} dB")
    assert artefacts_db < limit_db
    assert np.ptp(10 * np.log10(np.mean(ears[0].reshape(40, -1) ** 2, axis=1))) > 6


def correlation_itd_us(ears):
    low = signal.sosfilt(signal.butter(4, 1500, fs=RATE, output="sos"), ears)
    correlation = signal.resample_poly(signal.correlate(low[1], low[0])[low.shape[1] - 65 :][:129], 8, 1)
    return 1e6 * (np.argmax(correlation) / 8 - 64) / RATE


def test_a_trial_lane_bounces_the_same_twice_and_follows_the_key():
    key = list(csv.DictReader(run(COMMAND, "experiment", "key").splitlines()))
    bounce = project(
        np.zeros(len(key) * RATE), 480, "Trial", np.repeat(np.arange(1, len(key) + 1), RATE) / 999
    )
    first = bounce()
    assert np.array_equal(first, bounce())
    methods = {"Personal": "swm", "Published SWM": "paper", "KEMAR": "kemar"}
    for heard, row in zip(np.split(first, len(key), axis=1), key):
        place = ["--azimuth", row["target_azimuth"], "--elevation", row["target_elevation"]]
        response = render(click(), "--method", methods[row["condition"]], *place)
        # Each ear through the other's response: the two line up only if the ITDs are the same.
        assert abs(correlation_itd_us(signal.fftconvolve(heard, response[::-1], axes=1))) < 5, row


@fixture
def display():
    """A screen with a window manager."""
    reading, writing = os.pipe()
    screen = subprocess.Popen(
        ["Xvfb", "-displayfd", str(writing), "-noreset", "-screen", "0", "1280x900x24"], pass_fds=[writing]
    )
    environment = {**os.environ, "DISPLAY": ":" + os.read(reading, 9).decode().strip()}
    manager = subprocess.Popen(
        ["openbox", "--startup", "echo ready"], env=environment, stdout=subprocess.PIPE
    )
    assert b"ready\n" in manager.stdout
    yield environment
    for process in (manager, screen):
        process.terminate()
        process.wait()


OPENER = Path(__file__).with_name("open_editor.py")


def test_the_editor_opens_paints_and_closes_50_times(display):
    def wait_for(condition):
        deadline = time.monotonic() + 60
        while not (found := condition()):
            assert time.monotonic() < deadline and host.poll() is None
            time.sleep(0.02)
        return found

    def ask(*arguments):
        return subprocess.run(arguments, env=display, capture_output=True, check=False).stdout

    def painted_window():
        window = ask("wmctrl", "-l").split()[:1]
        side_panel = bytes([0x29, 0x21, 0x1B])
        return window and ask("xwd", "-silent", "-root").count(side_panel) > 100_000 and window[0]

    host = subprocess.Popen([sys.executable, OPENER, VST3, "50"], env=display, stdout=subprocess.PIPE)
    try:
        for _ in range(50):
            ask("wmctrl", "-i", "-c", wait_for(painted_window))
            assert host.stdout.readline() == b"closed\n"
        assert host.wait(60) == 0
    finally:
        host.kill()
