//! How likely each direction is, over azimuth and elevation.

use std::sync::Arc;

use earprint_core::geometry::{Direction, Hemisphere, nearest};
use earprint_core::localize::Map;
use egui::{Ui, vec2};

use crate::editor::plot::{AZIMUTH, ELEVATION, Plot};
use crate::editor::stage::heard::{Placed, colour_of};
use crate::editor::theme;
use crate::instance::snapshot::Readings;

/// The picture has a point every 5°.
const COLUMNS: usize = 73;
const ROWS: usize = 37;
/// A point that is further than this from all of a map's directions stays dark.
const REACH_DEGREES: f32 = 12.0;
/// A localizer goes back and forth between two kinds of map as sources come and go.
const LOOKUPS_KEPT: usize = 2;

#[derive(Default)]
pub struct MapView {
    lookups: Vec<Lookup>,
}

/// For each point of the picture, the nearest of some directions.
struct Lookup {
    directions: Arc<[Direction]>,
    cells: Vec<Option<usize>>,
}

impl MapView {
    pub fn show(&mut self, ui: &mut Ui, readings: &Readings, all_placed: &[Placed]) {
        let tip = "How likely each direction is, from unlikely (dark) to the best (light). A ring or a band is a cone of confusion. On a mix, the dots are where the scene's tracks were put.";
        let plot = Plot::new(ui, vec2(ui.available_width(), 180.0), [AZIMUTH, ELEVATION], tip);
        if let Some(map) = &readings.map {
            // A map of lateral angles does not itself know which half of a cone is meant.
            let half =
                readings.sole_source().filter(|_| map.is_lateral).and_then(|it| it.hemisphere);
            plot.heat(&self.shares(map, half), COLUMNS);
        }
        let place = |direction: Direction| plot.place([direction.azimuth(), direction.elevation()]);
        for placed in all_placed {
            let radius = if placed.is_sounding { 4.5 } else { 3.0 };
            plot.painter.circle(
                place(placed.direction),
                radius,
                placed.colour,
                (1.0, theme::STAGE),
            );
        }
        for mark in &readings.marks {
            if let Some(direction) = mark.source.direction {
                plot.painter.circle_stroke(place(direction), 7.0, (2.0, colour_of(mark)));
            }
        }
    }

    /// For each point of the picture.
    fn shares(&mut self, map: &Map, half: Option<Hemisphere>) -> Vec<f32> {
        let mut shares = Vec::new();
        for (point, cell) in points().zip(&self.lookup(map).cells) {
            let is_ruled_out = half.zip(Hemisphere::clearly(point)).is_some_and(|(a, b)| a != b);
            let share = cell.filter(|_| !is_ruled_out).map(|cell| map.shares[cell].powi(3));
            shares.push(share.unwrap_or(0.0));
        }
        shares
    }

    fn lookup(&mut self, map: &Map) -> &Lookup {
        let is_for_map = |lookup: &Lookup| Arc::ptr_eq(&lookup.directions, &map.directions);
        let found = self.lookups.iter().position(is_for_map);
        let lookup = found.map_or_else(|| Lookup::new(map), |index| self.lookups.remove(index));
        self.lookups.insert(0, lookup);
        self.lookups.truncate(LOOKUPS_KEPT);
        &self.lookups[0]
    }
}

impl Lookup {
    fn new(map: &Map) -> Self {
        let cell = |mut point: Direction| {
            if map.is_lateral {
                point = Direction::from_interaural(point.lateral(), 0.0);
            }
            let cell = nearest(&map.directions, point);
            (map.directions[cell].angle_to(point) < REACH_DEGREES).then_some(cell)
        };
        Self { directions: map.directions.clone(), cells: points().map(cell).collect() }
    }
}

/// Row by row from the bottom, and from the left.
fn points() -> impl Iterator<Item = Direction> {
    (0..ROWS * COLUMNS).map(|index| {
        let (row, column) = (index / COLUMNS, index % COLUMNS);
        Direction::new(180.0 - 5.0 * column as f32, 5.0 * row as f32 - 90.0)
    })
}
