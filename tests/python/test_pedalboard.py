from pathlib import Path

import numpy as np
import pedalboard
from pytest import approx, mark

from conftest import RATE, VST3, click, difference_db, format_1_project, onset_itd_us, preset, render


def load(name="Earprint"):
    return pedalboard.load_plugin(VST3, plugin_name=name)


def turn(plugin, name, share):
    next(p for p in plugin.parameters.values() if p.name == name).raw_value = share


def each_channel(plugin, count):
    clicks = np.zeros((16, 16 * 512), "float32")
    clicks[range(count), 512 * np.arange(count)] = 1
    heard = plugin(clicks, RATE)
    assert not heard[2:].any()
    return np.split(heard[:2], 16, axis=1)[:count]


def test_the_bundle_holds_both_plugins_in_order():
    assert pedalboard.VST3Plugin.get_plugin_names_for_file(VST3) == ["Earprint", "Earprint Multi"]


def test_the_plugin_sounds_as_the_command_does_with_no_latency_and_after_a_state_load():
    plugin, noise = load(), np.random.default_rng(0).normal(0, 0.1, (2, 9600)).astype("float32")
    for name, share in [("Azimuth", 0.625), ("Elevation", 0.75), ("Width", 0.5), ("Room", 0.5)]:
        turn(plugin, name, share)
    expected = render(noise, "--azimuth", 45, "--elevation", 45, "--width", 90, "--room", 0.5)
    assert difference_db(plugin(noise, RATE, buffer_size=100), expected[:, :9600]) < -80
    assert plugin.reported_latency_samples == 0
    reopened = load()
    reopened.raw_state = plugin.raw_state
    assert difference_db(reopened(noise, RATE), expected[:, :9600]) < -80


def test_level_and_itd_agree_across_rates_and_the_bass_is_whole():
    plugin = load()

    def measure(rate, frequencies):
        ears = plugin(np.array([click(2048)] * 2), rate)
        turns = np.exp(-2j * np.pi * np.outer(np.arange(2048), frequencies) / rate)
        return 20 * np.log10(np.abs(ears @ turns)), onset_itd_us(ears, rate)

    assert np.ptp(measure(RATE, [50, 300])[0]) < 2
    turn(plugin, "Azimuth", 0.6)
    levels, itds = zip(*(measure(rate, [100, 1000, 5000, 12_000]) for rate in (44_100, 48_000, 96_000)))
    assert np.ptp(levels, axis=0).max() < 0.5
    assert np.ptp(itds) < 10
    assert itds[0] == approx(300, abs=60)


def test_each_of_16_inputs_is_heard_from_its_own_direction():
    plugin, azimuths = load("Earprint Multi"), 22.5 * np.arange(16) - 168.75
    for number, azimuth in enumerate(azimuths, 1):
        turn(plugin, f"Azimuth {number}", azimuth / 360 + 0.5)
    for heard, azimuth in zip(each_channel(plugin, 16), azimuths):
        assert difference_db(heard, render(click(), "--azimuth", azimuth)) < -80


def test_a_7_1_4_bed_is_heard_from_its_loudspeakers():
    plugin = load("Earprint Multi")
    plugin.layout = "7.1.4"
    heard = each_channel(plugin, 12)
    lfe = heard.pop(3)
    assert (lfe[0] == lfe[1]).all() and lfe.sum() == approx(2, abs=1e-3)
    for index, azimuth in enumerate([30, -30, 0, 135, -135, 90, -90, 45, -45, 135, -135]):
        expected = render(click(), "--azimuth", azimuth, "--elevation", 30 * (index >= 7))
        assert difference_db(heard[index], expected) < -80


def test_multi_plays_the_last_channel_of_each_bus():
    plugin, expected = load("Earprint Multi"), render(click(), "--azimuth", 90)
    # From 57 channels on, pedalboard names one fewer than it sends.
    for count in [2, 3, 6, 9, 10, 16, 25, 32, 49, 56]:
        turn(plugin, f"Azimuth {count}", 0.75)
        clicks = np.zeros((count, 512), "float32")
        clicks[-1] = click()
        assert difference_db(plugin(clicks, RATE)[:2], expected) < -80, count


@mark.parametrize("rate", [1234.57, 768_000])
def test_at_a_rate_out_of_range_the_audio_passes_through(rate):
    noise = np.random.default_rng(0).normal(0, 0.1, (2, 9600)).astype("float32")
    assert np.array_equal(load()(noise, rate), noise)


def test_an_old_project_bounces_exactly_as_with_its_correction_off():
    noise = np.random.default_rng(0).normal(0, 0.1, (2, 9600)).astype("float32")

    def bounce(state):
        Path("project.vstpreset").write_bytes(preset(state))
        plugin = load()
        plugin.load_preset("project.vstpreset")
        return plugin(noise, RATE)

    corrected = bounce(format_1_project())
    assert np.array_equal(corrected, bounce(format_1_project(is_on=False)))
    assert difference_db(corrected, load()(noise, RATE)) > -10
