"""What a listener goes by in a two-eared room response, and how far two responses differ in it."""

import numpy as np
from scipy import fft


class Cues:
    """`ears` has the left ear's response and the right's as its rows."""

    def __init__(self, ears, rate):
        ears = np.asarray(ears, float)
        size = abs(ears).max(axis=0)
        onset = np.flatnonzero(size > size.max() / 10)[0]
        millisecond = rate // 1000

        def first(milliseconds):
            return ears[:, max(onset - millisecond, 0) : onset + milliseconds * millisecond]

        self.levels_db = auditory_levels_db(ears, rate)
        self.itd_us = itd_us(first(3), rate)
        self.iacc = np.mean([octave_iacc(first(80), rate, hertz) for hertz in (500, 1000, 2000)])

    def errors(self, truth):
        """In level and ILD as RMS dB over the bands, in ITD as microseconds, and in IACC."""
        left, right = self.levels_db - truth.levels_db
        return (
            rms([left, right]),
            rms(left - right),
            abs(self.itd_us - truth.itd_us),
            abs(self.iacc - truth.iacc),
        )


def rms(values):
    return np.sqrt(np.mean(np.square(values)))


def auditory_levels_db(ears, rate, size=32768):
    """By ear and band, in fourth-order gammatone filters one ERB apart, from 200 Hz to 16 kHz."""
    power, hertz = abs(fft.rfft(ears, size)) ** 2, fft.rfftfreq(size, 1 / rate)
    levels, centre = [], 200.0
    while centre < 16_000:
        erb = 24.7 * (1 + 0.00437 * centre)
        shape = (1 + ((hertz - centre) / (1.019 * erb)) ** 2) ** -4
        levels.append(np.average(power, axis=1, weights=shape))
        centre = ((1 + 0.00437 * centre) * 10 ** (1 / 21.4) - 1) / 0.00437
    return 10 * np.log10(levels).T


def interaural_correlation(ears, rate, weight, size=8192, finer=16):
    """The lags within 1 ms, and the normalised correlation at each, with the powers weighted by frequency."""
    left, right = fft.rfft(ears, size) * np.sqrt(weight(fft.rfftfreq(size, 1 / rate)))
    steps = np.arange(-finer * rate // 1000, finer * rate // 1000 + 1)
    products = fft.irfft(right * left.conj(), finer * size)[steps] * finer * size / 2
    return steps / (finer * rate), products / (np.linalg.norm(left) * np.linalg.norm(right))


def itd_us(ears, rate):
    """From 200 Hz to 1.5 kHz."""

    def band(hertz):
        return hertz**4 / (hertz**4 + 200.0**4) / (1 + (hertz / 1500) ** 8)

    lags, correlation = interaural_correlation(ears, rate, band)
    return 1e6 * lags[correlation.argmax()]


def octave_iacc(ears, rate, centre):
    def octave(hertz):
        return 1.0 * ((centre**2 / 2 < hertz**2) & (hertz**2 < 2 * centre**2))

    return abs(interaural_correlation(ears, rate, octave)[1]).max()
