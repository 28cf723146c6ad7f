use std::f32::consts::PI;

/// The weight of a sample that lies `offset` samples from the point being read, in an
/// interpolator that reaches `half_width` samples to each side.
pub fn windowed_sinc(offset: f32, half_width: f32) -> f32 {
    if offset.abs() >= half_width {
        return 0.0;
    }
    let sinc = if offset == 0.0 { 1.0 } else { (PI * offset).sin() / (PI * offset) };
    // A Blackman window: its smooth ends keep a gliding delay free of kinks.
    let phase = PI * offset / half_width;
    sinc * (0.42 + 0.5 * phase.cos() + 0.08 * (2.0 * phase).cos())
}

/// `signal`, later by a number of `samples` that need not be whole, and longer by as many. What
/// the interpolator would ring before the first sample is lost.
pub fn delayed(signal: &[f32], samples: f32) -> Vec<f32> {
    const REACH: usize = 32;
    let (whole, fraction) = (samples as usize, samples.fract());
    let mut later = vec![0.0; whole];
    later.extend(signal);
    if fraction == 0.0 {
        return later;
    }
    let weight = |tap| windowed_sinc(tap as f32 - REACH as f32 - fraction, REACH as f32);
    let kernel = Vec::from_iter((0..=2 * REACH).map(weight));
    super::convolve(&later, &kernel)[REACH..=REACH + later.len()].to_vec()
}
