"""Real rooms through the command and the plugin, against plain convolution and against what was measured."""

import json
import os
import subprocess
import warnings
from pathlib import Path

import h5py
import numpy as np
import pedalboard
import sofar
import soundfile
from pytest import approx, mark
from scipy import signal

from binaural_cues import Cues
from conftest import COMMAND, RATE, VST3, click, difference_db, preset, render, run

DATA = Path(os.environ["EARPRINT_DATA"])
BBC = DATA / "rooms" / "bbc"
STAIRWAY = DATA / "rooms" / "air"
# The BBC's names for the channels of 7.1.4, in WAV's order.
BED = [
    "M+030",
    "M-030",
    "M+000",
    None,
    "M+135",
    "M-135",
    "M+090",
    "M-090",
    "U+045",
    "U-045",
    "U+135",
    "U-135",
]


def bbc(name):
    return soundfile.read(BBC / "wav" / f"BBCRD_LR_{name}.wav")[0].T


def stairway(azimuth):
    return soundfile.read(STAIRWAY / f"stairway_2m_az{azimuth:+04d}.wav")[0].T


def noise(channels, seconds=0.2, rate=RATE):
    return 0.05 * np.random.default_rng(1).standard_normal((channels, int(seconds * rate))).astype("float32")


def convolved(channels, responses):
    return sum(signal.fftconvolve(one[None].astype(float), ears) for one, ears in zip(channels, responses))


def write_room(path, responses, azimuths, yaws=(0,), **storage):
    """As MultiSpeakerBRIR, by h5py. `responses` are by turn, loudspeaker, ear and tap."""
    with h5py.File(path, "w") as file:
        file.attrs.update(SOFAConventions="MultiSpeakerBRIR", DataType="FIRE")
        file.create_dataset("Data.IR", data=np.swapaxes(responses, 1, 2), **storage)
        file["Data.SamplingRate"] = [float(RATE)]
        file["SourcePosition"] = [[0.0, 0, 0]]
        file["EmitterPosition"] = [[[azimuth], [0], [2.0]] for azimuth in azimuths]
        file["ListenerView"] = [[yaw, 0, 1.0] for yaw in yaws]
        for name in "EmitterPosition", "ListenerView":
            file[name].attrs.update(Type="spherical", Units="degree, degree, metre")


def first_json(data):
    text = data.decode(errors="replace")
    return json.JSONDecoder().raw_decode(text[text.index('{"') :])[0]


def plugin_with_room(path, name):
    """Without the editor, only a study's preset packs a room as a project stores it."""
    Path("plan.toml").write_text(f"room = '{path}'\nconditions = ['KEMAR']")
    run(COMMAND, "experiment", "preset", "plan.toml", "-o", "study.vstpreset")
    study = json.loads(first_json(Path("study.vstpreset").read_bytes())["fields"]["study"])
    (attachment,) = study["plan"]["files"].values()

    plugin = pedalboard.load_plugin(VST3, plugin_name=name)
    project = first_json(plugin.preset_data)
    own = json.loads(project["fields"]["earprint"])
    treatment = {"head": "measured", "decay_share": 1.0}
    own["state"]["measured_room"] = attachment | {
        "treatment": treatment,
        "is_on": True,
        "is_monitoring": False,
    }
    project["fields"]["earprint"] = json.dumps(own)
    class_id = slice(8, 40)
    changed = bytearray(preset(json.dumps(project).encode()))
    changed[class_id] = plugin.preset_data[class_id]
    plugin.preset_data = bytes(changed)
    return plugin


def at_the_level_of(reference, heard):
    return heard * np.linalg.norm(reference) / np.linalg.norm(heard)


@mark.parametrize(
    "name, layout",
    [
        ("7.0.4_MultiSpeakerBRIR.sofa", "7.1.4"),
        ("7.0.4_SingleRoomMIMOSRIR.sofa", "7.1.4"),
        ("7.0.4_SingleRoomSRIR.sofa", "7.1.4"),
        ("hesuvi_14ch.wav", "7.1"),
        ("impulcifer_order_16ch.wav", "7.1"),
        ("wav", "7.1.4"),
    ],
)
def test_each_packing_of_the_bbc_s_room_is_plain_convolution_with_the_published_files(name, layout):
    names = BED[: 12 if layout == "7.1.4" else 8]
    bed = noise(len(names))
    bed[3] = 0
    wanted = convolved(np.delete(bed, 3, 0), [bbc(name) for name in names if name])
    heard = render(bed, "--layout", layout, "--brir", BBC / name)
    print(f"{name}: {difference_db(heard, wanted):.0f} dB")
    assert heard.shape[1] >= wanted.shape[1] and difference_db(heard, wanted) < -80


@mark.parametrize(
    "name, count, options", [("Earprint", 2, ["--azimuth", 0]), ("Earprint Multi", 12, ["--layout", "7.1.4"])]
)
def test_the_plugins_play_the_bbc_s_room_as_the_command_and_plain_convolution_do(name, count, options):
    path = BBC / "7.0.4_MultiSpeakerBRIR.sofa"
    plugin = plugin_with_room(path, name)
    if count > 2:
        plugin.layout = "7.1.4"
    bed = np.pad(noise(count), [(0, 0), (0, 16_383)])
    sounding = [channel for channel in range(count) if BED[channel]]
    bed[3:4] = 0
    wanted = convolved(bed[sounding], [bbc(BED[channel]) for channel in sounding])[:, : bed.shape[1]]
    heard = plugin(bed, RATE, buffer_size=100)[:2]
    from_file = difference_db(at_the_level_of(wanted, heard), wanted)

    next(lane for lane in plugin.parameters.values() if lane.name == "Yaw").raw_value = 0.625
    turned = render(bed, *options, "--brir", path, "--match-loudness", "--yaw", 45)
    from_command = difference_db(plugin(bed, RATE)[:2], turned)
    print(f"{name}: {from_file:.0f} dB from convolution, and turned {from_command:.0f} dB from the command")
    assert from_file < -80 and from_command < -80


@mark.parametrize("count, limit_db", [(5, -80), (12, -68)])
def test_the_plugin_s_copy_of_the_stairway_fits_the_project(count, limit_db):
    azimuths = [30, -30, 0, 90, -90, 15, -15, 45, -45, 60, -60, 75][:count]
    write_room("room.sofa", [[stairway(azimuth) for azimuth in azimuths]], azimuths)
    plugin = plugin_with_room("room.sofa", "Earprint")
    mix = np.pad(noise(2), [(0, 0), (0, RATE - 1)])
    wanted = convolved(mix, [stairway(30), stairway(-30)])
    error_db = difference_db(at_the_level_of(wanted, plugin(mix, RATE)), wanted)
    print(f"{count} loudspeakers: {len(plugin.preset_data) / 1e6:.2f} MB, {error_db:.1f} dB")
    assert len(plugin.preset_data) < 1.2e6 and error_db < limit_db


@mark.parametrize("order", [[0, 1, 2, 3], [0, 2, 1, 3], [0, 1, 3, 2]])
@mark.parametrize("pair", [lambda: [bbc("M+030"), bbc("M-030")], lambda: [stairway(30), stairway(-30)]])
def test_true_stereo_plays_in_any_order(pair, order):
    soundfile.write("room.wav", np.concatenate(pair())[order].T, RATE, subtype="FLOAT")
    assert difference_db(render(noise(2), "--brir", "room.wav"), convolved(noise(2), pair())) < -80


def test_impulcifer_s_first_hrir_wav_is_told_from_hesuvi_s_which_has_as_many_channels():
    responses = [bbc(name) for name in BED[:8] if name]
    soundfile.write("hrir.wav", np.concatenate(responses).T, RATE, subtype="PCM_32")
    heard = render(noise(7), "--speakers", "L,R,C,Lb,Rb,Lss,Rss", "--brir", "hrir.wav")
    assert difference_db(heard, convolved(noise(7), responses)) < -80


def test_a_room_at_another_rate_keeps_its_level_and_tone():
    options = "--azimuth", 30, "--brir", BBC / "hesuvi_14ch.wav"
    wanted = abs(np.fft.rfft(bbc("M+030"), RATE))[:, 100:16_000]
    for rate in 44_100, 96_000:
        heard = abs(np.fft.rfft(render(click(), *options, rate=rate), rate))[:, 100:16_000]
        assert difference_db(heard, wanted) < -45


def test_turns_on_the_stairway_come_near_to_what_was_measured_there():
    given = [0, 30, -30, 90, -90]
    write_room("room.sofa", [[stairway(azimuth) for azimuth in given]], given)
    errors = []
    # The loudspeaker was moved, so the truth for a turn to the left is one farther to the right.
    for azimuth in given:
        for yaw in [-60, -45, -30, -15, 15, 30, 45, 60]:
            if abs(azimuth - yaw) <= 90:
                heard = render(click(), "--brir", "room.sofa", "--azimuth", azimuth, "--yaw", yaw)
                errors.append(Cues(heard, RATE).errors(Cues(stairway(azimuth - yaw), RATE)))
    level_db, ild_db, itd_us, iacc = np.mean(errors, axis=0)
    print(
        f"{len(errors)} turns: level {level_db:.2f} dB, ILD {ild_db:.2f} dB, {itd_us:.0f} us, IACC {iacc:.3f}"
    )
    assert level_db < 1.3 and ild_db < 1.7 and itd_us < 35 and iacc < 0.07


@mark.parametrize("chunks", [None, (1, 2, 2, 4800), (5, 1, 1, 1000)])
def test_a_turn_that_was_measured_plays_as_it_was(chunks):
    yaws = range(-60, 61, 15)
    turns = np.array([[stairway(azimuth - yaw)[:, :4800] for azimuth in (30, -30)] for yaw in yaws])
    write_room("room.sofa", turns, [30, -30], yaws, chunks=chunks, compression=chunks and "gzip")
    for yaw in 0, 30, -60:
        heard = render(noise(2), "--brir", "room.sofa", "--yaw", yaw)
        assert difference_db(heard, convolved(noise(2), turns[yaws.index(yaw)])) < -80


def test_a_file_of_gigabytes_is_read_only_where_it_is_played():
    write_room("room.sofa", np.zeros((360, 2, 2, 1)), [30, -30], range(360))
    pair = np.stack([bbc("M+030"), bbc("M-030")], axis=1)
    with h5py.File("room.sofa", "a") as file:
        del file["Data.IR"]
        taps = file.create_dataset("Data.IR", (360, 2, 2, 200_000), "f8", chunks=(1, 2, 2, 20_000))
        taps[0, :, :, : pair.shape[2]] = pair
    heard = render(noise(2), "--brir", "room.sofa")
    assert difference_db(heard, convolved(noise(2), pair.swapaxes(0, 1))) < -80


@mark.parametrize("convention", ["SingleRoomSRIR", "SingleRoomMIMOSRIR", "GeneralFIR", "GeneralFIR-E"])
def test_sofar_s_files_play_with_their_delays(convention):
    pair, delays = np.array([bbc("M+030"), bbc("M-030")]), np.array([[3, 3], [40, 41]])
    seat = np.array([[3.0, 2.0, 1.2]])
    places = 2 * np.array([[np.sqrt(0.75), 0.5, 0], [np.sqrt(0.75), -0.5, 0]])
    room = sofar.Sofa(convention, mandatory=True)
    room.Data_SamplingRate = RATE
    room.ReceiverPosition = [[0, 0.09, 0], [0, -0.09, 0]]
    for name in "Receiver", "Source", "Emitter":
        setattr(room, f"{name}Position_Type", "cartesian")
        setattr(room, f"{name}Position_Units", "metre")
    if room.GLOBAL_DataType == "FIR":
        room.Data_IR, room.Data_Delay = pair, delays
        room.ListenerPosition, room.SourcePosition = seat.repeat(2, 0), seat + places
    else:
        room.Data_IR, room.Data_Delay = pair.transpose(1, 2, 0)[None], delays.T[None]
        room.ListenerPosition, room.SourcePosition, room.EmitterPosition = seat, seat, places
    if convention.startswith("SingleRoom"):
        room.GLOBAL_RoomType = "reverberant"
        room.add_attribute("GLOBAL_RoomDescription", "A listening room")
    sofar.write_sofa("room.sofa", room)

    late = [[np.pad(ear, (d, 41 - d)) for ear, d in zip(*speaker)] for speaker in zip(pair, delays)]
    assert difference_db(render(noise(2), "--brir", "room.sofa"), convolved(noise(2), np.array(late))) < -80


def test_a_room_that_calls_itself_free_field_plays_and_a_head_is_sent_to_its_place():
    path = DATA / "sofa" / "refuse" / "room_response.sofa"
    heard = render(click(), "--brir", path, rate=44_100)
    assert difference_db(heard, h5py.File(path)["Data.IR"][0]) < -80

    head = DATA / "sofa" / "open" / "listen_1059.sofa"
    command = [COMMAND, "render", "in.wav", "-o", "out.wav", "--brir", head]
    assert "--sofa" in subprocess.run(command, capture_output=True, text=True, check=False).stderr


def test_exports_open_in_other_readers():
    run(COMMAND, "synthesize", "--brir", BBC / "hesuvi_14ch.wav", "-o", "room.sofa")
    with warnings.catch_warnings():
        warnings.simplefilter("error", UserWarning)
        room = sofar.read_sofa("room.sofa", verbose=False)
    for ears, (azimuth, elevation, _) in zip(room.Data_IR, room.SourcePosition, strict=True):
        assert elevation == 0 and np.array_equal(ears, bbc(f"M{round((azimuth + 180) % 360 - 180):+04d}"))

    run(
        COMMAND,
        "synthesize",
        "--brir",
        BBC / "7.0.4_SingleRoomSRIR.sofa",
        "--format",
        "hesuvi",
        "-o",
        "room.wav",
    )
    ours, theirs = (soundfile.read(path)[0].T for path in ("room.wav", BBC / "hesuvi_14ch.wav"))
    assert difference_db(at_the_level_of(theirs, ours), theirs) < -80


def test_the_decay_is_shortened_by_its_share():
    def seconds(*options):
        heard = render(click(), "--brir", STAIRWAY, *options)
        band = signal.sosfilt(signal.butter(3, [354, 1414], "band", fs=RATE, output="sos"), heard)
        left_db = 10 * np.log10(np.cumsum((band**2).sum(0)[::-1])[::-1] / (band**2).sum() + 1e-30)
        return 3 * (np.argmax(left_db < -28) - np.argmax(left_db < -8)) / RATE

    print(f"the stairway decays in {seconds():.2f} s, and at half in {seconds('--brir-decay', 0.5):.2f} s")
    assert seconds("--brir-decay", 0.5) / seconds() == approx(0.5, abs=0.06)


def test_the_chosen_head_s_pinna_takes_the_place_of_the_measured_one():
    def detail_db(ears):
        """Of the direct sound from 4 to 14 kHz, less the trend, which is the loudspeaker's."""
        start = max(0, np.argmax(abs(ears).max(0) > 0.1 * abs(ears).max()) - 24)
        level = 20 * np.log10(abs(np.fft.rfft(ears[:, start : start + 120], 256))[:, 21:75])
        return signal.detrend(level)

    head = DATA / "sofa" / "open" / "listen_1059.sofa"
    distances = []
    for azimuth in 0, 30, -30, 135, -135:
        options = "--azimuth", azimuth, "--sofa", head
        wanted = detail_db(render(click(), *options))
        room = *options, "--brir", BBC / "hesuvi_14ch.wav", "--brir-head"
        distances.append(
            [np.std(detail_db(render(click(), *room, it)) - wanted) for it in ("measured", "chosen")]
        )
    measured, chosen = np.mean(distances, axis=0)
    print(f"from the chosen head's detail: {measured:.2f} dB, and with it {chosen:.2f} dB")
    assert chosen < 0.5 * measured
