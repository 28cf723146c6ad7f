//! Two-sided tests and 95% intervals. Nothing here knows of listeners or directions.

use std::fmt;

use statrs::distribution::{Binomial, ChiSquared, ContinuousCDF, Discrete, DiscreteCDF, StudentsT};
use statrs::stats_tests::{Alternative, fishers_exact};

/// A difference is reported when its p is below this.
pub const SIGNIFICANCE: f64 = 0.05;
/// Of the normal distribution, at 97.5%.
const Z: f64 = 1.959_963_984_540_054;
/// Angles are stored in single precision, so anything smaller than this is rounding.
const NEGLIGIBLE: f64 = 1e-4;

/// A difference, and how far it can be trusted.
#[derive(Clone, Copy, Debug)]
pub struct TestedDifference {
    pub difference: f64,
    pub interval: Option<[f64; 2]>,
    pub p: f64,
    /// `None` if there is no spread to measure it by.
    pub effect: Option<EffectSize>,
}

/// How large a difference is, on a scale that does not depend on its unit.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum EffectSize {
    /// The mean of paired differences over their standard deviation.
    CohenDz(f64),
    /// The difference of two groups over their pooled standard deviation, without its bias.
    HedgesG(f64),
    /// The difference of two rates on the arcsine scale.
    CohenH(f64),
    /// How far blocks agree on the order of the groups, from 0 to 1.
    KendallW(f64),
    /// The share of the ranks' variance that lies between the groups.
    EpsilonSquared(f64),
}

impl EffectSize {
    /// Its name in JSON, its name in a sentence, and its value.
    fn parts(self) -> (&'static str, &'static str, f64) {
        match self {
            Self::CohenDz(value) => ("cohen_dz", "Cohen's dz", value),
            Self::HedgesG(value) => ("hedges_g", "Hedges' g", value),
            Self::CohenH(value) => ("cohen_h", "Cohen's h", value),
            Self::KendallW(value) => ("kendall_w", "Kendall's W", value),
            Self::EpsilonSquared(value) => ("epsilon_squared", "ε²", value),
        }
    }

    pub fn key(self) -> &'static str {
        self.parts().0
    }

    pub fn value(self) -> f64 {
        self.parts().2
    }
}

/// Without its sign, since a sentence names the higher side first.
impl fmt::Display for EffectSize {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let (_, name, value) = self.parts();
        write!(f, "{name} = {:.2}", value.abs())
    }
}

/// The mean of values that are added one by one, and their scatter, by Welford's method.
#[derive(Clone, Copy, Default)]
pub struct Spread {
    count: f64,
    pub mean: f64,
    /// The sum of the squared distances from the mean.
    squares: f64,
}

impl Spread {
    pub fn add(&mut self, value: f64) {
        let from_old_mean = value - self.mean;
        self.count += 1.0;
        self.mean += from_old_mean / self.count;
        self.squares += from_old_mean * (value - self.mean);
    }

    pub fn count(self) -> usize {
        self.count as usize
    }
}

impl FromIterator<f64> for Spread {
    fn from_iter<I: IntoIterator<Item = f64>>(values: I) -> Self {
        let mut spread = Self::default();
        values.into_iter().for_each(|value| spread.add(value));
        spread
    }
}

/// A value whose error follows Student's t.
#[derive(Clone, Copy, Debug)]
pub struct StudentEstimate {
    value: f64,
    variance: f64,
    freedom: f64,
}

impl StudentEstimate {
    /// `None` for fewer than two values.
    pub fn of_mean(Spread { count, mean, squares }: Spread) -> Option<Self> {
        let freedom = count - 1.0;
        (count > 1.0).then(|| Self { value: mean, variance: squares / freedom / count, freedom })
    }

    /// Tukey's jackknife, from what the `value` becomes without each unit in turn. `None` for fewer
    /// than two units.
    pub fn jackknife(value: f64, without_each: Spread) -> Option<Self> {
        let Spread { count, squares, .. } = without_each;
        let freedom = count - 1.0;
        (count > 1.0).then(|| Self { value, variance: freedom * squares / count, freedom })
    }

    /// The variance of one of the listeners or trials that it was made from.
    fn variance_of_one(self) -> f64 {
        self.variance * (self.freedom + 1.0)
    }

    /// The difference from an independent estimate, by Welch's test.
    pub fn against(self, other: Self) -> TestedDifference {
        let freedom = self.freedom + other.freedom;
        let squares = |part: Self| part.freedom * part.variance_of_one();
        let deviation = ((squares(self) + squares(other)) / freedom).sqrt();
        let unbiased = 1.0 - 3.0 / (4.0 * freedom - 1.0);
        let hedges_g = unbiased * (self.value - other.value) / deviation;
        let effect = (deviation >= NEGLIGIBLE).then_some(EffectSize::HedgesG(hedges_g));
        TestedDifference { effect, ..self.minus(other).against_zero() }
    }

    fn minus(self, other: Self) -> Self {
        let variance = self.variance + other.variance;
        let share = |part: Self| part.variance.powi(2) / part.freedom;
        let freedom = if variance.sqrt() < NEGLIGIBLE {
            self.freedom.min(other.freedom)
        } else {
            variance.powi(2) / (share(self) + share(other))
        };
        Self { value: self.value - other.value, variance, freedom }
    }

    /// Rates move in steps, so two or three listeners can agree exactly by chance, and t would
    /// then be infinite. The sign test says how likely that is.
    fn p_without_spread(self) -> Option<f64> {
        (self.variance.sqrt() < NEGLIGIBLE).then(|| 0.5f64.powf(self.freedom))
    }

    fn distribution(self) -> StudentsT {
        StudentsT::new(0.0, 1.0, self.freedom).expect("there is a degree of freedom")
    }

    /// `None` if the values are all the same, and too few for that to mean anything.
    pub fn interval(self) -> Option<[f64; 2]> {
        if let Some(p) = self.p_without_spread() {
            return (p < SIGNIFICANCE).then_some([self.value; 2]);
        }
        let reach = self.distribution().inverse_cdf(0.975) * self.variance.sqrt();
        Some([self.value - reach, self.value + reach])
    }

    /// For an estimate of a paired difference.
    pub fn against_zero(self) -> TestedDifference {
        let p = match self.p_without_spread() {
            _ if self.value.abs() < NEGLIGIBLE => 1.0,
            Some(p) => p,
            None => 2.0 * self.distribution().sf(self.value.abs() / self.variance.sqrt()),
        };
        let deviation = self.variance_of_one().sqrt();
        let effect = (deviation >= NEGLIGIBLE).then(|| EffectSize::CohenDz(self.value / deviation));
        TestedDifference { difference: self.value, interval: self.interval(), p, effect }
    }
}

/// For the root mean square of `count` normal errors.
pub fn root_mean_square_interval(value: f64, count: usize) -> [f64; 2] {
    let distribution = ChiSquared::new(count as f64).expect("there is an error");
    [0.975, 0.025].map(|share| value * (count as f64 / distribution.inverse_cdf(share)).sqrt())
}

/// So many events in at least one trial.
#[derive(Clone, Copy, Debug)]
pub struct Rate {
    pub events: u64,
    pub trials: u64,
}

impl Rate {
    fn percent(self) -> f64 {
        100.0 * self.events as f64 / self.trials as f64
    }

    /// Wilson's, in per cent.
    pub fn interval(self) -> [f64; 2] {
        let events = self.events as f64;
        let trials = self.trials as f64;
        let centre = events + Z * Z / 2.0;
        let reach = Z * (events * (trials - events) / trials + Z * Z / 4.0).sqrt();
        [centre - reach, centre + reach].map(|end| 100.0 * end / (trials + Z * Z))
    }

    /// Newcombe's interval for the difference, from Wilson's for each rate.
    fn difference_interval(self, other: Self, correlation: f64) -> [f64; 2] {
        let reaches = |rate: Self| rate.interval().map(|end| (end - rate.percent()).abs());
        let [own_down, own_up] = reaches(self);
        let [other_down, other_up] = reaches(other);
        let joined = |a: f64, b: f64| (a * a - 2.0 * correlation * a * b + b * b).max(0.0).sqrt();
        let difference = self.percent() - other.percent();
        [difference - joined(own_down, other_up), difference + joined(own_up, other_down)]
    }

    fn effect_against(self, other: Self) -> EffectSize {
        let angle = |rate: Self| 2.0 * (rate.events as f64 / rate.trials as f64).sqrt().asin();
        EffectSize::CohenH(angle(self) - angle(other))
    }

    /// Fisher's exact test against a rate from other trials.
    pub fn against(self, other: Self) -> TestedDifference {
        let table =
            [self.events, self.trials - self.events, other.events, other.trials - other.events];
        TestedDifference {
            difference: self.percent() - other.percent(),
            interval: Some(self.difference_interval(other, 0.0)),
            p: fishers_exact(&table, Alternative::TwoSided).expect("both rates have trials"),
            effect: Some(self.effect_against(other)),
        }
    }
}

/// In how many pairs of trials an event happened.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct PairedEvents {
    pub both: u64,
    pub first_only: u64,
    pub second_only: u64,
    pub neither: u64,
}

impl PairedEvents {
    pub fn add(&mut self, in_first: bool, in_second: bool) {
        match (in_first, in_second) {
            (true, true) => self.both += 1,
            (true, false) => self.first_only += 1,
            (false, true) => self.second_only += 1,
            (false, false) => self.neither += 1,
        }
    }

    pub fn pairs(self) -> u64 {
        self.both + self.discordant() + self.neither
    }

    pub fn discordant(self) -> u64 {
        self.first_only + self.second_only
    }

    /// McNemar's test in its mid-p form. The exact form reports well under the 5% of false
    /// differences that it is allowed, and misses true ones for it.
    pub fn p(self) -> f64 {
        let fewer = self.first_only.min(self.second_only);
        let coin = Binomial::new(0.5, self.discordant()).expect("a half is a probability");
        (2.0 * coin.cdf(fewer) - coin.pmf(fewer)).min(1.0)
    }

    /// The first rate less the second. There must be a pair.
    pub fn evidence(self) -> TestedDifference {
        let trials = self.pairs();
        let first = Rate { events: self.both + self.first_only, trials };
        let second = Rate { events: self.both + self.second_only, trials };
        let spread = |rate: Rate| (rate.events as f64 * (trials - rate.events) as f64).sqrt();
        let mut agreement =
            (self.both * self.neither) as f64 - (self.first_only * self.second_only) as f64;
        // Newcombe's correction for continuity.
        if agreement > 0.0 {
            agreement = (agreement - trials as f64 / 2.0).max(0.0);
        }
        let spreads = spread(first) * spread(second);
        let correlation = if spreads > 0.0 { agreement / spreads } else { 0.0 };
        TestedDifference {
            difference: first.percent() - second.percent(),
            interval: Some(first.difference_interval(second, correlation)),
            p: self.p(),
            effect: Some(first.effect_against(second)),
        }
    }
}

/// Holm's correction: the chance that any of these tests reports a false difference stays at the
/// level that the corrected values are held to.
pub fn holm(p_values: &[f64]) -> Vec<f64> {
    let mut order = Vec::from_iter(0..p_values.len());
    order.sort_by(|&a, &b| p_values[a].total_cmp(&p_values[b]));
    let mut corrected = vec![0.0; p_values.len()];
    let mut highest: f64 = 0.0;
    for (rank, index) in order.into_iter().enumerate() {
        highest = highest.max((p_values.len() - rank) as f64 * p_values[index]);
        corrected[index] = highest.min(1.0);
    }
    corrected
}

#[cfg(test)]
mod tests {
    use super::*;

    fn assert_near(found: [f64; 2], expected: [f64; 2]) {
        let is_near = (0..2).all(|end| (found[end] - expected[end]).abs() < 0.01);
        assert!(is_near, "{found:?} is not {expected:?}");
    }

    #[test]
    fn intervals_match_published_values() {
        // Newcombe, "Two-sided confidence intervals for the single proportion": 81 of 263.
        assert_near(Rate { events: 81, trials: 263 }.interval(), [25.53, 36.62]);
        // Chi-squared with 20 degrees of freedom has 95% between 9.591 and 34.170.
        let expected = [34.17f64, 9.591].map(|quantile| (20.0 / quantile).sqrt());
        assert_near(root_mean_square_interval(1.0, 20), expected);
    }

    #[test]
    fn mid_p_counts_half_of_the_outcome_that_was_seen() {
        // Of the 256 ways in which 8 coins fall, 2 are all alike and 16 have one odd coin.
        let events = PairedEvents { both: 1, first_only: 1, second_only: 7, neither: 12 };
        assert!((events.p() - (2.0 + 16.0 / 2.0) / 256.0).abs() < 1e-12);
        assert_eq!(PairedEvents { neither: 5, ..PairedEvents::default() }.p(), 1.0);
    }

    #[test]
    fn two_listeners_who_agree_exactly_prove_nothing() {
        let evidence = |count| {
            StudentEstimate::of_mean(Spread::from_iter(vec![25.0; count])).unwrap().against_zero()
        };
        assert_eq!((evidence(2).p, evidence(2).interval), (0.5, None));
        assert_eq!((evidence(6).p, evidence(6).interval), (1.0 / 32.0, Some([25.0; 2])));
    }

    #[test]
    fn holm_s_values_keep_their_order() {
        assert_eq!(holm(&[0.25, 0.0625, 0.1875, 0.75]), [0.5625, 0.25, 0.5625, 0.75]);
    }
}
