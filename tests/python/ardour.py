"""Ardour 7 with Earprint installed, in the present folder as its home."""

import base64
import os
import shutil
import struct
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import soundfile

from conftest import RATE, VST3, preset, run
from desktop import eventually

PROJECT = Path("project/project.ardour")
FRAMES = 4 * RATE  # Of a region of noise.
PROCESSOR_BUTTON = 0x7C, 0x3A, 0x3A  # Its colour in Ardour's mixer.

CREATE = """
local session = create_session(os.getenv("PWD") .. "/project", "project", 48000)
local order = ARDOUR.PresentationInfo.max_order
local track = session:new_audio_track({channels}, 2, nil, 1, "", order, ARDOUR.TrackMode.Normal, true):front()
track:set_strict_io({is_strict})
local processor = ARDOUR.LuaAPI.new_plugin(session, "{plugin}", ARDOUR.PluginType.VST3, "")
assert(not processor:isnil(), "Ardour did not find Earprint")
track:add_processor_by_index(processor, 0, nil, true)
local plugin = processor:to_insert():plugin(0)
for index = 0, plugin:parameter_count() - 1 do
  if plugin:parameter_label(index) == "Trial" then
    ARDOUR.LuaAPI.set_processor_param(processor, index, {trial})
  end
end
sleep(0.5)
session:save_state("", false, false, false, false, false)
"""

REOPEN = """
local session = load_session(os.getenv("PWD") .. "/project", "project")
"""

SAVE_AND_CLOSE = """
session:save_state("", false, false, false, false, false)
close_session()
"""

NOISE = """
ardour { ["type"] = "dsp", name = "Noise" }
function dsp_ioconfig() return { { audio_in = -1, audio_out = -1 } } end
function dsp_run(_, outputs, frames)
  for channel = 1, #outputs do
    local samples = outputs[channel]:array()
    for frame = 1, frames do samples[frame] = 0.2 * (math.random() - 0.5) end
  end
end
"""

# With no window Ardour imports nothing, so a track's region is a bounce of a generator.
BOUNCE = f"""
local function bounce(track, last, name)
  return track:bounce_range(0, {FRAMES}, ARDOUR.InterThreadInfo(), last, true, name)
end
local function add_noise(track, name)
  local noise = ARDOUR.LuaAPI.new_luaproc(session, "Noise")
  track:add_processor_by_index(noise, 0, nil, true)
  local region = bounce(track, noise, name)
  track:remove_processor(noise, nil, false)
  track:playlist():add_region(region, Temporal.timepos_t(0), 1, false, 0, 0, false)
  local placed = track:playlist():top_region_at(Temporal.timepos_t(0)):to_audioregion()
  placed:set_fade_in_active(false)
  placed:set_fade_out_active(false)
end
"""

# What a first start would ask about: the dummy sound card, and no word to or from the network.
# The keys are Ardour's usual ones, with one more for making a track inactive.
SETTINGS = {
    ".a7": "",
    "instant.xml": "<instant><no-memory-warning/></instant>",
    "ardour.keys": """<BindingSet name="Ardour">
        <Bindings name="Global"><Press>
          <Binding key="Primary-s" action="Common/Save"/> <Binding key="Primary-q" action="Common/Quit"/>
          <Binding key="Secondary-m" action="Common/toggle-editor-and-mixer"/>
          <Binding key="Primary-t" action="Common/select-all-tracks"/>
          <Binding key="space" action="Transport/ToggleRoll"/>
          <Binding key="F12" action="Editor/toggle-track-active"/>
        </Press></Bindings></BindingSet>""",
    "ui_config": """<Ardour><UI>
        <Option name="flat-buttons" value="1"/> <Option name="widget-prelight" value="0"/>
        <Option name="use-tooltips" value="0"/>
        </UI></Ardour>""",
    "config": """<Ardour><Config>
        <Option name="hide-dummy-backend" value="0"/> <Option name="try-autostart-engine" value="1"/>
        <Option name="discover-plugins-on-start" value="0"/> <Option name="use-osc" value="0"/>
        <Option name="pingback-url" value=""/> <Option name="updates-url" value=""/>
        </Config><Extra><AudioMIDISetup><EngineStates>
        <State backend="None (Dummy)" driver="Normal Speed" device="Silence" input-device=""
          output-device="" sample-rate="48000" buffer-size="1024" n-periods="0" input-latency="0"
          output-latency="0" lm-input="" lm-output="" active="1" use-buffered-io="0"
          midi-option="No MIDI I/O" lru="1"/>
        </EngineStates></AudioMIDISetup></Extra></Ardour>""",
}


def home():
    here = str(Path.cwd())
    # With its AVX-512 mixing, Ardour 7.3 corrupts its own heap in an export, even with no plugin.
    return {"HOME": here, "PWD": here, "TMPDIR": here, "ARDOUR_FPU_FLAGS": "0"}


def install():
    shutil.copytree(VST3, ".vst3/Earprint.vst3")
    return scan()


def scan():
    """Returns what Ardour's scanner says of the installed bundle."""
    add_script("noise", NOISE)
    bundle = Path(".vst3/Earprint.vst3").resolve()
    environment = {**os.environ, **home(), "LD_LIBRARY_PATH": "/usr/lib/ardour7"}
    return run("/usr/lib/ardour7/ardour-vst3-scanner", "-v", bundle, env=environment)


def script(text):
    Path("script.lua").write_text('AudioEngine:set_backend("None (Dummy)", "", "")\n' + text)
    run("ardour7-lua", "script.lua", env={**os.environ, **home()}, timeout=120)


def creation(channels=2, is_strict=True, trial=0, plugin="Earprint"):
    """A script that makes a project of one track with Earprint on it, and leaves it open as `session`."""
    return CREATE.format(channels=channels, is_strict=str(is_strict).lower(), trial=trial, plugin=plugin)


def add_script(name, text):
    scripts = Path(".config/ardour7/scripts")
    scripts.mkdir(parents=True, exist_ok=True)
    (scripts / f"{name}.lua").write_text(text)


def audio(name):
    """The project's recording that has this in its name. Ardour keeps a file for each channel."""
    files = sorted(Path("project/interchange/project/audiofiles").glob(f"*{name}*.wav"))
    return np.array([soundfile.read(file)[0] for file in files])


def stored():
    """The state of Earprint's that the project holds. It is the first chunk of a preset."""
    chunk = base64.b64decode(ElementTree.parse(PROJECT).findtext(".//Processor[@type='vst3']//chunk"))
    start, size = struct.unpack_from("<qq", chunk, chunk.rindex(b"Comp") + 4)
    return chunk[start : start + size]


def store(state):
    """Puts a state of Earprint's into the project."""
    tree = ElementTree.parse(PROJECT)
    processor = tree.find(".//Processor[@type='vst3']")
    processor.find(".//chunk").text = base64.b64encode(preset(state)).decode()
    tree.write(PROJECT)


def set_session_range(seconds):
    tree = ElementTree.parse(PROJECT)
    ticks = int(seconds * int(tree.find("TempoMap").get("superclocks-per-second")))
    location = {"id": "9001", "name": "session", "flags": "IsSessionRange", "locked": "0"}
    ElementTree.SubElement(tree.find("Locations"), "Location", location, start="a0", end=f"a{ticks}")
    tree.write(PROJECT)


def azimuth_lane(tree):
    processor = tree.find(".//Processor[@type='vst3']")
    number = processor.find("Controllable[@name='Azimuth']").get("parameter")
    return processor.find(f".//AutomationList[@automation-id='parameter-{number}']")


def automate_azimuth(mode, points=""):
    """`points` has a line for each: a position in 1920ths of a beat after a b, and a value."""
    tree = ElementTree.parse(PROJECT)
    lane = azimuth_lane(tree)
    # A lane in beats needs Ardour's tempo map, which only Ardour's own threads have.
    lane.attrib.update({"state": mode, "time-domain": "BeatTime"})
    if points:
        ElementTree.SubElement(lane, "events").text = points
    tree.write(PROJECT)


def recorded_azimuths():
    points = azimuth_lane(ElementTree.parse(PROJECT)).findtext("events", "")
    return [float(line.split()[1]) for line in points.strip().splitlines()]


class Ardour:
    """Its real window, with the project open at the mixer."""

    def __init__(self, desktop):
        settings = Path(".config/ardour7")
        settings.mkdir(parents=True, exist_ok=True)
        for name, text in SETTINGS.items():
            (settings / name).write_text(text)
        desktop.environment.update(home())
        self.desktop = desktop
        self.process = desktop.start("ardour", "--no-announcements", "--no-splash", PROJECT.resolve())
        self.main = self.until(lambda: desktop.window("project - Ardour"))
        self.plugin_button = self.until(self.find_plugin)

    def until(self, probe):
        def checked():
            assert self.process.poll() is None, f"Ardour ended with {self.process.returncode}"
            return probe()

        return eventually(checked)

    def find_plugin(self):
        self.press_in_main("alt+m")
        return max(self.desktop.patches(PROCESSOR_BUTTON, 400, 10), default=None)

    def press_in_main(self, key):
        self.desktop.focus(self.main)
        self.desktop.do("key", key, "sleep", 0.5)

    def ask_for_editor(self):
        self.desktop.focus(self.main)
        self.desktop.do(
            "mousemove", *self.plugin_button, "sleep", 0.3, "click", "--repeat", 2, "--delay", 50, 1
        )

    def painted_editor(self):
        """Waits for the editor's window and its first picture, and returns the window."""
        window = self.until(lambda: self.desktop.window("Earprint"))
        self.until(self.desktop.sources)
        return window

    def open_editor(self):
        self.ask_for_editor()
        window = self.painted_editor()
        self.desktop.focus(window)
        return window

    def close(self, window):
        self.desktop.ask("wmctrl", "-i", "-c", window)
        self.until(lambda: not self.desktop.window("Earprint"))

    def save(self, press):
        before = PROJECT.stat().st_mtime_ns
        press("ctrl+s")
        self.until(lambda: PROJECT.stat().st_mtime_ns != before)

    def freeze_track(self):
        """By the last entry of the track's menu in the editor window."""
        self.press_in_main("alt+m")
        left, top, _, _ = self.desktop.geometry(self.main)
        self.desktop.do("sleep", 1, "mousemove", left + 1000, top + 372, "click", 3, "sleep", 1)
        self.desktop.do("key", "Up", "sleep", 0.5, "key", "Return")

        def is_frozen():
            self.press_in_main("ctrl+s")
            return ElementTree.parse(PROJECT).find(".//freeze-info") is not None

        self.until(is_frozen)

    def toggle_track_active(self):
        self.press_in_main("alt+m")
        self.press_in_main("ctrl+t")
        self.press_in_main("F12")
