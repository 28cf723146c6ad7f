"""Whole guided measurements in the built plugin, started in its real window."""

import json
import subprocess
import sys
from itertools import pairwise
from pathlib import Path

import h5py
import numpy as np
import pedalboard
import soundfile
from scipy import signal

import home
from conftest import COMMAND, VST3, preset, run
from desktop import ACCENT, eventually
from home import KEMAR, RATE

# From the window's top right corner.
YOUR_OWN_EARS = -183, 104
EARS, LOUDSPEAKERS = (-285, 132), (-215, 132)
# The listener has not worn the headphones like this during the measurement.
NEW_SEATING = 100
# In the left input alone, and in the right.
CLICKS = 0.1 * np.eye(2)[:, :, None] * signal.unit_impulse(2 * RATE, RATE // 2)


def measure(desktop, part):
    """Has the guide measure the `part` and then the headphones. Returns the project that it leaves."""
    script = Path(__file__).with_name("listener_in_a_room.py")
    host = desktop.start(sys.executable, script, VST3, "state.vstpreset", stdout=subprocess.PIPE, text=True)
    window = eventually(lambda: desktop.window(""))
    eventually(desktop.sources)

    def click(x, y):
        desktop.do("mousemove", x, y, "sleep", 0.4, "mousedown", 1, "sleep", 0.4, "mouseup", 1, "sleep", 0.6)

    def main_button():
        """The one that is filled with the accent. A window that has only just opened may still move."""
        left, _top, width, _height = desktop.geometry(window)
        return [(x, y) for x, y in desktop.patches(ACCENT, 1500, 20) if x > left + width - 410]

    def open_the_page():
        left, top, width, _height = desktop.geometry(window)
        for x, y in YOUR_OWN_EARS, part:
            click(left + width + x, top + y)
        return main_button()

    def press(button):
        """A busy machine can miss a click, and the listener would then wait for ever."""
        eventually(lambda: click(*button) or button not in main_button())

    def wait_for_the_end():
        return next(cue for cue in map(str.strip, host.stdout) if cue in ("next", "done", "stopped"))

    press(eventually(open_the_page, seconds=120)[0])
    assert wait_for_the_end() == "next"
    (go_on,) = eventually(main_button)
    press(go_on)
    (start,) = eventually(main_button)
    press(start)
    assert wait_for_the_end() == "done"
    assert host.wait(timeout=60) == 0
    saved = Path("state.vstpreset").read_text(errors="replace")
    return json.JSONDecoder().raw_decode(saved[saved.index('{"') :])[0]


def state_of(project):
    return json.loads(project["fields"]["earprint"])["state"]


def responses(project, **changes):
    """From each input to each output, once the project is reopened and the microphones are gone."""
    own = json.loads(project["fields"]["earprint"])
    own["state"].update(is_input_muted=False, **changes)
    plugin = pedalboard.load_plugin(VST3, plugin_name="Earprint")
    plugin.preset_data = preset(json.dumps(project | {"fields": {"earprint": json.dumps(own)}}).encode())
    return np.array([plugin.process(click.astype("float32"), RATE) for click in CLICKS])


def band_levels(taps, lowest_hz, highest_hz):
    """In sixths of an octave."""
    power = np.abs(np.fft.rfft(taps, 4 * RATE)) ** 2
    edges = np.geomspace(lowest_hz, highest_hz, round(6 * np.log2(highest_hz / lowest_hz)) + 1)
    bins = (4 * edges).astype(int)
    return 10 * np.log10(np.stack([power[..., a:b].mean(-1) for a, b in pairwise(bins)], -1))


def on_the_headphones(outputs):
    return signal.fftconvolve(outputs, home.headphones(NEW_SEATING)[None], axes=-1)


def directional_levels(path, directions):
    """From 1 to 16 kHz at the nearest of the file's directions, less their mean. The rate is 44.1 kHz."""
    with h5py.File(path) as file:
        responses = file["Data.IR"][:]
        nearest = np.argmax(unit_vectors(file["SourcePosition"][:]) @ directions.T, axis=0)
    levels = 20 * np.log10(np.abs(np.fft.rfft(responses[nearest], 1024))[..., 23:372])
    return levels - levels.mean(0)


def unit_vectors(positions):
    azimuth, elevation = np.radians(positions[:, :2].T)
    return np.c_[np.cos(elevation) * np.cos(azimuth), np.cos(elevation) * np.sin(azimuth), np.sin(elevation)]


def error_db(*profile):
    run(COMMAND, "synthesize", *profile, "--rate", 44_100, "-o", "head.sofa")
    with h5py.File("head.sofa") as file:
        directions = unit_vectors(file["SourcePosition"][:])
    directions = directions[directions[:, 2] > -0.51]
    errors = directional_levels("head.sofa", directions) - directional_levels(KEMAR, directions)
    return np.sqrt(np.mean(errors**2))


def test_a_listener_who_follows_the_voice_gets_their_own_ears_and_then_corrected_headphones(desktop):
    project = measure(desktop, EARS)
    state = state_of(project)
    assert state["is_input_muted"]
    (kept,) = Path("home/results/measurements").glob("*-headphones-1")
    assert (kept / "listener.toml").read_text() == state["profile"]
    measured, ruler = error_db(kept / "listener.toml"), error_db()
    print(f"{measured:.2f} dB with the take, {ruler:.2f} dB with the ruler's head")
    assert measured < ruler - 0.4

    # The target is what the command makes of headphones that are flat already.
    flat = [f"flat-{delay}.wav" for delay in range(3)]
    for delay, name in enumerate(flat):
        soundfile.write(name, np.eye(4096, 1, -delay) * [0.5, 0.5], RATE)
    run(COMMAND, "measure", "--headphone-responses", *flat, "-o", "target.txt")
    wanted = responses(
        project, headphones=state["headphones"] | {"correction": Path("target.txt").read_text()}
    )

    def miss_db(outputs):
        heard = [home.through_microphones(ears) for ears in on_the_headphones(outputs)]
        return np.std(band_levels(heard, 100, 10_000) - band_levels(wanted, 100, 10_000), axis=-1).max()

    corrected, plain = miss_db(responses(project)), miss_db(responses(project, headphones=None))
    print(f"{corrected:.2f} dB from the target with the correction, {plain:.2f} dB without")
    assert corrected < 0.5 and plain > 2


def test_headphones_give_the_ears_what_the_measured_loudspeakers_did(desktop):
    project = measure(desktop, LOUDSPEAKERS)
    loudspeakers = band_levels([home.loudspeaker(30, 0), home.loudspeaker(-30, 0)], 100, 10_000)

    def miss_db(outputs):
        """The most in any band, for either loudspeaker and either ear, with one gain for all."""
        misses = band_levels(on_the_headphones(outputs), 100, 10_000) - loudspeakers
        return np.abs(misses - misses.mean()).max()

    switched_off = state_of(project)["headphones"] | {"is_on": False}
    corrected, plain = miss_db(responses(project)), miss_db(responses(project, headphones=switched_off))
    print(f"at most {corrected:.2f} dB from the loudspeakers, and {plain:.2f} dB with no correction")
    assert corrected < 1 and plain > 3

    # The room is monitoring, so an export holds the track as it came, for the real loudspeakers.
    assert np.allclose(responses(project, prints_monitoring=False), CLICKS, atol=1e-6)
    (kept,) = Path("home/results/measurements").glob("*-loudspeakers-1")
    with h5py.File(kept / "room.sofa") as file:
        assert file["Data.IR"].shape[:2] == (2, 2)
