//! Files are built here byte by byte, from the formats' own documents.

use std::io::Cursor;

use proptest::prelude::*;

use super::*;
use crate::files::wav::GUID_TAIL;
use crate::geometry::Direction;
use crate::render::Bed;

const B_FORMAT: &[u8; 14] = b"\x00\x00\x21\x07\xd3\x11\x86\x44\xc8\xc1\xca\x00\x00\x00";
const FRAMES: usize = 3;

/// Each is exact in 8 bits, and tells its channel and its frame.
fn sample(channel: usize, frame: usize) -> f32 {
    ((channel % 30) as f32 + 1.0 - 40.0 * frame as f32) / 128.0
}

fn expected(channels: usize) -> Vec<Vec<f32>> {
    (0..channels).map(|channel| (0..FRAMES).map(|frame| sample(channel, frame)).collect()).collect()
}

fn samples(channels: usize, encode: impl Fn(f32) -> Vec<u8>) -> Vec<u8> {
    let all =
        (0..FRAMES).flat_map(|frame| (0..channels).map(move |channel| sample(channel, frame)));
    all.flat_map(encode).collect()
}

fn integer(bytes: usize) -> impl Fn(f32) -> Vec<u8> {
    move |sample| ((sample * 2f32.powi(31)) as i32).to_le_bytes()[4 - bytes..].to_vec()
}

fn float(sample: f32) -> Vec<u8> {
    sample.to_le_bytes().to_vec()
}

fn chunk_of_size(name: &[u8; 4], size: u32, body: &[u8]) -> Vec<u8> {
    [name, &size.to_le_bytes()[..], body].concat()
}

fn chunk(name: &[u8; 4], body: &[u8]) -> Vec<u8> {
    [chunk_of_size(name, body.len() as u32, body), vec![0; body.len() % 2]].concat()
}

fn format(tag: u16, channels: usize, bytes: usize, extension: Option<(u32, &[u8; 14])>) -> Vec<u8> {
    let frame_bytes = (channels * bytes) as u16;
    let mut body = Vec::new();
    body.extend(if extension.is_some() { 0xfffe } else { tag }.to_le_bytes());
    body.extend((channels as u16).to_le_bytes());
    body.extend(48_000u32.to_le_bytes());
    body.extend((48_000 * u32::from(frame_bytes)).to_le_bytes());
    body.extend(frame_bytes.to_le_bytes());
    body.extend((8 * bytes as u16).to_le_bytes());
    if let Some((mask, guid_tail)) = extension {
        let valid_bits = if tag == 1 { 8 * bytes.min(3) } else { 8 * bytes };
        body.extend([22, 0, valid_bits as u8, 0]);
        body.extend(mask.to_le_bytes());
        body.extend(tag.to_le_bytes());
        body.extend(guid_tail);
    }
    chunk(b"fmt ", &body)
}

fn wav(chunks: &[&[u8]]) -> Vec<u8> {
    chunk(b"RIFF", &[b"WAVE", &chunks.concat()[..]].concat())
}

/// The `fmt ` chunk and the samples of 24-bit stereo.
fn stereo() -> (Vec<u8>, Vec<u8>) {
    (format(1, 2, 3, None), samples(2, integer(3)))
}

fn caf(channels: usize, flags: u32, layout: &[u32], data_size: i64, samples: &[u8]) -> Vec<u8> {
    let words = |words: &[u32]| Vec::from_iter(words.iter().flat_map(|word| word.to_be_bytes()));
    let chunk =
        |name: &[u8; 4], body: &[u8]| [name, &(body.len() as u64).to_be_bytes()[..], body].concat();
    let fields = words(&[flags, 4 * channels as u32, 1, channels as u32, 32]);
    let description = chunk(b"desc", &[&48_000f64.to_be_bytes()[..], b"lpcm", &fields].concat());
    let layout = if layout.is_empty() { vec![] } else { chunk(b"chan", &words(layout)) };
    let data = [b"data", &data_size.to_be_bytes()[..], &[0; 4], samples].concat();
    [&b"caff\0\x01\0\0"[..], &description, &layout, &data].concat()
}

fn piped(bytes: &[u8]) -> Result<AudioReader> {
    AudioReader::new(
        Input::from_stream(Cursor::new(bytes.to_vec()), Path::new("-")),
        Path::new("-"),
    )
}

/// The audio, as a file and as a pipe.
fn read(bytes: &[u8]) -> [Result<Vec<Vec<f32>>>; 2] {
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, bytes).unwrap();
    [AudioReader::open(file.path()), piped(bytes)].map(|reader| reader?.read_all(1))
}

#[track_caller]
fn assert_reads(bytes: &[u8], channels: &[Vec<f32>]) {
    assert_eq!(read(bytes), [Ok(channels.to_vec()), Ok(channels.to_vec())]);
}

#[track_caller]
fn assert_refused(bytes: &[u8], cause: &str) {
    for result in read(bytes) {
        let message = result.unwrap_err().to_string();
        assert!(message.contains(cause), "{message}");
    }
}

#[test]
fn every_kind_of_sample_reads_the_same_at_any_channel_count() {
    for channels in [1, 2, 14, 25, 64] {
        for (tag, bytes, data) in [
            (1, 1, samples(channels, |sample| vec![(128.0 + 128.0 * sample) as u8])),
            (1, 2, samples(channels, integer(2))),
            (1, 3, samples(channels, integer(3))),
            // With the extension, 24 of these bits are valid.
            (1, 4, samples(channels, integer(4))),
            (3, 4, samples(channels, float)),
            (3, 8, samples(channels, |sample| f64::from(sample).to_le_bytes().to_vec())),
        ] {
            for extension in [None, Some((0x63f, GUID_TAIL)), Some((1 << 31, GUID_TAIL))] {
                let file = wav(&[&format(tag, channels, bytes, extension), &chunk(b"data", &data)]);
                assert_reads(&file, &expected(channels));
            }
        }
    }
}

#[test]
fn what_broadcast_programs_and_taggers_add_changes_no_sample() {
    let (format, samples) = stereo();
    let data = chunk(b"data", &samples);
    let plain = wav(&[&format, &data]);
    let padded = chunk(b"iXML", b"<x/>\n");
    let unpadded = chunk_of_size(b"bext", 3, b"abc");
    let id3 = b"ID3\x04\0\0\0\0\0\x02ab";
    let long_sizes = [0, samples.len() as u64, FRAMES as u64].map(u64::to_le_bytes).concat();
    let long = [chunk(b"ds64", &long_sizes), format.clone(), chunk_of_size(b"data", !0, &samples)];
    for file in [
        wav(&[&padded, &format, &unpadded, &data, &padded, &padded]),
        [b"RIFF\x08\0\0\0", &plain[8..]].concat(),
        [b"RF64\xff\xff\xff\xffWAVE", &long.concat()[..], &padded].concat(),
        [b"BW64\xff\xff\xff\xffWAVE", &long.concat()[..]].concat(),
        [id3, &plain[..], id3, b"TAG", &[b' '; 125]].concat(),
        [plain.clone(), vec![0; 4000]].concat(),
    ] {
        assert_reads(&file, &expected(2));
    }
}

#[test]
fn a_header_that_could_not_be_finished_lets_the_audio_run_to_the_end() {
    let (format, samples) = stereo();
    // As ffmpeg, SoX, arecord and a recorder that lost its power leave them.
    for (riff, data) in [(!0, !0), (0x7fff_f020, 0x7fff_effc), (0x8000_0024, 1 << 31), (36, 0)] {
        let chunks = [b"WAVE", &format[..], &chunk_of_size(b"data", data, &samples)].concat();
        let file = chunk_of_size(b"RIFF", riff, &chunks);
        assert_reads(&file, &expected(2));
        assert_refused(&file[..file.len() - 2], "cut short");
        assert_refused(&file.repeat(2), "joined");
    }
}

#[test]
fn audio_that_the_header_does_not_account_for_is_refused() {
    let (format, samples) = stereo();
    let whole = wav(&[&format, &chunk(b"data", &samples), &chunk(b"LIST", b"INFO")]);
    assert_refused(&whole.repeat(2), "joined");
    assert_refused(&whole[..whole.len() - 18], "cut short");
    assert_refused(&wav(&[&format, &chunk_of_size(b"data", 6, &samples)]), "more follows");
    let after_silence = [vec![0; 600], samples].concat();
    assert_refused(&wav(&[&format, &chunk_of_size(b"data", 6, &after_silence)]), "more follows");
}

#[test]
fn samples_that_are_not_finite_are_counted_and_silenced() {
    let data = [f32::NAN, 0.5, f32::NEG_INFINITY].map(f32::to_le_bytes).concat();
    let mut reader = piped(&wav(&[&format(3, 1, 4, None), &chunk(b"data", &data)])).unwrap();
    assert_eq!(reader.read().unwrap().unwrap(), [[0.0, 0.5, 0.0]]);
    assert_eq!(reader.not_finite, 2);
}

#[test]
fn caf_is_read_at_any_width_and_in_the_order_of_its_layout() {
    let big = samples(36, |sample| sample.to_be_bytes().to_vec());
    assert_reads(&caf(36, 1, &[], 4 + big.len() as i64, &big), &expected(36));
    assert_reads(&caf(36, 2, &[], -1, &samples(36, integer(4))), &expected(36));
    assert_refused(&caf(36, 1, &[], 4 + big.len() as i64, &big).repeat(2), "joined");

    // L C R Ls Rs LFE, by its tag and by its labels.
    let labels = [1, 3, 2, 5, 6, 4].into_iter().flat_map(|label| [label, 0, 0, 0, 0]);
    for layout in [vec![123 << 16 | 6, 0, 0], [0, 0, 6].into_iter().chain(labels).collect()] {
        let mut film = piped(&caf(6, 3, &layout, -1, &samples(6, float))).unwrap();
        assert_eq!(film.labels.bed().unwrap().kind, Bed::SURROUND_5_1.in_order(ChannelOrder::Film));
        film.use_usual_order().unwrap();
        let in_wav_s_order = [0, 2, 1, 5, 3, 4].map(|channel| expected(6)[channel].clone());
        assert_eq!(film.read_all(1).unwrap(), in_wav_s_order);
    }
    assert!(piped(&caf(6, 3, &[], -1, &samples(6, float))).unwrap().labels.bed().is_none());
}

#[test]
fn core_audio_s_atmos_tags_are_beds_in_dolby_s_order() {
    let bed = |channels: usize, layout: &[u32]| {
        let file = caf(channels, 3, layout, -1, &samples(channels, float));
        piped(&file).unwrap().labels.bed().map(|bed| bed.kind)
    };
    for (tag, wanted) in [
        (128, Bed::SURROUND_7_1),
        (192, Bed::SURROUND_7_1_4),
        (193, Bed::SURROUND_9_1_6),
        (194, Bed::SURROUND_5_1_2),
        (195, Bed::SURROUND_5_1_4),
        (196, Bed::SURROUND_7_1_2),
    ] {
        let channels = wanted.channels();
        let tagged = bed(channels, &[tag << 16 | channels as u32, 0, 0]);
        assert_eq!(tagged, Some(wanted.in_order(ChannelOrder::Dolby)), "{tag}");
    }
    let labels = [1, 2, 3, 4, 5, 6, 33, 34, 35, 36, 13, 15, 49, 51, 52, 54];
    let descriptions = labels.into_iter().flat_map(|label| [label, 0, 0, 0, 0]);
    let described = bed(16, &Vec::from_iter([0, 0, 16].into_iter().chain(descriptions)));
    assert_eq!(described, Some(Bed::SURROUND_9_1_6.in_order(ChannelOrder::Dolby)));
    assert_eq!(bed(8, &[1 << 16, 0x3f | 1 << 21 | 1 << 23, 0]), Some(Bed::SURROUND_5_1_2));
}

#[test]
fn furse_malham_and_n3d_become_ambix() {
    let (azimuth, elevation) = (50f32.to_radians(), 20f32.to_radians());
    let (sin, cos) = elevation.sin_cos();
    let around =
        |turns: f32, level: f32| [level * (turns * azimuth).cos(), level * (turns * azimuth).sin()];
    // Malham, "Higher order Ambisonic systems": W, X Y Z, R S T U V, K L M N O P Q.
    let furse_malham = [
        &[0.5f32.sqrt()][..],
        &around(1.0, cos),
        &[sin, 1.5 * sin * sin - 0.5],
        &around(1.0, 2.0 * sin * cos),
        &around(2.0, cos * cos),
        &[sin * (5.0 * sin * sin - 3.0) / 2.0],
        &around(1.0, (135f32 / 256.0).sqrt() * cos * (5.0 * sin * sin - 1.0)),
        &around(2.0, (27f32 / 4.0).sqrt() * sin * cos * cos),
        &around(3.0, cos.powi(3)),
    ]
    .concat();
    let ambix = crate::render::spherical_harmonics(Direction::new(50.0, 20.0));
    let bytes = |frame: &[f32]| Vec::from_iter(frame.iter().copied().flat_map(float));
    let amb = |frame: &[f32]| {
        wav(&[&format(3, frame.len(), 4, Some((0, B_FORMAT))), &chunk(b"data", &bytes(frame))])
    };
    let n3d = [ambix[0], 3f32.sqrt() * ambix[1], 3f32.sqrt() * ambix[2], 3f32.sqrt() * ambix[3]];
    for (file, wanted) in [
        (amb(&furse_malham), &ambix[..16]),
        (amb(&furse_malham[..3]), &[ambix[0], ambix[1], 0.0, ambix[3]]),
        (caf(4, 3, &[191 << 16 | 4, 0, 0], -1, &bytes(&n3d)), &ambix[..4]),
    ] {
        let mut reader = piped(&file).unwrap();
        reader.use_usual_order().unwrap();
        assert_eq!(reader.channels, wanted.len());
        for (channel, wanted) in reader.read_all(1).unwrap().iter().zip(wanted) {
            assert!((channel[0] - wanted).abs() < 1e-5, "{channel:?} {wanted}");
        }
    }
}

#[test]
fn other_forms_are_named_with_a_command_that_converts_them() {
    let opus = [&b"OggS"[..], &[0; 24], b"OpusHead"].concat();
    let adpcm = wav(&[&format(0x11, 1, 1, None)]);
    for (bytes, form) in [(&opus[..], "Opus"), (b"riff\x2e\x91\xcf\x11", "W64"), (&adpcm, "ADPCM")]
    {
        assert_refused(bytes, form);
        assert_refused(bytes, "ffmpeg -i");
    }
    assert_refused(b"", "empty");
}

proptest! {
    #![proptest_config(crate::seeded_cases(500))]

    #[test]
    fn a_damaged_header_is_refused_or_gives_finite_samples(
        is_caf: bool,
        edits in prop::collection::vec((any::<prop::sample::Index>(), any::<u8>()), 1..4),
    ) {
        let data = samples(6, float);
        let mut bytes = match is_caf {
            true => caf(6, 3, &[121 << 16 | 6, 0, 0], 4 + data.len() as i64, &data),
            false => wav(&[&format(3, 6, 4, Some((0x3f, GUID_TAIL))), &chunk(b"data", &data)]),
        };
        prop_assert_eq!(piped(&bytes).and_then(|reader| reader.read_all(1)), Ok(expected(6)));
        for (place, byte) in edits {
            *place.get_mut(&mut bytes) = byte;
        }
        match piped(&bytes).and_then(|reader| reader.read_all(1)) {
            Ok(channels) => prop_assert!(channels.iter().flatten().all(|sample| sample.is_finite())),
            Err(error) => prop_assert!(!error.to_string().contains("cannot handle"), "{error}"),
        }
    }
}

#[test]
fn a_file_goes_on_from_where_it_jumps_to_and_a_pipe_stays_at_its_start() {
    let (format, samples) = stereo();
    let bytes = wav(&[&format, &chunk(b"data", &samples), &chunk(b"LIST", b"a later chunk")]);
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("three frames.wav");
    std::fs::write(&path, &bytes).unwrap();
    for (wanted, reached) in [(0, 0), (2, 2), (u64::MAX, FRAMES)] {
        let mut reader = AudioReader::open(&path).unwrap();
        assert_eq!(reader.jump_towards(wanted).unwrap(), reached as u64);
        let rest = Vec::from_iter(expected(2).iter().map(|channel| channel[reached..].to_vec()));
        assert_eq!(reader.read_all(1).unwrap(), rest);
    }
    let mut pipe = piped(&bytes).unwrap();
    assert_eq!(pipe.jump_towards(2).unwrap(), 0);
    assert_eq!(pipe.read_all(1).unwrap(), expected(2));
}
