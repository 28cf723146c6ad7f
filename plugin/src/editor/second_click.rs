//! Keeps the second click of a double click from whatever the first has put under the pointer.
//!
//! Pause, for one, lies where Bypass is once the test has gone.

use egui::{Area, Context, Id, Order, Pos2, Sense, Vec2};

use super::View;
use crate::instance::advice;

/// The longest double click that Windows allows by default.
const DOUBLE_CLICK_SECONDS: f64 = 0.5;
const SHIELD: Vec2 = Vec2::splat(16.0);

/// All by which one button can take another's place.
#[derive(PartialEq)]
struct Screen {
    is_testing: bool,
    /// The guide is open, and whether it has ended.
    measuring: Option<bool>,
    asks_for_file: bool,
    advice: Vec<String>,
}

impl Screen {
    fn of(view: &View) -> Self {
        Self {
            is_testing: view.experiment.prompt.is_some(),
            measuring: view.measuring.progress.as_ref().map(|guide| guide.step().is_none()),
            asks_for_file: view.file_question.is_some(),
            advice: advice::on_the_project(view).into_iter().map(|advice| advice.text).collect(),
        }
    }
}

struct Click {
    at: Pos2,
    seconds: f64,
    screen: Screen,
}

#[derive(Default)]
pub struct SecondClick(Option<Click>);

impl SecondClick {
    /// For the end of a frame, so that its shield lies over all else.
    pub fn guard(&mut self, context: &Context, view: &View) {
        let seconds = context.input(|input| input.time);
        self.0.take_if(|first| seconds - first.seconds > DOUBLE_CLICK_SECONDS);
        if let Some(first) = self.0.as_ref().filter(|first| first.screen != Screen::of(view)) {
            let area = Area::new(Id::unique("second click")).order(Order::Tooltip);
            area.fixed_pos(first.at - SHIELD / 2.0).constrain(false).show(context, |ui| {
                ui.allocate_exact_size(SHIELD, Sense::click_and_drag());
            });
            return context.request_repaint_after_secs(DOUBLE_CLICK_SECONDS as f32 / 4.0);
        }
        let clicked_at = context.input(|input| {
            input.pointer.interact_pos().filter(|_| input.pointer.primary_clicked())
        });
        if let Some(at) = clicked_at {
            self.0 = Some(Click { at, seconds, screen: Screen::of(view) });
        }
    }
}
