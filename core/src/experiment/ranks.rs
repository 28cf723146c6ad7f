//! Tests on ranks, of whether several groups differ at all. Nothing here knows of listeners.

use statrs::distribution::{ChiSquared, ContinuousCDF};

use super::statistics::EffectSize;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct RankTest {
    /// It follows the chi-squared distribution if the groups do not differ.
    pub statistic: f64,
    pub freedom: usize,
    pub p: f64,
    pub effect: EffectSize,
}

/// The sums that both tests are made of. Ranks are counted from their mean, and the statistic is
/// the spread between the groups over the spread of all the ranks, which allows for ties.
struct RankSums {
    by_group: Vec<f64>,
    counts: Vec<usize>,
    squares: f64,
    /// Of all the ranks: each ranking of n values has n - 1.
    freedom: usize,
}

impl RankSums {
    fn new(groups: usize) -> Self {
        Self { by_group: vec![0.0; groups], counts: vec![0; groups], squares: 0.0, freedom: 0 }
    }

    /// Ranks values, each with its group, against each other. Equal ones share their mean rank.
    fn rank(&mut self, values: &mut [(f64, usize)]) {
        values.sort_unstable_by(|a, b| a.0.total_cmp(&b.0));
        let mut below = 0;
        for ties in values.chunk_by(|a, b| a.0 == b.0) {
            let rank = below as f64 + (ties.len() as f64 - values.len() as f64) / 2.0;
            for &(_, group) in ties {
                self.by_group[group] += rank;
                self.counts[group] += 1;
                self.squares += rank * rank;
            }
            below += ties.len();
        }
        self.freedom += values.len() - 1;
    }

    fn test(self, effect: fn(f64) -> EffectSize) -> RankTest {
        let groups = self.by_group.iter().zip(&self.counts);
        let between: f64 = groups.map(|(sum, &count)| sum * sum / count as f64).sum();
        // If all values tie there is no spread, and nothing speaks for a difference.
        let share = if self.squares > 0.0 { between / self.squares } else { 0.0 };
        let statistic = share * self.freedom as f64;
        let freedom = self.by_group.len() - 1;
        let p = ChiSquared::new(freedom as f64).expect("there are two groups").sf(statistic);
        RankTest { statistic, freedom, p, effect: effect(share) }
    }
}

/// Friedman's test. The `values` are blocks in a row, each with one for each of so many groups.
pub fn friedman(values: &[f64], groups: usize) -> RankTest {
    let mut sums = RankSums::new(groups);
    for block in values.chunks_exact(groups) {
        sums.rank(&mut Vec::from_iter(block.iter().copied().zip(0..)));
    }
    sums.test(EffectSize::KendallW)
}

/// Kruskal and Wallis's test. Each value comes with its group, and each of so many has one.
pub fn kruskal_wallis(mut values: Vec<(f64, usize)>, groups: usize) -> RankTest {
    let mut sums = RankSums::new(groups);
    sums.rank(&mut values);
    sums.test(EffectSize::EpsilonSquared)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn blocks_that_all_agree_give_the_largest_statistic() {
        // It is n (k - 1), and chi-squared with two degrees of freedom has the tail exp(-x / 2).
        let test = friedman(&[1.0, 2.0, 3.0, 10.0, 50.0, 51.0, 0.0, 0.1, 9.0, 4.0, 5.0, 6.0], 3);
        assert_eq!((test.statistic, test.effect), (8.0, EffectSize::KendallW(1.0)));
        assert!((test.p - (-4.0f64).exp()).abs() < 1e-12);
    }

    #[test]
    fn values_that_all_tie_show_no_difference() {
        assert_eq!(friedman(&[100.0; 9], 3).p, 1.0);
        assert_eq!(kruskal_wallis(vec![(5.0, 0), (5.0, 1), (5.0, 2), (5.0, 2)], 3).p, 1.0);
    }
}
