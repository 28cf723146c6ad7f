"""The verdict on Earprint's heads of a published model of a listener, which nothing here is trained on.

    pip install bayesian-listener==0.3.0
    cargo xtask evaluate CIPIC HUTUBS --only heads,measuring --export-heads heads
    python lab/judge.py heads

The folder has one folder for each held-out listener, with their `measured.sofa` and the heads to judge.
The model is Barumerli and others' `bayesian-listener`. It prints a Markdown table.
"""

import contextlib
import io
import sys
from collections import defaultdict
from pathlib import Path

import numpy as np
import pyfar
import sofar
from bayesian_listener import BayesianListener, resample, utils
from bayesian_listener.auditory_representation import Barumerli2023
from bayesian_listener.metrics import localization_error

# The noise in dB that each listener hears in a band's level. The first is the package's default.
LISTENERS = {"average listener": 10.4, "keen listener": 4.0}
MEASURES = ["querrMiddlebrooks", "rmsPmedianlocal"]
BASELINE = "personal"
REPETITIONS = 25
TAPS = 256
# CIPIC stops not far below this, so targets and the diffuse field do too.
LOWEST_DEGREES = -30
# Directions of equal area.
SPHERE = utils.load_n_design(64)
ZONE = SPHERE[SPHERE[:, 2] >= np.sin(np.radians(LOWEST_DEGREES))]
# From a database's directions to the model's, by how many the database has.
WEIGHTS_BY_GRID = {}


def nearest(coordinates, points):
    vectors = coordinates.cartesian / coordinates.radius[:, None]
    return np.argmax(points @ vectors.T, axis=1)


def equalised(taps, zone):
    """Each ear with its mean power over the `zone` taken out by a minimum-phase filter."""
    size = 8 * TAPS
    spectra = np.fft.rfft(taps, size)
    cepstrum = np.fft.irfft(-0.5 * np.log(np.mean(np.abs(spectra[zone]) ** 2, axis=0)))
    cepstrum[:, 1 : size // 2] *= 2
    cepstrum[:, size // 2 + 1 :] = 0
    return np.fft.irfft(spectra * np.exp(np.fft.rfft(cepstrum)))[..., :TAPS]


def cues(file):
    """What the model hears from each direction of a head."""
    head = sofar.read_sofa(str(file), verify=False, verbose=False)
    azimuth, elevation = np.radians(head.SourcePosition[:, :2].T)
    coordinates = pyfar.Coordinates.from_spherical_elevation(azimuth, elevation, 1)
    head.Data_IR = equalised(head.Data_IR, nearest(coordinates, ZONE))
    model = BayesianListener(head)
    model.compute_target(reference="none", use_cache=False)
    return model.target


def template(own):
    """The listener's own cues on the model's grid. Its interpolation is slow but linear, and so is
    worked out once for each database."""
    count = own.coords.csize
    if count not in WEIGHTS_BY_GRID:
        with contextlib.redirect_stdout(io.StringIO()):
            WEIGHTS_BY_GRID[count] = resample.resample(np.eye(count), own.coords, method="SHMAX")
    weights, coordinates = WEIGHTS_BY_GRID[count]
    itd, ild, levels = (np.tensordot(weights, cue, 1) for cue in (own.itd, own.ild, own.spectral_cues))
    return Barumerli2023(coords=coordinates, itd=itd, ild=ild, spectral_cues=levels, freqs=own.freqs)


def infer(model, seed):
    """What `model.infer` returns, as one product of matrices, which is far faster."""
    deviations = np.sqrt(np.diag(model.target.sigma_matrix(model.parameters)))
    heard, known = model.target.features / deviations, model.template.features / deviations
    log_prior = -0.5 * (np.degrees(model.template.coords.elevation) / model.sigma_prior) ** 2
    offsets = log_prior - 0.5 * np.sum(known**2, axis=1)
    noise = np.random.default_rng(seed).normal(size=(len(heard), REPETITIONS, heard.shape[1]))
    sounds, known, offsets = (np.float32(values) for values in (heard[:, None] + noise, known.T, offsets))
    return np.array([np.argmax(trials @ known + offsets, axis=1) for trials in sounds])


def errors(model, seed):
    answers = model.estimate(infer(model, seed), seed=seed)
    return [localization_error(model.target.coords, answers, name, degrees=True) for name in MEASURES]


def check_against_the_package(model, own):
    """The two short cuts above must give the package's own template and answers."""
    model.target = own
    quick = model.template
    with contextlib.redirect_stdout(io.StringIO()):
        model.compute_template(use_cache=False)
    assert np.allclose(quick.features, model.template.features, atol=1e-6)
    model.target = own[list(range(0, own.coords.csize, 50))]
    # Single precision may settle a near tie the other way.
    assert np.mean(infer(model, 0) == model.infer(REPETITIONS, seed=0)) > 0.99


def judge(folder, seed):
    """For each head in the folder: listener, measure. All get the same noise, so that they pair."""
    heads = {file.stem: cues(file) for file in sorted(folder.glob("*.sofa"))}
    model = BayesianListener(sofar.Sofa("SimpleFreeFieldHRIR"))
    model.template = template(heads["measured"])
    if seed == 0:
        check_against_the_package(model, heads["measured"])
    verdicts = defaultdict(list)
    for name, head in heads.items():
        model.target = head[nearest(head.coords, ZONE[::4])]
        for model.sigma_spectral in LISTENERS.values():
            verdicts[name].append(errors(model, seed))
    return verdicts


def print_table(title, verdicts):
    print(f"\n{title}\n\n| | {' | '.join(LISTENERS)} |\n|---|---|---|")
    for name in verdicts[0]:
        means = np.mean([verdict[name] for verdict in verdicts], axis=0)
        print(f"| {name} |", *(f"{quadrant:.1f} / {polar:.1f} |" for quadrant, polar in means))
    for name in verdicts[0]:
        if name != BASELINE:
            changes = np.array([np.subtract(verdict[name], verdict[BASELINE]) for verdict in verdicts])
            spreads = changes.std(axis=0, ddof=1) / np.sqrt(len(changes))
            cells = [
                f"{mean:+.2f} ± {spread:.2f}" for mean, spread in zip(changes.mean(0).flat, spreads.flat)
            ]
            print(f"| {name} less {BASELINE} | {cells[0]} / {cells[1]} | {cells[2]} / {cells[3]} |")


def main(heads):
    folders = sorted(Path(heads).iterdir())
    verdicts = [judge(folder, seed) for seed, folder in enumerate(folders)]
    by_database = defaultdict(list)
    for folder, verdict in zip(folders, verdicts):
        by_database[folder.name.partition("-")[0]].append(verdict)
    for name, own in {**by_database, "All": verdicts}.items():
        print_table(f"{name} ({len(own)} heads): quadrant errors, % / local polar error, °", own)


if __name__ == "__main__":
    main(*sys.argv[1:])
