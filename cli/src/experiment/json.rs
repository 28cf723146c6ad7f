//! Scores as JSON, for programs.

use std::io::{self, Write};

use earprint_core::experiment::{
    Comparison, DECIMALS, EffectSize, Figure, ListenerRow, Metric, Omnibus, QuickTest, Score,
    compare, listener_rows, omnibus,
};
use serde::ser::{Serialize, SerializeMap, Serializer};
use serde_json::{Map, Value, json};

use super::report::ScoreReport;
use crate::arguments::rounded;

/// An object whose entries are made as they are written, since all of them may not fit in memory.
struct StreamedMap<Entries>(Entries);

impl<K: Serialize, V: Serialize, Entries: Iterator<Item = (K, V)> + Clone> Serialize
    for StreamedMap<Entries>
{
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_map(self.0.clone())
    }
}

/// The same for a list.
struct StreamedList<Items>(Items);

impl<Items: Iterator<Item = Value> + Clone> Serialize for StreamedList<Items> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_seq(self.0.clone())
    }
}

impl ScoreReport<'_> {
    pub fn write_json(&self, output: &mut impl Write) -> io::Result<()> {
        let (scores, metrics) = (self.scores, self.pool.metrics());
        let group = |score: &Score| {
            let mut group =
                fields(score.trials(), &metrics, metrics.iter().map(|metric| score.figure(metric)));
            group.insert("listeners".into(), score.listeners.len().into());
            (score.condition.clone(), group)
        };
        let listener = |row: &ListenerRow| {
            let conditions = row.scores.iter().map(|&(condition, own)| {
                let fields = fields(own.trials(), &metrics, own.figures(&metrics));
                (scores[condition].condition.clone(), fields.into())
            });
            (row.listener.to_owned(), Map::from_iter(conditions))
        };
        let tests = metrics.iter().filter_map(|metric| omnibus(scores, metric));
        let comparisons = metrics.iter().flat_map(|metric| compare(scores, metric));

        let mut serializer = serde_json::Serializer::pretty(&mut *output);
        let mut report = serializer.serialize_map(None)?;
        report.serialize_entry("conditions", &StreamedMap(scores.iter().map(group)))?;
        report.serialize_entry(
            "listeners",
            &StreamedMap(listener_rows(scores).iter().map(listener)),
        )?;
        report.serialize_entry("excluded_listeners", &self.pool.excluded_listeners)?;
        report.serialize_entry("tolerance_deg", &self.tolerance)?;
        report.serialize_entry("omnibus", &StreamedList(tests.map(omnibus_json)))?;
        report.serialize_entry("comparisons", &StreamedList(comparisons.map(comparison_json)))?;
        report.serialize_entry("notes", &self.notes)?;
        if let Some(test) = QuickTest::recognise(&self.pool.quick_test_answers()) {
            let verdict = test.verdict();
            let better = verdict.as_ref().and_then(|verdict| verdict.better_head());
            let quick_test = json!({"finished": verdict.is_some(), "better": better});
            report.serialize_entry("quick_test", &quick_test)?;
        }
        report.end()?;
        writeln!(output)
    }
}

fn number(value: f64) -> f64 {
    rounded(value, DECIMALS.into())
}

fn interval(ends: Option<[f64; 2]>) -> Value {
    json!(ends.map(|ends| ends.map(number)))
}

/// There is one of the `figures` for each of the `metrics`.
fn fields(
    trials: usize,
    metrics: &[Metric],
    figures: impl IntoIterator<Item = Option<Figure>>,
) -> Map<String, Value> {
    let mut fields = Map::from_iter([("trials".into(), trials.into())]);
    for (key, figure) in metrics.iter().map(Metric::key).zip(figures) {
        fields.insert(key.into(), figure.map(|figure| number(figure.value)).into());
        fields.insert(format!("{key}_ci95"), interval(figure.and_then(|figure| figure.interval)));
        fields.insert(format!("{key}_trials"), figure.map_or(0, |figure| figure.trials).into());
    }
    fields
}

fn omnibus_json(test: Omnibus) -> Value {
    json!({
        "measure": test.metric.key(),
        "test": test.key(),
        "p": test.outcome.p,
        "statistic": number(test.outcome.statistic),
        "df": test.outcome.freedom,
        "effect_size": number(test.outcome.effect.value()),
        "effect_size_kind": test.outcome.effect.key(),
        "over": test.basis.name(),
        "n": test.count,
    })
}

fn comparison_json(comparison: Comparison) -> Value {
    json!({
        "conditions": comparison.conditions,
        "measure": comparison.metric.key(),
        "difference": number(comparison.difference),
        "ci95": interval(comparison.interval),
        "ci95_corrected": false,
        "p": comparison.p,
        "p_uncorrected": comparison.p_uncorrected,
        "effect_size": comparison.effect.map(|effect| number(effect.value())),
        "effect_size_kind": comparison.effect.map(EffectSize::key),
        "over": comparison.basis.name(),
        "n": comparison.count,
    })
}
