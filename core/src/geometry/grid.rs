use super::{Direction, Vector};

/// `count` directions that each stand for the same area.
pub fn fibonacci_sphere(count: usize) -> impl Iterator<Item = Direction> {
    let golden_angle = std::f64::consts::PI * (3.0 - 5f64.sqrt());
    (0..count).filter_map(move |index| {
        let up = 1.0 - (2 * index + 1) as f64 / count as f64;
        let (left, front) = (index as f64 * golden_angle).sin_cos();
        let level = (1.0 - up * up).sqrt();
        Direction::from_vector(Vector::new(
            (level * front) as f32,
            (level * left) as f32,
            up as f32,
        ))
    })
}

/// The index of the direction of `grid` that is closest to `target`; the first, in a tie.
pub fn nearest(grid: &[Direction], target: Direction) -> usize {
    let mut best = (0, f32::INFINITY);
    for (index, direction) in grid.iter().enumerate() {
        let chord = (direction.vector() - target.vector()).norm_squared();
        if chord < best.1 {
            best = (index, chord);
        }
    }
    best.0
}

/// The sorted indices of at most `limit` evenly spread directions, without repeats.
pub fn thin(grid: &[Direction], limit: usize) -> Vec<usize> {
    // Directions within a quarter of a degree are one direction measured twice.
    let same = 0.25f32.to_radians().cos();
    let mut closeness = vec![-2.0f32; grid.len()];
    let mut kept = Vec::new();
    let mut farthest = (0, if grid.is_empty() { 1.0 } else { -2.0 });
    while kept.len() < limit && farthest.1 < same {
        let chosen = grid[farthest.0];
        kept.push(farthest.0);
        farthest.1 = f32::INFINITY;
        for (index, (closeness, direction)) in closeness.iter_mut().zip(grid).enumerate() {
            *closeness = closeness.max(direction.dot(chosen));
            if *closeness < farthest.1 {
                farthest = (index, *closeness);
            }
        }
    }
    kept.sort_unstable();
    kept
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn thinning_drops_repeats_and_leaves_no_hole() {
        let poles = [Direction::UP, Direction::FRONT, Direction::new(70.0, 90.0)];
        assert_eq!(thin(&poles, 10), [0, 1]);

        let dense: Vec<_> = fibonacci_sphere(5000).collect();
        let kept: Vec<_> = thin(&dense, 400).into_iter().map(|index| dense[index]).collect();
        assert_eq!(kept.len(), 400);
        // 400 directions lie about 10° apart.
        assert!(dense.iter().all(|&d| d.angle_to(kept[nearest(&kept, d)]) < 10.0));
    }
}
