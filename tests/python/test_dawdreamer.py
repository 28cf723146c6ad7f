import csv
import subprocess
import sys
from pathlib import Path

import dawdreamer
import numpy as np
from pytest import mark
from scipy import signal

from conftest import COMMAND, RATE, VST3, click, format_1_project, preset, render, run
from desktop import PANEL, eventually


def project(track, block, lane="Azimuth", shares=None):
    """Returns a function that bounces a mono or stereo `track`, with at most one lane automated."""
    engine = dawdreamer.RenderEngine(RATE, block)
    frames = np.shape(track)[-1]
    source = engine.make_playback_processor("track", np.broadcast_to(track, (2, frames)).astype("f"))
    plugin = engine.make_plugin_processor("earprint", VST3)
    index = next(p["index"] for p in plugin.get_parameters_description() if p["name"] == lane)
    if shares is not None:
        plugin.set_automation(index, shares.astype("float32"))
    engine.load_graph([(source, []), (plugin, ["track"])])

    def bounce():
        engine.render(frames / RATE)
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


def level_db(samples):
    return 10 * np.log10(np.mean(samples**2))


def test_by_default_stereo_stays_wide_antiphase_is_heard_and_dual_mono_is_a_point():
    left, right = 0.1 * np.random.default_rng(0).standard_normal((2, 2 * RATE))
    correlation = np.corrcoef(project([left, right], 512)())[0, 1]
    antiphase_db = level_db(project([left, -left], 512)()) - level_db(left)
    print(f"correlation {correlation:.2f}, antiphase at {antiphase_db:.1f} dB")
    assert correlation < 0.5 and antiphase_db > -12
    assert np.array_equal(project(left, 512)(), project(left, 512, "Width", np.zeros(len(left)))())


@mark.parametrize("lane", ["Azimuth", "Yaw"])
@mark.parametrize("block", [32, 128, 480, 1024])
def test_a_host_s_ramp_from_179_to_minus_177_degrees_stays_behind(lane, block):
    noise = 0.1 * np.random.default_rng(0).standard_normal(RATE)
    worst = 0
    for start in 0.4 + np.arange(7) * 0.0031:
        degrees = np.interp(np.arange(RATE) / RATE, [start, start + 0.04], [179, -177])
        ears = project(noise, block, lane, degrees / 360 + 0.5)()
        left, right = 10 * np.log10(np.mean(ears.reshape(2, -1, 240) ** 2, axis=2))
        worst = max(worst, np.abs(left - right).max())
    print(f"{lane} in blocks of {block}: the ILD stays within {worst:.1f} dB")
    assert worst < 4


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


def test_an_old_project_bounces_exactly_as_with_its_correction_off():
    def bounce(state):
        engine = dawdreamer.RenderEngine(RATE, 128)
        source = engine.make_playback_processor("track", np.array([click(4800)] * 2))
        plugin = engine.make_plugin_processor("earprint", VST3)
        Path("project.vstpreset").write_bytes(preset(state))
        assert plugin.load_vst3_preset(str(Path("project.vstpreset").resolve()))
        engine.load_graph([(source, []), (plugin, ["track"])])
        engine.render(0.1)
        return engine.get_audio()

    corrected = bounce(format_1_project())
    assert np.array_equal(corrected, bounce(format_1_project(is_on=False)))
    assert not np.array_equal(*corrected)


OPENER = Path(__file__).with_name("open_editor.py")


def test_the_editor_opens_paints_and_closes_50_times(desktop):
    def painted_window():
        assert host.poll() is None
        window = desktop.ask("wmctrl", "-l").split()[:1]
        side_panel = bytes(reversed(PANEL))
        return window and desktop.ask("xwd", "-silent", "-root").count(side_panel) > 100_000 and window[0]

    host = desktop.start(sys.executable, OPENER, VST3, 50, stdout=subprocess.PIPE)
    for _ in range(50):
        desktop.ask("wmctrl", "-i", "-c", eventually(painted_window).decode())
        assert host.stdout.readline() == b"closed\n"
    assert host.wait(60) == 0
