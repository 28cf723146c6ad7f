//! Measuring ears and exporting heads, through the command.

use std::path::PathBuf;
use std::process::Command;

use earprint_core::dsp::energy;
use earprint_core::files::{AudioReader, write_wav};
use earprint_core::geometry::Direction;
use earprint_core::hrtf::sofa::{self, SofaFile};
use earprint_core::hrtf::{Responses, measure_itd};
use earprint_core::measure::POSES;
use earprint_core::measure::simulate::{Conditions, Home};
use earprint_core::swm::{Measure, Method, Profile};

const RATE: u32 = 48_000;

struct Scratch(tempfile::TempDir);

impl Scratch {
    fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    fn file(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    /// What the command printed, or else what it complained of.
    fn earprint(&self, arguments: &str) -> Result<String, String> {
        let mut command = Command::new(env!("CARGO_BIN_EXE_earprint"));
        let output = command.args(arguments.split(' ')).current_dir(&self.0).output().unwrap();
        let text = |bytes| String::from_utf8(bytes).unwrap();
        if output.status.success() { Ok(text(output.stdout)) } else { Err(text(output.stderr)) }
    }

    fn audio(&self, name: &str) -> Vec<Vec<f32>> {
        AudioReader::open(&self.file(name)).unwrap().read_all(600).unwrap()
    }

    fn exported(&self, arguments: &str) -> Responses {
        self.earprint(&format!("synthesize {arguments} -o out.sofa")).unwrap();
        SofaFile::read(&self.file("out.sofa")).unwrap().responses
    }
}

fn kemar() -> Responses {
    Method::Kemar.synthesize(&Profile::default()).responses(RATE as f32)
}

#[test]
fn a_recording_becomes_a_profile_that_keeps_the_ruler_and_can_switch_back_to_it() {
    let folder = Scratch::new();
    let [left, right] = Home::new(&kemar(), Conditions::default(), 0).record().ears;
    write_wav(&folder.file("take.wav"), RATE, &[vec![0.0; left.len()], right, left]).unwrap();
    std::fs::write(folder.file("ruler.toml"), "head_width = 15").unwrap();
    std::fs::write(folder.file("me.toml"), "head_width = 15").unwrap();

    let measure = "measure take.wav --profile ruler.toml -o me.toml --plot me.svg";
    for (channels, complaint) in [
        ("1,2", "the left microphone is dead"),
        ("2,3", "(--channels 3,2)"),
        ("3,4", "there are 3 channels"),
    ] {
        let message = folder.earprint(&format!("{measure} --channels {channels}")).unwrap_err();
        assert!(message.contains(complaint), "{message}");
        assert_eq!(std::fs::read_to_string(folder.file("me.toml")).unwrap(), "head_width = 15");
        assert!(!folder.file("me.svg").exists());
    }

    let verdict = folder.earprint(&format!("{measure} --channels 3,2")).unwrap();
    assert!(verdict.contains("dB better"), "{verdict}");
    assert!(std::fs::read_to_string(folder.file("me.svg")).unwrap().contains("Behind"));
    let profile = Profile::load(&folder.file("me.toml")).unwrap();
    assert_eq!(profile.measurements.get(Measure::HEAD_WIDTH), Some(15.0));

    let ruler = folder.exported("ruler.toml").taps;
    assert_ne!(folder.exported("me.toml").taps, ruler);
    let switched = profile.to_toml().replace("ears = \"measured\"", "Ears = Ruler");
    std::fs::write(folder.file("me.toml"), switched).unwrap();
    assert_eq!(folder.exported("me.toml").taps, ruler);
}

#[test]
fn a_wrong_pose_is_mended_by_a_recording_of_that_pose_alone() {
    let (folder, head) = (Scratch::new(), kemar());
    let mut home = Home::new(&head, Conditions::default(), 0);
    let mut poses = POSES;
    poses[4] = POSES[3];
    write_wav(&folder.file("take.wav"), RATE, &home.record_poses(&poses).ears).unwrap();
    write_wav(&folder.file("5.wav"), RATE, &home.record_poses(&POSES[4..5]).ears).unwrap();
    let message = folder.earprint("measure take.wav -o me.toml").unwrap_err();
    assert!(message.contains("--again 5=FILE"), "{message}");
    assert!(folder.earprint("measure take.wav --again 17=5.wav -o me.toml").is_err());
    folder.earprint("measure take.wav --again 5=5.wav -o me.toml").unwrap();
}

#[test]
fn the_file_of_sweeps_holds_sixteen_among_its_cues_in_one_channel() {
    let folder = Scratch::new();
    folder.earprint("measure --sweeps sweeps.wav").unwrap();
    let [left, right] = folder.audio("sweeps.wav").try_into().unwrap();
    assert!(energy(&right) == 0.0 && left.iter().all(|sample| sample.abs() < 0.75));
    // Sixteen sweeps are found, or the complaint would be about their number.
    let message = folder.earprint("measure sweeps.wav -o me.toml").unwrap_err();
    assert!(message.contains("poses 1 to 16: the right microphone is dead"), "{message}");
}

#[test]
fn the_files_for_one_pose_and_for_headphones_hold_what_the_command_reads_back() {
    let folder = Scratch::new();
    folder.earprint("measure --sweeps pose.wav --pose 7").unwrap();
    let message = folder.earprint("measure pose.wav -o me.toml").unwrap_err();
    assert!(message.contains("the right microphone is dead"), "{message}");
    let message = folder.earprint("measure --sweeps pose.wav --pose 17").unwrap_err();
    assert!(message.contains("from 1 to 16"), "{message}");

    // The file is its own recording by perfect headphones, and the sixth seating gives the check.
    folder.earprint("measure --headphone-sweeps cans.wav").unwrap();
    let read = "measure --headphone-recording cans.wav --target flat -o flat.txt";
    let verdict = folder.earprint(read).unwrap();
    assert!(verdict.contains("the last seating is 0.0 dB from the target"), "{verdict}");
}

#[test]
fn an_output_replaces_only_an_earlier_one_of_its_kind() {
    let folder = Scratch::new();
    write_wav(&folder.file("in.wav"), RATE, &[[0.1; 4800], [0.2; 4800]]).unwrap();
    // As a field recorder saves it, in the very format that Earprint writes.
    let sample_format = hound::SampleFormat::Float;
    let spec =
        hound::WavSpec { channels: 2, sample_rate: RATE, bits_per_sample: 32, sample_format };
    let mut recorder = hound::WavWriter::create(folder.file("take.wav"), spec).unwrap();
    (0..200).for_each(|_| recorder.write_sample(0.5).unwrap());
    recorder.finalize().unwrap();
    let take = std::fs::read(folder.file("take.wav")).unwrap();
    for (name, bytes) in [
        ("take", &take[..]),
        ("cut.wav", &take[..30]),
        ("lab.sofa", b"\x89HDF\r\n\x1a\n\0\0"),
        ("ruler.toml", b"head_width = 14"),
        ("plan.toml", b"count = 12"),
    ] {
        std::fs::write(folder.file(name), bytes).unwrap();
    }

    for (command, precious) in [
        ("measure --sweeps", &["take.wav", "take", "cut.wav", "in.wav"][..]),
        ("render in.wav -o", &["take.wav", "take", "cut.wav"]),
        ("synthesize --format hesuvi -o", &["take.wav", "in.wav"]),
        ("synthesize -o", &["lab.sofa", "take"]),
        ("measure in.wav -o", &["ruler.toml", "plan.toml", "take"]),
        ("measure in.wav -o new.toml --plot", &["take"]),
        ("localize in.wav --plot", &["take"]),
    ] {
        for name in precious {
            let before = std::fs::read(folder.file(name)).unwrap();
            let message = folder.earprint(&format!("{command} {name}")).unwrap_err();
            assert!(message.contains(&format!("{name} exists")), "{command}: {message}");
            assert!(std::fs::read(folder.file(name)).unwrap() == before, "{command} {name}");
        }
    }
    for command in [
        "measure --sweeps sweeps.wav",
        "render in.wav -o out.wav",
        "synthesize --format hesuvi -o head.wav",
        "synthesize -o head.sofa",
        "localize in.wav --plot plot.svg",
    ] {
        for _ in 0..2 {
            folder.earprint(command).unwrap();
        }
    }
}

#[test]
fn a_recording_that_cannot_hold_a_take_is_refused_with_the_reason() {
    let folder = Scratch::new();
    for (rate, channels, complaint) in
        [(48_000, 1, "one channel"), (32_000, 2, "44100"), (48_000, 2, "no sweep")]
    {
        write_wav(&folder.file("take.wav"), rate, &vec![vec![0.0; 100]; channels]).unwrap();
        let message = folder.earprint("measure take.wav -o me.toml").unwrap_err();
        assert!(message.contains(complaint), "{message}");
    }
}

#[test]
fn a_ring_is_exported_as_a_whole_sphere_with_both_credits() {
    let folder = Scratch::new();
    let ring: Vec<_> = (0..12).map(|step| Direction::new(30.0 * step as f32, 0.0)).collect();
    let measured = Method::Kemar.synthesize(&Profile::default()).responses_at(&ring, RATE as f32);
    std::fs::write(folder.file("ring.sofa"), sofa::encode(&measured, "", "Its owner").unwrap())
        .unwrap();
    let full = folder.exported("--sofa ring.sofa");
    assert!(full.directions.iter().any(|direction| direction.elevation() > 85.0));
    for (index, direction) in ring.iter().enumerate() {
        assert!(full.directions[index].angle_to(*direction) < 0.01);
        assert!((full.itd(index) - measured.itd(index)).abs() < 10e-6);
    }
    let credit = SofaFile::read(&folder.file("out.sofa")).unwrap().credit;
    assert!(credit.contains("Its owner") && credit.contains("HUTUBS"), "{credit}");
}

#[test]
fn a_hesuvi_file_has_each_loudspeaker_s_ears_in_hesuvi_s_order() {
    let folder = Scratch::new();
    assert!(folder.earprint("synthesize -o head.wav").unwrap_err().contains("--format hesuvi"));
    folder.earprint("synthesize --format hesuvi -o head.wav").unwrap();
    let channels = folder.audio("head.wav");
    assert_eq!(channels.len(), 14);
    // The left and right ear's channels, as PipeWire's configuration for HeSuVi wires them.
    let ears = [(0, 1), (2, 3), (4, 5), (6, 13), (8, 7), (10, 9), (12, 11)];
    let head = Method::Personal.synthesize(&Profile::default());
    for ((left, right), azimuth) in ears.into_iter().zip([30, 90, 135, 0, -30, -90, -135]) {
        let itd = measure_itd(&channels[left], &channels[right], RATE as f32);
        let wanted = head.at(&[Direction::new(azimuth as f32, 0.0)]).itd_seconds[0];
        assert!((itd - wanted).abs() < 6e-6, "{azimuth}°");
    }
}
