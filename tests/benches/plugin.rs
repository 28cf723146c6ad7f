//! The whole plugin in a CLAP host, at 48 kHz and blocks of 128, in its thread's CPU time.

#[path = "../tests/common/mod.rs"]
mod common;

use std::sync::atomic::Ordering::Relaxed;
use std::time::{Duration, Instant};

use cpu_time::ThreadTime;
use earprint_core::dsp::{seeded, white_noise};
use earprint_core::render::FilterBank;
use earprint_core::swm::{Method, Profile};
use earprint_tests::{Audio, Change, Counting, Plugin, PluginEntry};

const RATE: f64 = 48_000.0;
const BLOCK: usize = 128;
const BLOCKS: usize = 20_000;

#[global_allocator]
static ALLOCATOR: Counting = Counting::new();

fn main() {
    let entry = common::linked();
    instances(&entry);
    let start = Instant::now();
    FilterBank::new(
        &Method::Personal.synthesize(&Profile::parse("head_width = 14").unwrap()),
        RATE as f32,
    );
    println!("A new HRTF is ready {:.0} ms after an edit.", 1e3 * start.elapsed().as_secs_f32());

    let (mut plugin, port) =
        (Plugin::new(&entry, "Earprint Multi", 32).unwrap(), common::free_port());
    let mut audio = plugin.activate(RATE).unwrap();
    let room = plugin.change("Room", 0.5);
    audio.process(BLOCK, [(0, room)]);
    let states = [14.0, 15.0, 16.0].map(|width| {
        common::edited(&mut plugin, |state| {
            state["profile"] = format!("head_width = {width}").into();
            (state["tracking"]["is_on"], state["tracking"]["port"]) = (true.into(), port.into());
        })
    });
    plugin.load(&states[0]).unwrap();
    let azimuths: Vec<_> =
        (1..=32).map(|number| plugin.parameters[&format!("Azimuth {number}")]).collect();
    for is_editing in [false, true] {
        let (mut times, mut edits) = (Vec::new(), 0);
        std::thread::scope(|scope| {
            let player = scope.spawn(|| times = play(&mut audio, &azimuths, port));
            while is_editing && !player.is_finished() {
                edits += 1;
                plugin.load(&states[edits % states.len()]).unwrap();
            }
        });
        times.sort();
        let [median, slow] =
            [500, 999].map(|thousandths| times[BLOCKS * thousandths / 1000].as_secs_f64());
        let load_pct =
            100.0 * times.iter().sum::<Duration>().as_secs_f64() * RATE / (BLOCKS * BLOCK) as f64;
        println!(
            "32 moving sources, room and head tracking, {edits} edits of the listener: {load_pct:.1}% of one core; the 99.9th percentile of a block is {:.1} times the median.",
            slow / median
        );
    }
}

fn instances(entry: &PluginEntry) {
    let mut alive = Vec::new();
    for (which, name, inputs) in [
        ("The first", "Earprint", 2),
        ("A second", "Earprint", 2),
        ("A further", "Earprint Multi", 16),
        ("A further", "Earprint Multi", 32),
    ] {
        let (start, bytes) = (Instant::now(), ALLOCATOR.bytes_in_use.load(Relaxed));
        let mut plugin = Plugin::new(entry, name, inputs).unwrap();
        let state =
            common::edited(&mut plugin, |state| state["profile"] = "head_width = 15.5".into());
        plugin.load(&state).unwrap();
        alive.push((plugin.activate(RATE).unwrap(), plugin));
        let hosts_buffers = 2 * inputs * Audio::MAX_BLOCK * size_of::<f32>();
        let megabytes = (ALLOCATOR.bytes_in_use.load(Relaxed) - bytes - hosts_buffers) as f32 / 1e6;
        println!(
            "{which} {name} of {inputs} channels is ready in {:.0} ms and takes {megabytes:.1} MB.",
            1e3 * start.elapsed().as_secs_f32()
        );
    }
}

/// Every source circles at 180°/s, and the head is tracked about a hundred times a second.
fn play(audio: &mut Audio, azimuths: &[Change], port: u16) -> Vec<Duration> {
    audio
        .inputs
        .iter_mut()
        .zip(0..)
        .for_each(|(input, seed)| *input = white_noise(BLOCK, &mut seeded(seed)));
    let times = (0..BLOCKS).map(|block| {
        let seconds = (block * BLOCK) as f64 / RATE;
        if block % 4 == 0 {
            common::send_osc(
                port,
                "/ypr",
                &[40.0 * seconds.sin() as f32, 10.0 * seconds.cos() as f32, 0.0],
            );
        }
        let start = ThreadTime::now();
        audio.process(
            BLOCK,
            azimuths.iter().zip(0..).map(|(&Change(id, _), source)| {
                (0, Change(id, (seconds / 2.0 + f64::from(source) / 32.0).fract()))
            }),
        );
        start.elapsed()
    });
    times.collect()
}
