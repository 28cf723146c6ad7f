"""A simulated home: what reaches two in-ear microphones from a loudspeaker, or from headphones."""

import h5py
import numpy as np
from scipy import signal

# Measured at MIT. No head of that laboratory is in Earprint's models.
KEMAR = "/usr/share/libmysofa/default.sofa"
RATE = 44_100
TAPS = RATE // 2
RT60_SECONDS = 0.4

with h5py.File(KEMAR) as file:
    HEAD = file["Data.IR"][:]
    AZIMUTHS, ELEVATIONS = np.radians(file["SourcePosition"][:, :2].T)


def coloured(taps, *peaks):
    """Through peaking filters, each of a frequency in Hz, a gain in dB and a Q."""
    for hz, db, q in peaks:
        root_gain, turn = 10 ** (db / 40), 2 * np.pi * hz / RATE
        width = np.sin(turn) / (2 * q)
        zeros, poles = (
            [1 + part, -2 * np.cos(turn), 1 - part] for part in (width * root_gain, width / root_gain)
        )
        taps = signal.lfilter(zeros, poles, taps)
    return taps


def through_microphones(ears):
    """Each has its own colour, and the right one is 2 dB weaker."""
    return np.array([coloured(ears[0], (7000, 3, 1)), 0.8 * coloured(ears[1], (2500, -2, 1), (9000, 2, 1))])


def from_direction(azimuth, elevation):
    azimuth, elevation = np.radians([azimuth, elevation])
    level = np.cos(ELEVATIONS) * np.cos(elevation) * np.cos(AZIMUTHS - azimuth)
    return HEAD[np.argmax(level + np.sin(ELEVATIONS) * np.sin(elevation))]


def loudspeaker(azimuth, elevation):
    """At each ear: the direct sound, the floor's reflection, a diffuse tail, and a mode in the bass."""
    random = np.random.default_rng([azimuth % 360, elevation % 360])
    seconds = np.arange(TAPS) / RATE
    decay = 10 ** (-3 * seconds / RT60_SECONDS) * (seconds > 0.015)
    ears = 0.004 * random.standard_normal((2, TAPS)) * decay
    for delay, gain, height in (0.003, 1.0, elevation), (0.0075, 0.35, -40):
        ears[:, int(delay * RATE) :][:, : HEAD.shape[2]] += gain * from_direction(azimuth, height)
    return coloured(ears, (120, 6, 5))


def headphones(seating):
    """Each side at its own ear. They are far from flat, and their seal and their notch vary."""
    random = np.random.default_rng(seating)
    ears = []
    for gain, resonance_hz, notch_hz in (1.0, 3200, 8300), (1.15, 2900, 7600):
        seal = 70, -3 + 0.3 * random.standard_normal(), 0.7
        notch = notch_hz * (1 + 0.01 * random.standard_normal()), -7, 3
        click = gain * signal.unit_impulse(4096, 40)
        ears.append(coloured(click, seal, (220, 3, 0.8), (resonance_hz, 8, 1.2), (5500, -4, 2), notch))
    return np.array(ears)
