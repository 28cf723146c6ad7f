//! The parameters at one moment, as plain values. The engine plays them and the editor draws them.

use earprint_core::experiment::Condition;
use earprint_core::geometry::HeadPose;
use earprint_core::heads::Head;
use earprint_core::render::{Bed, Channels, RoomSettings};
use nice_plug::prelude::{Param, ParamPtr};

use super::layout::Layout;
use super::parameters::{MAX_INPUTS, Parameters};

/// Values that the user has set and that the host has yet to hand back, as shares of their ranges.
#[derive(Default)]
pub struct Pending(pub Vec<(ParamPtr, f32)>);

impl Pending {
    pub fn value<P: Param>(&self, parameter: &P) -> P::Plain {
        match self.0.iter().find(|(pending, _)| *pending == parameter.as_ptr()) {
            Some(&(_, share)) => parameter.preview_plain(share),
            None => parameter.modulated_plain_value(),
        }
    }

    /// A host's modulation can leave a parameter at no number at all.
    pub fn number<P: Param<Plain = f32>>(&self, parameter: &P) -> f32 {
        let value = self.value(parameter);
        if value.is_finite() { value } else { parameter.default_plain_value() }
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct SourceValues {
    pub azimuth: f32,
    pub elevation: f32,
    pub distance_metres: f32,
    pub gain_db: f32,
    /// Neither muted, nor silenced by another source's solo.
    pub is_heard: bool,
}

pub struct Values {
    pub is_multi: bool,
    /// The channels that the host gives.
    pub inputs: usize,
    sources: [SourceValues; MAX_INPUTS],
    pub width: f32,
    pub layout: Layout,
    pub sides_first: bool,
    pub gain_db: f32,
    pub room: RoomSettings,
    pub doppler: bool,
    pub head: HeadPose,
    pub condition: Condition,
    pub trial: u32,
    pub is_input_binaural: bool,
    pub is_bypassed: bool,
}

impl Values {
    /// It does not allocate, so the audio thread can call it.
    pub fn read(parameters: &Parameters, inputs: usize, pending: &Pending) -> Self {
        let objects = &parameters.objects[..inputs.min(parameters.objects.len())];
        let has_solo = objects.iter().any(|object| pending.value(&object.solo));
        let mut sources = [SourceValues::default(); MAX_INPUTS];
        for (source, object) in sources.iter_mut().zip(objects) {
            let is_silenced = has_solo && !pending.value(&object.solo);
            *source = SourceValues {
                azimuth: pending.number(&object.azimuth),
                elevation: pending.number(&object.elevation),
                distance_metres: pending.number(&object.distance),
                gain_db: pending.number(&object.gain),
                is_heard: !is_silenced && !pending.value(&object.mute),
            };
        }
        Self {
            is_multi: parameters.is_multi,
            inputs,
            sources,
            width: pending.number(&parameters.width),
            layout: parameters.chosen_layout(pending),
            sides_first: pending.value(&parameters.sides_first),
            gain_db: pending.number(&parameters.gain),
            room: RoomSettings {
                amount: pending.number(&parameters.room),
                size_metres: pending.number(&parameters.room_size),
                decay_seconds: pending.number(&parameters.decay),
            },
            doppler: pending.value(&parameters.doppler),
            head: HeadPose::new(
                pending.number(&parameters.yaw),
                pending.number(&parameters.pitch),
                pending.number(&parameters.roll),
            ),
            condition: pending.value(&parameters.hrtf).0,
            trial: pending.value(&parameters.trial) as u32,
            is_input_binaural: pending.value(&parameters.binaural_input),
            is_bypassed: pending.value(&parameters.bypass),
        }
    }

    /// Whether the parameters whose points take effect on their very samples are as they were.
    pub fn has_cues_of(&self, parameters: &Parameters) -> bool {
        self.condition == parameters.hrtf.value().0
            && self.trial == parameters.trial.value() as u32
            && self.is_bypassed == parameters.bypass.value()
            && self.is_input_binaural == parameters.binaural_input.value()
            && self.layout == parameters.chosen_layout(&Pending::default())
    }

    /// Earprint has one, and Multi one for each channel.
    pub fn sources(&self) -> &[SourceValues] {
        &self.sources[..if self.is_multi { self.inputs } else { 1 }]
    }

    pub fn bed(&self) -> Option<Bed> {
        self.layout.bed().map(|bed| bed.with_sides_first(self.sides_first))
    }

    /// What the renderer makes of the inputs.
    pub fn channels(&self) -> Channels {
        if !self.is_multi && self.inputs == 2 {
            Channels::StereoSource { width: self.width }
        } else if let Some(bed) = self.bed() {
            Channels::Bed(bed)
        } else if let Layout::Ambisonics { order } = self.layout {
            Channels::Field { order: order.min(highest_order(self.inputs)) }
        } else if self.layout == Layout::Objects {
            Channels::Objects(self.inputs)
        } else {
            Channels::Objects(0)
        }
    }

    /// The first two channels are already what the ears should get.
    pub fn passes_track(&self) -> bool {
        self.is_input_binaural || self.layout == Layout::HearingAid
    }
}

/// The highest order of Ambisonics that is played from so many `inputs`. Every head has the usual
/// ones ready, and a higher one is made only where all its channels can come.
pub fn highest_order(inputs: usize) -> usize {
    inputs.isqrt().saturating_sub(1).max(Head::READY_ORDER)
}
