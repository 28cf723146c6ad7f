//! Headphones whose response is known, since filters make it.

use super::*;
use crate::dsp::{Biquad, Fourier, power_to_db};
use crate::dsp::{convolve, db_to_gain, frequency_response, seeded, white_noise};
use crate::files::Correction;
use crate::measure::{Recording, sweep};

const RATE: u32 = 48_000;
const LEFT: &str = "ON PK Fc 60 Hz Gain -5 dB Q 1\nON PK Fc 3000 Hz Gain 7 dB Q 3";
const RIGHT: &str = "ON PK Fc 900 Hz Gain -4 dB Q 4\nON PK Fc 5000 Hz Gain 6 dB Q 2";
const PROBES_HZ: [f32; 8] = [60.0, 200.0, 900.0, 2500.0, 3000.0, 4000.0, 5000.0, 12_000.0];

fn filters(rows: &str) -> Correction {
    let rows = rows.lines().map(|row| format!("Filter: {row}\n"));
    Correction::parse(&format!("Preamp: 0 dB\n{}", String::from_iter(rows))).unwrap()
}

fn response(rows: &str) -> Vec<f32> {
    let (equaliser, fourier) = (filters(rows).equaliser(RATE as f32), Fourier::new(1 << 14));
    let hz = |bin: usize| (bin as f64 * f64::from(RATE) / fourier.size() as f64).clamp(5.0, 23e3);
    fourier.minimum_phase(4096, |bin| equaliser.gains_db(hz(bin))[0] as f32)
}

fn seating(left: &str, right: &str) -> Seating {
    Seating::from_responses(RATE, [&response(left), &response(right)]).unwrap()
}

fn fit(seating: Seating, target: Target) -> HeadphoneFit {
    HeadphoneFit::new(&vec![seating; 3], target).unwrap()
}

/// What one ear gets at the probes through the correction, against what it gets at 500 Hz.
fn corrected_db(correction: &Correction, ear: usize, rows: &str) -> [f32; 8] {
    let (equaliser, taps) = (correction.equaliser(44_100.0), response(rows));
    let level = |hz: f32| {
        let own = power_to_db(frequency_response(&taps, hz, RATE as f32).norm_sqr());
        own + equaliser.gains_db(hz.into())[ear] as f32
    };
    PROBES_HZ.map(|hz| level(hz) - level(500.0))
}

/// One seating's sweeps, through `paths[side][ear]` times that ear's response.
fn record(paths: [[f32; 2]; 2], noise: f32) -> Recording {
    let (played, mut random) = (seating_sweeps(RATE), seeded(1));
    let ears = [0, 1].map(|ear| {
        let mix = played[0].iter().zip(&played[1]);
        let mix = mix.map(|(left, right)| paths[0][ear] * left + paths[1][ear] * right);
        let mix = Vec::from_iter(std::iter::repeat_n(0.0, 7000).chain(mix));
        let heard = convolve(&mix, &response([LEFT, RIGHT][ear]));
        let hiss = white_noise(heard.len(), &mut random);
        heard.iter().zip(hiss).map(|(heard, hiss)| 0.1 * heard + noise * hiss).collect()
    });
    Recording { rate: RATE, ears }
}

const WORN: [[f32; 2]; 2] = [[1.0, 0.02], [0.02, 1.0]];

#[test]
fn a_recording_of_the_sweeps_gives_a_correction_that_makes_each_ear_flat() {
    let fit = fit(Seating::hear(&record(WORN, 1e-4)).unwrap(), Target::Flat);
    for (ear, rows) in [LEFT, RIGHT].into_iter().enumerate() {
        let levels = corrected_db(&fit.correction, ear, rows);
        assert!(levels.iter().all(|db| db.abs() < 0.3), "{levels:?}");
    }
}

#[test]
fn a_response_whose_start_lies_at_the_file_s_end_gives_the_same_correction() {
    // A rise of some taps before the peak, as real headphones have.
    let mut taps = convolve(&response(LEFT), &[0.1, -0.3, 0.5, 1.0]);
    let mut corrected_after = |early: usize| {
        taps.rotate_left(early);
        let seating = Seating::from_responses(RATE, [&taps, &taps]).unwrap();
        corrected_db(&fit(seating, Target::Flat).correction, 0, LEFT)
    };
    let whole = corrected_after(0);
    for wrapped in [corrected_after(3), corrected_after(2)] {
        let is_same =
            whole.iter().zip(wrapped).all(|(whole, wrapped)| (whole - wrapped).abs() < 0.1);
        assert!(is_same, "{whole:?} and {wrapped:?}");
    }
}

#[test]
fn the_default_target_has_the_resonance_of_the_concha() {
    let fit = fit(seating(LEFT, RIGHT), Target::default());
    let [_, bass, _, _, _, resonance, ..] = corrected_db(&fit.correction, 0, LEFT);
    // Hammershøi and Møller find about 10 dB at the blocked entrance, near 4 kHz.
    assert!((8.0..13.0).contains(&resonance) && bass.abs() < 2.5, "{bass} {resonance}");
}

#[test]
fn with_a_published_trend_a_smooth_microphone_changes_little() {
    let published = filters("ON LSC Fc 100 Hz Gain 4 dB Q 0.7");
    let coloured = format!("{LEFT}\nON HSC Fc 2000 Hz Gain 8 dB Q 0.4");
    let change_db = |target: Target| {
        let [flat, bright] = [LEFT, &coloured]
            .map(|rows| corrected_db(&fit(seating(rows, RIGHT), target).correction, 0, LEFT));
        flat.iter().zip(bright).map(|(flat, bright)| (flat - bright).abs()).fold(0.0, f32::max)
    };
    assert!(change_db(Target::Diffuse) > 6.0);
    assert!(change_db(Target::DiffuseWithTrend(&published)) < 0.3);
    let fit = fit(seating(LEFT, RIGHT), Target::DiffuseWithTrend(&published));
    let played = fit.correction.equaliser(RATE as f32);
    assert!((played.gains_db(40.0)[1] - played.gains_db(400.0)[1] - 3.9).abs() < 0.4);
}

#[test]
fn only_the_flat_target_corrects_the_balance() {
    let louder = Vec::from_iter(response(LEFT).iter().map(|tap| tap * db_to_gain(3.0)));
    let seating = Seating::from_responses(RATE, [&louder, &response(LEFT)]).unwrap();
    for (target, wanted_db) in [(Target::Flat, 3.0), (Target::Diffuse, 0.0)] {
        let equaliser = fit(seating.clone(), target).correction.equaliser(RATE as f32);
        let [left, right] = equaliser.gains_db(500.0);
        assert!((right - left - wanted_db).abs() < 0.05, "{left} {right}");
    }
}

#[test]
fn a_notch_in_the_treble_is_filled_only_in_part_and_nothing_gets_louder() {
    let notched = "ON PK Fc 9000 Hz Gain -25 dB Q 8\nON HP Fc 150 Hz Q 0.7";
    let equaliser = fit(seating(notched, notched), Target::Flat).correction.equaliser(RATE as f32);
    let boost_db = |hz: f64| equaliser.gains_db(hz)[0] - equaliser.gains_db(1000.0)[0];
    assert!((9.0..12.5).contains(&boost_db(9000.0)), "{}", boost_db(9000.0));
    assert!((boost_db(30.0) - 15.0).abs() < 0.3, "{}", boost_db(30.0));
    let peak_db = frequencies().map(|hz| equaliser.gains_db(hz.into())[0]).fold(f64::MIN, f64::max);
    assert!((-0.5..=0.0).contains(&peak_db), "{peak_db}");
}

#[test]
fn the_exported_text_reads_back_as_the_same_correction() {
    let correction = fit(seating(LEFT, RIGHT), Target::Diffuse).correction;
    let text = String::from(correction.clone());
    assert!(text.starts_with("Channel: L\nPreamp: -") && text.contains("GraphicEQ: 20 "), "{text}");
    assert_eq!(Correction::parse(&text), Ok(correction));
}

#[test]
fn each_fault_of_a_recorded_seating_is_named() {
    let cause = |recording: Recording| Seating::hear(&recording).unwrap_err();
    assert_eq!(cause(record([[0.0; 2]; 2], 1e-3)), SeatingCause::NoSweep);
    assert_eq!(cause(record([WORN[1], WORN[0]], 1e-4)), SeatingCause::Swapped);
    assert_eq!(cause(record([[1.0, 0.7], [0.7, 1.0]], 1e-4)), SeatingCause::NotOnTheEars);
    // A side of the headphones, and then a microphone while the other hears both sides.
    assert_eq!(cause(record([[0.0; 2], WORN[1]], 1e-4)), SeatingCause::Silent { ear: 0 });
    assert_eq!(cause(record([[1.0, 0.0], [0.1, 0.0]], 1e-4)), SeatingCause::Silent { ear: 1 });
    assert!(matches!(cause(record(WORN, 0.03)), SeatingCause::Noise { .. }));
    let mut clipped = record(WORN, 1e-4);
    clipped.ears[1].iter_mut().for_each(|sample| *sample = sample.clamp(-0.08, 0.08));
    assert_eq!(cause(clipped), SeatingCause::Clipping);
    let of_a_pose = [sweep(RATE.into()), vec![0.0; 2 * RATE as usize]].concat();
    let ears = [of_a_pose.clone(), of_a_pose];
    assert_eq!(cause(Recording { rate: RATE, ears }), SeatingCause::NoSweep);
}

#[test]
fn what_a_recorder_has_cut_off_is_not_put_down_to_the_headphones() {
    let mut dull = response(LEFT);
    for _ in 0..8 {
        Biquad::low_pass(11_000.0, 0.7, RATE.into()).filter(&mut dull);
    }
    assert_eq!(Seating::from_responses(RATE, [&dull, &dull]), Err(SeatingCause::LowBitRate));

    let verdict = |rows: &str| {
        let seating = seating(rows, rows);
        fit(seating.clone(), Target::Diffuse).check(&seating).to_string()
    };
    assert!(verdict("ON HP Fc 80 Hz Q 0.7").contains("low cut"));
    assert!(!verdict(LEFT).contains("low cut"));
}

#[test]
fn a_seating_that_is_swapped_or_leaks_is_named_among_the_others() {
    let fault = |odd: Seating| {
        let seatings = [seating(LEFT, RIGHT), odd, seating(LEFT, RIGHT)];
        HeadphoneFit::new(&seatings, Target::Diffuse).unwrap_err()
    };
    assert_eq!(fault(seating(RIGHT, LEFT)), SeatingCause::Swapped.at(1));
    let leak = fault(seating(LEFT, &format!("{RIGHT}\nON HP Fc 400 Hz Q 0.7")));
    assert!(matches!(leak.cause, SeatingCause::Unlike { ear: 1, .. }), "{leak}");
    assert_eq!(leak.seating, Some(1));
    let too_few = HeadphoneFit::new(&vec![seating(LEFT, RIGHT); 2], Target::Diffuse).unwrap_err();
    assert_eq!(too_few.cause, SeatingCause::TooFew { found: 2 });
}

#[test]
fn the_sixth_seating_checks_the_fit_and_has_no_part_in_it() {
    let mut seatings = vec![seating(LEFT, RIGHT); 6];
    let (good_fit, good) = HeadphoneFit::checked(&seatings, Target::Diffuse).unwrap();
    let good = good.unwrap();
    assert!(good.is_good() && good.error_db[0] < 0.1 && good.uncorrected_db[0] > 2.0, "{good}");
    seatings[5] = seating(LEFT, LEFT);
    let (fit, moved) = HeadphoneFit::checked(&seatings, Target::Diffuse).unwrap();
    let moved = moved.unwrap();
    assert!(fit == good_fit && !moved.is_good() && moved.error_db[0] < 0.1, "{moved}");
}
