//! As much of a VST3 host as the tests need. Every call is to this project's own plugin, with
//! pointers to values that outlive it.

use std::ffi::c_void;
use std::ptr::null_mut;
use std::sync::LazyLock;

use ::vst3::Steinberg::Vst::*;
use ::vst3::Steinberg::*;
use ::vst3::{ComPtr, ComWrapper, Interface};
use libloading::Library;

use super::stand_ins::{Changes, Handler, Queue, Stream};
use crate::{RATE, common};

// SAFETY: it is this project's own plugin.
static LIBRARY: LazyLock<Library> =
    LazyLock::new(|| unsafe { Library::new(common::library("EARPRINT_VST3")) }.unwrap());

pub struct Vst3 {
    component: ComPtr<IComponent>,
    controller: ComPtr<IEditController>,
    processor: ComPtr<IAudioProcessor>,
}

impl Vst3 {
    /// `class` is as a preset writes it, which on Windows differs from its order in memory.
    pub fn new(class: &[u8; 16]) -> Self {
        let [a, b, c, d] =
            [0, 4, 8, 12].map(|at| u32::from_be_bytes(*class[at..].first_chunk().unwrap()));
        let class = ::vst3::uid(a, b, c, d);
        let mut object = null_mut();
        // SAFETY: see the top of the file.
        let component = unsafe {
            let entry = LIBRARY.get::<extern "system" fn() -> *mut c_void>(b"GetPluginFactory");
            let factory = ComPtr::<IPluginFactory>::from_raw(entry.unwrap()().cast()).unwrap();
            factory.createInstance(class.as_ptr(), IComponent::IID.as_ptr().cast(), &mut object);
            ComPtr::<IComponent>::from_raw(object.cast()).unwrap()
        };
        Self {
            controller: component.cast().unwrap(),
            processor: component.cast().unwrap(),
            component,
        }
    }

    pub fn arrange(&self, mut input: SpeakerArrangement, mut output: SpeakerArrangement) -> bool {
        // SAFETY: see the top of the file.
        unsafe { self.processor.setBusArrangements(&mut input, 1, &mut output, 1) == kResultOk }
    }

    /// The input's and the output's. The bus must have as many channels as each names.
    pub fn arrangements(&self) -> [SpeakerArrangement; 2] {
        [BusDirections_::kInput as i32, BusDirections_::kOutput as i32].map(|direction| {
            let mut arrangement = 0;
            // SAFETY: see the top of the file.
            unsafe {
                let mut bus: BusInfo = std::mem::zeroed();
                self.processor.getBusArrangement(direction, 0, &mut arrangement);
                self.component.getBusInfo(MediaTypes_::kAudio as i32, direction, 0, &mut bus);
                assert_eq!(bus.channelCount as u32, arrangement.count_ones());
            }
            arrangement
        })
    }

    fn id(&self, name: &str) -> ParamID {
        // SAFETY: see the top of the file.
        unsafe {
            let mut info: ParameterInfo = std::mem::zeroed();
            for index in 0..self.controller.getParameterCount() {
                self.controller.getParameterInfo(index, &mut info);
                if String::from_utf16_lossy(&info.title).trim_end_matches('\0') == name {
                    return info.id;
                }
            }
        }
        panic!("there is no {name}")
    }

    pub fn set(&self, name: &str, share: f64) {
        // SAFETY: see the top of the file.
        unsafe { self.controller.setParamNormalized(self.id(name), share) };
    }

    pub fn get(&self, name: &str) -> f64 {
        // SAFETY: see the top of the file.
        unsafe { self.controller.getParamNormalized(self.id(name)) }
    }

    pub fn start(&self) {
        let mut setup = ProcessSetup {
            processMode: ProcessModes_::kRealtime as i32,
            symbolicSampleSize: SymbolicSampleSizes_::kSample32 as i32,
            maxSamplesPerBlock: 4096,
            sampleRate: RATE.into(),
        };
        // SAFETY: see the top of the file.
        unsafe {
            self.processor.setupProcessing(&mut setup);
            assert_eq!(self.component.setActive(1), kResultOk);
            self.processor.setProcessing(1);
        }
    }

    pub fn load(&self, project: &serde_json::Value) {
        let stream =
            ComWrapper::new(Stream { bytes: project.to_string().into(), position: 0.into() });
        // SAFETY: see the top of the file.
        let result = unsafe { self.component.setState(stream.as_com_ref().unwrap().as_ptr()) };
        assert_eq!(result, kResultOk);
    }

    pub fn new_handler(&self) -> ComWrapper<Handler> {
        let handler = ComWrapper::new(Handler::default());
        // SAFETY: see the top of the file.
        unsafe { self.controller.setComponentHandler(handler.as_com_ref().unwrap().as_ptr()) };
        handler
    }

    #[cfg(windows)]
    pub fn new_view(&self) -> ComPtr<IPlugView> {
        // SAFETY: see the top of the file.
        unsafe { ComPtr::from_raw(self.controller.createView(ViewType::kEditor)) }.unwrap()
    }

    pub fn may_be_rendered_ahead(&self) -> bool {
        let support = self.component.cast::<IPrefetchableSupport>().unwrap();
        let mut answer = 0;
        // SAFETY: see the top of the file.
        unsafe { support.getPrefetchableSupport(&mut answer) };
        answer == ePrefetchableSupport_::kIsYetPrefetchable as u32
    }

    pub fn tail_frames(&self) -> u32 {
        // SAFETY: see the top of the file.
        unsafe { self.processor.getTailSamples() }
    }

    /// One block of `signal` on both inputs. Each point is a name, a frame and a share.
    pub fn play(&self, signal: &[f32], points: &[(&str, usize, f64)]) -> Vec<Vec<f32>> {
        self.play_channels(&[signal.to_vec(), signal.to_vec()], points)
    }

    /// One block with a signal for each input, and the outputs in the place of the first ones.
    pub fn play_channels(
        &self,
        signals: &[Vec<f32>],
        points: &[(&str, usize, f64)],
    ) -> Vec<Vec<f32>> {
        let mut queues = Vec::new();
        for same in points.chunk_by(|a, b| a.0 == b.0) {
            let points = same.iter().map(|&(_, frame, share)| (frame as i32, share)).collect();
            queues.push(ComWrapper::new(Queue { id: self.id(same[0].0), points }));
        }
        let changes = ComWrapper::new(Changes(queues));
        let mut ears = signals.to_vec();
        let mut channels: Vec<_> = ears.iter_mut().map(|ear| ear.as_mut_ptr()).collect();
        let buffers = AudioBusBuffers__type0 { channelBuffers32: channels.as_mut_ptr() };
        let mut input = AudioBusBuffers {
            numChannels: signals.len() as i32,
            silenceFlags: 0,
            __field0: buffers,
        };
        let outputs = signals.len().min(self.arrangements()[1].count_ones() as usize);
        let mut output =
            AudioBusBuffers { numChannels: outputs as i32, silenceFlags: 0b11, ..input };
        // SAFETY: see the top of the file. All that is left zero is optional, or the default.
        unsafe {
            let mut data = ProcessData {
                numSamples: signals[0].len() as i32,
                numInputs: 1,
                numOutputs: 1,
                inputs: &mut input,
                outputs: &mut output,
                inputParameterChanges: changes.as_com_ref().unwrap().as_ptr(),
                ..std::mem::zeroed()
            };
            assert_eq!(self.processor.process(&mut data), kResultOk);
        }
        assert_eq!(output.silenceFlags, 0, "the outputs are marked as silent");
        assert!(ears.split_off(outputs) == signals[outputs..], "an input has been written to");
        ears
    }
}
