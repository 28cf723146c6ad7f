import os
import shutil
from pathlib import Path

import numpy as np
import soundfile

from conftest import VST3, difference_db, run

START = """
AudioEngine:set_backend("None (Dummy)", "", "")
"""

CREATE = """
local session = create_session(os.getenv("PWD") .. "/project", "project", 48000)
local track = session:new_audio_track(2, 2, nil, 1, "", ARDOUR.PresentationInfo.max_order, ARDOUR.TrackMode.Normal, true):front()
local processor = ARDOUR.LuaAPI.new_plugin(session, "Earprint", ARDOUR.PluginType.VST3, "")
assert(not processor:isnil(), "Ardour did not find Earprint")
track:add_processor_by_index(processor, 0, nil, true)
local plugin = processor:to_insert():plugin(0)
for index = 0, plugin:parameter_count() - 1 do
  if plugin:parameter_label(index) == "Trial" then
    ARDOUR.LuaAPI.set_processor_param(processor, index, 1)
  end
end
sleep(0.5)
session:save_state("", false, false, false, false, false)
"""

REOPEN = """
local session = load_session(os.getenv("PWD") .. "/project", "project")
"""

EXPORT = """
local export = session:simple_export()
export:set_name("%s")
export:set_folder(os.getenv("PWD"))
export:set_range(0, 96000)
export:set_preset("df340c53-88b5-4342-a1c8-58e0704872ea") -- CD: 16 bits, dithered
assert(export:check_outputs() and export:run_export())
close_session()
"""


def ardour(script):
    Path("script.lua").write_text(START + script)
    here = str(Path.cwd())
    # With its AVX-512 mixing, Ardour 7.3 corrupts its own heap in an export, even with no plugin.
    environment = {**os.environ, "HOME": here, "PWD": here, "ARDOUR_FPU_FLAGS": "0"}
    run("ardour7-lua", "script.lua", env=environment, timeout=120)


def test_ardour_scans_the_plugin_and_a_reopened_project_exports_the_same_audio():
    shutil.copytree(VST3, ".vst3/Earprint.vst3")
    scanner = {**os.environ, "HOME": str(Path.cwd()), "LD_LIBRARY_PATH": "/usr/lib/ardour7"}
    assert "Earprint Multi" in run(
        "/usr/lib/ardour7/ardour-vst3-scanner", "-v", Path(".vst3/Earprint.vst3").resolve(), env=scanner
    )
    # The listener reaches the project through the default profile, which is then taken away.
    default = Path("home/config/default-profile.toml")
    default.parent.mkdir(parents=True)
    default.write_text("head_width = 17\npinna_height = 7.4")
    ardour(CREATE + EXPORT % "first")
    default.unlink()
    ardour(REOPEN + EXPORT % "second")
    first, second = (soundfile.read(next(Path().glob(f"{name}*.wav")))[0].T for name in ("first", "second"))
    assert np.abs(first).max() > 0.01 and difference_db(second, first) < -80
