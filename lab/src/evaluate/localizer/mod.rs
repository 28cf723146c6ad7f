//! The localizer on talkers, heads and directions that it was not trained on.

mod default_head;
mod effects;
mod hemispheres;
mod in_noise;
mod measured_heads;
mod mixes;
mod real_rooms;
mod rooms;
mod scores;
mod srp_phat;

use std::path::Path;
use std::sync::Arc;

use anyhow::Result;
use earprint_core::hrtf::Responses;
use earprint_core::hrtf::sofa::SofaFile;
use earprint_core::localize::{AnyHead, Knowledge, Soundstage};
use rayon::prelude::*;

use self::srp_phat::SrpPhat;
use super::talkers::RATE;
use super::{Limits, folds, print_heading};
use crate::localize::fit_any_head;
use crate::recordings::Recordings;
use crate::swm::Database;
use crate::train::{read_heads, step};

/// Of the wideband speech and the music.
pub const WIDE_RATE: usize = 48_000;

pub struct Sounds<'a> {
    pub training_talkers: &'a Recordings,
    pub talkers: &'a Recordings,
    pub wideband: Recordings,
    pub music: Recordings,
}

pub fn run(
    databases: &[Database],
    sounds: &Sounds,
    rooms: &Path,
    dummy_head: Option<&Path>,
    limits: &mut Limits,
) -> Result<()> {
    let heads = read_heads(databases)?;
    let (training_members, test_members) = folds(heads.len()).swap_remove(0);
    let pick = |members: &[usize]| Vec::from_iter(members.iter().map(|&head| heads[head].clone()));
    let (training, test) = (pick(&training_members), pick(&test_members));
    // The prior has heard no head, and none of the test's sounds.
    let prior = AnyHead::embedded().prior.clone();
    let any_head = Arc::new(step("Fitting the unknown head without the test heads", || {
        fit_any_head(&training, &sounds.training_talkers.0, prior)
    }));
    let unknown = Knowledge::Ears { any_head: any_head.clone(), known: None };
    let dummy = dummy_head.map(SofaFile::read).transpose()?.map(|file| file.responses);

    let columns = ["condition", "blocks", "result"];
    print_heading("The localizer at 10 dB SNR, in blocks of 1 s", &columns);
    in_noise::run(&unknown, &test, dummy.as_ref(), sounds.talkers, limits);
    let measured = test_members.iter().filter_map(|&head| databases[0].subjects.get(head));
    measured_heads::run(&any_head, &Vec::from_iter(measured), &test, sounds.talkers, limits)?;

    print_heading("An unknown head in rooms, in motion, and front or back", &columns);
    rooms::run(&unknown, &test, sounds, limits);
    hemispheres::run(&unknown, &test, sounds, limits);

    print_heading("An unknown head, and a sound designer's material", &columns);
    mixes::run(&unknown, &stages(&test, WIDE_RATE), sounds, limits);

    let baseline = SrpPhat::new(&stages(&training, RATE));
    real_rooms::run(&unknown, &baseline, rooms, sounds.talkers, limits)?;

    print_heading("The default head, known, with one source from the renderer", &columns);
    default_head::run(&any_head, sounds, limits)
}

fn stages(heads: &[Responses], rate: usize) -> Vec<Soundstage> {
    heads.par_iter().map(|head| Soundstage::new(head, rate)).collect()
}
