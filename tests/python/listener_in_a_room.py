"""A host that shows a plugin's editor, with a simulated room between its output and its input.

The listener is a SOFA file's head. Like a person, it knows the guided measurement only by ear: it
takes the next pose whenever a voice speaks after a sweep. At the end it saves the plugin's state.
"""

import ctypes
import sys
import threading
import time
from pathlib import Path

import h5py
import numpy as np
import pedalboard
from scipy import signal

BLOCK = 4410
# The level check, and then the sixteen poses: where the loudspeaker lies for the listener.
POSES = [(azimuth, 0) for azimuth in (90, 0, 40, -40, 90, -90, 140, -140, 180)]
POSES += [(azimuth, elevation) for azimuth in (0, 180) for elevation in (40, 20, -30)]
POSES += [(90, 40), (-90, 40)]

plugin_file, head_file, state_file = sys.argv[1:]
random = np.random.default_rng(0)
with h5py.File(head_file) as file:
    responses, rate = file["Data.IR"][:], int(file["Data.SamplingRate"][0])
    azimuths, elevations = np.radians(file["SourcePosition"][:, :2].T)


def room(pose):
    """The direct sound 3 ms late, the floor's reflection, and a diffuse tail."""

    def nearest(azimuth, elevation):
        azimuth, elevation = np.radians([azimuth, elevation])
        level = np.cos(elevations) * np.cos(elevation) * np.cos(azimuths - azimuth)
        return responses[np.argmax(level + np.sin(elevations) * np.sin(elevation))]

    seconds = np.arange(rate // 5) / rate
    ears = 0.004 * random.standard_normal((2, len(seconds))) * 10 ** (-3 * seconds / 0.4) * (seconds > 0.015)
    for delay, gain, elevation in (0.003, 1.0, pose[1]), (0.0075, 0.35, -40):
        ears[:, int(delay * rate) :][:, : responses.shape[2]] += gain * nearest(pose[0], elevation)
    return ears


def listen():
    pose, response = 0, room(POSES[0])
    air = np.zeros((2, BLOCK + response.shape[1] - 1))
    sounding_blocks, silent_blocks, has_heard_a_sweep = 0, 0, False
    while pose < len(POSES) or silent_blocks < 30:
        microphones = air[:, :BLOCK] + 1e-4 * random.standard_normal((2, BLOCK))
        loudspeaker, other = plugin.process(microphones.astype("float32"), rate, BLOCK, reset=False)
        air = np.pad(air[:, BLOCK:], [(0, 0), (0, BLOCK)])
        # Until the measurement starts, the plugin plays its input, and the loudspeaker is off.
        if other.any():
            assert pose == 0 and not has_heard_a_sweep, "the input reached the output"
        elif loudspeaker.any():
            air += signal.fftconvolve(response, loudspeaker[None], axes=1)
            sounding_blocks, silent_blocks = sounding_blocks + 1, 0
            # A sweep lasts five blocks, and may reach into a sixth. Every phrase is longer.
            if sounding_blocks > 6 and has_heard_a_sweep:
                pose, has_heard_a_sweep = pose + 1, False
                response = room(POSES[min(pose, len(POSES) - 1)])
            continue
        has_heard_a_sweep |= sounding_blocks in (5, 6)
        sounding_blocks, silent_blocks = 0, silent_blocks + 1
        # The guide thinks between its passes.
        time.sleep(0.05 if silent_blocks > 60 else 0)


def listen_and_close():
    try:
        listen()
        has_finished.set()
    finally:
        closing.set()


# As its window opens, pedalboard asks X about a window that does not exist, which would end it.
ignore_x_error = ctypes.CFUNCTYPE(ctypes.c_int, ctypes.c_void_p, ctypes.c_void_p)(lambda *_: 0)
ctypes.CDLL("libX11.so.6").XSetErrorHandler(ignore_x_error)
plugin = pedalboard.load_plugin(plugin_file, plugin_name="Earprint")
# To a plugin, all that pedalboard plays is an export. The new value is as long as the old one.
plugin.preset_data = plugin.preset_data.replace(rb"prints_monitoring\":false", rb"prints_monitoring\":true ")
plugin.process(np.zeros((2, BLOCK), "float32"), rate, BLOCK)
closing, has_finished = threading.Event(), threading.Event()
threading.Thread(target=listen_and_close, daemon=True).start()
plugin.show_editor(closing)
assert has_finished.is_set()
loud = random.standard_normal((2, rate)).astype("float32")
assert not plugin.process(loud, rate, BLOCK, reset=False).any(), "the input must stay muted"
Path(state_file).write_bytes(plugin.preset_data)
