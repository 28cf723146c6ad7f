use std::collections::{BTreeSet, HashMap};

use nalgebra::{Matrix3, Vector3};

use super::Direction;
use crate::{Result, refuse};

/// Three indices into a grid, with weights that sum to one.
pub type Corners = [(usize, f32); 3];

/// The Delaunay triangles of directions that surround the head.
#[derive(Clone, Debug)]
pub struct Triangulation {
    triangles: Vec<Triangle>,
    areas: Vec<f32>,
}

#[derive(Clone, Debug)]
struct Triangle {
    corners: [u32; 3],
    /// The triangle across from each corner.
    neighbours: [u32; 3],
    to_weights: Matrix3<f32>,
}

impl Triangulation {
    /// Fails unless the directions are distinct and no half of the sphere is empty.
    pub fn new(directions: &[Direction]) -> Result<Self> {
        let points: Vec<_> = directions.iter().map(|d| d.vector().cast().normalize()).collect();
        let faces = convex_hull(&points).unwrap_or_default();
        if faces.len() + 4 != 2 * points.len() || faces.iter().any(|face| face.offset < 1e-3) {
            refuse!("the directions repeat, or do not surround the head");
        }
        let owners: HashMap<_, _> = (faces.iter().zip(0..))
            .flat_map(|(face, index)| face.edges().map(|edge| (edge, index)))
            .collect();
        let mut areas = vec![0.0; points.len()];
        let mut triangles = Vec::with_capacity(faces.len());
        for face in &faces {
            let [a, b, c] = face.corners.map(|corner| points[corner]);
            let volume = a.dot(&b.cross(&c));
            let solid_angle = 2.0 * volume.atan2(1.0 + a.dot(&b) + b.dot(&c) + c.dot(&a));
            for corner in face.corners {
                areas[corner] += (solid_angle / (12.0 * std::f64::consts::PI)) as f32;
            }
            let [Some(&first), Some(&second), Some(&third)] =
                face.edges().map(|(from, to)| owners.get(&(to, from)))
            else {
                refuse!("the directions lie too close together to be joined");
            };
            let inverse = Matrix3::from_columns(&[b.cross(&c), c.cross(&a), a.cross(&b)]) / volume;
            triangles.push(Triangle {
                corners: face.corners.map(|corner| corner as u32),
                neighbours: [first, second, third],
                to_weights: inverse.transpose().cast(),
            });
        }
        Ok(Self { triangles, areas })
    }

    /// The share of the sphere that each direction stands for.
    pub fn areas(&self) -> &[f32] {
        &self.areas
    }

    /// The barycentric weights of each of `targets`.
    pub fn locate_all(&self, targets: impl IntoIterator<Item = Direction>) -> Vec<Corners> {
        let mut hint = 0;
        targets.into_iter().map(|target| self.locate(target, &mut hint)).collect()
    }

    /// The barycentric weights of `target`. The search starts at the triangle in `hint` and
    /// leaves its result there, so following a moving source takes one step.
    #[inline]
    pub fn locate(&self, target: Direction, hint: &mut usize) -> Corners {
        if *hint >= self.triangles.len() {
            *hint = 0;
        }
        let mut steps_left = self.triangles.len();
        loop {
            let triangle = &self.triangles[*hint];
            let weights = triangle.to_weights * target.vector();
            let (outside, least) = weights.argmin();
            if least > -1e-5 || steps_left == 0 {
                let weights = weights.map(|weight| weight.max(0.0));
                let scale = 1.0 / weights.sum().max(f32::MIN_POSITIVE);
                return [0, 1, 2].map(|i| (triangle.corners[i] as usize, weights[i] * scale));
            }
            *hint = triangle.neighbours[outside] as usize;
            steps_left -= 1;
        }
    }
}

/// A face of the hull, anticlockwise from outside.
struct Face {
    corners: [usize; 3],
    normal: Vector3<f64>,
    offset: f64,
}

impl Face {
    fn new(points: &[Vector3<f64>], corners: [usize; 3]) -> Self {
        let [a, b, c] = corners.map(|corner| points[corner]);
        let normal = (b - a).cross(&(c - a)).normalize();
        Self { corners, normal, offset: normal.dot(&a) }
    }

    fn height(&self, point: &Vector3<f64>) -> f64 {
        self.normal.dot(point) - self.offset
    }

    /// The edge across from each corner.
    fn edges(&self) -> [(usize, usize); 3] {
        let [a, b, c] = self.corners;
        [(b, c), (c, a), (a, b)]
    }
}

/// Grows a tetrahedron point by point. `None` if the points lie in one plane.
fn convex_hull(points: &[Vector3<f64>]) -> Option<Vec<Face>> {
    let most = |measure: &dyn Fn(&Vector3<f64>) -> f64| {
        (0..points.len()).max_by(|&i, &j| measure(&points[i]).total_cmp(&measure(&points[j])))
    };
    let origin = points.first()?;
    let a = 0;
    let b = most(&|point| (point - origin).norm())?;
    let c = most(&|point| (point - origin).cross(&(points[b] - origin)).norm())?;
    let base = Face::new(points, [a, b, c]);
    let d = most(&|point| base.height(point).abs())?;
    let (b, c) = match base.height(&points[d]) {
        height if height > 1e-6 => (c, b),
        height if height < -1e-6 => (b, c),
        _ => return None,
    };
    let mut faces: Vec<_> = [[a, b, c], [b, a, d], [c, b, d], [a, c, d]]
        .map(|corners| Face::new(points, corners))
        .into();
    for (index, point) in points.iter().enumerate() {
        let seen: BTreeSet<_> = faces
            .extract_if(.., |face| face.height(point) > 1e-12)
            .flat_map(|face| face.edges())
            .collect();
        let horizon = seen.iter().filter(|&&(from, to)| !seen.contains(&(to, from)));
        faces.extend(horizon.map(|&(from, to)| Face::new(points, [from, to, index])));
    }
    Some(faces)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_grid_of_rings_is_joined_despite_its_ties() {
        let rings = (-8..=8).flat_map(|ring| (0..36).map(move |step| (step * 10, ring * 10)));
        let grid: Vec<_> = rings
            .chain([(0, 90), (0, -90)])
            .map(|(azimuth, elevation)| Direction::new(azimuth as f32, elevation as f32))
            .collect();
        let mesh = Triangulation::new(&grid).unwrap();
        assert!((mesh.areas().iter().sum::<f32>() - 1.0).abs() < 1e-4);
        for (index, &direction) in grid.iter().enumerate() {
            let corners = mesh.locate(direction, &mut 0);
            assert!(corners.iter().any(|&(corner, weight)| corner == index && weight > 0.999));
        }
    }

    #[test]
    fn a_ring_or_a_hemisphere_is_refused() {
        let mut grid: Vec<_> = (0..8).map(|step| Direction::new(step as f32 * 45.0, 0.0)).collect();
        assert!(Triangulation::new(&grid).is_err());
        grid.push(Direction::UP);
        assert!(Triangulation::new(&grid).is_err());
    }
}
