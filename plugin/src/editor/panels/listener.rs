use std::sync::{Arc, Weak};

use earprint_core::dsp::interpolate;
use earprint_core::geometry::Direction;
use earprint_core::heads::Head;
use earprint_core::hrtf::BIN_HZ;
use earprint_core::swm::{Measure, Profile};
use egui::{Ui, vec2};

use super::compare;
use super::measurements::{MeasureFields, usual_range};
use crate::editor::controls::{SettingRow, button, label_of_width};
use crate::editor::drawings::Drawing;
use crate::editor::measuring::{self, MeasuringPage};
use crate::editor::plot::{Plot, PlotAxis};
use crate::editor::{View, theme};
use crate::instance::command::Command;
use crate::instance::files;
use crate::project::Edit;

/// The plot runs from 1 to 16 kHz, in octaves, and from 45° below the front to 45° below the back.
const OCTAVES: f32 = 4.0;
const COLUMNS: usize = 97;
const POLAR_ANGLES: [f32; 2] = [-45.0, 225.0];
const LEVELS_DB: [f32; 2] = [-18.0, 12.0];
/// Three trims and the buttons, with a little to spare.
const ROWS_BELOW_PLOT: f32 = 4.3;

#[derive(Clone, Copy, Default, PartialEq)]
enum Page {
    #[default]
    Six,
    All,
    Ears,
    Heads,
}

#[derive(Default)]
pub struct ListenerPanel {
    fields: MeasureFields,
    page: Page,
    pub measuring: MeasuringPage,
    /// The head that was plotted last, and its plot.
    plotted: (Weak<Head>, Vec<f32>),
}

impl ListenerPanel {
    pub fn shows_ears(&self) -> bool {
        self.page == Page::Ears
    }

    pub fn is_comparing(&self) -> bool {
        self.page == Page::Heads
    }

    pub fn show(&mut self, ui: &mut Ui, view: &View) {
        let playing = view.state.playing(view.values.head_choice);
        ui.horizontal(|ui| {
            ui.selectable_value(&mut self.page, Page::Six, "Measurements")
                .on_hover_text("The six that your head is made from. The first three matter most.");
            ui.selectable_value(&mut self.page, Page::All, "All 37")
                .on_hover_text("Published SWM and Sparse weights use them all");
            ui.selectable_value(&mut self.page, Page::Ears, "Your own ears").on_hover_text(
                "Measure them, your headphones or your loudspeakers with microphones",
            );
            ui.selectable_value(&mut self.page, Page::Heads, "Other heads")
                .on_hover_text("SOFA files and other heads, and sounds to compare them by");
        });
        if self.is_comparing() {
            return compare::show(ui, view);
        }
        if self.shows_ears() {
            return self.measuring.show_panel(ui, view);
        }
        measuring::switch(ui, view);
        if self.page == Page::All {
            let used = Measure::all()
                .filter(|&measure| {
                    playing.method().is_some_and(|method| method.uses(measure))
                        && !measure.is_right_ear()
                })
                .count();
            let usage = ["uses none of these", "uses the bright ones", "uses all of these"]
                [usize::from(used > 0) + usize::from(used > Measure::SIX.len())];
            theme::note(
                ui,
                format!(
                    "{} {usage}. Ears have a left and a right field; one is enough.",
                    playing.name()
                ),
            );
            return self.fields.all(ui, view, playing.method());
        }
        self.fields.first_three(ui, view);
        ui.horizontal(|ui| {
            ui.vertical(|ui| {
                for &measure in &Measure::SIX[3..] {
                    ui.horizontal(|ui| {
                        label_of_width(ui, 104.0, measure.label()).on_hover_text(measure.guide());
                        self.fields.field(ui, view, measure, 70.0);
                        label_of_width(
                            ui,
                            96.0,
                            egui::RichText::new(usual_range(measure)).small().weak(),
                        );
                    });
                }
            });
            let shown = self
                .fields
                .active
                .filter(|measure| Measure::SIX[3..].contains(measure))
                .unwrap_or(Measure::HEAD_DEPTH);
            Drawing::of(shown).draw(ui, 76.0, Some(shown), false);
        });
        self.fields.errors(ui, |measure| !Measure::SIX[..3].contains(&measure));
        theme::section(ui, &format!("{}: left ear over elevation", playing.name()));
        if let Some(head) = &view.head {
            self.plot(ui, head);
        }
        if view.state.profile.playing_take().is_some() {
            theme::note(ui, "Measured ears take no trim and no emphasis.");
        }
        trims(ui, view);
        if profiles(ui, view) {
            self.fields.forget_drafts();
        }
    }

    fn plot(&mut self, ui: &mut Ui, head: &Arc<Head>) {
        if self.plotted.0.as_ptr() != Arc::as_ptr(head) {
            let directions: Vec<_> = (0..=54)
                .map(|row| Direction::from_interaural(0.0, POLAR_ANGLES[0] + 5.0 * row as f32))
                .collect();
            let spectra = head.hrtf.at(&directions).db;
            let shares = spectra.outer_iter().flat_map(|ears| {
                let (db, bin) = (ears.row(0).to_vec(), |column: usize| {
                    1e3 / BIN_HZ * (OCTAVES * column as f32 / (COLUMNS - 1) as f32).exp2()
                });
                (0..COLUMNS).map(move |column| {
                    (interpolate(&db, bin(column)) - LEVELS_DB[0]) / (LEVELS_DB[1] - LEVELS_DB[0])
                })
            });
            self.plotted = (Arc::downgrade(head), shares.collect());
        }
        let frequency = PlotAxis {
            ends: [0.0, OCTAVES],
            ticks: &[(0.0, "1 kHz"), (1.0, "2"), (2.0, "4"), (3.0, "8"), (4.0, "16")],
        };
        let polar = PlotAxis {
            ends: POLAR_ANGLES,
            ticks: &[(0.0, "Front"), (90.0, "Above"), (180.0, "Back")],
        };
        let tip = "The level in the median plane, from -18 dB (dark) to +12 dB (light). The dark notches tell you a sound's elevation.";
        // The plot gives way to a warning, so that the rows below it stay in the window.
        let row = ui.spacing().interact_size.y + ui.spacing().item_spacing.y;
        let height = (ui.available_height() - ROWS_BELOW_PLOT * row).clamp(48.0, 112.0);
        Plot::new(ui, vec2(ui.available_width(), height), [frequency, polar], tip)
            .heat(&self.plotted.1, COLUMNS);
    }
}

fn trims(ui: &mut Ui, view: &View) {
    let trim = |name, tip| SettingRow {
        name,
        range: -Profile::MAX_TRIM_PCT..=Profile::MAX_TRIM_PCT,
        unit: " %",
        default: 0.0,
        tip,
    };
    let mut profile = view.state.profile.clone();
    let tip =
        "Trims Personal by ear: larger ears have lower notches, which shifts the heard elevation";
    let mut is_changed = trim("Ear size", tip).show(ui, &mut profile.ear_size_trim);
    let tip =
        "Trims Personal by ear: a larger head has a longer ITD, which moves sounds to the side";
    is_changed |= trim("Head size", tip).show(ui, &mut profile.head_size_trim);
    let emphasis = SettingRow {
        name: "Emphasis",
        range: 0.0..=Profile::FULL_EMPHASIS_PCT,
        unit: " %",
        default: 0.0,
        tip: "Moves the cues of the ruler's head and the Average head in the same way for \
              everyone. Models of hearing disagree on whether it helps or harms, so it is off.",
    };
    is_changed |= emphasis.show(ui, &mut profile.emphasis_pct);
    if is_changed {
        view.edit(Edit::Profile(Box::new(profile)));
    }
}

/// Returns whether the measurements are about to be replaced.
fn profiles(ui: &mut Ui, view: &View) -> bool {
    let buttons = ui.horizontal_wrapped(|ui| {
        let is_loading = button(ui, "Load…", "Load a profile: a TOML file of measurements");
        if is_loading {
            view.ask_for_file(files::load_profile());
        }
        let tip = "Save these measurements, for other projects and the earprint command";
        if button(ui, "Save…", tip) {
            view.ask_for_file(files::save_profile());
        }
        let tip = "New instances start with this listener. Saved projects keep their own.";
        if button(ui, "Make default", tip) {
            view.send(Command::MakeProfileDefault);
        }
        is_loading
    });
    buttons.inner
}
