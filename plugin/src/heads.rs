//! HRTFs made ready to play. Instances with the same listener share them.

use std::sync::{Arc, Weak};

use earprint_core::experiment::Condition;
use earprint_core::hrtf::{HrtfSet, ImportedHrtf};
use earprint_core::render::FilterBank;
use earprint_core::swm::{CREDIT, Method, Profile};
use parking_lot::Mutex;

use crate::project::state::State;

static IN_USE: Mutex<Vec<Weak<Head>>> = Mutex::new(Vec::new());

#[derive(PartialEq)]
enum Origin {
    Synthesised(Method, Box<Profile>),
    Imported(Arc<ImportedHrtf>),
}

pub struct Head {
    pub hrtf: HrtfSet,
    pub bank: FilterBank,
    origin: Origin,
    rate: f32,
}

/// `None` for a SOFA slot.
pub fn method(condition: Condition) -> Option<Method> {
    [Method::Personal, Method::Published, Method::Sparse, Method::Average, Method::Kemar]
        .get(condition as usize)
        .copied()
}

/// The condition that plays when this one is chosen: Personal stands in for an empty slot.
pub fn playing(condition: Condition, state: &State) -> Condition {
    if condition.sofa_slot().is_some_and(|slot| state.sofa[slot].is_none()) {
        Condition::Personal
    } else {
        condition
    }
}

impl Head {
    pub fn get(condition: Condition, state: &State, rate: f32) -> Arc<Self> {
        let origin = match (
            condition.sofa_slot().and_then(|slot| state.sofa[slot].clone()),
            method(condition).unwrap_or(Method::Personal),
        ) {
            (Some(file), _) => Origin::Imported(file),
            (None, Method::Average) => Origin::Synthesised(Method::Personal, Box::default()),
            (None, method) => {
                Origin::Synthesised(method, Box::new(method.relevant(&state.profile)))
            }
        };
        let in_use: Vec<_> = IN_USE.lock().iter().filter_map(Weak::upgrade).collect();
        in_use
            .into_iter()
            .find(|head| head.rate == rate && head.origin == origin)
            .unwrap_or_else(|| Self::make(origin, rate))
    }

    fn make(origin: Origin, rate: f32) -> Arc<Self> {
        let hrtf = match &origin {
            Origin::Synthesised(method, profile) => method.synthesize(profile),
            Origin::Imported(file) => {
                file.hrtf().expect("it was checked when it entered the state")
            }
        };
        let head = Arc::new(Self { bank: FilterBank::new(&hrtf, rate), hrtf, origin, rate });
        let mut in_use = IN_USE.lock();
        in_use.retain(|other| other.strong_count() > 0);
        in_use.push(Arc::downgrade(&head));
        head
    }

    /// Whose data it is made from.
    pub fn credit(&self) -> &str {
        match &self.origin {
            Origin::Synthesised(..) => CREDIT,
            Origin::Imported(file) => &file.credit,
        }
    }
}
