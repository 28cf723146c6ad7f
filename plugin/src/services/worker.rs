//! The thread that makes HRTFs and reads and writes files. It starts with the first job.

use std::sync::Weak;
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender};
use std::thread::{self, JoinHandle};
use std::time::Duration;

use parking_lot::Mutex;

use crate::instance::Instance;

/// By then the audio thread has moved on from old filters, if it is running at all.
const GARBAGE_DELAY: Duration = Duration::from_secs(1);

type Job = Box<dyn FnOnce(&Instance) + Send>;

enum Thread {
    NotStarted,
    Running(Sender<Job>, JoinHandle<()>),
    Ended,
}

pub struct Worker {
    instance: Weak<Instance>,
    thread: Mutex<Thread>,
}

impl Worker {
    pub fn new(instance: Weak<Instance>) -> Self {
        Self { instance, thread: Mutex::new(Thread::NotStarted) }
    }

    /// Runs `job` after those before it, and then brings the sound up to date.
    pub fn run(&self, job: impl FnOnce(&Instance) + Send + 'static) {
        let mut thread = self.thread.lock();
        if let (Thread::NotStarted, Some(instance)) = (&*thread, self.instance.upgrade()) {
            let (sender, jobs) = mpsc::channel();
            let builder = thread::Builder::new().name("earprint-worker".into());
            if let Ok(handle) = builder.spawn(move || work(&instance, &jobs)) {
                *thread = Thread::Running(sender, handle);
            }
        }
        if let Thread::Running(sender, _) = &*thread {
            sender.send(Box::new(job)).ok();
        }
    }

    /// Has the sound brought up to date with the state.
    pub fn refresh(&self) {
        self.run(|_| ());
    }

    pub fn is_this_thread(&self) -> bool {
        match &*self.thread.lock() {
            Thread::Running(_, handle) => handle.thread().id() == thread::current().id(),
            _ => false,
        }
    }

    /// Jobs that are waiting, such as an answer to write, are finished first.
    pub fn shut_down(&self) {
        let thread = std::mem::replace(&mut *self.thread.lock(), Thread::Ended);
        if let Thread::Running(sender, handle) = thread {
            drop(sender);
            handle.join().ok();
        }
    }
}

fn work(instance: &Instance, jobs: &Receiver<Job>) {
    loop {
        let has_garbage = instance.supply.collect_garbage();
        let first = match jobs.recv_timeout(if has_garbage { GARBAGE_DELAY } else { Duration::MAX })
        {
            Ok(job) => job,
            Err(RecvTimeoutError::Timeout) => continue,
            Err(RecvTimeoutError::Disconnected) => return,
        };
        for job in std::iter::once(first).chain(jobs.try_iter()) {
            instance.guard(|| job(instance));
            instance.live.repaint.request_repaint();
        }
        instance.guard(|| catch_up(instance));
    }
}

fn catch_up(instance: &Instance) {
    let has_new_clip = instance.clips.convert(instance.supply.rate()).unwrap_or_else(|error| {
        instance.tell(Err(error));
        true
    });
    if has_new_clip || !instance.supply.is_current(instance) {
        instance.supply.prepare(instance, None);
    }
}

#[cfg(test)]
mod tests {
    use std::sync::atomic::Ordering::Relaxed;

    use super::*;

    #[test]
    fn a_panicking_job_is_reported_and_the_next_one_runs() {
        let instance = Instance::new(false);
        let (sender, receiver) = mpsc::channel();
        instance.worker.run(|_| panic!("on purpose"));
        instance.worker.run(move |_| sender.send(7).unwrap());
        assert_eq!(receiver.recv(), Ok(7));
        assert!(instance.live.has_panicked.load(Relaxed));
        instance.shut_down();
    }
}
