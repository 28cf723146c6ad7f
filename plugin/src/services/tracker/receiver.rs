use std::io::ErrorKind;
use std::net::{Ipv4Addr, UdpSocket};
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};
use std::sync::{Arc, Weak};
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};

use earprint_core::{Error, Result};
use parking_lot::Mutex;

use super::{Preset, message};

static OPEN: Mutex<Vec<Weak<Receiver>>> = Mutex::new(Vec::new());

/// One Ethernet frame. It also bounds how deeply bundles can nest.
const MAX_DATAGRAM_BYTES: usize = 1500;
/// How soon the thread notices that it is no longer wanted.
const PATIENCE: Duration = Duration::from_millis(50);

/// Three angles fit one atomic word in this many bits each, in steps of 0.0002°.
const BITS: usize = 21;
const STEPS_PER_DEGREE: f32 = 5000.0;

/// What has come in each dialect.
#[derive(Default)]
pub struct Poses([Track; Preset::ALL.len()]);

#[derive(Default)]
struct Track {
    /// The latest angles and those that count as straight ahead; 0 for none.
    latest: AtomicU64,
    centre: AtomicU64,
    /// The audio thread leaves this alone.
    received_at: Mutex<Option<Instant>>,
}

impl Poses {
    fn write(&self, preset: Preset, angles: [f32; 3]) {
        let track = &self.0[preset as usize];
        let steps = angles
            .map(|angle| ((angle * STEPS_PER_DEGREE).round() as i64 + (1 << (BITS - 1))) as u64);
        *track.received_at.lock() = Some(Instant::now());
        track.latest.store(steps[0] | steps[1] << BITS | steps[2] << (2 * BITS), Relaxed);
    }

    /// The latest angles, and those that count as straight ahead.
    pub fn read(&self, preset: Preset) -> [Option<[f32; 3]>; 2] {
        let track = &self.0[preset as usize];
        [&track.latest, &track.centre].map(|word| {
            let word = word.load(Relaxed);
            let angle = |axis: usize| {
                ((word >> (axis * BITS) & ((1 << BITS) - 1)) as i64 - (1 << (BITS - 1))) as f32
                    / STEPS_PER_DEGREE
            };
            (word != 0).then(|| [0, 1, 2].map(angle))
        })
    }

    /// The time since the last pose, if there has been one.
    pub fn silence(&self, preset: Preset) -> Duration {
        self.0[preset as usize].received_at.lock().map_or(Duration::ZERO, |at| at.elapsed())
    }

    pub fn forget(&self, preset: Preset) {
        self.0[preset as usize].latest.store(0, Relaxed);
    }

    pub fn recentre(&self, preset: Preset) {
        let Track { latest, centre, .. } = &self.0[preset as usize];
        centre.store(latest.load(Relaxed), Relaxed);
    }
}

/// A socket and its thread, for as long as any instance holds it.
pub struct Receiver {
    pub(super) poses: Arc<Poses>,
    port: u16,
    uses_network: bool,
    is_closing: Arc<AtomicBool>,
    thread: Option<JoinHandle<()>>,
}

impl Receiver {
    pub fn serves(&self, port: u16, uses_network: bool) -> bool {
        (self.port, self.uses_network) == (port, uses_network)
    }

    pub fn shared(port: u16, uses_network: bool) -> Result<Arc<Self>> {
        let mut open = OPEN.lock();
        open.retain(|receiver| receiver.strong_count() > 0);
        let receiver = match open.iter().filter_map(Weak::upgrade).find(|receiver| receiver.port == port) {
            Some(receiver) if receiver.uses_network == uses_network => return Ok(receiver),
            Some(_) => Err(Error::new(format!("Another Earprint has port {port} open with the other network setting. Give both the same one."))),
            None => Self::open(port, uses_network).map(Arc::new).map_err(|error| match error.kind() {
                ErrorKind::AddrInUse => Error::new(format!("Port {port} is busy: another program, or an Earprint of another format or process, is listening there. Close it, or send to another port.")),
                _ => Error::new(format!("Port {port} could not be opened: {error}")),
            }),
        }?;
        open.push(Arc::downgrade(&receiver));
        Ok(receiver)
    }

    fn open(port: u16, uses_network: bool) -> std::io::Result<Self> {
        let socket = UdpSocket::bind((
            if uses_network { Ipv4Addr::UNSPECIFIED } else { Ipv4Addr::LOCALHOST },
            port,
        ))?;
        socket.set_read_timeout(Some(PATIENCE))?;
        let shared = (Arc::<Poses>::default(), Arc::<AtomicBool>::default());
        let (poses, is_closing) = shared.clone();
        let listen = move || {
            let mut datagram = [0; MAX_DATAGRAM_BYTES + 1];
            while !is_closing.load(Relaxed) {
                if let Ok(length @ ..=MAX_DATAGRAM_BYTES) = socket.recv(&mut datagram) {
                    message::read(&datagram[..length], &mut |preset, angles| {
                        poses.write(preset, angles)
                    });
                }
            }
        };
        let thread = Some(thread::Builder::new().name("earprint-osc".into()).spawn(listen)?);
        Ok(Self { poses: shared.0, port, uses_network, is_closing: shared.1, thread })
    }
}

impl Drop for Receiver {
    fn drop(&mut self) {
        self.is_closing.store(true, Relaxed);
        self.thread.take().map(JoinHandle::join);
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::services::tracker::Follower;

    #[test]
    fn a_busy_port_is_explained_and_a_free_one_is_shared() {
        let other_program = UdpSocket::bind((Ipv4Addr::LOCALHOST, 0)).unwrap();
        let port = other_program.local_addr().unwrap().port();
        assert!(Receiver::shared(port, false).err().unwrap().to_string().contains("is busy"));
        drop(other_program);
        assert!(Arc::ptr_eq(
            &Receiver::shared(port, false).unwrap(),
            &Receiver::shared(port, false).unwrap()
        ));
    }

    #[test]
    fn a_pose_is_flipped_and_taken_from_the_centre() {
        let follower =
            Follower { poses: Arc::default(), preset: Preset::Adm, flips: [true, false, false] };
        assert_eq!(follower.pose(), None);
        follower.poses.write(Preset::Adm, [170.0, 0.0, 0.0]);
        follower.poses.recentre(Preset::Adm);
        follower.poses.write(Preset::Adm, [-160.0, 10.0, 0.0]);
        let [yaw, pitch, _] = follower.pose().unwrap().angles();
        assert!((yaw + 30.0).abs() < 0.01 && (pitch - 10.0).abs() < 0.01, "{yaw} {pitch}");
    }
}
