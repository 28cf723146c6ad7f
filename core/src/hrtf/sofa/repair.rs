//! What has to be sorted out in measured responses before they can be used.

use ndarray::{Array3, Axis, s};

use crate::dsp::energy;
use crate::hrtf::Responses;
use crate::{Result, refuse};

/// Ear, head and torso have all answered within this time of the peak.
const FREE_FIELD_SECONDS: f32 = 0.012;
/// No direction is this much louder or quieter than the median one: 15 dB and -25 dB.
const PLAUSIBLE: [f32; 2] = [0.003, 30.0];

/// The measurements at the farthest distance that has a fair share of them. If they do not lie on
/// spheres at all, as with loudspeakers on a room's walls, all of them.
pub fn one_distance(distances: &[f32]) -> Vec<usize> {
    let mut sorted = distances.to_vec();
    sorted.sort_by(f32::total_cmp);
    let shell = |outer: f32| {
        sorted.partition_point(|&metres| metres <= outer)
            - sorted.partition_point(|&metres| metres < 0.995 * outer)
    };
    let most = sorted.iter().map(|&metres| shell(metres)).max().unwrap_or(0);
    let has_shells = 12 * most >= sorted.len();
    let outer = sorted
        .iter()
        .rev()
        .copied()
        .find(|&metres| 2 * shell(metres) > most)
        .filter(|_| has_shells);
    (0..distances.len())
        .filter(|&index| {
            outer.is_none_or(|outer| (0.85 * outer..=1.15 * outer).contains(&distances[index]))
        })
        .collect()
}

/// A missing measurement is often stored as zeros, and one that is far too loud would skew the
/// level of all the others.
pub fn drop_faulty(responses: &Responses, kept: &mut Vec<usize>) -> Result<()> {
    let scale = responses.taps.fold(0.0f32, |peak, tap| peak.max(tap.abs()));
    let energies = |index: usize| {
        (0..responses.microphones()).map(move |microphone| {
            energy(&Vec::from_iter(
                responses.response(index, microphone).iter().map(|tap| tap / scale),
            ))
        })
    };
    let mut levels: Vec<(usize, f32)> = kept
        .iter()
        .filter(|&&index| energies(index).all(|energy| energy > 0.0))
        .map(|&index| (index, energies(index).sum()))
        .collect();
    if levels.is_empty() {
        refuse!("every direction is silent at one of its receivers");
    }
    let middle = levels.len() / 2;
    let median = levels.select_nth_unstable_by(middle, |a, b| a.1.total_cmp(&b.1)).1.1;
    *kept = levels
        .into_iter()
        .filter(|(_, level)| (PLAUSIBLE[0]..PLAUSIBLE[1]).contains(&(level / median)))
        .map(|(index, _)| index)
        .collect();
    kept.sort_unstable();
    Ok(())
}

/// Where a common delay was taken out by a circular shift, the earliest sound lies at the end.
pub fn unwrapped(mut taps: Array3<f32>) -> Array3<f32> {
    let length = taps.dim().2;
    let power = |from: usize, to: usize| {
        taps.slice(s![.., .., from..to]).fold(0.0, |sum, &tap| sum + f64::from(tap).powi(2))
            / (to - from) as f64
    };
    let (start, end) = (power(0, length / 8), power(length - length / 32, length));
    if start.min(end) > 10.0 * power(length / 2, 3 * length / 4) && end > 0.01 * power(0, length) {
        for mut response in taps.lanes_mut(Axis(2)) {
            response
                .as_slice_mut()
                .into_iter()
                .for_each(|response| response.rotate_right(length / 4));
        }
    }
    taps
}

/// Cuts off the silence after the responses, and refuses them if it is not silence.
pub fn without_tail(taps: Array3<f32>, rate: f32) -> Result<Array3<f32>> {
    for (receiver, responses) in taps.axis_iter(Axis(1)).enumerate() {
        if responses.iter().all(|&tap| tap == 0.0) {
            refuse!("receiver {} is silent", receiver + 1);
        }
    }
    let energy =
        |taps: ndarray::ArrayView1<f32>| taps.fold(0.0, |sum, &tap| sum + f64::from(tap).powi(2));
    let (mut total, mut late, mut end) = (0.0, 0.0, 0);
    for response in taps.rows() {
        total += energy(response);
        let peak = response.fold(0.0f32, |peak, tap| peak.max(tap.abs()));
        let arrival = response.iter().position(|tap| tap.abs() >= 0.5 * peak).unwrap_or(0);
        let cut = (arrival + (FREE_FIELD_SECONDS * rate) as usize).min(response.len());
        late += energy(response.slice(s![cut..]));
        end = end.max(cut);
    }
    let late_share = late / total;
    if late_share > 0.01 {
        refuse!(
            "{:.0}% of its energy comes over 12 ms after the direct sound: these are room responses, \
             and Earprint needs free-field impulse responses",
            100.0 * late_share
        );
    }
    Ok(if end < taps.dim().2 {
        taps.slice(s![.., .., ..end]).as_standard_layout().into_owned()
    } else {
        taps
    })
}
