//! The whole window while a test runs. It shows nothing of a trial but its number.

use std::sync::mpsc::Receiver;

use earprint_core::Result;
use earprint_core::experiment::{Condition, Mode, Session, TRAINING_TRIALS};
use earprint_core::geometry::{HeadPose, wrap_degrees};
use egui::{Align, Button, Key, Layout, Modifiers, ProgressBar, RichText, Stroke, Ui, vec2};

use super::{fits, take_answer};
use crate::editor::controls::button;
use crate::editor::dial::{Dial, Side};
use crate::editor::{View, theme};
use crate::engine::live::{Cue, Sound};

const KEY_STEP_DEGREES: f32 = 5.0;

#[derive(PartialEq)]
pub enum Ending {
    Paused,
    Finished,
}

pub struct Run {
    pub session: Session,
    /// The training sounds that are behind, and whether this one's target has been revealed.
    trained: usize,
    is_revealed: bool,
    pointed: Option<[f32; 2]>,
    /// What had been presented when the run began, which is not this run's to answer.
    stale: Cue,
    last_number: u32,
    saving: Option<Receiver<Result<Session>>>,
}

/// What is being asked.
#[derive(Clone, Copy)]
struct Question {
    number: u32,
    condition: Condition,
    target: [f32; 2],
}

impl Run {
    pub fn new(session: Session, view: &View) -> Self {
        let live = &view.instance.live;
        live.guided_cue.store(Cue::default());
        if live.sound.load() != Sound::File {
            live.sound.store(Sound::Track);
        }
        live.heard.clear();
        *view.instance.notice.lock() = None;
        let trained = if session.setup.mode == Mode::Guided && session.answers.is_empty() {
            0
        } else {
            TRAINING_TRIALS
        };
        Self {
            session,
            trained,
            is_revealed: false,
            pointed: None,
            stale: live.presented.load(),
            last_number: 0,
            saving: None,
        }
    }

    fn is_training(&self) -> bool {
        self.trained < TRAINING_TRIALS
    }

    pub fn show(&mut self, ui: &mut Ui, view: &View) -> Option<Ending> {
        match take_answer(&mut self.saving).map(Result::flatten) {
            Some(Ok(session)) => (self.session, self.pointed) = (session, None),
            Some(Err(error)) => view.instance.tell(Err(error.at("The answer was not saved"))),
            None => {}
        }
        let Some(next) = self.session.next_trial() else { return Some(Ending::Finished) };
        let question = self.question(view, next);
        if let Ok(Question { number, .. }) = question
            && std::mem::replace(&mut self.last_number, number) != number
        {
            self.pointed = None;
        }
        let ending = self.heading(ui);
        let dials = Dial::pair(
            ui,
            84.0,
            ["Point to where the sound was, round your head", "Point to how high the sound was"],
        );
        if !self.is_revealed && self.saving.is_none() {
            self.point(ui, &dials);
        }
        for dial in &dials {
            dial.draw_head(HeadPose::default());
            if let Some(angles) = self.pointed {
                let at = dial.place(angles, 1.0);
                let reach = vec2(angles[1].to_radians().cos() * dial.radius, 0.0);
                let guide = if dial.side == Side::Top {
                    [dial.place(angles, 0.25), at]
                } else {
                    [-reach, reach].map(|end| egui::pos2(dial.centre.x, at.y) + end)
                };
                dial.painter
                    .line_segment(guide, Stroke::new(1.5, theme::ACCENT.gamma_multiply(0.6)));
                dial.painter.circle_filled(at, 9.0, theme::ACCENT);
            }
            if let (true, Ok(question)) = (self.is_revealed, &question) {
                dial.draw_diamond(dial.place(question.target, 1.0), 10.0, theme::AMBER);
            }
        }
        self.buttons(ui, view, question);
        ending
    }

    /// Has the next trial played if that is the editor's job. Without a question, says why not.
    fn question(&self, view: &View, next: u32) -> Result<Question, String> {
        let (live, setup) = (&view.instance.live, &self.session.setup);
        let Some(prepared) =
            view.prepared.as_ref().filter(|_| view.instance.supply.is_current(view.instance))
        else {
            return Err("Preparing…".into());
        };
        if !fits(setup, &view.state) {
            return Err("The listener or the plan has changed since this test began. Pause, then restore and resume.".into());
        } else if view.parameters.bypass.value() {
            return Err("Earprint is bypassed in the host.".into());
        }
        let (presented, count) = (live.presented.load(), setup.plan.trial_count() as u32);
        let number = match setup.mode {
            Mode::DirectLanes => {
                let (condition, target) =
                    live.heard.load().ok_or("Waiting for sound on the track.")?;
                return Ok(Question { number: next, condition, target });
            }
            Mode::TrialLane
                if presented.trial > count || presented.trial == 0 || presented == self.stale =>
            {
                return Err("Waiting for the Trial lane. Start the host's transport.".into());
            }
            Mode::TrialLane if self.session.is_answered(presented.trial) => {
                return Err(format!(
                    "Trial {} is answered. Waiting for the next.",
                    presented.trial
                ));
            }
            Mode::TrialLane => presented.trial,
            Mode::Guided => {
                let wanted =
                    if self.is_training() { count + 1 + self.trained as u32 } else { next };
                if live.guided_cue.load().trial != wanted {
                    present(view, wanted);
                }
                if presented.trial != wanted || presented == self.stale {
                    return Err("Waiting for the host to run audio. Some hosts need the transport playing, or the track armed.".into());
                }
                wanted
            }
        };
        let trial = prepared.trials.get(number as usize - 1).ok_or("Preparing…")?;
        Ok(Question {
            number,
            condition: trial.condition,
            target: [trial.azimuth, trial.elevation],
        })
    }

    fn heading(&self, ui: &mut Ui) -> Option<Ending> {
        let (done, count, is_endless) = (
            self.session.answers.len(),
            self.session.setup.plan.trial_count(),
            self.session.setup.mode == Mode::DirectLanes,
        );
        let row = ui.horizontal(|ui| {
            ui.heading(match (self.is_training(), is_endless) {
                (true, _) => format!("Training {} of {TRAINING_TRIALS}", self.trained + 1),
                (false, true) => format!("Answer {}", done + 1),
                (false, false) => format!("{done} of {count} answered"),
            });
            let (ending, text, tip) = if is_endless {
                (Ending::Finished, "Finish", "Show the results")
            } else {
                (Ending::Paused, "Pause", "Every answer is saved; resume at any time")
            };
            let corner = ui.add_enabled_ui(self.saving.is_none(), |ui| {
                ui.with_layout(Layout::right_to_left(Align::Center), |ui| button(ui, text, tip))
                    .inner
            });
            corner.inner.then_some(ending)
        });
        ui.add(
            ProgressBar::new(if is_endless { 0.0 } else { done as f32 / count as f32 })
                .desired_height(4.0),
        );
        row.inner
    }

    fn point(&mut self, ui: &mut Ui, dials: &[Dial; 2]) {
        for (index, dial) in dials.iter().enumerate() {
            if let Some(angle) = dial.pointed_angle(1.0) {
                self.pointed.get_or_insert_default()[index] = angle.round();
            }
        }
        for (key, index, step) in [
            (Key::ArrowLeft, 0, 1.0),
            (Key::ArrowRight, 0, -1.0),
            (Key::ArrowUp, 1, 1.0),
            (Key::ArrowDown, 1, -1.0),
        ] {
            let [fast, slow] = [Modifiers::SHIFT, Modifiers::NONE]
                .map(|modifiers| ui.input_mut(|input| input.count_and_consume_key(modifiers, key)));
            if fast + slow > 0 {
                self.pointed.get_or_insert_default()[index] +=
                    step * KEY_STEP_DEGREES * (6 * fast + slow) as f32;
            }
        }
        self.pointed = self.pointed.map(|[azimuth, elevation]| {
            [wrap_degrees(azimuth) + 0.0, elevation.clamp(-90.0, 90.0) + 0.0]
        });
    }

    fn buttons(&mut self, ui: &mut Ui, view: &View, question: Result<Question, String>) {
        ui.label(match (&question, self.pointed) {
            (Err(reason), _) => RichText::new(reason).color(theme::AMBER),
            (Ok(_), _) if self.is_revealed => {
                RichText::new("The diamond is where it was. Replay it as often as you like.")
            }
            (Ok(_), Some([azimuth, elevation])) => {
                RichText::new(format!("Azimuth {azimuth}°, elevation {elevation}°"))
            }
            (Ok(_), None) => RichText::new("Where was the sound? Point in both views."),
        });
        let [has_entered, wants_replay] = [Key::Enter, Key::R]
            .map(|key| ui.input_mut(|input| input.consume_key(Modifiers::NONE, key)));
        let question = question.ok().filter(|_| self.saving.is_none());
        ui.horizontal(|ui| {
            let big = |text| Button::new(text).min_size(vec2(120.0, 30.0));
            let answer = question.zip(self.pointed);
            let clicked = ui
                .add_enabled(
                    answer.is_some(),
                    big(if self.is_revealed { "Next" } else { "Answer" })
                        .selected(answer.is_some()),
                )
                .on_hover_text("Enter")
                .clicked();
            if let Some((question, response)) = answer.filter(|_| clicked || has_entered) {
                self.answer(view, question, response);
            }
            if self.session.setup.mode == Mode::Guided {
                let clicked =
                    ui.add_enabled(question.is_some(), big("Replay")).on_hover_text("R").clicked();
                question
                    .filter(|_| clicked || wants_replay)
                    .iter()
                    .for_each(|question| present(view, question.number));
            }
            theme::note(ui, "Arrow keys point, in larger steps with Shift. Enter answers.");
        });
    }

    fn answer(
        &mut self,
        view: &View,
        Question { number, condition, target }: Question,
        response: [f32; 2],
    ) {
        if self.is_training() {
            self.trained += usize::from(self.is_revealed);
            self.is_revealed = !self.is_revealed;
            self.pointed = self.pointed.filter(|_| self.is_revealed);
            return;
        }
        let mut session = self.session.clone();
        self.saving = Some(view.instance.worker.run(view.instance, move |_| {
            session.record(number, condition.name(), target, response).map(|()| session)
        }));
    }
}

fn present(view: &View, trial: u32) {
    let cue = &view.instance.live.guided_cue;
    cue.store(Cue { trial, serial: cue.load().serial + 1 });
}
