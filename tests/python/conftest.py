"""Tests of the release bundles and the command in other people's programs.

Run `cargo xtask bundle` first. EARPRINT_DATA names a folder with sofa/, autoeq/, cipic/ and music/.
"""

import json
import os
import struct
import subprocess
from pathlib import Path

import numpy as np
import soundfile
from pytest import fixture
from scipy import signal

from desktop import Desktop

TARGET = Path(os.environ.get("CARGO_TARGET_DIR", Path(__file__).parents[2] / "target"))
VST3 = str(TARGET / "bundled" / "Earprint.vst3")
COMMAND = str(TARGET / "release" / "earprint")
APP = str(TARGET / "release" / "earprint-app")
FIXTURES = Path(__file__).parents[1] / "tests" / "fixtures"
RATE = 48_000


@fixture(autouse=True)
def in_a_folder_of_its_own(tmp_path, monkeypatch):
    monkeypatch.setenv("EARPRINT_HOME", str(tmp_path / "home"))
    monkeypatch.chdir(tmp_path)


@fixture
def desktop():
    screen = Desktop()
    yield screen
    screen.close()


def format_1_project(**changes):
    """Earprint's state as version 0.1.0 stored it, with a headphone correction that is on."""
    project = json.loads((FIXTURES / "v1" / "earprint.json").read_text())
    own = json.loads(project["fields"]["earprint"])
    assert own["state"]["headphones"]["is_on"]
    own["state"]["headphones"].update(changes)
    project["fields"]["earprint"] = json.dumps(own)
    return json.dumps(project).encode()


def preset(state):
    """A state for Earprint in the form of a .vstpreset file."""
    header = b"VST3" + struct.pack("<i", 1) + b"EarprintBinaural".hex().upper().encode()
    start = len(header) + 8
    chunks = b"List" + struct.pack("<i", 1) + b"Comp" + struct.pack("<qq", start, len(state))
    return header + struct.pack("<q", start + len(state)) + state + chunks


def run(*arguments, **options):
    """What a program printed. It must succeed."""
    done = subprocess.run(
        [str(argument) for argument in arguments], capture_output=True, text=True, check=False, **options
    )
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def render(channels, *options, rate=RATE):
    """The two ears from `earprint render`."""
    soundfile.write("in.wav", np.atleast_2d(channels).T, rate, subtype="FLOAT")
    run(COMMAND, "render", "in.wav", "-o", "out.wav", *options)
    return soundfile.read("out.wav", dtype="float32")[0].T


def click(frames=512):
    return np.eye(1, frames, dtype="float32")[0]


def difference_db(heard, reference):
    frames = min(heard.shape[-1], reference.shape[-1])
    error = heard[..., :frames] - reference[..., :frames]
    return 10 * np.log10((np.sum(error**2) + 1e-30) / np.sum(reference**2))


def onset_itd_us(ears, rate):
    """From where each ear comes within 10 dB of its peak, below 3 kHz. Positive to the left."""
    padded = np.pad(ears, [(0, 0)] * (ears.ndim - 1) + [(1, int(rate * 1e-3))])
    level = np.abs(signal.sosfilt(signal.butter(4, 3000, fs=rate, output="sos"), padded))
    threshold = level.max(-1, keepdims=True) / np.sqrt(10)
    index = np.argmax(level >= threshold, -1, keepdims=True)
    after, before = (np.take_along_axis(level, index - back, -1) for back in (0, 1))
    onsets = (index - (after - threshold) / (after - before))[..., 0]
    return 1e6 * (onsets[..., 1] - onsets[..., 0]) / rate
