//! The thread that makes HRTFs and reads and writes files. It starts with the first job.

use std::sync::Arc;
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender};
use std::thread::{self, JoinHandle};
use std::time::Duration;

use parking_lot::Mutex;

use crate::Instance;

/// By then the audio thread has moved on from old filters, if it is running at all.
const GARBAGE_DELAY: Duration = Duration::from_secs(1);

type Job = Box<dyn FnOnce(&Arc<Instance>) + Send>;

#[derive(Default)]
enum Thread {
    #[default]
    NotStarted,
    Running(Sender<Job>, JoinHandle<()>),
    Ended,
}

#[derive(Default)]
pub struct Worker(Mutex<Thread>);

impl Worker {
    /// Runs `job` after those before it. The result arrives unless the job panics.
    pub fn run<T: Send + 'static>(
        &self,
        instance: &Arc<Instance>,
        job: impl FnOnce(&Arc<Instance>) -> T + Send + 'static,
    ) -> Receiver<T> {
        let (answer, result) = mpsc::channel();
        let mut thread = self.0.lock();
        if let Thread::NotStarted = *thread {
            let ((sender, jobs), instance) = (mpsc::channel(), instance.clone());
            let handle = thread::Builder::new()
                .name("earprint-worker".into())
                .spawn(move || work(&instance, &jobs));
            *thread = handle.map_or(Thread::NotStarted, |handle| Thread::Running(sender, handle));
        }
        if let Thread::Running(sender, _) = &*thread {
            sender.send(Box::new(move |instance| drop(answer.send(job(instance))))).ok();
        }
        result
    }

    /// Has the sound brought up to date with the state.
    pub fn refresh(&self, instance: &Arc<Instance>) {
        self.run(instance, |_| ());
    }

    pub fn is_this_thread(&self) -> bool {
        matches!(&*self.0.lock(), Thread::Running(_, handle) if handle.thread().id() == thread::current().id())
    }

    /// Jobs that are waiting, such as an answer to write, are finished first.
    pub fn shut_down(&self) {
        let thread = std::mem::replace(&mut *self.0.lock(), Thread::Ended);
        if let Thread::Running(sender, handle) = thread {
            drop(sender);
            handle.join().ok();
        }
    }
}

fn work(instance: &Arc<Instance>, jobs: &Receiver<Job>) {
    loop {
        let patience =
            if instance.supply.collect_garbage() { GARBAGE_DELAY } else { Duration::MAX };
        match jobs.recv_timeout(patience) {
            Ok(job) => std::iter::once(job)
                .chain(jobs.try_iter())
                .for_each(|job| instance.guard(|| job(instance)).unwrap_or(())),
            Err(RecvTimeoutError::Timeout) => continue,
            Err(RecvTimeoutError::Disconnected) => return,
        }
        if !instance.supply.is_current(instance) {
            instance.guard(|| instance.supply.prepare(instance, None));
        }
        instance.live.repaint.request_repaint();
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_panicking_job_is_reported_and_the_next_one_runs() {
        let instance = Instance::new(false);
        assert!(instance.worker.run(&instance, |_| -> u8 { panic!("on purpose") }).recv().is_err());
        assert_eq!(instance.worker.run(&instance, |_| 7).recv(), Ok(7));
        assert!(instance.live.has_panicked.load(std::sync::atomic::Ordering::Relaxed));
        instance.shut_down();
        assert_eq!(Arc::strong_count(&instance), 1);
    }
}
