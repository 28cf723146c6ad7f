"""The manual's recipes for exported heads, in the programs that they are written for."""

import os
import re
import shlex
import subprocess
from contextlib import ExitStack
from pathlib import Path

import numpy as np
import soundfile

from conftest import COMMAND, RATE, click, onset_itd_us, render, run
from desktop import eventually

DOCS = Path(__file__).parents[2] / "docs"
# The loudspeakers of 7.1 in WAV's order, with the LFE left out.
AZIMUTHS = {0: 30, 1: -30, 2: 0, 4: 135, 5: -135, 6: 90, 7: -90}
STEP = RATE // 4
HEADPHONES = """context.objects = [ { factory = adapter args = {
    factory.name = support.null-audio-sink node.name = headphones priority.session = 1000
    media.class = Audio/Sink audio.position = [ FL FR ] } } ]"""


def write_a_click_on_each_loudspeaker(name):
    bed = np.zeros((STEP * 10, 8), "float32")
    for channel in AZIMUTHS:
        bed[STEP * (channel + 1), channel] = 0.5
    soundfile.write("plain.wav", bed, RATE, subtype="FLOAT")
    run("ffmpeg", "-channel_layout", "7.1", "-i", "plain.wav", "-c:a", "pcm_f32le", name)


def assert_heard_as_earprint_renders_them(name, azimuths):
    heard = soundfile.read(name)[0].T
    first = np.argmax(np.abs(heard).max(0) > 1e-3) - 200
    for channel, azimuth in azimuths.items():
        ears = heard[:, first + STEP * channel :][:, :1024]
        wanted = render(click(1024), "--azimuth", azimuth)[:, :1024]
        assert abs(onset_itd_us(ears, RATE) - onset_itd_us(wanted, RATE)) < 25, azimuth
        # From 0.5 to 14 kHz, apart from the recipe's gain.
        gains = 20 * np.log10(np.abs(np.fft.rfft(ears) / np.fft.rfft(wanted)))[:, 10:300]
        assert gains.std() < 0.5, azimuth


def test_mpv_plays_a_film_s_channels_through_an_export():
    run(COMMAND, "synthesize", "-o", "me.sofa")
    write_a_click_on_each_loudspeaker("film.mkv")
    recipe = re.search(r"^mpv .*", (DOCS / "exporting.md").read_text(), re.MULTILINE)[0]
    run(*shlex.split(recipe), "--no-config", "--ao=pcm", "--ao-pcm-file=heard.wav", "--audio-format=float")
    # The filter has its back loudspeakers at 150°.
    assert_heard_as_earprint_renders_them("heard.wav", {**AZIMUTHS, 4: 150, 5: -150})


def test_pipewire_plays_each_loudspeaker_through_a_hesuvi_export():
    run(COMMAND, "synthesize", "--format", "hesuvi", "-o", "me.wav")
    write_a_click_on_each_loudspeaker("bed.wav")
    folder = Path("config/pipewire/pipewire.conf.d")
    folder.mkdir(parents=True)
    recipe = (DOCS / "earprint-surround.conf").read_text()
    # The part of WirePlumber that picks a default output would also look for sound cards.
    recipe = recipe.replace("node.passive = true", "node.passive = true node.target = headphones")
    (folder / "earprint.conf").write_text(recipe.replace("/path/to", str(Path.cwd())))
    # A server of the test's own, with a stand-in for the sound card.
    (folder / "headphones.conf").write_text(HEADPHONES)
    places = {"XDG_CONFIG_HOME": "config", "XDG_STATE_HOME": "state", "XDG_RUNTIME_DIR": "."}
    environment = {"PATH": os.environ["PATH"]} | {key: os.path.abspath(to) for key, to in places.items()}

    def is_fed(port):
        listing = subprocess.run(["pw-link", "--links"], env=environment, capture_output=True, check=False)
        return port in listing.stdout.decode()

    with ExitStack() as running:

        def start(*command):
            process = running.enter_context(subprocess.Popen(command, env=environment))
            running.callback(process.terminate)

        start("pipewire")
        eventually(Path("pipewire-0").exists)
        start("wireplumber", "-c", "policy.conf")
        monitor = "--target=headphones", "--properties={ stream.capture.sink = true }"
        start("pw-record", *monitor, "--format=f32", "--latency=8192", "heard.wav")
        eventually(lambda: is_fed("headphones:playback_FR") and is_fed("pw-record:input_FR"))
        run("pw-play", "--target=earprint", "--latency=8192", "bed.wav", env=environment, timeout=60)
    assert_heard_as_earprint_renders_them("heard.wav", AZIMUTHS)
