//! The way from the inputs to the ears, or to a field.

use std::ops::Range;
use std::sync::atomic::Ordering::Relaxed;

use earprint_core::dsp::Equaliser;
use earprint_core::render::{Headphones, Rendered, Renderer, Scene, TICK, Tick, Timeline};

use super::arrangement::Arrangement;
use super::auditions::Auditions;
use super::delivery::{Delivery, apply_gains};
use super::fade::Fade;
use super::measured_room::{MeasuredRooms, RoomUse};
use super::mix::Mix;
use super::prepared::Correcting;
use super::tap::Tap;
use super::timeline::Automated;
use super::trials::Trials;
use super::{AUDIBLE, Block, CROSSFADE_SECONDS, pass_through, peaks};
use crate::parameters::MAX_INPUTS;
use crate::parameters::automation::Changes;

pub struct Chain {
    pub renderer: Renderer,
    rooms: MeasuredRooms,
    /// For whichever renderer is not playing the track.
    no_sources: Scene,
    arrangement: Arrangement,
    delivery: Delivery,
    output: Output,
}

/// All that comes after the track has been rendered.
struct Output {
    trials: Trials,
    auditions: Auditions,
    headphones: Headphones,
    tap: Tap,
    /// The rendered track, the unprocessed first two channels, and the unprocessed others.
    track: Fade,
    dry: Fade,
    others: Fade,
    /// The share of the track and the auditions that goes through the headphone correction.
    corrected: Fade,
    /// The first two channels, on their way through the correction of a whole mix.
    whole_mix: Fade,
}

impl Chain {
    pub fn new(inputs: usize, tap: Tap, rate: f32) -> Self {
        let output = Output {
            trials: Trials::new(rate),
            auditions: Auditions::new(rate),
            headphones: Headphones::new(rate),
            tap,
            track: Fade::new(CROSSFADE_SECONDS, rate),
            dry: Fade::new(CROSSFADE_SECONDS, rate),
            others: Fade::new(CROSSFADE_SECONDS, rate),
            corrected: Fade::new(CROSSFADE_SECONDS, rate),
            whole_mix: Fade::new(CROSSFADE_SECONDS, rate),
        };
        Self {
            renderer: Renderer::new(inputs, rate),
            rooms: MeasuredRooms::new(rate),
            no_sources: Scene::default(),
            arrangement: Arrangement::new(rate),
            delivery: Delivery::new(rate),
            output,
        }
    }

    pub fn reset(&mut self) {
        self.renderer.reset();
        self.rooms.reset();
        self.delivery.reset();
        self.output.reset();
    }

    /// `None` while it makes sound whatever the input is.
    pub fn tail_frames(&self) -> Option<usize> {
        let never_ends = self.output.replaces_track() || self.output.auditions.is_playing();
        (!never_ends).then(|| self.renderer.tail_frames(&self.arrangement.scene))
    }

    pub fn process(&mut self, block: &Block, changes: &mut Changes, channels: &mut [&mut [f32]]) {
        let Block { values, prepared, live, .. } = block;
        let tracked = block.tracked_head();
        if self.renderer.begins_period() {
            self.choose_format(block);
            self.rooms.begin_period(block);
            let is_sounding =
                |channel| self.renderer.is_sounding(channel) || self.rooms.is_sounding(channel);
            self.arrangement.begin_period(values, is_sounding);
        }
        if block.is_fresh {
            self.arrangement.rooms = prepared.choices.rooms;
            self.arrangement.update(values, tracked);
        }
        let has_ears = self.renderer.format().is_binaural();
        let output = &mut self.output;
        output.begin(block, has_ears);
        output.auditions.loop_file(block, &mut channels[..values.inputs]);
        pass_through(channels, values.inputs);

        // The meters stay still while they could give a trial away.
        let has_meters = !output.trials.is_blind();
        let mut loudest = 0.0;
        if has_meters {
            loudest = peaks::measure(&channels[..values.inputs], &live.peaks.inputs);
        }
        let is_placed = !values.is_multi && !output.replaces_track() && !output.passes_input();
        if loudest > AUDIBLE && is_placed && has_ears {
            let direction = self.arrangement.first_source().direction;
            block.report_heard(self.arrangement.scene.listener.head.to_head(direction));
        }

        let mut timeline = Automated {
            parameters: block.parameters,
            changes,
            arrangement: &mut self.arrangement,
            inputs: values.inputs,
            named_layout: values.named_layout,
            tracked,
            arranged_at: block.is_fresh.then_some(0),
        };
        let mut inputs = [&[][..]; MAX_INPUTS];
        for (input, channel) in inputs.iter_mut().zip(&*channels) {
            *input = channel;
        }
        let inputs = &inputs[..values.inputs];
        let bank = &block.head().bank;
        let usual_timeline: &mut dyn Timeline =
            if self.rooms.is_playing() { &mut &self.no_sources } else { &mut timeline };
        let usual = self.renderer.render(bank, usual_timeline, inputs, 0..block.frames);
        let rendered = self.rooms.add_to(usual, block, &mut timeline, &self.no_sources, inputs);
        if has_ears {
            output.write(block, &self.arrangement, &rendered, &mut self.delivery, channels);
        } else {
            output.write_field(block, &self.renderer, &mut self.delivery, channels);
        }
        live.openness.store(self.renderer.openness(), Relaxed);

        if has_meters {
            loudest = loudest.max(peaks::measure(&channels[..2], &live.peaks.outputs));
        }
        live.repaint.request_repaint_with(loudest > AUDIBLE);
    }

    fn choose_format(&mut self, block: &Block) {
        let format = self.delivery.steer(block.values.output_on(block.outputs));
        if format.is_binaural() != self.renderer.format().is_binaural() {
            self.output.reset();
        }
        self.renderer.set_format(format);
    }
}

impl Output {
    fn reset(&mut self) {
        self.trials.reset();
        self.auditions.reset();
        self.headphones.reset();
        self.track.reset();
        self.dry.reset();
        self.others.reset();
        self.corrected.reset();
        self.whole_mix.reset();
    }

    fn replaces_track(&self) -> bool {
        self.trials.replaces_track() || self.auditions.replaces_track()
    }

    fn passes_input(&self) -> bool {
        self.dry.is_on() || self.whole_mix.is_on()
    }

    /// A measured room's own correction is wrong for all else that may play in its place.
    fn equaliser<'a>(&self, block: &Block<'a>) -> &'a Equaliser {
        let is_room_heard = block.room_use() == RoomUse::Played && !self.replaces_track();
        let room = block.prepared.room.as_ref().filter(|_| is_room_heard);
        room.and_then(|room| room.equaliser.as_ref()).unwrap_or(&block.prepared.equaliser)
    }

    /// Starts and stops sounds at a block's first frame. Trials and the built-in auditions are
    /// made for two ears, and a field has none of them.
    fn begin(&mut self, block: &Block, has_ears: bool) {
        let values = block.values;
        if has_ears {
            self.trials.update(block);
        }
        self.auditions.update(block, self.trials.replaces_track() || !has_ears);
        let is_replaced = self.replaces_track() || (has_ears && Trials::mutes_track(block));
        let correcting = block.prepared.choices.correcting;
        let passes = values.passes_track() && !is_replaced;
        let corrects_mix = passes && correcting == Correcting::WholeMix;
        self.track.aim(!is_replaced && !corrects_mix);
        self.whole_mix.aim(corrects_mix);
        let skips_room = block.room_use() == RoomUse::PassedThrough && !is_replaced;
        let is_bypassed = values.is_bypassed || skips_room;
        self.dry.aim(is_bypassed || (passes && !corrects_mix));
        self.others.aim(is_bypassed);
        self.corrected.aim(block.monitors && correcting != Correcting::Nothing);
    }

    /// Puts the outputs in the place of the inputs.
    fn write(
        &mut self,
        block: &Block,
        arrangement: &Arrangement,
        rendered: &Rendered,
        delivery: &mut Delivery,
        channels: &mut [&mut [f32]],
    ) {
        let has_others = self.others.is_heard();
        for start in (0..block.frames).step_by(TICK) {
            let span = start..block.frames.min(start + TICK);
            let mut mix = self.mix(block, arrangement, rendered, channels, span.clone());
            let gains = delivery.ear_gains(span.len());
            mix.ears.iter_mut().for_each(|ear| apply_gains(ear, gains.as_ref()));
            let dry = self.dry.next(span.len());
            for (channel, wet) in channels.iter_mut().zip(&mix.ears) {
                crossfade(&mut channel[span.clone()], wet, &dry);
            }
            if has_others {
                let shares = self.others.next(span.len());
                for channel in &mut channels[2..] {
                    crossfade(&mut channel[span.clone()], &[0.0; TICK], &shares);
                }
            }
        }
        if !has_others {
            channels[2..].iter_mut().for_each(|channel| channel.fill(0.0));
        }
    }

    /// Puts the field that the `renderer` has just made in the place of the inputs.
    fn write_field(
        &mut self,
        block: &Block,
        renderer: &Renderer,
        delivery: &mut Delivery,
        channels: &mut [&mut [f32]],
    ) {
        let inputs: [_; 4] =
            std::array::from_fn(|index| channels.get(index).map_or(&[][..], |it| it));
        let tapped =
            if block.prepared.choices.taps_output { 0 } else { channels.len().min(inputs.len()) };
        self.tap.write(&inputs[..tapped], block.frames);

        for start in (0..block.frames).step_by(TICK) {
            let span = start..block.frames.min(start + TICK);
            let input_shares = [&mut self.dry, &mut self.others].map(|fade| fade.next(span.len()));
            let has_input = input_shares != [[0.0; TICK]; 2];
            let mut field = renderer.outputs();
            let mut gains = None;
            for (acn, channel) in channels.iter_mut().enumerate() {
                let output = &mut channel[span.clone()];
                let rendered = field.next().map(|samples| &samples[span.clone()]);
                let begins_degree = acn.isqrt().pow(2) == acn;
                if begins_degree {
                    gains = delivery.field_gains(acn.isqrt(), span.len());
                }
                let deliver = |wet: &mut [f32]| match rendered {
                    Some(samples) => {
                        wet.copy_from_slice(samples);
                        apply_gains(wet, gains.as_ref());
                    }
                    None => wet.fill(0.0),
                };
                if has_input {
                    let mut wet = [0.0; TICK];
                    deliver(&mut wet[..span.len()]);
                    crossfade(output, &wet, &input_shares[usize::from(acn >= 2)]);
                } else {
                    deliver(output);
                }
            }
        }
    }

    /// What the ears get of a `span`, which is at most a tick.
    fn mix(
        &mut self,
        block: &Block,
        arrangement: &Arrangement,
        rendered: &Rendered,
        channels: &[&mut [f32]],
        span: Range<usize>,
    ) -> Mix {
        let frames = span.len();
        let input = |index: usize| channels.get(index).map(|channel| &channel[span.clone()]);
        let inputs = [0, 1, 2, 3].map(|index| input(index).unwrap_or_default());
        let track = [inputs[0], inputs[1]];
        let mut mix = Mix::SILENT;
        mix.add(&rendered.part(span.clone()), &self.track.next(frames), 0);
        if self.whole_mix.is_heard() {
            mix.add_input(track, &self.whole_mix.next(frames));
        }
        self.auditions.render(block, arrangement, track, &mut mix);

        // A trial keeps its correction in an export too, since it is made for one listener. A
        // master leaves the correction out there, so then it falls to this track after all.
        let is_left_to_master =
            block.monitors && block.prepared.choices.correcting == Correcting::Nothing;
        let was_corrected = self.corrected.gain() > 0.0;
        let uncorrected = mix.split_off(&self.corrected.next(frames));
        if !is_left_to_master {
            self.trials.render(block, track, &mut mix);
        }
        let equaliser = self.equaliser(block);
        let [left, right] = &mut mix.ears;
        let ears = [&mut left[..frames], &mut right[..frames]];
        self.headphones.process(equaliser, ears);
        if was_corrected && self.corrected.gain() == 0.0 {
            self.headphones.cut_ringing();
        }
        mix.rejoin(&uncorrected);
        if is_left_to_master {
            self.trials.render(block, track, &mut mix);
        }

        if self.trials.is_blind() {
            self.tap.write(&[], frames);
        } else if block.prepared.choices.taps_output && !self.passes_input() {
            self.tap.write(&[&mix.direct[0], &mix.direct[1]], frames);
        } else {
            self.tap.write(&inputs[..channels.len().min(inputs.len())], frames);
        }
        mix
    }
}

/// At a share of 1 the input stays exactly as it is, unless it is not a number.
fn crossfade(input: &mut [f32], wet: &Tick, input_shares: &Tick) {
    for ((sample, wet), share) in input.iter_mut().zip(wet).zip(input_shares) {
        *sample = (1.0 - share) * wet + share * if sample.is_finite() { *sample } else { 0.0 };
    }
}
