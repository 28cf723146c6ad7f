mod conventions;

use ndarray::Array3;

use super::*;
use crate::Result;
use crate::geometry::{Direction, fibonacci_sphere};
use crate::hrtf::{HrtfSet, ImportedHrtf, Responses, sphere};
use crate::swm::{CREDIT, Method, Profile};

fn import(bytes: &[u8]) -> Result<ImportedHrtf> {
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, bytes).unwrap();
    ImportedHrtf::load(file.path())
}

fn itd_us(hrtf: &HrtfSet, azimuth: f32) -> f32 {
    1e6 * hrtf.at(&[Direction::new(azimuth, 0.0)]).itd_seconds[0]
}

#[test]
fn an_export_comes_back_the_same_and_opens_in_another_reader() {
    let (hrtf, folder) =
        (Method::Average.synthesize(&Profile::default()), tempfile::tempdir().unwrap());
    let file = folder.path().join("head.sofa");
    export(&file, &hrtf, 48_000, "Jürgen's ears", CREDIT).unwrap();
    let imported = ImportedHrtf::load(&file).unwrap();
    assert!(
        imported.credit.contains("Regents of the University of California")
            && imported.credit.contains("CC BY 4.0")
    );
    let (back, original) =
        (imported.hrtf().unwrap().at(&hrtf.spectra().directions), hrtf.spectra());
    assert!(
        (&back.db - &original.db).slice(ndarray::s![.., .., 3..93]).pow2().mean().unwrap().sqrt()
            < 0.2
    );
    assert!(back.itd_seconds.iter().zip(&original.itd_seconds).all(|(a, b)| (a - b).abs() < 5e-6));

    let other = sofar::reader::Sofar::open(&file).unwrap();
    let mut filter = sofar::filter::Filter::new(other.filter_len());
    other.filter(0.0, 1.0, 0.0, &mut filter);
    assert!(crate::dsp::energy(&filter.left) > 10.0 * crate::dsp::energy(&filter.right));
}

#[test]
fn sparse_partial_and_dense_grids_all_play_left_as_left_within_2_mb() {
    let ring = |count: usize, span: f32| {
        Vec::from_iter(
            (0..count).map(|step| Direction::new(span * step as f32 / count as f32, 0.0)),
        )
    };
    for directions in
        [ring(4, 360.0), ring(72, 360.0), ring(19, 190.0), fibonacci_sphere(9000).collect()]
    {
        let imported =
            import(&encode(&sphere::ears(directions, 16_000.0), "", "").unwrap()).unwrap();
        assert!(postcard::to_stdvec(&imported).unwrap().len() < 2_000_000);
        let hrtf = imported.hrtf().unwrap();
        assert!(
            itd_us(&hrtf, 90.0) > 550.0 && itd_us(&hrtf, -90.0) < -550.0,
            "{}",
            imported.coverage
        );
    }
}

#[test]
fn faulty_measurements_and_a_circular_shift_do_not_change_what_plays() {
    let clean = sphere::ears(fibonacci_sphere(200).collect(), 44_100.0);
    let mut odd = clean.clone();
    odd.taps.rows_mut().into_iter().for_each(|mut row| row.as_slice_mut().unwrap().rotate_left(62));
    for (direction, gain) in [(30, 100.0), (120, 0.0)] {
        odd.taps.index_axis_mut(ndarray::Axis(0), direction).mapv_inplace(|tap| gain * tap);
    }
    let [clean, odd] =
        [clean, odd].map(|responses| import(&encode(&responses, "", "").unwrap()).unwrap());
    assert_eq!(
        (odd.coverage.faulty, odd.coverage.mirrored, odd.coverage.lacks_itd),
        (2, false, false)
    );
    let [clean, odd] = [clean, odd].map(|imported| imported.hrtf().unwrap().at(&[Direction::LEFT]));
    assert!(
        (clean.itd_seconds[0] - odd.itd_seconds[0]).abs() < 1e-6
            && (clean.db - odd.db).iter().all(|db| db.abs() < 0.2)
    );
}

#[test]
fn the_farthest_full_sphere_is_used() {
    let kept = |groups: &[(f32, usize)]| {
        repair::one_distance(&Vec::from_iter(
            groups.iter().flat_map(|&(metres, count)| vec![metres; count]),
        ))
    };
    assert_eq!(kept(&[(0.5, 100), (1.0, 100)]), Vec::from_iter(100..200));
    assert_eq!(kept(&[(1.0, 400), (2.0, 72)]), Vec::from_iter(0..400));
    assert_eq!(kept(&Vec::from_iter((0..70).map(|step| (1.0 + 0.01 * step as f32, 1)))).len(), 70);
}

#[test]
fn delays_beside_the_taps_count() {
    let directions: Vec<_> = fibonacci_sphere(50).collect();
    let mut responses = Responses::new(
        48_000.0,
        directions.clone(),
        Array3::from_shape_fn((50, 2, 32), |(_, _, tap)| f32::from(tap == 4)),
    );
    responses.delays_seconds = ndarray::Array2::from_shape_fn((50, 2), |(index, ear)| {
        5e-3 + [-3e-4, 3e-4][ear] * directions[index].vector().y
    });
    assert!(
        (itd_us(&import(&encode(&responses, "", "").unwrap()).unwrap().hrtf().unwrap(), 30.0)
            - 300.0)
            .abs()
            < 25.0
    );
}

#[test]
fn what_is_no_hrtf_is_refused_with_its_cause() {
    let good = sphere::ears(fibonacci_sphere(20).collect(), 16_000.0);
    let bytes = encode(&good, "", "").unwrap();
    let with_taps = |length, tap: fn(usize) -> f32| {
        encode(
            &Responses::new(
                good.rate,
                good.directions.clone(),
                Array3::from_shape_fn((20, 2, length), |(_, _, index)| tap(index)),
            ),
            "",
            "",
        )
        .unwrap()
    };
    for (bytes, cause) in [
        (bytes[..bytes.len() / 2].to_vec(), "truncated"),
        (b"time,azimuth".to_vec(), "not a SOFA file"),
        (with_taps(3000, |tap| 0.999f32.powi(tap as i32)), "room responses"),
        (with_taps(64, |_| 0.0), "silent"),
        (with_taps(64, |_| f32::NAN), "not finite"),
        (
            encode(&sphere::hearing_aid(good.directions.clone(), 16_000.0), "", "").unwrap(),
            "4 receivers",
        ),
    ] {
        let message = import(&bytes).unwrap_err().to_string();
        assert!(message.contains(cause), "{message}");
    }
}
