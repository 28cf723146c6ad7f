"""Earprint's editor in Ardour's real window, worked by mouse and keys."""

import signal
import time

import numpy as np
from pytest import mark

import ardour
from desktop import RED, eventually, repeating


def start(desktop, mode="Off", points="", **track):
    ardour.install()
    ardour.script(ardour.creation(**track) + "close_session()")
    ardour.automate_azimuth(mode, points)
    return ardour.Ardour(desktop)


def drag_source_to_the_right(desktop):
    x, y = desktop.sources()[0]
    desktop.drag(x, y, right=100, down=90)


def assert_recorded_a_move_to_the_right():
    degrees = np.array(ardour.recorded_azimuths())
    assert len(set(degrees)) > 3 and degrees.min() < -60, degrees


@mark.parametrize("mode", ["Touch", "Latch"])
def test_a_drag_is_recorded(desktop, mode):
    daw = start(desktop, mode)
    editor = daw.open_editor()
    daw.press_in_main("space")
    desktop.focus(editor)
    drag_source_to_the_right(desktop)
    daw.press_in_main("space")
    daw.save(daw.press_in_main)
    assert_recorded_a_move_to_the_right()


def test_space_starts_the_transport_and_ctrl_s_saves_while_the_editor_has_the_keys(desktop):
    def press(key):
        desktop.do("key", key, "sleep", 1)

    daw = start(desktop, "Touch")
    daw.open_editor()
    # A click gives the editor the keys. Ardour records only while its transport runs.
    desktop.do("mousemove", *desktop.sources()[0], "sleep", 0.3, "click", 1, "sleep", 0.5)
    press("space")
    drag_source_to_the_right(desktop)
    press("space")
    daw.save(press)
    assert_recorded_a_move_to_the_right()


def starved(process):
    """Lets a process run only in moments, as on a computer that is far too busy."""

    def starve():
        process.send_signal(signal.SIGSTOP)
        time.sleep(0.025)
        process.send_signal(signal.SIGCONT)
        time.sleep(0.002)

    return repeating(starve)


def test_the_editor_paints_10_times_out_of_10_in_a_busy_ardour_that_is_playing_automation(desktop):
    daw = start(desktop, "Play", points="b0 -170\nb4000000 170\n")
    daw.press_in_main("space")
    for _ in range(10):
        daw.ask_for_editor()
        with starved(daw.process):
            daw.until(lambda: desktop.window("Earprint"))
            time.sleep(0.5)
        daw.close(daw.painted_editor())
    daw.press_in_main("space")
    daw.save(daw.press_in_main)
    daw.press_in_main("ctrl+q")
    assert daw.process.wait(60) == 0


def test_the_grip_resizes_and_a_mono_track_is_pointed_out(desktop):
    daw = start(desktop, channels=1)
    editor = daw.open_editor()
    eventually(lambda: desktop.pixels(RED).sum() > 50)
    left, top, width, height = desktop.geometry(editor)
    desktop.drag(left + width - 7, top + height - 7, right=120, down=60)
    eventually(lambda: np.allclose(desktop.geometry(editor)[2:], [width + 120, height + 60], atol=3))


REPORT_AZIMUTH = """
local track = session:get_remote_nth_route(0)
assert(not track:active())
track:set_active(true, nil)
sleep(0.5)
local azimuth = ARDOUR.LuaAPI.get_processor_param(track:nth_plugin(0), 0)
assert(math.abs(azimuth - 77) < 0.01, "it reopened at " .. azimuth)
close_session()
"""


def test_a_value_typed_on_an_inactive_track_survives_saving(desktop):
    daw = start(desktop)
    editor = daw.open_editor()
    daw.toggle_track_active()
    desktop.focus(editor)
    left, top, _, height = desktop.geometry(editor)
    desktop.do("mousemove", left + 329, top + height - 115, "sleep", 1, "click", 1, "sleep", 1)
    desktop.do("key", "--delay", 200, "ctrl+a", "7", "7", "Return", "sleep", 1)
    daw.save(daw.press_in_main)
    daw.press_in_main("ctrl+q")
    assert daw.process.wait(60) == 0
    ardour.script(ardour.REOPEN + REPORT_AZIMUTH)
