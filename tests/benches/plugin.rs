//! The whole plugin in a CLAP host, in its thread's CPU time.

#[path = "../tests/common/mod.rs"]
mod common;

use std::time::{Duration, Instant};

use cpu_time::ThreadTime;
use earprint_core::dsp::{seeded, white_noise};
use earprint_core::heads::{Head, HeadRecipe};
use earprint_core::render::{Bed, Kernel};
use earprint_core::swm::{Method, Profile};
use earprint_plugin::CountingAllocator;
use earprint_tests::{Audio, Change, Plugin, PluginEntry};

const RATE: f64 = 48_000.0;
const ROUNDS: usize = 5;
const SECONDS_PER_ROUND: f64 = 4.0;

/// A debug build of the plugin installs it itself.
#[cfg(not(debug_assertions))]
#[global_allocator]
static ALLOCATOR: CountingAllocator = CountingAllocator;

#[derive(Clone, Copy)]
struct Case {
    name: &'static str,
    plugin: &'static str,
    inputs: usize,
    rate: f64,
    block: usize,
    /// Each lane's point has a sample of its own, where otherwise all lie at the block's start.
    is_staggered: bool,
    is_tracked: bool,
    room: Option<Measured>,
    settings: &'static [(&'static str, &'static str)],
}

/// A measured room with a loudspeaker for each channel of 7.1.4 but the LFE.
#[derive(Clone, Copy)]
struct Measured {
    seconds: f32,
    yaws: &'static [f32],
}

const MOVING: Case = Case {
    name: "32 moving",
    plugin: "Earprint Multi",
    inputs: 32,
    rate: RATE,
    block: 128,
    is_staggered: false,
    is_tracked: false,
    room: None,
    settings: &[],
};
const FULL: Case = Case {
    name: "32 moving, room, tracking",
    is_tracked: true,
    settings: &[("Room", "0.5")],
    ..MOVING
};
const SINGLE: Case = Case { name: "mono, moving", plugin: "Earprint", inputs: 1, ..MOVING };

const STUDIO: Measured = Measured { seconds: 0.5, yaws: &[0.0] };
const MEASURED: Case = Case {
    name: "7.1.4, measured room of 0.5 s, tracking",
    inputs: 12,
    room: Some(STUDIO),
    settings: &[("Layout", "7.1.4")],
    ..FULL
};

const CASES: &[Case] = &[
    MOVING,
    Case { name: "32 moving, staggered", is_staggered: true, ..MOVING },
    Case { name: "32 moving, 96 kHz, blocks of 256", rate: 96_000.0, block: 256, ..MOVING },
    Case { name: "32 moving, blocks of 32", block: 32, ..MOVING },
    FULL,
    Case { name: "64 moving, room, tracking", inputs: 64, ..FULL },
    Case {
        name: "64 moving, hall, tracking",
        inputs: 64,
        settings: &[("Room", "0.5"), ("Room size", "20"), ("Decay", "2")],
        ..FULL
    },
    Case {
        name: "seventh order, tracking",
        inputs: 64,
        settings: &[("Large layout", "Ambisonics, 7th order")],
        ..FULL
    },
    Case {
        name: "7.1.4, room, tracking",
        inputs: 12,
        settings: &[("Layout", "7.1.4"), ("Room", "0.3")],
        ..FULL
    },
    MEASURED,
    Case { name: "the same in blocks of 64", block: 64, ..MEASURED },
    Case { name: "the same at 96 kHz, blocks of 256", rate: 96_000.0, block: 256, ..MEASURED },
    Case { name: "the same with 3 s", room: Some(Measured { seconds: 3.0, ..STUDIO }), ..MEASURED },
    Case {
        name: "the same with three orientations",
        room: Some(Measured { yaws: &[0.0, 30.0, -30.0], ..STUDIO }),
        ..MEASURED
    },
    SINGLE,
    Case { name: "stereo, moving", inputs: 2, ..SINGLE },
    Case { name: "stereo, moving, room", inputs: 2, settings: FULL.settings, ..SINGLE },
];

fn main() {
    let entry = common::linked();
    instances(&entry);
    let start = Instant::now();
    let profile = Profile::parse("head_width = 14").unwrap();
    Head::shared(HeadRecipe::synthesised(Method::Personal, &profile), RATE as f32).unwrap();
    println!("A new HRTF is ready {:.0} ms after an edit.", 1e3 * start.elapsed().as_secs_f32());
    editing(&entry);

    let kernels: Vec<_> = Kernel::available().map(Kernel::name).collect();
    println!("\nPer cent of one core.\n\n| | {} |", kernels.join(" | "));
    println!("{}|", "|---".repeat(1 + kernels.len()));
    for case in CASES {
        let loads = kernels.iter().map(|kernel| {
            // SAFETY: no instance is alive, so no other thread is.
            unsafe { std::env::set_var("EARPRINT_KERNEL", kernel) };
            let mut session = Session::new(&entry, case);
            let rounds = (0..ROUNDS).map(|_| session.player.play().iter().sum::<Duration>());
            format!("{:.2}", 100.0 * rounds.min().unwrap().as_secs_f64() / SECONDS_PER_ROUND)
        });
        println!("| {} | {} |", case.name, loads.collect::<Vec<_>>().join(" | "));
    }
}

fn instances(entry: &PluginEntry) {
    let mut alive = Vec::new();
    for (which, name, inputs) in [
        ("The first", "Earprint", 2),
        ("A second", "Earprint", 2),
        ("A further", "Earprint Multi", 16),
        ("A further", "Earprint Multi", 32),
        ("A further", "Earprint Multi", 64),
    ] {
        let start = Instant::now();
        let bytes = CountingAllocator::bytes_in_use();
        let mut plugin = Plugin::new(entry, name, inputs).unwrap();
        let state =
            common::edited(&mut plugin, |state| state["profile"] = "head_width = 15.5".into());
        plugin.load(&state).unwrap();
        alive.push((plugin.activate(RATE).unwrap(), plugin));
        let hosts_buffers = 2 * inputs * Audio::MAX_BLOCK * size_of::<f32>();
        let megabytes = (CountingAllocator::bytes_in_use() - bytes - hosts_buffers) as f32 / 1e6;
        println!(
            "{which} {name} of {inputs} channels is ready in {:.0} ms and takes {megabytes:.1} MB.",
            1e3 * start.elapsed().as_secs_f32()
        );
    }
}

/// How even the blocks are while the listener is changed again and again.
fn editing(entry: &PluginEntry) {
    let Session { player, plugin } = &mut Session::new(entry, &FULL);
    let states = [14.0, 15.0, 16.0].map(|width| {
        common::edited(plugin, |state| state["profile"] = format!("head_width = {width}").into())
    });
    let mut times = Vec::new();
    let mut edits = 0;
    std::thread::scope(|scope| {
        let playing = scope.spawn(|| (0..3 * ROUNDS).for_each(|_| times.extend(player.play())));
        while !playing.is_finished() {
            edits += 1;
            plugin.load(&states[edits % states.len()]).unwrap();
        }
    });
    times.sort();
    let [median, slow] = [500, 999].map(|share| times[times.len() * share / 1000].as_secs_f64());
    println!(
        "{}, {edits} edits of the listener: the 99.9th percentile of a block is {:.1} times the median.",
        FULL.name,
        slow / median
    );
}

struct Session {
    // Dropped first, so that the plugin can deactivate itself.
    player: Player,
    plugin: Plugin,
}

struct Player {
    case: Case,
    audio: Audio,
    azimuths: Vec<Change>,
    port: u16,
    blocks_played: usize,
}

impl Session {
    fn new(entry: &PluginEntry, case: &Case) -> Self {
        let mut plugin = Plugin::new(entry, case.plugin, case.inputs).unwrap();
        let port = common::free_port();
        let state = common::edited(&mut plugin, |state| {
            state["tracking"]["is_on"] = case.is_tracked.into();
            // The benchmark runs faster than real time, which would keep the tracker out.
            state["prints_monitoring"] = true.into();
            state["tracking"]["port"] = port.into();
            if let Some(Measured { seconds, yaws }) = case.room {
                let speakers = Bed::SURROUND_7_1_4.speakers().filter_map(|it| it.direction());
                let room = common::simulated_room(&Vec::from_iter(speakers), yaws, seconds);
                state["measured_room"] = common::room_in_use(&room, false);
            }
        });
        plugin.load(&state).unwrap();
        let mut audio = plugin.activate(case.rate).unwrap();
        let settings = case.settings.iter().map(|(name, value)| (0, plugin.change(name, value)));
        audio.process(case.block, settings);
        for (input, seed) in audio.inputs.iter_mut().zip(0..) {
            *input = white_noise(case.block, &mut seeded(seed));
        }
        let numbered = (1..=case.inputs).map(|number| format!("Azimuth {number}"));
        let names = numbered.chain(["Azimuth".to_owned()]);
        let azimuths = names.filter_map(|name| plugin.parameters.get(&name).copied()).collect();
        Self { player: Player { case: *case, audio, azimuths, port, blocks_played: 0 }, plugin }
    }
}

impl Player {
    /// The time of each block of a round. Every source circles at 180°/s, and a tracker sends about
    /// a hundred times a second.
    fn play(&mut self) -> Vec<Duration> {
        let Case { rate, block, is_staggered, is_tracked, .. } = self.case;
        let lanes = self.azimuths.len();
        let mut times = Vec::new();
        for _ in 0..(SECONDS_PER_ROUND * rate) as usize / block {
            let seconds = (self.blocks_played * block) as f64 / rate;
            if is_tracked && self.blocks_played.is_multiple_of(4) {
                let angles = [40.0 * seconds.sin() as f32, 10.0 * seconds.cos() as f32, 0.0];
                common::send_osc(self.port, "/ypr", &angles);
            }
            let changes = self.azimuths.iter().enumerate().map(|(lane, &Change(id, _))| {
                let frame = if is_staggered { lane * block / lanes } else { 0 };
                (frame, Change(id, (seconds / 2.0 + lane as f64 / lanes as f64).fract()))
            });
            let start = ThreadTime::now();
            self.audio.process(block, changes);
            times.push(start.elapsed());
            self.blocks_played += 1;
        }
        times
    }
}
