//! What a researcher needs to run a plan from a host's automation.

use super::{Plan, Trial};

/// What each value of the `Trial` parameter presents.
pub fn key_csv(plan: &Plan) -> String {
    let rows = plan.trials().into_iter().zip(1..).map(
        |(Trial { condition, azimuth, elevation, level_db, .. }, number)| {
            format!(
                "{number},{},{azimuth},{elevation},{},{level_db}\n",
                condition.name(),
                plan.distance_metres
            )
        },
    );
    format!(
        "trial,condition,target_azimuth,target_elevation,distance,level_db\n{}",
        String::from_iter(rows)
    )
}

/// The points of a stepped `Trial` lane, with each value also as the host stores it, from 0 to 1.
pub fn automation_csv(plan: &Plan) -> String {
    let count = plan.trial_count();
    let rows = (0..=count + 1).map(|step| {
        let trial = if step > count { 0 } else { step };
        format!(
            "{:.3},{trial},{:.6}\n",
            step as f64 * f64::from(plan.interval_seconds),
            trial as f64 / f64::from(Plan::MAX_TRIALS)
        )
    });
    format!("time,trial,normalised\n{}", String::from_iter(rows))
}
