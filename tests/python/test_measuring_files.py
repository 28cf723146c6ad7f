"""`earprint measure` on real headphones' responses, and on long recordings."""

import os
import re
import subprocess
from pathlib import Path

import h5py
import numpy as np
import soundfile
from pytest import mark
from scipy import signal

from conftest import COMMAND, click, render, run

DATA = Path(os.environ["EARPRINT_DATA"]).resolve()
SEATINGS = [DATA / "headphones" / f"HD600_seat{seat:02}.wav" for seat in range(1, 11)]
KEMAR = "/usr/share/libmysofa/default.sofa"
RATE = 44_100
HZ = np.geomspace(50, 16_000, 400)


def sweep(seconds, lowest_hz):
    """As the manual describes it."""
    time = np.arange(int(seconds * RATE)) / RATE
    fade = np.clip(np.minimum(time / 0.02, (seconds - time) / 0.003), 0, 1)
    return (
        signal.chirp(time, lowest_hz, seconds, 21_000, "logarithmic", phi=-90) * np.sin(np.pi / 2 * fade) ** 2
    )


def curves_db(path):
    """Each ear's gain, as Equalizer APO's reference defines Preamp and GraphicEQ."""
    ears = re.findall(r"Channel: [LR]\nPreamp: (\S+) dB\nGraphicEQ: (.*)", Path(path).read_text())
    assert len(ears) == 2

    def gains_db(preamp, points):
        hz, db = np.array([point.split() for point in points.split(";")], float).T
        return float(preamp) + np.interp(np.log(HZ), np.log(hz), db)

    return np.array([gains_db(*ear) for ear in ears])


def levels_db(ears):
    return 20 * np.log10([np.abs(signal.freqz(ear, worN=HZ, fs=RATE)[1]) for ear in ears])


def refusal(*arguments):
    done = subprocess.run([COMMAND, "measure", *arguments], capture_output=True, text=True, check=False)
    assert done.returncode == 1
    return done.stderr


def test_the_text_flattens_a_seating_that_it_has_not_seen_and_plays_as_it_reads():
    run(COMMAND, "measure", "--headphone-responses", *SEATINGS[:5], "--target", "flat", "-o", "mine.txt")
    unseen = levels_db(soundfile.read(SEATINGS[7])[0].T)[:, HZ < 6000]
    corrected = unseen + curves_db("mine.txt")[:, HZ < 6000]
    assert corrected.std() < 0.6 and unseen.std() > 2.5

    plain, played = (
        render(click(16_384), *options, rate=RATE) for options in ([], ["--headphones", "mine.txt"])
    )
    errors = levels_db(played) - levels_db(plain) - curves_db("mine.txt")
    assert np.sqrt(np.mean(errors**2)) < 0.15
    assert curves_db("mine.txt").max() <= 0.1


@mark.parametrize("name", ["take.wav", "take.m4a"])
def test_a_recording_of_the_sweeps_gives_the_correction_that_the_responses_give(name):
    random = np.random.default_rng(0)
    sides = np.array([np.pad(sweep(1, 10), (start, 4 * RATE - start)) for start in (RATE, RATE * 5 // 2)])
    heard = [signal.fftconvolve(sides, soundfile.read(file)[0].T, axes=1) for file in SEATINGS[:6]]
    ears = np.concatenate(heard, axis=1)
    ears = 0.2 * (ears + 0.03 * ears[::-1]) + 1e-4 * random.standard_normal(ears.shape)
    soundfile.write("heard.wav", ears.T, RATE, subtype="FLOAT")
    run("ffmpeg", "-i", "heard.wav", "-ar", 48_000, "-b:a", "256k", name)

    verdict = run(
        COMMAND, "measure", "--headphone-recording", name, "-o", "recorded.txt", "--plot", "check.svg"
    )
    run(COMMAND, "measure", "--headphone-responses", *SEATINGS[:5], "-o", "given.txt")
    assert np.std(curves_db("recorded.txt") - curves_db("given.txt")) < 0.15
    assert "last seating is 0." in verdict and "Left ear" in Path("check.svg").read_text()
    assert "swapped" in refusal("--headphone-recording", name, "--channels", "2,1", "-o", "swapped.txt")


def test_a_bad_response_is_named_and_no_file_is_lost():
    good = [DATA / "headphones" / f"K601_14539_seat0{seat}.wav" for seat in (1, 2, 3)]
    ears = soundfile.read(good[2])[0]
    soundfile.write("swapped.wav", ears[:, ::-1], RATE, subtype="FLOAT")
    soundfile.write("silent.wav", ears * [1, 0], RATE, subtype="FLOAT")
    soundfile.write("mono.wav", ears[:, 0], RATE, subtype="FLOAT")
    for odd, complaint in [
        ("swapped.wav", "swapped.wav: left and right are swapped"),
        ("silent.wav", "silent.wav: the right side is silent"),
        ("mono.wav", "mono.wav: there is one channel"),
        (DATA / "headphones" / "HED415N_1_seat01.wav", "from the other seatings"),
        (DATA / "rooms" / "impulcifer" / "FC.wav", "no impulse response"),
        (good[0], "same response"),
    ]:
        assert complaint in refusal("--headphone-responses", *good[:2], odd, "-o", "mine.txt")
    assert "at least 3" in refusal("--headphone-responses", *good[:2], "-o", "mine.txt")
    assert not Path("mine.txt").exists()

    Path("typed.txt").write_text("Preamp: -3 dB")
    assert "typed.txt exists" in refusal("--headphone-responses", *good, "-o", "typed.txt")


def test_a_long_recording_needs_no_more_memory_at_a_higher_rate():
    poses = [(azimuth, 0) for azimuth in (0, 40, -40, 90, -90, 140, -140, 180)]
    poses += [(azimuth, elevation) for azimuth in (0, 180) for elevation in (40, 20, -30)] + [
        (90, 40),
        (-90, 40),
    ]
    with h5py.File(KEMAR) as file:
        responses, places = file["Data.IR"][:], file["SourcePosition"][:, :2]
    nearest = [np.abs((places - pose + 180) % 360 - 180).sum(1).argmin() for pose in poses]
    played = 0.1 * np.pad(sweep(0.5, 100), RATE // 4)[None]
    ears = np.concatenate([signal.fftconvolve(played, responses[index], axes=1) for index in nearest], axis=1)
    ears += 1e-5 * np.random.default_rng(0).standard_normal(ears.shape)
    soundfile.write("take.wav", ears.T, RATE, subtype="FLOAT")

    def peak_mb(rate):
        padded = f"sox -V1 take.wav -b 24 -t wav - rate {rate} pad 0 120".split()
        with subprocess.Popen(padded, stdout=subprocess.PIPE) as recorder:
            # A child of this process would count its parent's memory as its own.
            timed = ["time", "--format=%M", "--output=kilobytes", COMMAND]
            run(*timed, "measure", "-", "-o", f"{rate}.toml", stdin=recorder.stdout)
        return int(Path("kilobytes").read_text()) / 1000

    low, high = peak_mb(48_000), peak_mb(192_000)
    print(f"{low:.0f} MB at 48 kHz, {high:.0f} MB at 192 kHz")
    assert high < 1.1 * low < 150
