//! One guided measurement, on a thread that carries passes between the guide and the audio thread.

use std::sync::atomic::Ordering::{Relaxed, SeqCst};
use std::thread;
use std::time::Duration;

use earprint_core::measure::{Guide, GuideProgress, GuideStage, Pass, Prior, Step, Wiring};
use earprint_core::{Result, refuse};
use parking_lot::Mutex;

use super::{Measuring, Request};
use crate::engine::measuring::Exchange;

/// The audio thread can wake no one, so its passes are looked for this often.
const POLL: Duration = Duration::from_millis(20);

#[derive(Default)]
pub struct Measurement {
    orders: Mutex<Orders>,
}

/// The exchange's flags change only under this lock, so that a stop cannot be overtaken by a pass.
#[derive(Default)]
struct Orders {
    progress: Option<GuideProgress>,
    step_to_repeat: Option<Step>,
    is_stopped: bool,
}

impl Measurement {
    pub fn progress(&self) -> Option<GuideProgress> {
        let orders = self.orders.lock();
        orders.progress.clone().filter(|_| !orders.is_stopped)
    }

    pub fn repeat(&self, step: Step, exchange: &Exchange) {
        let mut orders = self.orders.lock();
        if !orders.is_stopped {
            orders.step_to_repeat = Some(step);
            exchange.cut_short();
        }
    }

    pub fn stop(&self, exchange: &Exchange) {
        let mut orders = self.orders.lock();
        // Once it has stopped, the exchange may already serve a newer run.
        if !std::mem::replace(&mut orders.is_stopped, true) {
            exchange.is_running.store(false, SeqCst);
            exchange.cut_short();
        }
    }

    /// Returns when the run has been stopped. Until then its steps can be repeated.
    pub fn lead(&self, service: &Measuring, request: Request) {
        if let Some(Err(error)) = service.audio.live.guard(|| self.guide(service, request)) {
            service.notices.tell(Err(error.at("Nothing can be measured")));
        }
        self.stop(&service.audio.exchange);
    }

    fn guide(&self, service: &Measuring, request: Request) -> Result<()> {
        let exchange = &service.audio.exchange;
        let rate = || service.audio.bus.rate.load(Relaxed) as u32;
        let wiring = Wiring {
            rate: rate(),
            inputs: service.audio.bus.inputs.load(Relaxed),
            outputs: service.audio.bus.outputs.load(Relaxed),
            microphones: request.inputs,
        };
        let state = service.project.state();
        let trend = state.published_correction().filter(|_| request.follows_trend);
        let prior = Prior {
            ruler: state.profile.ruler_head(),
            trend: trend.map(|published| published.correction.clone()),
        };
        let mut guide = Guide::new(request.subject, wiring, prior)?;
        loop {
            let step_to_repeat = self.orders.lock().step_to_repeat.take();
            if let Some(step) = step_to_repeat {
                guide.repeat(step);
            }
            let pass = guide.next_pass();
            let number = {
                let mut orders = self.orders.lock();
                if orders.is_stopped {
                    return Ok(());
                }
                if orders.step_to_repeat.is_some() {
                    continue;
                }
                orders.progress = Some(guide.progress().clone());
                exchange.is_running.store(pass.is_some(), SeqCst);
                pass.map(|pass| exchange.hand_over(pass))
            };
            service.audio.live.repaint.request_repaint();
            let Some(pass) = self.wait(number, exchange) else { continue };
            if rate() != guide.rate() {
                refuse!("the host changed the sample rate; start again");
            }
            // One that the host cut short is simply asked for again.
            if pass.is_finished() && guide.progress().step().is_some() {
                guide.hear(&pass);
                // Even if the window was closed while the last sweep was being worked out.
                if let GuideStage::Finished(outcome) = &guide.progress().stage {
                    service.notices.tell(service.conclude(outcome));
                }
            }
        }
    }

    /// Waits for the pass with this `number`, if there is one, but only until a command comes.
    fn wait(&self, number: Option<u64>, exchange: &Exchange) -> Option<Pass> {
        let has_command = |orders: &Orders| orders.is_stopped || orders.step_to_repeat.is_some();
        while !has_command(&self.orders.lock()) {
            let Some(number) = number else {
                thread::park();
                continue;
            };
            if let Some(pass) = exchange.take_back(number) {
                return Some(pass);
            }
            thread::park_timeout(POLL);
        }
        None
    }
}
