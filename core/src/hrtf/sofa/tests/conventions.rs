//! One head, stored in the many ways that SOFA allows, must always sound the same.

use ndarray::{Array3, Axis, s};

use super::import;
use crate::dsp::{Fourier, frequency_response, seeded, white_noise};
use crate::files::sofa::netcdf::{self, NamedTexts, NetcdfVariable};
use crate::files::sofa::write::{CARTESIAN, SPHERICAL};
use crate::geometry::{Direction, HeadPose, Vector, fibonacci_sphere};
use crate::hrtf::sofa::SofaFile;
use crate::hrtf::{ImportedHrtf, Responses, sphere};

const COUNT: usize = 60;
const RATE: f32 = 16_000.0;
const TAPS: usize = 128;

/// A sphere whose left ear alone is louder from above, so that no mirror image sounds like it.
fn head() -> Responses {
    let mut head = sphere::ears(fibonacci_sphere(COUNT).collect(), RATE);
    head.taps = lengthened(&head.taps, TAPS);
    for (mut ears, direction) in head.taps.outer_iter_mut().zip(&head.directions) {
        ears.row_mut(0).mapv_inplace(|tap| tap * (1.0 + 0.3 * direction.vector().z));
    }
    head
}

fn lengthened(taps: &Array3<f32>, length: usize) -> Array3<f32> {
    Array3::from_shape_fn((COUNT, 2, length), |index| taps.get(index).copied().unwrap_or(0.0))
}

fn vectors(place: impl Fn(Direction) -> Vector) -> Vec<f32> {
    head().directions.into_iter().flat_map(|direction| <[f32; 3]>::from(place(direction))).collect()
}

/// A file in the making. It begins as a plain SimpleFreeFieldHRIR of [`head`].
struct Draft {
    convention: &'static str,
    measurements: usize,
    emitters: usize,
    length: usize,
    variables: Vec<NetcdfVariable>,
}

impl Draft {
    fn new() -> Self {
        let convention = "SimpleFreeFieldHRIR";
        Self { convention, measurements: COUNT, emitters: 1, length: TAPS, variables: Vec::new() }
            .with("Data.IR", "MRN", head().taps, &[])
            .with("Data.SamplingRate", "I", [RATE], &[])
            .with("SourcePosition", "MC", vectors(Direction::vector), CARTESIAN)
    }

    fn with(
        mut self,
        name: &'static str,
        dimensions: &'static str,
        values: impl IntoIterator<Item = f32>,
        attributes: NamedTexts,
    ) -> Self {
        let values = values.into_iter().map(f64::from).collect();
        self.variables.retain(|variable| variable.name != name);
        self.variables.push(NetcdfVariable { name, dimensions, values, attributes });
        self
    }

    fn with_taps(self, taps: Array3<f32>) -> Self {
        Self { length: taps.dim().2, ..self }.with("Data.IR", "MRN", taps, &[])
    }

    fn import(self) -> crate::Result<ImportedHrtf> {
        import(&self.encode()?)
    }

    fn encode(self) -> crate::Result<Vec<u8>> {
        // The writer has no coordinate variables, so here N is a variable and the axis is K.
        let Self { measurements, emitters, length, .. } = self;
        let dimensions =
            [("I", 1), ("C", 3), ("R", 2), ("E", emitters), ("K", length), ("M", measurements)];
        let mut variables = self.variables;
        for variable in &mut variables {
            variable.dimensions = variable.dimensions.replace('N', "K").leak();
        }
        netcdf::encode(&dimensions, &variables, &[("SOFAConventions", self.convention)])
    }

    #[track_caller]
    fn assert_sounds_right(self) -> ImportedHrtf {
        let imported = self.import().unwrap();
        let [heard, wanted] = [&imported, &Self::new().import().unwrap()]
            .map(|imported| imported.hrtf().unwrap().at(&head().directions));
        let worst_db = (heard.db - wanted.db).fold(0.0f32, |worst, db| worst.max(db.abs()));
        assert!(worst_db < 0.3, "{worst_db} dB");
        assert!(
            heard.itd_seconds.iter().zip(wanted.itd_seconds).all(|(a, b)| (a - b).abs() < 5e-6)
        );
        imported
    }

    #[track_caller]
    fn assert_refused(self, cause: &str) {
        let message = self.import().map(drop).unwrap_err().to_string();
        assert!(message.contains(cause), "{message}");
    }
}

#[test]
fn the_listener_may_stand_anywhere_and_face_any_way() {
    let pose = HeadPose::new(70.0, -20.0, 100.0);
    let centre = Vector::new(2.0, -1.0, 1.5);
    let [view, up] = [Direction::FRONT, Direction::UP].map(|axis| pose.to_scene(axis));
    let placed = || {
        let sources = vectors(|direction| centre + pose.to_scene(direction).vector());
        Draft::new().with("SourcePosition", "MC", sources, CARTESIAN).with(
            "ListenerPosition",
            "IC",
            centre.iter().copied(),
            CARTESIAN,
        )
    };
    placed()
        .with("ListenerView", "IC", (3.0 * view.vector()).iter().copied(), CARTESIAN)
        .with("ListenerUp", "IC", up.vector().iter().copied(), &[])
        .assert_sounds_right();
    placed()
        .with("ListenerView", "IC", [view.azimuth(), view.elevation(), 1.0], SPHERICAL)
        .with("ListenerUp", "IC", [up.azimuth(), up.elevation(), 1.0], &[])
        .assert_sounds_right();
}

#[test]
fn a_listener_on_a_turntable_keeps_the_default_up_beside_a_spherical_view() {
    let views = vectors(|direction| Vector::new(-direction.azimuth(), 0.0, 1.0));
    let sources = vectors(|direction| Vector::new(0.0, direction.elevation(), 1.0));
    Draft::new()
        .with("SourcePosition", "MC", sources, SPHERICAL)
        .with("ListenerView", "MC", views, SPHERICAL)
        .with("ListenerUp", "IC", [0.0, 0.0, 1.0], &[])
        .assert_sounds_right();
}

#[test]
fn what_is_unset_takes_the_standard_s_default() {
    for unset in [f32::NAN, 9.969_21e36, 0.0] {
        let names =
            ["ListenerPosition", "ListenerView", "ListenerUp", "SourceView", "EmitterPosition"];
        let draft = names
            .into_iter()
            .fold(Draft::new(), |draft, name| draft.with(name, "IC", [unset; 3], CARTESIAN));
        draft.with("Data.Delay", "IR", [unset; 2], &[]).assert_sounds_right();
    }
    Draft::new()
        .with("SourcePosition", "IC", [f32::NAN; 3], CARTESIAN)
        .assert_refused("no SourcePosition");
    Draft::new().with("SourcePosition", "IC", [1.0; 3], CARTESIAN).assert_refused("one direction");
}

#[test]
fn an_emitter_lies_in_the_source_s_own_axes() {
    // The source stands 1 m in front and faces the listener.
    let offsets = vectors(|direction| {
        (direction.vector() - Vector::x()).component_mul(&Vector::new(-1.0, -1.0, 1.0))
    });
    let by_axis = (0..3).flat_map(|axis| offsets.iter().copied().skip(axis).step_by(3));
    Draft { convention: "GeneralFIR", ..Draft::new() }
        .with("SourcePosition", "IC", [0.0, 0.0, 1.0], SPHERICAL)
        .with("SourceView", "IC", [-1.0, 0.0, 0.0], CARTESIAN)
        .with("EmitterPosition", "ECM", by_axis, CARTESIAN)
        .assert_sounds_right();
}

#[test]
fn each_emitter_may_be_a_direction_with_its_own_delay() {
    // The left ear's taps come late, and the right ear's delay makes up for it.
    let mut taps = head().taps;
    let mut delays = vec![0.0; 2 * COUNT];
    for (index, mut ears) in taps.outer_iter_mut().enumerate() {
        ears.row_mut(0).as_slice_mut().unwrap().rotate_right(index % 5);
        delays[COUNT + index] = (index % 5) as f32;
    }
    let emitters = |convention, dimensions, axes: [usize; 3], kind| {
        Draft { convention, measurements: 1, emitters: COUNT, ..Draft::new() }
            .with("Data.IR", dimensions, taps.clone().permuted_axes(axes), &[])
            .with("Data.Delay", "IRE", delays.clone(), &[])
            .with("SourcePosition", "IC", [0.0; 3], CARTESIAN)
            .with("EmitterPosition", "ECI", vectors(Direction::vector), kind)
    };
    emitters("GeneralFIR-E", "MRNE", [1, 2, 0], CARTESIAN).assert_sounds_right();
    emitters("FreeFieldHRIR", "MRNE", [1, 2, 0], CARTESIAN).assert_sounds_right();
    emitters("GeneralFIRE", "MREN", [1, 0, 2], CARTESIAN).assert_sounds_right();
    emitters("FreeFieldHRIR", "MRNE", [1, 2, 0], &[("Type", "spherical harmonics")])
        .assert_refused("spherical harmonics");
}

#[test]
fn transfer_functions_sound_like_their_impulse_responses() {
    let draft = |first_bin: usize, advance: usize, phase_sign: f32, hz: fn(f32) -> f32| {
        let fourier = Fourier::new(TAPS);
        let mut bins = Vec::new();
        for response in head().taps.rows() {
            let mut taps = response.to_vec();
            taps.rotate_left(advance);
            bins.extend(fourier.forward(&taps).into_iter().skip(first_bin));
        }
        let frequencies =
            (first_bin..fourier.bins()).map(|bin| hz(bin as f32 * RATE / TAPS as f32));
        let length = fourier.bins() - first_bin;
        Draft { convention: "SimpleFreeFieldHRTF", length, variables: Vec::new(), ..Draft::new() }
            .with("SourcePosition", "MC", vectors(Direction::vector), CARTESIAN)
            .with("Data.Real", "MRN", bins.iter().map(|bin| bin.re), &[])
            .with("Data.Imag", "MRN", bins.iter().map(|bin| phase_sign * bin.im), &[])
            .with("N", "N", frequencies, &[])
    };
    let arrival = (crate::hrtf::onset_seconds(head().response(COUNT / 2, 0), RATE) * RATE) as usize;
    draft(0, 0, 1.0, |hz| hz).assert_sounds_right();
    draft(1, arrival, 1.0, |hz| hz).assert_sounds_right();
    draft(1, arrival, -1.0, |hz| hz).assert_sounds_right();
    draft(1, 0, 1.0, |hz| hz * hz / 8000.0).assert_refused("not the multiples of one step");
}

#[test]
fn second_order_sections_have_the_response_of_their_polynomials() {
    // The second section's a0 is not 1. The nearer ear is the louder and the earlier.
    let sections =
        |gain: f32| [gain, 0.3 * gain, 0.0, 1.0, -0.5, 0.0, 1.0, -0.4, 0.8, 2.0, 0.6, 0.9];
    let leftness = || head().directions.into_iter().flat_map(|it| [it.vector().y, -it.vector().y]);
    let draft = |convention, length, coefficients: Vec<f32>| {
        Draft { convention, length, variables: Vec::new(), ..Draft::new() }
            .with("SourcePosition", "MC", vectors(Direction::vector), CARTESIAN)
            .with("Data.SamplingRate", "I", [RATE], &[])
            .with("Data.Delay", "MR", leftness().map(|y| 10.0 - 5.0 * y), &[])
            .with("Data.SOS", "MRN", coefficients, &[])
    };
    for convention in ["SimpleFreeFieldHRSOS", "SimpleFreeFieldSOS", "GeneralSOS"] {
        let coefficients = leftness().flat_map(|y| sections(1.0 + 0.5 * y)).collect();
        let file = tempfile::NamedTempFile::new().unwrap();
        std::fs::write(&file, draft(convention, 12, coefficients).encode().unwrap()).unwrap();
        let responses = SofaFile::read(file.path()).unwrap().responses;
        for (index, direction) in responses.directions.iter().enumerate() {
            let y = direction.vector().y;
            let at_2_khz = |taps: &[f32]| frequency_response(taps, 2000.0, RATE);
            let [b, a, c, d] = sections(1.0 + 0.5 * y).as_chunks::<3>().0.try_into().unwrap();
            let [b, a, c, d] = [b, a, c, d].map(|polynomial: [f32; 3]| at_2_khz(&polynomial));
            assert!((at_2_khz(responses.response(index, 0)) - b / a * c / d).norm() < 1e-4);
            assert!((responses.itd(index) - 10.0 * y / RATE).abs() < 5e-6);
        }
    }
    let all =
        |section: &[f32]| draft("SimpleFreeFieldHRSOS", section.len(), section.repeat(2 * COUNT));
    all(&[1.0, 0.0, 0.0, 1.0, -2.1, 1.1]).assert_refused("unstable");
    all(&[1.0, 0.0, 0.0, 0.0, 0.0, 0.0]).assert_refused("unstable");
    all(&[1.0, 0.0, 0.0, -0.5, 0.1]).assert_refused("6 for each section");
}

#[test]
fn a_rig_s_echoes_are_cut_off_and_a_room_of_the_same_energy_is_refused() {
    let direct = head().taps;
    let mut echoing = lengthened(&direct, 3200);
    // They come from the other side, so at the far ear they are louder than the direct sound.
    for start in [250, 400] {
        echoing.slice_mut(s![.., ..;-1, start..start + TAPS]).scaled_add(0.14, &direct);
    }
    let coverage = Draft::new().with_taps(echoing).assert_sounds_right().coverage;
    assert!(coverage.to_string().contains("Late reflections at -14 dB"), "{coverage}");

    // A dry studio, which falls by 60 dB in 0.2 s.
    let mut reverberant = lengthened(&direct, 3200);
    let mut random = seeded(1);
    for mut response in reverberant.rows_mut() {
        let noise = white_noise(2950, &mut random);
        let tail = ndarray::Array1::from_shape_fn(2950, |tap| {
            noise[tap] * 0.001f32.powf(tap as f32 / 3200.0)
        });
        let gain = 0.2 * (response.dot(&response) / tail.dot(&tail)).sqrt();
        response.slice_mut(s![250..]).scaled_add(gain, &tail);
    }
    Draft::new().with_taps(reverberant).assert_refused("4% of its energy");
}

#[test]
fn the_receivers_tell_exchanged_ears_from_a_clockwise_azimuth() {
    let ears = |draft: Draft, y: f32| {
        draft.with("ReceiverPosition", "RCI", [0.0, y, 0.0, 0.0, -y, 0.0], CARTESIAN)
    };
    let exchanged = Draft::new().with_taps(head().taps.select(Axis(1), &[1, 0]));
    let coverage = ears(exchanged, -0.09).assert_sounds_right().coverage;
    assert!(
        coverage.to_string().contains("ears are assumed to be exchanged") && !coverage.mirrored
    );

    for y in [0.09, 0.0] {
        let mirrored = vectors(|direction| direction.mirrored().vector());
        let clockwise = Draft::new().with("SourcePosition", "MC", mirrored, CARTESIAN);
        let coverage = ears(clockwise, y).assert_sounds_right().coverage;
        assert!(
            coverage.to_string().contains("assumed to run clockwise") && !coverage.ears_exchanged
        );
    }
    // Many a good file has its receivers the wrong way round.
    assert!(!ears(Draft::new(), -0.09).assert_sounds_right().coverage.ears_exchanged);
}
