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
