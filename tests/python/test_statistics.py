"""`earprint experiment score` against NumPy and SciPy, on the same simulated files."""

import csv
import json
from itertools import combinations
from pathlib import Path

import numpy as np
from pytest import approx, mark
from scipy import special, stats

from conftest import COMMAND, run

CONDITIONS = ["A", "B", "C"]
COLUMNS = ["target_azimuth", "target_elevation", "response_azimuth", "response_elevation"]
OTHER_COLUMNS = ["target_distance_m", "response_distance_m", "rating_externalisation"]


def vectors(azimuth, elevation):
    azimuth, elevation = np.radians(azimuth), np.radians(elevation)
    return np.array(
        [np.cos(elevation) * np.cos(azimuth), np.cos(elevation) * np.sin(azimuth), np.sin(elevation)]
    )


def simulate(listeners, *, same_targets=True, shared_listeners=True):
    """Writes results.csv. Returns the rows of numbers for each listener and condition."""
    random = np.random.default_rng(listeners)
    trials, count = {}, 80
    for listener in range(listeners):
        skill = random.uniform(0.8, 1.3)
        for index, condition in enumerate(CONDITIONS):
            if index == 0 or not same_targets:
                targets = random.uniform([-180, -45], [180, 80], (count, 2)).T.round(1)
                metres = random.choice([0.5, 1.2, 4], count)
            heard = vectors(*targets) + random.normal(0, skill * (0.18 + 0.04 * index), (3, count))
            heard[0] *= np.where(random.random(count) < 0.1 + 0.07 * index, -1, 1)
            azimuth = np.degrees(np.arctan2(heard[1], heard[0]))
            elevation = np.degrees(np.arctan2(heard[2], np.hypot(heard[0], heard[1])))
            name = f"L{listener}" if shared_listeners else f"L{listener}{condition}"
            answered_metres = metres * 2 ** random.normal(0.1 * index, skill * 0.5, count)
            # A scale of few points makes ties, which the tests on ranks must allow for.
            rating = random.normal(4 * skill + 0.15 * index, 1.5, count).round().clip(1, 7)
            response = [azimuth.round(1), elevation.round(1)]
            trials[name, condition] = np.array(
                [*targets, *response, metres, answered_metres.round(2), rating]
            ).T
    with open("results.csv", "w", newline="") as file:
        rows = csv.writer(file)
        rows.writerow(["listener", "condition", *COLUMNS, *OTHER_COLUMNS])
        for names, angles in trials.items():
            rows.writerows([*names, *row] for row in angles)
    return trials


def observations(angles):
    """For each measure: which trials count, what each gives, and how those are summed up."""
    target, response = vectors(*angles.T[:2]), vectors(*angles.T[2:4])
    metres, answered_metres, rating = angles.T[4:]
    off_centre = np.degrees(np.arcsin(response[1]))
    lateral = off_centre - np.degrees(np.arcsin(target[1]))
    polar = np.angle((response[0] + 1j * response[2]) / (target[0] + 1j * target[2]), deg=True)
    arc = np.degrees(np.arccos(np.sum(target * response, axis=0).clip(-1, 1)))
    weight = np.cos(np.radians(off_centre)) ** 2
    is_local = np.abs(polar) * weight <= 45
    is_central = np.abs(off_centre) <= 30.001
    is_within_60 = np.abs(off_centre) < 59.999
    every = np.full(len(arc), True)
    has_side = np.abs(target) > np.sin(np.radians(10.001))
    is_across = response * np.sign(target) < -1e-5

    def percent(events):
        return 100 * np.mean(events)

    def rms(errors):
        return np.sqrt(np.mean(errors**2))

    def circular_mean(errors):
        return stats.circmean(errors, high=180, low=-180)

    def angular_deviation(arrows):
        return np.degrees(np.sqrt(2 * (1 - np.abs(arrows.sum()) / np.abs(arrows).sum())))

    return {
        "correct_pct": (every, arc <= 20.001, percent),
        "front_back_pct": (has_side[0], is_across[0], percent),
        "up_down_pct": (has_side[2], is_across[2], percent),
        "great_circle_error_deg": (every, arc, np.mean),
        "lateral_error_deg": (every, lateral, rms),
        "lateral_bias_deg": (every, lateral, np.mean),
        "lateral_precision_deg": (every, lateral, np.std),
        "polar_error_deg": (is_central & (np.abs(polar) < 90), polar, rms),
        "polar_bias_deg": ((np.abs(off_centre) < 44.999) & is_local, polar, circular_mean),
        "polar_precision_deg": (
            is_within_60 & is_local,
            weight * np.exp(1j * np.radians(polar)),
            angular_deviation,
        ),
        "quadrant_error_pct": (is_central, np.abs(polar) > 90, percent),
        "weighted_quadrant_error_pct": (is_within_60, ~is_local, percent),
        "distance_m": (every, answered_metres, np.mean),
        "distance_bias_log2": (every, np.log2(answered_metres / metres), np.mean),
        "distance_error_log2": (every, np.log2(answered_metres / metres), rms),
        "rating_externalisation": (every, rating, np.mean),
    }


def figure(angles, measure):
    counts, values, summary = observations(angles)[measure]
    return summary(values[counts])


MEASURES = list(observations(np.array([[0.0, 0, 0, 0, 1, 1, 1]])))


def score(*files):
    return json.loads(run(COMMAND, "experiment", "score", *(files or ["results.csv"]), "--json"))


def near(expected):
    return approx(np.asarray(expected).tolist(), abs=2e-3)


def comparisons(scores, measure):
    found = [row for row in scores["comparisons"] if row["measure"] == measure]
    assert [tuple(row["conditions"]) for row in found] == list(combinations(CONDITIONS, 2))
    p_values = np.array([row["p_uncorrected"] for row in found])
    order = np.argsort(p_values)
    holm = np.maximum.accumulate(p_values[order] * [3, 2, 1]).clip(max=1)[np.argsort(order)]
    assert [row["p"] for row in found] == approx(holm.tolist())
    return found


def assert_agrees(row, test):
    assert row["p_uncorrected"] == approx(test.pvalue, rel=2e-3)
    assert row["ci95"] == near(test.confidence_interval())
    assert row["difference"] == near(np.mean(test.confidence_interval()))


def assert_effect_agrees(row, first, second, is_paired):
    """From SciPy's t: Cohen's dz from the paired one, and Hedges' g from Student's."""
    if is_paired:
        expected = "cohen_dz", near(stats.ttest_rel(first, second).statistic / np.sqrt(len(first)))
    else:
        test = stats.ttest_ind(first, second)
        cohen_d = test.statistic * np.sqrt(1 / len(first) + 1 / len(second))
        unbiased = special.poch((test.df - 1) / 2, 0.5) / np.sqrt(test.df / 2)
        expected = "hedges_g", near(unbiased * cohen_d)
    assert (row["effect_size_kind"], row["effect_size"]) == expected, row


def assert_omnibus_agrees(scores, measure, groups, is_paired):
    (row,) = (row for row in scores["omnibus"] if row["measure"] == measure)
    groups = [np.round(np.asarray(group, float), 4) for group in groups]
    if is_paired:
        name, test, count = "friedman", stats.friedmanchisquare(*groups), len(groups[0])
        effect = "kendall_w", near(test.statistic / count / (len(groups) - 1))
    else:
        name, test, count = "kruskal_wallis", stats.kruskal(*groups), sum(map(len, groups))
        effect = "epsilon_squared", near(test.statistic / (count - 1))
    assert (row["test"], row["n"], row["statistic"]) == (name, count, near(test.statistic)), measure
    assert row["p"] == approx(test.pvalue, rel=2e-3), measure
    assert (row["effect_size_kind"], row["effect_size"]) == effect


@mark.parametrize(("is_paired", "test"), [(True, stats.ttest_rel), (False, stats.ttest_ind)])
def test_a_group_agrees_with_scipy(is_paired, test):
    trials = simulate(12, shared_listeners=is_paired)
    scores = score()
    table = list(csv.DictReader(run(COMMAND, "experiment", "score", "results.csv", "--csv").splitlines()))
    assert len(table) == len(trials)
    for measure in MEASURES:
        values = {names: figure(angles, measure) for names, angles in trials.items()}
        for row in table:
            expected = near(values[row["listener"], row["condition"]])
            assert float(row[measure]) == expected, measure
            assert scores["listeners"][row["listener"]][row["condition"]][measure] == expected
        groups = {name: [value for (_, own), value in values.items() if own == name] for name in CONDITIONS}
        for name, group in groups.items():
            assert scores["conditions"][name][measure] == near(np.mean(group))
            interval = stats.ttest_1samp(group, 0).confidence_interval()
            assert scores["conditions"][name][f"{measure}_ci95"] == near(interval)
        for row in comparisons(scores, measure):
            options = {} if is_paired else {"equal_var": False}
            pair = [groups[name] for name in row["conditions"]]
            assert_agrees(row, test(*pair, **options))
            assert_effect_agrees(row, *pair, is_paired)
        assert_omnibus_agrees(scores, measure, groups.values(), is_paired)


def pseudo_values(values, summary):
    """Tukey's: a t test on them is the jackknife, once they are centred on the estimate."""
    without = np.array([summary(np.delete(values, index)) for index in range(len(values))])
    return summary(values) + (len(values) - 1) * (without.mean() - without)


@mark.parametrize("is_paired", [True, False])
def test_one_listener_agrees_with_scipy(is_paired):
    trials = simulate(1, same_targets=is_paired)
    scores = score()
    for measure in MEASURES:
        seen = {name: observations(trials["L0", name])[measure] for name in CONDITIONS}
        for name, (counts, values, summary) in seen.items():
            kept = values[counts]
            if measure.endswith("pct"):
                interval = 100 * np.array(
                    stats.binomtest(kept.sum(), len(kept)).proportion_ci(method="wilson")
                )
            elif summary.__name__ == "rms":
                interval = summary(kept) * np.sqrt(len(kept) / stats.chi2.ppf([0.975, 0.025], len(kept)))
            else:
                interval = stats.ttest_1samp(pseudo_values(kept, summary), 0).confidence_interval()
            assert scores["conditions"][name][f"{measure}_ci95"] == near(interval), measure

        if summary.__name__ in ("percent", "mean", "rms"):
            in_all = np.all([counts for counts, _, _ in seen.values()], axis=0)
            groups = [values[in_all if is_paired else counts] for counts, values, _ in seen.values()]
            sizes = map(np.abs, groups) if summary.__name__ == "rms" else groups
            assert_omnibus_agrees(scores, measure, sizes, is_paired)
        else:
            assert measure not in [row["measure"] for row in scores["omnibus"]]

        for row in comparisons(scores, measure):
            (counts, first, summary), (other_counts, second, _) = (seen[name] for name in row["conditions"])
            if is_paired:
                counts = other_counts = counts & other_counts
            first, second = first[counts], second[other_counts]
            assert row["difference"] == near(summary(first) - summary(second))
            if not measure.endswith("pct"):
                pair = pseudo_values(first, summary), pseudo_values(second, summary)
                assert_agrees(
                    row, stats.ttest_rel(*pair) if is_paired else stats.ttest_ind(*pair, equal_var=False)
                )
                assert_effect_agrees(row, *pair, is_paired)
                continue
            angles = 2 * np.arcsin(np.sqrt([first.mean(), second.mean()]))
            assert (row["effect_size_kind"], row["effect_size"]) == ("cohen_h", near(angles[0] - angles[1]))
            if is_paired:
                wins, tosses = np.sum(first & ~second), np.sum(first != second)
                fewer = min(wins, tosses - wins)
                p = 2 * stats.binom.cdf(fewer, tosses, 0.5) - stats.binom.pmf(fewer, tosses, 0.5)
            else:
                p = stats.fisher_exact([[events.sum(), (~events).sum()] for events in (first, second)]).pvalue
            assert row["p_uncorrected"] == approx(p, rel=2e-3), measure
            assert row["ci95"][0] < row["difference"] < row["ci95"][1]


def test_results_as_people_keep_them():
    header = "listener,trial,condition," + ",".join(COLUMNS)
    turns = [(0, 0), (10, 170), (20, 120), (40, 20), (-40, -20)]
    Path("quadrants.csv").write_text(header + "".join(f"\nL,,A,{a},0,{b},0" for a, b in turns))
    assert score("quadrants.csv")["conditions"]["A"]["quadrant_error_pct"] == 25

    Path("twice.csv").write_text(f"{header},answered_at" + 2 * "\nL,1,A,-97,-17,0,30,2027-01-01T04:48:52Z")
    assert score("twice.csv")["conditions"]["A"]["trials"] == 1
    assert "1 duplicate row" in run(COMMAND, "experiment", "score", "twice.csv")

    Path("excel.csv").write_text(header.replace(",", ";") + ";note\nJo;1;A;30,5;0;20;0;müde", "cp1252")
    assert score("excel.csv")["conditions"]["A"]["lateral_error_deg"] == near(10.5)
