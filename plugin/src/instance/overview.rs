//! The other instances, as the editor sees them.

use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, Weak};

use parking_lot::Mutex;

use super::Instance;
use super::meters::Levels;
use crate::engine::AudioShared;
use crate::parameters::Parameters;
use crate::parameters::values::Values;
use crate::project::{RandomId, State, TrackKey};

/// A sentence names no more tracks than this.
const MOST_NAMES: usize = 3;

pub struct SceneTrack {
    pub key: TrackKey,
    pub name: String,
    /// Red, green and blue, if the host gives the track a colour.
    pub colour: Option<[u8; 3]>,
    pub values: Values,
    pub state: Arc<State>,
    pub levels: Levels,
    audio: Arc<AudioShared>,
}

impl SceneTrack {
    fn of(instance: &Instance) -> Self {
        let colour = instance.label.lock().colour;
        Self {
            key: instance.key,
            name: instance.name(),
            colour,
            values: instance.audio.values(),
            state: instance.project.state(),
            levels: instance.meters.lock().read(&instance.audio.live.peaks),
            audio: instance.audio.clone(),
        }
    }

    pub fn parameters(&self) -> &Parameters {
        &self.audio.parameters
    }

    pub fn has_one_output(&self) -> bool {
        self.audio.bus.has_one_output.load(Relaxed)
    }
}

/// A scene that this track is not in.
pub struct OtherScene {
    pub id: RandomId,
    pub names: Vec<String>,
}

#[derive(Default)]
pub struct SceneOverview {
    /// This track among the others of its scene, the oldest first. Outside a scene it is alone.
    pub tracks: Vec<SceneTrack>,
    own_index: usize,
    /// The names of those whose copies differ from this track's.
    pub differing: Vec<String>,
    /// The names of the instances that are in no scene, and have not left one.
    pub undecided: Vec<String>,
    /// The names of the instances in no scene that apply a correction of their own.
    pub correcting_apart: Vec<String>,
    pub other_scenes: Vec<OtherScene>,
    /// The scene's tracks were loaded with the seats of another scene's, which is still open.
    pub looks_like_a_copy: bool,
}

impl SceneOverview {
    pub(super) fn of(instance: &Instance) -> Self {
        let scene = instance.scene();
        let mut overview =
            Self { looks_like_a_copy: instance.original_scene().is_some(), ..Self::default() };
        for other in instance.surroundings.all().iter().filter(|other| other.key != instance.key) {
            let state = other.project.state();
            match state.membership.scene() {
                Some(id) if Some(id) == scene => overview.tracks.push(SceneTrack::of(other)),
                Some(id) => overview.note_other_scene(id, other.name()),
                None => overview.note_outsider(&state, other.name()),
            }
        }
        overview.own_index = overview.tracks.partition_point(|track| track.key.0 < instance.key.0);
        overview.tracks.insert(overview.own_index, SceneTrack::of(instance));
        let differing = instance.comparisons.differing(overview.own(), &overview.tracks);
        overview.differing = differing.into_iter().map(|track| track.name.clone()).collect();
        overview
    }

    fn note_other_scene(&mut self, id: RandomId, name: String) {
        match self.other_scenes.iter_mut().find(|known| known.id == id) {
            Some(known) => known.names.push(name),
            None => self.other_scenes.push(OtherScene { id, names: vec![name] }),
        }
    }

    fn note_outsider(&mut self, state: &State, name: String) {
        if state.active_correction().is_some() && state.corrector.is_none() {
            self.correcting_apart.push(name.clone());
        }
        if state.membership.is_undecided() {
            self.undecided.push(name);
        }
    }

    pub fn own(&self) -> &SceneTrack {
        &self.tracks[self.own_index]
    }

    pub fn has_other_tracks(&self) -> bool {
        self.tracks.len() > 1
    }

    /// The track that corrects the whole mix, if it is there.
    pub fn corrector(&self) -> Option<&SceneTrack> {
        self.tracks.iter().find(|track| track.state.corrects_whole_mix())
    }
}

/// The pairs of states that were last found to agree. With a SOFA file in each, comparing them
/// takes too long for every frame.
#[derive(Default)]
pub struct Comparisons(Mutex<Vec<[Weak<State>; 2]>>);

impl Comparisons {
    fn differing<'a>(&self, own: &SceneTrack, tracks: &'a [SceneTrack]) -> Vec<&'a SceneTrack> {
        let mut agreeing = self.0.lock();
        let pair = |track: &SceneTrack| [&own.state, &track.state].map(Arc::downgrade);
        let agrees = |track: &&SceneTrack| {
            let [first, second] = pair(track);
            let is_known = agreeing.iter().any(|[a, b]| a.ptr_eq(&first) && b.ptr_eq(&second));
            is_known || own.state.agrees_with(&track.state)
        };
        let (same, differing): (Vec<_>, Vec<_>) = tracks.iter().partition(agrees);
        *agreeing = same.into_iter().map(pair).collect();
        differing
    }
}

/// As in "Anna, Ben, Door and 9 more".
pub fn list_names(names: impl IntoIterator<Item = impl Into<String>>) -> String {
    let mut names = Vec::from_iter(names.into_iter().map(Into::into));
    if names.len() > MOST_NAMES + 1 {
        let rest = names.split_off(MOST_NAMES).len();
        names.push(format!("{rest} more"));
    }
    match names.split_last() {
        Some((last, others)) if !others.is_empty() => format!("{} and {last}", others.join(", ")),
        _ => names.concat(),
    }
}
