"""A scene of several tracks, built in Ardour's real window."""

import base64
import os
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import soundfile

import ardour
from conftest import difference_db, render
from desktop import eventually

AZIMUTHS = {"Anna": 0, "Ben": 90, "Door": -130, "Rain": -70}
ANNAS_COLOUR = 0xF0, 0x90, 0xF0

# From the top left corner of the editor's window.
JOIN_THEM_ALL = 325, 677
HEADS, SOFA_A, LOAD_A_SOFA_FILE = (216, 53), (190, 163), (286, 87)
ROOM_TAB, LIVING_ROOM, STUDIO = (877, 98), (903, 246), (979, 246)
MONITOR_TAB, FOLLOW_A_TRACKER = (1044, 98), (868, 240)

CREATE = """
local session = create_session(os.getenv("PWD") .. "/project", "project", 48000)
{bounce}
for index, name in ipairs({{ {names} }}) do
  local order = ARDOUR.PresentationInfo.max_order
  local track = session:new_audio_track(1, 2, nil, 1, name, order, ARDOUR.TrackMode.Normal, true):front()
  track:set_strict_io(false)
  track:presentation_info_ptr():set_color(index == 1 and 0x{colour}ff or 0x808080ff)
  add_noise(track, "noise-" .. name)
  local earprint = ARDOUR.LuaAPI.new_plugin(session, "Earprint", ARDOUR.PluginType.VST3, "")
  track:add_processor_by_index(earprint, 0, nil, true)
  ARDOUR.LuaAPI.set_processor_param(earprint, 0, ({{ {azimuths} }})[index])
end
sleep(0.5)
"""

# Ardour has a format of 32-bit floats, but every preset that it brings has dither.
PRESET_ID = "00000000-0000-4000-8000-000000000001"
FLOAT_PRESET = f"""<ExportPreset id="{PRESET_ID}" name="Float">
  <ExportFormat id="20b4ab09-6452-4cb3-bd66-b921cdbd2942"/>
</ExportPreset>"""

EXPORT_STEM = """
for track in session:get_tracks():iter() do
  track:mute_control():set_value(track:name() == "{name}" and 0 or 1, PBD.GroupControlDisposition.NoGroup)
end
sleep(0.5)
local export = session:simple_export()
export:set_name("stem-{name}")
export:set_folder(os.getenv("PWD"))
export:set_range(0, {frames})
export:set_preset("{preset}")
assert(export:check_outputs() and export:run_export())
close_session()
"""


def create(azimuths):
    """A mono track of noise for each name, with an Earprint that a script has put there."""
    ardour.install()
    names = ", ".join(f'"{name}"' for name in azimuths)
    degrees = ", ".join(map(str, azimuths.values()))
    script = CREATE.format(
        bounce=ardour.BOUNCE, names=names, azimuths=degrees, colour=bytes(ANNAS_COLOUR).hex()
    )
    ardour.script(script + ardour.SAVE_AND_CLOSE)
    ardour.set_session_range(60)


class Editor:
    """The last track's editor, with every track joined to its scene."""

    def __init__(self, daw):
        self.desktop = daw.desktop
        self.window = daw.open_editor()
        self.click(JOIN_THEM_ALL)

    def click(self, *places):
        left, top, _, _ = self.desktop.geometry(self.window)
        for x, y in places:
            self.desktop.do("mousemove", left + x, top + y, "sleep", 0.5, "click", 1, "sleep", 1)

    def drag_anna(self, right, down):
        """Her source is known by the colour that her track has in Ardour."""

        def dots():
            left, top, width, height = self.desktop.geometry(self.window)
            patches = self.desktop.patches(ANNAS_COLOUR, 80, 9)
            return [(x, y) for x, y in patches if 0 < x - left < width and 0 < y - top < height]

        self.desktop.drag(*eventually(dots)[0], right, down)


def saved_lanes(name):
    route = ElementTree.parse(ardour.PROJECT).find(f".//Route[@name='{name}']")
    lanes = route.findall("Processor[@type='vst3']/Controllable")
    return {lane.get("name"): float(lane.get("value")) for lane in lanes}


def saved_state():
    """The first track's."""
    return base64.b64decode(ElementTree.parse(ardour.PROJECT).findtext(".//chunk"))


def exported_stem(name):
    presets = Path(".config/ardour7/export")
    presets.mkdir(exist_ok=True)
    (presets / "float.preset").write_text(FLOAT_PRESET)
    ardour.script(ardour.REOPEN + EXPORT_STEM.format(name=name, frames=ardour.FRAMES, preset=PRESET_ID))
    return soundfile.read(next(Path().glob(f"stem-{name}*.wav")))[0].T


def test_a_head_and_a_room_from_one_editor_are_in_every_stem_after_reopening(desktop):
    sofa = Path(os.environ["EARPRINT_DATA"], "sofa/open/fhk_ku100_l2354.sofa")
    create(AZIMUTHS)
    daw = ardour.Ardour(desktop)
    editor = Editor(daw)
    editor.click(ROOM_TAB, LIVING_ROOM, STUDIO, MONITOR_TAB, FOLLOW_A_TRACKER)
    editor.drag_anna(right=50, down=-30)
    editor.click(HEADS, SOFA_A, LOAD_A_SOFA_FILE)
    desktop.do("type", "--delay", 40, sofa)
    desktop.do("key", "Return", "sleep", 1)

    def has_saved_the_head():
        daw.save(daw.press_in_main)
        return sofa.name.encode() in saved_state()

    daw.until(has_saved_the_head)
    daw.press_in_main("ctrl+q")
    assert daw.process.wait(60) == 0

    # No head is stored with many more directions than this one has.
    assert 30 * len(saved_state()) < 30e6
    assert saved_lanes("Anna")["Azimuth"] < -20
    for name, azimuth in AZIMUTHS.items():
        lanes = saved_lanes(name)
        place = ["--azimuth", lanes["Azimuth"], "--distance", lanes["Distance"]]
        assert name == "Anna" or abs(lanes["Azimuth"] - azimuth) < 0.01
        # The first preset gave the tracks their send, and the second left that alone.
        expected = render(
            ardour.audio(f"noise-{name}"), "--sofa", sofa, "--room-preset", "studio", "--room", 0.4, *place
        )
        difference = difference_db(exported_stem(name), expected)
        print(f"{name}: {difference:.0f} dB")
        assert difference < -80


def test_a_drag_of_another_track_s_source_is_recorded_on_that_track(desktop):
    create(AZIMUTHS)
    ardour.automate_azimuth("Touch")
    daw = ardour.Ardour(desktop)
    editor = Editor(daw)
    daw.press_in_main("space")
    desktop.focus(editor.window)
    editor.drag_anna(right=70, down=60)
    daw.press_in_main("space")
    daw.save(daw.press_in_main)
    degrees = np.array(ardour.recorded_azimuths())
    assert len(set(degrees)) > 3 and degrees.min() < -60, degrees
