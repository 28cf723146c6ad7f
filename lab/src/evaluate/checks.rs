//! How the checks judge takes that met with a mishap, against how good those takes really were.

use anyhow::Result;
use earprint_core::hrtf::{HrtfSet, Responses};
use earprint_core::measure::PoseModel;
use earprint_core::measure::simulate::RealRoom;

use super::mishaps::Mishap;
use super::{Limits, mean, print_heading};

/// What the checks must make of a mishap.
#[derive(Clone, Copy, PartialEq)]
enum Wanted {
    Accepted,
    Refused,
    /// Named as the cause, or in the advice.
    Named,
    /// Whatever is right for each take.
    Either,
}

struct Trial {
    mishap: Mishap,
    wanted: Wanted,
    /// It befalls one head in this many, which keeps the run short.
    stride: usize,
}

const fn trial(mishap: Mishap, wanted: Wanted, stride: usize) -> Trial {
    Trial { mishap, wanted, stride }
}

const TRIALS: [Trial; 16] = [
    trial(Mishap::RealRoom, Wanted::Accepted, 2),
    trial(Mishap::Desk { gain: 0.3 }, Wanted::Either, 12),
    trial(Mishap::Desk { gain: 0.5 }, Wanted::Accepted, 2),
    trial(Mishap::Desk { gain: 0.8 }, Wanted::Named, 12),
    trial(Mishap::BehindTheEar, Wanted::Refused, 4),
    trial(Mishap::FallsOut, Wanted::Refused, 4),
    trial(Mishap::Height { degrees: -30.0 }, Wanted::Either, 12),
    trial(Mishap::Height { degrees: 20.0 }, Wanted::Either, 12),
    trial(Mishap::Movement, Wanted::Either, 12),
    trial(Mishap::Distortion, Wanted::Either, 12),
    trial(Mishap::Sneeze, Wanted::Either, 12),
    trial(Mishap::AutomaticGain, Wanted::Either, 12),
    trial(Mishap::Coded { format: "mp3", kilobits: 128 }, Wanted::Either, 12),
    trial(Mishap::Coded { format: "aac", kilobits: 64 }, Wanted::Named, 12),
    trial(Mishap::DropOuts, Wanted::Named, 12),
    trial(Mishap::Stall, Wanted::Named, 12),
];

const LEAST_ACCEPTED: f32 = 0.95;
const LEAST_NAMED: f32 = 0.8;
/// Of all accepted takes, this share may have a higher LSD than the ruler's head.
const MOST_WORSE: f32 = 0.03;

/// A head that neither the population nor the ruler's model knows.
pub struct Candidate<'a> {
    pub index: usize,
    pub responses: &'a Responses,
    pub ruler: &'a HrtfSet,
    pub model: &'a PoseModel<'a>,
    /// How far a head lies from this one.
    pub lsd_db: &'a dyn Fn(HrtfSet) -> f32,
}

pub struct JudgedTake {
    mishap: Mishap,
    /// If the take was accepted.
    lsd_db: Option<f32>,
    ruler_lsd_db: f32,
    is_named: bool,
}

impl Candidate<'_> {
    pub fn judge_mishaps(&self, rooms: &[RealRoom]) -> Result<Vec<JudgedTake>> {
        let ruler_lsd_db = (self.lsd_db)(self.ruler.clone());
        let judge = |(number, trial): (usize, &Trial)| {
            let seed = (self.index * TRIALS.len() + number) as u64;
            let sweeps = trial.mishap.record(self.responses, rooms, seed)?;
            let (lsd_db, faults) = match sweeps.judge(self.ruler, self.model) {
                Ok((take, report)) => (Some((self.lsd_db)(self.model.head(&take))), report.advice),
                Err(fault) => (None, vec![fault]),
            };
            let is_named = faults.iter().any(|fault| trial.mishap.is_named_by(fault.cause, seed));
            Ok(JudgedTake { mishap: trial.mishap, lsd_db, ruler_lsd_db, is_named })
        };
        let is_due =
            |(number, trial): &(usize, &Trial)| (self.index + number).is_multiple_of(trial.stride);
        TRIALS.iter().enumerate().filter(is_due).map(judge).collect()
    }
}

pub fn report(takes: &[&JudgedTake], limits: &mut Limits) {
    print_heading(
        "Takes that met with a mishap. The LSDs are those of the accepted ones, in dB",
        &["", "takes", "accepted", "cause named", "LSD", "the ruler's", "worse than the ruler's"],
    );
    let is_accepted = |take: &JudgedTake| take.lsd_db.is_some();
    let is_worse = |take: &JudgedTake| take.lsd_db.is_some_and(|own| own > take.ruler_lsd_db);
    for Trial { mishap, wanted, .. } in TRIALS {
        let own = Vec::from_iter(takes.iter().filter(|take| take.mishap == mishap));
        let count = |test: fn(&JudgedTake) -> bool| own.iter().filter(|take| test(take)).count();
        let (accepted, named) = (count(is_accepted), count(|take| take.is_named));
        let kept = || own.iter().filter(|take| is_accepted(take));
        let scores = match accepted {
            0 => "| |".to_owned(),
            _ => format!(
                "{:.2} | {:.2} | {}",
                mean(kept().filter_map(|take| take.lsd_db)),
                mean(kept().map(|take| take.ruler_lsd_db)),
                count(is_worse)
            ),
        };
        let name = mishap.name();
        println!("| {name} | {} | {accepted} | {named} | {scores} |", own.len());

        let share = |count: usize| count as f32 / own.len() as f32;
        let what = format!("{name}, accepted");
        match wanted {
            Wanted::Accepted => limits.at_least(&what, share(accepted), LEAST_ACCEPTED),
            Wanted::Refused => limits.at_most(&what, share(accepted), 0.0),
            Wanted::Named | Wanted::Either => {}
        }
        if matches!(wanted, Wanted::Refused | Wanted::Named) {
            limits.at_least(&format!("{name}, named"), share(named), LEAST_NAMED);
        }
    }
    let accepted = takes.iter().filter(|take| is_accepted(take)).count();
    let worse = takes.iter().filter(|take| is_worse(take)).count();
    println!("\nOf {accepted} accepted takes, {worse} have a higher LSD than the ruler's head.");
    limits.at_most("accepted takes that are worse", worse as f32 / accepted as f32, MOST_WORSE);
}
