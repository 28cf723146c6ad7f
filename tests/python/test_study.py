"""A study's plan, from its file to what a host plays."""

import csv
import json
import os
import re
import shutil
import struct
import sys
from pathlib import Path

import dawdreamer
import numpy as np
import pedalboard
import soundfile
from scipy import signal

import ardour
from conftest import COMMAND, RATE, VST3, click, difference_db, render, run
from test_ardour import EXPORT, exported

BLOCK = 480
MANUAL = Path(__file__).parents[2] / "docs" / "scripting.md"
METHODS = {"Personal": "swm", "KEMAR": "kemar"}


def table(*arguments):
    return list(csv.DictReader(run(COMMAND, "experiment", *arguments).splitlines()))


def best_match(heard, expected):
    """The frame at which `expected` fits best, and the error there in dB, whatever the level."""
    frame = np.argmax(sum(signal.correlate(heard[ear], expected[ear], "valid") for ear in (0, 1)))
    part = heard[:, frame : frame + expected.shape[1]].astype("float64")
    likeness = np.sum(part * expected) ** 2 / np.sum(part**2) / np.sum(expected.astype("float64") ** 2)
    return frame, 10 * np.log10(max(1 - likeness, 1e-12))


def test_one_ramp_presents_a_plan_of_four_sofa_files_in_the_order_of_its_key():
    files = sorted((Path(os.environ["EARPRINT_DATA"]) / "cipic").resolve().glob("*.sofa"))[:4]
    noise = np.random.default_rng(1).normal(0, 0.1, RATE // 5).astype("float32")
    soundfile.write("noise.wav", noise, RATE, subtype="FLOAT")
    Path("plan.toml").write_text(
        f"conditions = {json.dumps([str(file) for file in files])}\n"
        "stimulus = 'noise.wav'\ncount = 3\nrepetitions = 2\ninterval = 1\nparticipant = 3\n"
        "training = 2\ntraining_in_lane = true"
    )
    key, (start, end) = table("key", "plan.toml"), table("automation", "plan.toml", "--ramp")
    run(COMMAND, "experiment", "preset", "plan.toml", "-o", "study.vstpreset")
    Path("noise.wav").unlink()

    seconds = np.arange((len(key) + 2) * RATE) / RATE
    times, shares = ([float(point[column]) for point in (start, end)] for column in ("time", "normalised"))
    engine = dawdreamer.RenderEngine(RATE, BLOCK)
    silence = engine.make_playback_processor("track", np.zeros((2, len(seconds)), "float32"))
    plugin = engine.make_plugin_processor("earprint", VST3)
    assert plugin.load_vst3_preset(str(Path("study.vstpreset").resolve()))
    lane = next(p["index"] for p in plugin.get_parameters_description() if p["name"] == "Trial")
    plugin.set_automation(lane, np.interp(seconds, times, shares).astype("float32"))
    engine.load_graph([(silence, []), (plugin, ["track"])])
    engine.render(len(seconds) / RATE)
    ears = engine.get_audio()

    assert len(key) == 26 and not ears[:, (len(key) * 2 + 1) * RATE // 2 :].any()
    expected, onsets, errors_db = {}, [], []
    for index, row in enumerate(key):
        trial = row["condition"], row["target_azimuth"], row["target_elevation"]
        if trial not in expected:
            file = next(file for file in files if file.stem == trial[0])
            place = ["--azimuth", trial[1], "--elevation", trial[2], "--distance", row["distance"]]
            expected[trial] = render(noise, "--sofa", file, *place)
        frame, error_db = best_match(ears[:, index * RATE + RATE // 4 :][:, :RATE], expected[trial])
        onsets.append(frame)
        errors_db.append(error_db)
    print(f"Within {max(errors_db):.0f} dB of the key's sounds, {np.ptp(onsets)} frames from even.")
    assert max(errors_db) < -40 and np.ptp(onsets) <= BLOCK


def printed(language):
    """The manual's last example in a language."""
    return re.findall(f"```{language}\n(.*?)```", MANUAL.read_text(encoding="utf-8"), re.DOTALL)[-1]


def mismatch_db(heard, response):
    """Each ear through the other's response gives one sound, if both came through that head."""
    return difference_db(*signal.fftconvolve(heard, response[::-1], axes=1))


def test_the_manual_s_script_plays_each_participant_s_key_through_their_own_ears():
    Path("plan.toml").write_text(printed("toml"))
    Path("study.py").write_text(printed("python"))
    profiles = {"P1": "ann.toml", "P2": "kim.toml"}
    Path("ann.toml").write_text("head_width = 13\npinna_height = 5.4")
    Path("kim.toml").write_text("head_width = 17\npinna_height = 7.4")
    shutil.copytree(VST3, ".vst3/Earprint.vst3")
    folders = [Path(COMMAND).parent, Path(sys.executable).parent, os.environ["PATH"]]
    environment = {**os.environ, "HOME": str(Path.cwd()), "PATH": os.pathsep.join(map(str, folders))}
    run("sh", "-c", printed("sh"), env=environment)

    assert Path("P1-key.csv").read_text() != Path("P2-key.csv").read_text()
    for name, profile in profiles.items():
        ears = soundfile.read(f"{name}.wav")[0].T
        key = list(csv.DictReader(Path(f"{name}-key.csv").read_text().splitlines()))
        assert len(key) == 8
        for number, row in enumerate(key, start=1):
            heard = ears[:, (2 * number - 1) * RATE - BLOCK :][:, : 3 * RATE // 2]
            head = ["--method", METHODS[row["condition"]], "--profile", profile]
            place = ["--azimuth", row["target_azimuth"], "--elevation", row["target_elevation"]]
            response = render(click(), *head, *place, "--distance", row["distance"])
            assert np.abs(heard).max() > 0.01 and mismatch_db(heard, response) < -30, row


def preset_with_own_sofa():
    """Returns the response of the preset's only trial."""
    file = min((Path(os.environ["EARPRINT_DATA"]) / "hutubs").resolve().glob("*.sofa"))
    Path("plan.toml").write_text("conditions = ['SOFA A']\ndirections = [[50, 20]]")
    run(COMMAND, "experiment", "preset", "plan.toml", "-o", "study.vstpreset", "--sofa-a", file)
    return render(click(), "--sofa", file, "--azimuth", 50, "--elevation", 20, "--distance", 1.2)


def test_pedalboard_loads_a_preset_which_leaves_the_gain_and_has_steinberg_s_layout():
    response = preset_with_own_sofa()
    plugin = pedalboard.load_plugin(VST3, plugin_name="Earprint")
    header = struct.Struct("<4si32sq")
    file = Path("study.vstpreset").read_bytes()
    *identity, list_offset = header.unpack_from(file)
    assert identity == list(header.unpack_from(plugin.preset_data)[:3])
    entry = b"Comp", header.size, list_offset - header.size
    assert struct.unpack("<4si4sqq", file[list_offset:]) == (b"List", 1, *entry)

    def trial_at(gain_db):
        plugin.gain_db = gain_db
        plugin.load_preset("study.vstpreset")
        plugin.trial = 1
        return plugin(np.zeros((2, 3 * RATE // 2), "float32"), RATE)

    loud, quiet = trial_at(0), trial_at(-20)
    assert mismatch_db(loud, response) < -30 and difference_db(10 * quiet, loud) < -30


LOAD_PRESET = """
assert(plugin:load_preset(plugin:preset_by_label("study")), "Ardour did not load the preset")
sleep(0.5)
"""


def test_ardour_loads_a_preset_from_its_folder_and_keeps_it_in_the_project():
    response = preset_with_own_sofa()
    ardour.install()
    folder = Path(".vst3/presets/Earprint/Earprint")
    folder.mkdir(parents=True)
    shutil.move("study.vstpreset", folder)
    ardour.script(ardour.creation(trial=1) + LOAD_PRESET + ardour.SAVE_AND_CLOSE)
    shutil.rmtree(folder)
    ardour.script(ardour.REOPEN + EXPORT % "trial")
    heard = signal.resample_poly(exported("trial"), RATE, 44_100, axis=1)
    assert np.abs(heard).max() > 0.01 and mismatch_db(heard, response) < -30
