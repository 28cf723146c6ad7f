"""A study's plan, from its file to what a host plays."""

import csv
import json
import os
import re
import struct
from pathlib import Path

import dawdreamer
import numpy as np
import soundfile
from scipy import signal

from conftest import COMMAND, RATE, VST3, render, run

BLOCK = 480
# DawDreamer keeps a plugin's state as JUCE does: XML, with the bytes in JUCE's own base 64.
LETTERS = np.frombuffer(b".ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+", "uint8")


def decode(text):
    size, _, letters = text.partition(b".")
    values = np.argmax(np.frombuffer(letters, "uint8")[:, None] == LETTERS, axis=1).astype("uint8")
    bits = np.unpackbits(values[:, None], axis=1, count=6, bitorder="little")
    return np.packbits(bits, bitorder="little")[: int(size)].tobytes()


def encode(data):
    bits = np.unpackbits(np.frombuffer(data, "uint8"), bitorder="little")
    values = np.packbits(np.pad(bits, (0, -len(bits) % 6)).reshape(-1, 6), axis=1, bitorder="little")
    return b"%d." % len(data) + LETTERS[values].tobytes()


def store_plan(plugin, plan):
    plugin.save_state("state")
    saved = Path("state").read_bytes()
    stored = re.search(rb"<IComponent>(.*)</IComponent>", saved)[1]
    project = json.loads(decode(stored))
    own = json.loads(project["fields"]["earprint"])
    own["state"]["plan"] = plan
    project["fields"]["earprint"] = json.dumps(own)
    xml = saved[8:].replace(stored, encode(json.dumps(project).encode()))
    Path("state").write_bytes(saved[:4] + struct.pack("<I", len(xml) - 1) + xml)
    plugin.load_state("state")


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
    plan = json.loads(run(COMMAND, "experiment", "pack", "plan.toml"))
    Path("noise.wav").unlink()

    seconds = np.arange((len(key) + 2) * RATE) / RATE
    times, shares = ([float(point[column]) for point in (start, end)] for column in ("time", "normalised"))
    engine = dawdreamer.RenderEngine(RATE, BLOCK)
    silence = engine.make_playback_processor("track", np.zeros((2, len(seconds)), "float32"))
    plugin = engine.make_plugin_processor("earprint", VST3)
    store_plan(plugin, plan)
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
