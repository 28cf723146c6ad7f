//! Where each response's sound came from, as the listener faced it.
//!
//! SOFA places the listener and the source in the room, each with a view and an up. The ears lie
//! in the listener's own axes, and the emitters in the source's.

use hdf5_pure::File;

use super::data::Sizes;
use super::variables::{Variable, is_unset};
use crate::geometry::{Direction, HeadPose, Vector};
use crate::{Result, refuse};

#[derive(Clone, Copy, PartialEq)]
enum CoordinateSystem {
    Cartesian,
    Spherical { degrees_per_unit: f32 },
    SphericalHarmonics,
}

impl CoordinateSystem {
    const DEGREES: Self = Self::Spherical { degrees_per_unit: 1.0 };

    fn stated_by(variable: &Variable) -> Result<Option<Self>> {
        let attributes = variable.attributes()?;
        let kind = attributes.text("Type").to_lowercase();
        let is_in_radians = attributes.text("Units").to_lowercase().starts_with("rad");
        Ok(match kind.as_str() {
            "" => None,
            _ if kind.contains("harmonic") => Some(Self::SphericalHarmonics),
            _ if !kind.starts_with("spherical") => Some(Self::Cartesian),
            _ if is_in_radians => Some(Self::Spherical { degrees_per_unit: 1f32.to_degrees() }),
            _ => Some(Self::DEGREES),
        })
    }

    /// `None` if the point is unset.
    fn vector(self, point: [f32; 3]) -> Option<Vector> {
        match self {
            _ if point.into_iter().any(is_unset) => None,
            Self::Cartesian => Some(point.into()),
            Self::Spherical { degrees_per_unit } => {
                let [azimuth, elevation, radius] = point;
                let direction =
                    Direction::new(azimuth * degrees_per_unit, elevation * degrees_per_unit);
                Some(direction.vector() * radius)
            }
            Self::SphericalHarmonics => None,
        }
    }
}

/// A variable of the shape [rows, 3] or [rows, 3, columns]. One that the file lacks is empty.
#[derive(Default)]
struct Points {
    values: Vec<f32>,
    rows: usize,
    columns: usize,
    coordinates: Option<CoordinateSystem>,
}

impl Points {
    /// No file needs more than a point for each receiver of each direction.
    fn read(variable: &Variable, sizes: Sizes) -> Result<Self> {
        let (rows, columns) = match variable.shape[..] {
            _ if variable.size() == 3 => (1, 1),
            [rows, 3] => (rows, 1),
            [rows, 3, columns] => (rows, columns),
            _ => (0, 0),
        };
        if !(1..=sizes.directions() * sizes.receivers.max(64)).contains(&(rows * columns)) {
            return Err(variable.wrong_shape("a row of 3 coordinates for each point"));
        }
        Ok(Self {
            values: variable.values()?,
            rows,
            columns,
            coordinates: CoordinateSystem::stated_by(variable)?,
        })
    }

    /// A point that is given once, or once for each measurement.
    fn for_measurements(file: &File, name: &'static str, sizes: Sizes) -> Result<Self> {
        let Some(variable) = Variable::optional(file, name)? else { return Ok(Self::default()) };
        let points = Self::read(&variable, sizes)?;
        let count = sizes.measurements;
        if points.columns != 1 || ![1, count].contains(&points.rows) {
            return Err(variable.wrong_shape(format!("[1, 3] or [{count}, 3]")));
        }
        Ok(points)
    }

    /// Some writers give angles with a radius of 0, which can only be meant as directions.
    fn supply_missing_radii(&mut self) {
        let is_spherical = matches!(self.coordinates, Some(CoordinateSystem::Spherical { .. }));
        let points = self.values.as_chunks_mut().0;
        let is_bare_direction = |&[azimuth, elevation, radius]: &[f32; 3]| {
            radius == 0.0 && [azimuth, elevation] != [0.0; 2]
        };
        if is_spherical && points.iter().any(is_bare_direction) {
            points.iter_mut().filter(|point| point[2] == 0.0).for_each(|point| point[2] = 1.0);
        }
    }

    /// A single row or column stands for all. Without a `Type`, the coordinates are Cartesian.
    fn at(&self, row: usize, column: usize) -> Option<Vector> {
        let row = row.min(self.rows.checked_sub(1)?);
        let column = column.min(self.columns - 1);
        let point = [0, 1, 2].map(|axis| self.values[(3 * row + axis) * self.columns + column]);
        self.coordinates.unwrap_or(CoordinateSystem::Cartesian).vector(point)
    }
}

/// The listener or the source.
#[derive(Default)]
struct PlacedBody {
    position: Points,
    view: Points,
    up: Points,
}

impl PlacedBody {
    fn read(file: &File, [position, view, up]: [&'static str; 3], sizes: Sizes) -> Result<Self> {
        let position = Points::for_measurements(file, position, sizes)?;
        let mut view = Points::for_measurements(file, view, sizes)?;
        view.supply_missing_radii();
        let mut up = Points::for_measurements(file, up, sizes)?;
        // By the standard, the up has the view's `Type`. But many a spherical view stands beside
        // the default up of [0, 0, 1], which as angles would point forwards.
        if up.coordinates.is_none() && up.values.iter().any(|value| value.abs() > 1.0) {
            up.coordinates = view.coordinates;
        }
        Ok(Self { position, view, up })
    }

    /// Its front, left and up in the room, as the columns of a matrix. Unset, it looks along x
    /// with z up.
    fn axes(&self, measurement: usize) -> nalgebra::Matrix3<f32> {
        let view = self.view.at(measurement, 0).and_then(Direction::from_vector);
        let view = view.unwrap_or(Direction::FRONT);
        let front = view.vector();
        let up = self.up.at(measurement, 0).and_then(Direction::from_vector);
        let left = up.unwrap_or(Direction::UP).vector().cross(&front).try_normalize(1e-3);
        // An up that lies along the view says nothing, so the body is taken not to be tilted.
        let left = left.unwrap_or_else(|| {
            HeadPose::new(view.azimuth(), view.elevation(), 0.0).to_scene(Direction::LEFT).vector()
        });
        nalgebra::Matrix3::from_columns(&[front, left, front.cross(&left)])
    }
}

/// Where a response's sound came from, in the listener's axes.
pub struct Origin {
    pub direction: Direction,
    pub distance_metres: f32,
}

/// Where the listener and a response's source were, in the room's axes.
#[derive(Clone, Copy)]
pub struct Placement {
    pub head: Vector,
    /// The head's front, left and up, as columns.
    pub head_axes: nalgebra::Matrix3<f32>,
    pub source: Vector,
    /// `SourcePosition`, from which `EmitterPosition` leads to the `source`.
    pub centre: Vector,
}

/// For each emitter of each measurement.
pub fn placements(file: &File, sizes: Sizes) -> Result<Vec<Placement>> {
    let listener =
        PlacedBody::read(file, ["ListenerPosition", "ListenerView", "ListenerUp"], sizes)?;
    let mut source =
        match PlacedBody::read(file, ["SourcePosition", "SourceView", "SourceUp"], sizes) {
            // How the source faces matters only to its emitters, so most files may get it wrong.
            Err(_) if sizes.emitters == 1 => PlacedBody {
                position: Points::for_measurements(file, "SourcePosition", sizes)?,
                ..PlacedBody::default()
            },
            source => source?,
        };
    source.position.coordinates.get_or_insert(CoordinateSystem::DEGREES);
    if sizes.emitters == 1 {
        source.position.supply_missing_radii();
    }
    let emitters = read_emitters(file, sizes)?;

    let mut placements = Vec::new();
    for measurement in 0..sizes.measurements {
        let head = listener.position.at(measurement, 0).unwrap_or_default();
        let head_axes = listener.axes(measurement);
        let centre = source.position.at(measurement, 0);
        let out_of_source = source.axes(measurement);
        for emitter in 0..sizes.emitters {
            let number = placements.len() + 1;
            let offset = emitters.at(emitter, measurement);
            let place = match (centre, offset) {
                (None, None) => refuse!("source {number} has no SourcePosition"),
                (_, None) if sizes.emitters > 1 => {
                    refuse!("source {number} has no EmitterPosition")
                }
                _ => centre.unwrap_or_default() + out_of_source * offset.unwrap_or_default(),
            };
            let centre = centre.unwrap_or_default();
            placements.push(Placement { head, head_axes, source: place, centre });
        }
    }
    Ok(placements)
}

/// For each emitter of each measurement.
pub fn origins(file: &File, sizes: Sizes) -> Result<Vec<Origin>> {
    let mut origins = Vec::new();
    for (placement, number) in placements(file, sizes)?.into_iter().zip(1..) {
        let from_head = placement.head_axes.transpose() * (placement.source - placement.head);
        let Some(direction) = Direction::from_vector(from_head) else {
            refuse!(
                "source {number} lies at the centre of the head or has no position, so it has no direction"
            );
        };
        origins.push(Origin { direction, distance_metres: from_head.norm() });
    }
    let first = origins[0].direction;
    if origins.len() > 1 && origins.iter().all(|origin| origin.direction.angle_to(first) < 0.01) {
        refuse!(
            "all its {} responses come from one direction; check SourcePosition, EmitterPosition \
             and ListenerView",
            origins.len()
        );
    }
    Ok(origins)
}

/// A row for each emitter, and a column for each measurement.
fn read_emitters(file: &File, sizes: Sizes) -> Result<Points> {
    let Sizes { measurements, emitters, .. } = sizes;
    if emitters == 1 {
        let Some(variable) = Variable::optional(file, "EmitterPosition")? else {
            return Ok(Points::default());
        };
        // Several emitters with one response between them are one source, such as a woofer and
        // a tweeter.
        let points = Points::read(&variable, sizes).unwrap_or_default();
        let is_single = points.rows == 1 && [1, measurements].contains(&points.columns);
        return Ok(if is_single { points } else { Points::default() });
    }
    let variable = Variable::required(file, "EmitterPosition")?;
    if CoordinateSystem::stated_by(&variable)? == Some(CoordinateSystem::SphericalHarmonics) {
        refuse!("its responses are spherical harmonics; evaluate them on a grid of directions");
    }
    let points = Points::read(&variable, sizes)?;
    if points.rows != emitters || ![1, measurements].contains(&points.columns) {
        return Err(
            variable.wrong_shape(format!("[{emitters}, 3, 1] or [{emitters}, 3, {measurements}]"))
        );
    }
    Ok(points)
}

/// From the second receiver to the first, in the listener's axes. Zero if the file does not say.
pub fn between_receivers(file: &File, sizes: Sizes) -> Vector {
    let Ok(Some(variable)) = Variable::optional(file, "ReceiverPosition") else {
        return Vector::zeros();
    };
    let receivers = Points::read(&variable, sizes).unwrap_or_default();
    match [0, 1].map(|receiver| receivers.at(receiver, 0)) {
        [Some(first), Some(second)] => first - second,
        _ => Vector::zeros(),
    }
}

/// Whether the file places its first receiver on the right of its second.
pub fn names_right_ear_first(file: &File, sizes: Sizes) -> bool {
    between_receivers(file, sizes).y < -0.01
}
