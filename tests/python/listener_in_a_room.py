"""A host that shows a plugin's editor, with a simulated home between its outputs and its inputs.

Like a person, the listener knows the guided measurement only by ear, and does what the voice says.
It prints the name of each cue that it hears. After the last, it saves the plugin's state.
"""

import ctypes
import sys
import threading
import time
from pathlib import Path

import numpy as np
import pedalboard
import soundfile
from scipy import signal

import home
from home import RATE

BLOCK = 8820
# Where the first loudspeaker lies for the listener, after each cue that asks for a pose.
POSES = [(azimuth, 0) for azimuth in (0, 40, -40, 90, -90, 140, -140, 180)]
POSES += [(azimuth, elevation) for azimuth in (0, 180) for elevation in (40, 20, -30)]
POSES += [(90, 40), (-90, 40)]
PLACES = {f"{number:02}": pose for number, pose in enumerate(POSES, 1)} | {"levels": (90, 0), "check": (0, 0)}
OTHER_CUES = "listen", "wear", "reseat", "next", "done", "stopped"
# Cues are told apart by their lowest kilohertz, which is quick.
THINNING = 21
VOICE = Path(__file__).parents[2] / "assets" / "voice"


def clip(name):
    speech, rate = soundfile.read(VOICE / f"{name}.ogg")
    return signal.resample_poly(speech, RATE, rate)


def thinned(sound):
    return signal.resample_poly(sound, 2, THINNING)


CLIPS = {name: thinned(clip(name)) for name in (*PLACES, *OTHER_CUES)}


def last_cue(sound):
    """The name of the cue that the `sound` ends with, if there is one."""
    heard = np.pad(thinned(sound), (0, 2000))
    likeness = {}
    for name, words in CLIPS.items():
        end = heard[-len(words) - 4000 :]
        if len(end) > len(words):
            energies = signal.fftconvolve(end**2, np.ones(len(words)), "valid") + 1e-9
            likeness[name] = np.max(signal.correlate(end, words, "valid") ** 2 / energies) / (words @ words)
    return max((name for name in likeness if likeness[name] > 0.6), key=likeness.get, default=None)


def paths(cue, seating):
    """From each output to each microphone, once the listener has done as told."""
    if cue in PLACES:
        outputs = [home.loudspeaker(*PLACES[cue]), np.zeros((2, home.TAPS))]
    elif cue == "listen":
        outputs = [home.loudspeaker(30, 0), home.loudspeaker(-30, 0)]
    else:
        outputs = [home.headphones(seating) * side[:, None] for side in np.eye(2)]
    return [home.through_microphones(ears) for ears in outputs]


def listen():
    random = np.random.default_rng(0)
    air = np.zeros((2, BLOCK + home.TAPS))
    # Nothing is plugged in before the first cue, since until then the plugin plays its input.
    outputs_to_ears, seating = [], 0
    since_silence, silent_blocks, cue = [], 0, None
    while cue not in ("done", "stopped"):
        microphones = air[:, :BLOCK] + 1e-4 * random.standard_normal((2, BLOCK))
        outputs = plugin.process(microphones.astype("float32"), RATE, BLOCK, reset=False)
        air = np.pad(air[:, BLOCK:], [(0, 0), (0, BLOCK)])
        for played, ears in zip(outputs, outputs_to_ears):
            if played.any():
                sound = signal.fftconvolve(ears, played[None], axes=1)
                air[:, : sound.shape[1]] += sound
        silent_blocks = 0 if outputs.any() else silent_blocks + 1
        since_silence = [*since_silence[-50:], outputs[0]]
        if silent_blocks == 2 and (cue := last_cue(np.concatenate(since_silence[:-2]))):
            print(cue, flush=True)
            seating += cue == "reseat"
            outputs_to_ears = [] if cue == "next" else paths(cue, seating)
        # The guide thinks between its passes, and waits for the mouse between its parts.
        if silent_blocks > 35 or not outputs_to_ears:
            time.sleep(0.05)


def listen_and_close():
    try:
        listen()
        has_finished.set()
    finally:
        closing.set()


plugin_file, state_file = sys.argv[1:]
# As its window opens, pedalboard asks X about a window that does not exist, which would end it.
ignore_x_error = ctypes.CFUNCTYPE(ctypes.c_int, ctypes.c_void_p, ctypes.c_void_p)(lambda *_: 0)
ctypes.CDLL("libX11.so.6").XSetErrorHandler(ignore_x_error)
plugin = pedalboard.load_plugin(plugin_file, plugin_name="Earprint")
# To a plugin, all that pedalboard plays is an export. The new value is as long as the old one.
plugin.preset_data = plugin.preset_data.replace(rb"prints_monitoring\":false", rb"prints_monitoring\":true ")
plugin.process(np.zeros((2, BLOCK), "float32"), RATE, BLOCK)
closing, has_finished = threading.Event(), threading.Event()
threading.Thread(target=listen_and_close, daemon=True).start()
plugin.show_editor(closing)
assert has_finished.is_set()
loud = np.random.default_rng(1).standard_normal((2, RATE)).astype("float32")
assert not plugin.process(loud, RATE, BLOCK, reset=False).any(), "the input must stay muted"
Path(state_file).write_bytes(plugin.preset_data)
