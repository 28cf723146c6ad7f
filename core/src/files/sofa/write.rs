//! What every SOFA file that Earprint writes has in common.

use super::netcdf::{self, NamedTexts, NetcdfVariable};
use crate::Result;
use crate::geometry::Direction;

pub const CARTESIAN: NamedTexts = &[("Type", "cartesian"), ("Units", "metre")];
pub const SPHERICAL: NamedTexts = &[("Type", "spherical"), ("Units", "degree, degree, metre")];

/// Impulse responses of the shape M, R, N, to which a convention adds its own variables.
pub struct SofaDraft<'a> {
    pub convention: &'static str,
    /// Of AES69, and not of the convention.
    pub version: &'static str,
    pub room_type: &'static str,
    pub comment: &'a str,
    pub title: &'a str,
    pub credit: &'a str,
    pub rate: f32,
    /// Measurements, receivers and taps.
    pub shape: [usize; 3],
    pub taps: Vec<f64>,
    pub emitters: usize,
    pub variables: Vec<NetcdfVariable>,
    pub attributes: NamedTexts,
}

impl NetcdfVariable {
    pub fn new(
        name: &'static str,
        dimensions: &'static str,
        values: impl IntoIterator<Item = f64>,
        attributes: NamedTexts,
    ) -> Self {
        Self { name, dimensions, values: values.into_iter().collect(), attributes }
    }
}

/// Spherical coordinates at 1 m, without the noise that single precision adds to the angles.
pub fn spherical(direction: Direction) -> [f64; 3] {
    let tidy = |angle: f32| (f64::from(angle) * 1e3).round() / 1e3;
    [tidy(direction.azimuth()).rem_euclid(360.0), tidy(direction.elevation()), 1.0]
}

/// On the left and the right of a head in turn.
pub fn at_the_ears(name: &'static str, dimensions: &'static str, count: usize) -> NetcdfVariable {
    const HEAD_RADIUS_METRES: f64 = 0.0875;
    let sides = [1.0, -1.0].into_iter().cycle().take(count);
    let places = sides.flat_map(|side| [0.0, side * HEAD_RADIUS_METRES, 0.0]);
    NetcdfVariable::new(name, dimensions, places, CARTESIAN)
}

impl SofaDraft<'_> {
    pub fn encode(self) -> Result<Vec<u8>> {
        let [measurements, receivers, length] = self.shape;
        let mut variables = self.variables;
        variables.extend([
            at_the_ears("ReceiverPosition", "RCI", receivers),
            NetcdfVariable::new("Data.IR", "MRN", self.taps, &[]),
            NetcdfVariable::new(
                "Data.SamplingRate",
                "I",
                [self.rate.into()],
                &[("Units", "hertz")],
            ),
        ]);
        let now = jiff::Timestamp::now().strftime("%Y-%m-%d %H:%M:%S").to_string();
        let release = env!("CARGO_PKG_VERSION");
        // libmysofa gives up on a file whose attributes are not ASCII.
        let [title, credit] = [self.title, self.credit].map(deunicode::deunicode);
        let mut attributes = vec![
            ("Conventions", "SOFA"),
            ("Version", self.version),
            ("SOFAConventions", self.convention),
            ("SOFAConventionsVersion", "1.0"),
            ("APIName", "Earprint"),
            ("APIVersion", release),
            ("ApplicationName", "Earprint"),
            ("ApplicationVersion", release),
            ("AuthorContact", "Earprint user"),
            ("Organization", "None"),
            ("Comment", self.comment),
            ("DataType", "FIR"),
            ("RoomType", self.room_type),
            ("DateCreated", &now),
            ("DateModified", &now),
            ("DatabaseName", "Earprint"),
            ("ListenerShortName", "Earprint"),
            ("Title", &title[..title.len().min(3900)]),
            ("License", &credit[..credit.len().min(3900)]),
        ];
        attributes.extend(self.attributes);
        let dimensions = [
            ("I", 1),
            ("C", 3),
            ("R", receivers),
            ("E", self.emitters),
            ("N", length),
            ("M", measurements),
        ];
        netcdf::encode(&dimensions, &variables, &attributes)
    }
}
