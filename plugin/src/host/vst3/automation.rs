//! Applies a block's automation on its samples, and has the wrapper play the pieces in between.
//!
//! The wrapper could do this, but it would tell the editor of each change from the audio thread,
//! through a lock and a socket or a thread of its own. That thread panics if a change comes while
//! the editor is opening or closing, and the host then aborts when it removes the plugin.

use std::collections::HashMap;
use std::ops::Range;
use std::ptr::{NonNull, null_mut};

use crossbeam::atomic::AtomicCell;
use earprint_core::render::MAX_SOURCES;
use nice_plug::prelude::ParamPtr;
use nice_plug_egui::RepaintNotifier;

use super::sdk::ComRef;
use super::sdk::Steinberg::Vst::*;
use super::sdk::Steinberg::{kResultFalse, kResultOk, tresult};
use crate::host::parameters::Parameters;

pub struct Automation {
    parameters: HashMap<ParamID, ParamPtr>,
    /// The audio thread takes it for a block, and puts it back.
    lanes: AtomicCell<Option<Box<Lanes>>>,
}

const _: () = assert!(AtomicCell::<Option<Box<Lanes>>>::is_lock_free());

/// Those of the present block. There is room for one for each parameter.
struct Lanes(Vec<Lane>);

/// One parameter's points within a block, which the host gives in order.
struct Lane {
    parameter: ParamPtr,
    queue: *mut IParamValueQueue,
    count: i32,
    next_index: i32,
    /// The first point that has not been applied.
    next: Option<Point>,
}

#[derive(Clone, Copy)]
struct Point {
    frame: i32,
    share: f64,
}

impl Lane {
    /// # Safety
    ///
    /// The block that the queue belongs to is still being processed.
    unsafe fn advance(&mut self) {
        self.next = None;
        while self.next.is_none() && self.next_index < self.count {
            let mut point = Point { frame: 0, share: 0.0 };
            // SAFETY: as the caller promised.
            let result = unsafe {
                let queue = ComRef::from_raw_unchecked(self.queue);
                queue.getPoint(self.next_index, &mut point.frame, &mut point.share)
            };
            self.next = (result == kResultOk && point.share.is_finite()).then_some(point);
            self.next_index += 1;
        }
    }
}

impl Automation {
    pub fn new(wrapper: &impl IEditControllerTrait, parameters: &Parameters) -> Self {
        let mut by_id = HashMap::new();
        // The wrapper numbers the parameters in the order in which they were listed to it.
        for ((_, parameter, _), index) in parameters.list().into_iter().zip(0..) {
            // SAFETY: the struct is plain numbers, and the wrapper fills it.
            let info = unsafe {
                let mut info = std::mem::zeroed();
                wrapper.getParameterInfo(index, &mut info);
                info
            };
            by_id.insert(info.id, parameter);
        }
        let lanes = Lanes(Vec::with_capacity(by_id.len()));
        Self { parameters: by_id, lanes: AtomicCell::new(Some(Box::new(lanes))) }
    }

    /// # Safety
    ///
    /// `data` is a host's block, and the parameters are still alive.
    pub unsafe fn play(
        &self,
        data: &ProcessData,
        wrapper: &impl IAudioProcessorTrait,
        repaint: &RepaintNotifier,
    ) -> tresult {
        let Some(mut lanes) = self.lanes.take() else { return kResultFalse };
        let frames = data.numSamples.max(0);
        let mut start = 0;
        // SAFETY: as the caller promised.
        let result = unsafe {
            self.gather(data, &mut lanes.0);
            loop {
                let end = apply_due(&mut lanes.0, start, frames, repaint);
                let result = play_piece(data, start..end, wrapper);
                if end == frames || result != kResultOk {
                    break result;
                }
                start = end;
            }
        };
        lanes.0.clear();
        self.lanes.store(Some(lanes));
        result
    }

    /// # Safety
    ///
    /// `data` is a host's block.
    unsafe fn gather(&self, data: &ProcessData, lanes: &mut Vec<Lane>) {
        // SAFETY: as the caller promised.
        unsafe {
            let Some(changes) = ComRef::from_raw(data.inputParameterChanges) else { return };
            for index in 0..changes.getParameterCount() {
                if let Some(queue) = ComRef::from_raw(changes.getParameterData(index))
                    && let Some(&parameter) = self.parameters.get(&queue.getParameterId())
                    && lanes.len() < lanes.capacity()
                {
                    let count = queue.getPointCount();
                    let queue = queue.as_ptr();
                    let mut lane = Lane { parameter, queue, count, next_index: 0, next: None };
                    lane.advance();
                    lanes.push(lane);
                }
            }
        }
    }
}

/// Applies the points up to the frame `now`, and returns the frame of the next, or else `frames`.
///
/// # Safety
///
/// The lanes are those of the block that is being processed.
unsafe fn apply_due(lanes: &mut [Lane], now: i32, frames: i32, repaint: &RepaintNotifier) -> i32 {
    let mut next_frame = frames;
    for lane in lanes {
        while let Some(point) = lane.next {
            // A point beyond the block belongs to its last frame.
            let frame = point.frame.min(frames - 1);
            if frame > now {
                next_frame = next_frame.min(frame);
                break;
            }
            // SAFETY: as the caller promised.
            unsafe {
                let is_new = lane.parameter._internal_set_normalized_value(point.share as f32);
                repaint.request_repaint_with(is_new);
                lane.advance();
            }
        }
    }
    next_frame
}

/// # Safety
///
/// `data` is a host's block, and `piece` lies within it.
unsafe fn play_piece(
    data: &ProcessData,
    piece: Range<i32>,
    wrapper: &impl IAudioProcessorTrait,
) -> tresult {
    // A host sends a block with no audio to hand over parameters alone.
    if piece.is_empty() || data.numOutputs < 1 {
        return kResultOk;
    }
    let mut input_channels = [null_mut(); MAX_SOURCES];
    let mut output_channels = [null_mut(); MAX_SOURCES];
    // SAFETY: as the caller promised. What the piece points to lives until the wrapper returns.
    unsafe {
        let input = data.inputs.as_ref().filter(|_| data.numInputs > 0);
        let mut input = input.and_then(|bus| shifted(bus, piece.start, &mut input_channels));
        let output = data.outputs.as_ref();
        let output = output.and_then(|bus| shifted(bus, piece.start, &mut output_channels));
        let Some(mut output) = output else { return kResultOk };
        let mut context = data.processContext.as_ref().copied();
        if let Some(context) = &mut context {
            context.projectTimeSamples =
                context.projectTimeSamples.wrapping_add(piece.start.into());
        }
        wrapper.process(&mut ProcessData {
            numSamples: piece.len() as i32,
            numInputs: input.is_some().into(),
            numOutputs: 1,
            inputs: input.as_mut().map_or(null_mut(), |bus| bus),
            outputs: &mut output,
            inputParameterChanges: null_mut(),
            processContext: context.as_mut().map_or(null_mut(), |context| context),
            ..*data
        })
    }
}

/// The same bus from the frame `start` on, with its pointers in `channels`. `None` if the host
/// has given it no buffers, as it may for a bus that is turned off.
///
/// # Safety
///
/// `bus` is a host's, and has at least `start` frames.
unsafe fn shifted(
    bus: &AudioBusBuffers,
    start: i32,
    channels: &mut [*mut f32],
) -> Option<AudioBusBuffers> {
    let count = channels.len().min(bus.numChannels.max(0) as usize);
    // SAFETY: Earprint takes only 32-bit samples, and the host gives a pointer for each channel.
    unsafe {
        let originals = NonNull::new(bus.__field0.channelBuffers32)?;
        for (index, channel) in channels[..count].iter_mut().enumerate() {
            let original = NonNull::new(originals.add(index).read())?;
            *channel = original.add(start as usize).as_ptr();
        }
    }
    let buffers = AudioBusBuffers__type0 { channelBuffers32: channels.as_mut_ptr() };
    Some(AudioBusBuffers { numChannels: count as i32, __field0: buffers, ..*bus })
}
