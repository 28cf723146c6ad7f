use rand::{RngExt, SeedableRng};

/// A generator whose sequence is the same on every system and in every release.
pub type Random = rand_chacha::ChaCha8Rng;

pub fn seeded(seed: u64) -> Random {
    Random::seed_from_u64(seed)
}

/// One draw with unit variance.
pub fn gaussian(random: &mut Random) -> f32 {
    random.sample(rand_distr::StandardNormal)
}

/// Gaussian noise with unit variance.
pub fn white_noise(frames: usize, random: &mut Random) -> Vec<f32> {
    (0..frames).map(|_| gaussian(random)).collect()
}
