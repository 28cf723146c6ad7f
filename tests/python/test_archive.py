"""The archive for Linux, as someone with no Rust meets it. Run `cargo xtask dist` first."""

import os
import shlex
import subprocess
import time
import tomllib
from configparser import RawConfigParser
from pathlib import Path

import numpy as np
import soundfile
from pytest import fixture

import ardour
from conftest import RATE, TARGET, click, difference_db, onset_itd_us, run

MANIFEST = tomllib.loads((Path(__file__).parents[2] / "Cargo.toml").read_text())
NAME = f"earprint-{MANIFEST['workspace']['package']['version']}-linux-x86_64"
OLD_GLIBC = TARGET / "old-glibc/x86_64-conda-linux-gnu/sysroot/lib64"
# .ci/run puts conda-forge's libgcc and ALSA here, since Debian's need Debian's glibc.
OLD_LIBRARIES = TARGET / "tools/lib"

BOUNCE_FROM_THE_LEFT = """
for index = 0, plugin:parameter_count() - 1 do
  if plugin:parameter_label(index) == "Azimuth" then
    ARDOUR.LuaAPI.set_processor_param(processor, index, 90)
  end
end
add_noise(track, "noise")
bounce(track, processor, "bounced")
"""


@fixture(scope="module")
def unpacked(tmp_path_factory):
    downloads = tmp_path_factory.mktemp("My Downloads")
    run("unzip", TARGET / f"{NAME}.zip", "-d", downloads)
    return downloads / NAME


@fixture
def home(tmp_path, monkeypatch):
    """An empty one, which is also the present folder. The environment holds nothing else."""
    folder = tmp_path / "Zoë's home"
    folder.mkdir()
    monkeypatch.chdir(folder)
    for name in list(os.environ):
        monkeypatch.delenv(name)
    monkeypatch.setenv("HOME", str(folder))
    monkeypatch.setenv("LANG", "C.UTF-8")
    monkeypatch.setenv("PATH", f"{folder}/.local/bin:/usr/bin:/bin")
    return folder


def files_in(folder):
    return {path for path in folder.rglob("*") if not path.is_dir()}


def rendered_click(*command):
    soundfile.write("click.wav", click(), RATE, subtype="FLOAT")
    run(*command, "render", "click.wav", "-o", "ears.wav", "--azimuth", 90)
    return soundfile.read("ears.wav")[0].T


def test_ardour_finds_the_installed_plugin_and_renders_with_it(unpacked, home):
    run(unpacked / "install.sh")
    time.sleep(1)  # Ardour distrusts a scan that was made in the same second as the file.
    assert "Earprint Multi" in ardour.scan()
    project = ardour.creation(channels=1, is_strict=False)
    ardour.script(project + ardour.BOUNCE + BOUNCE_FROM_THE_LEFT + ardour.SAVE_AND_CLOSE)
    left, right = np.std(ardour.audio("bounced"), axis=1)
    assert left > 2 * right > 0.002


def test_the_installed_command_renders_and_the_desktop_entry_starts_the_app(unpacked, home):
    run(unpacked / "install.sh")
    assert 550 < onset_itd_us(rendered_click("earprint"), RATE) < 850

    path = home / ".local/share/applications/earprint.desktop"
    assert run("desktop-file-validate", path) == ""
    entry = RawConfigParser()
    entry.read(path, encoding="utf-8")
    app, _ = shlex.split(entry["Desktop Entry"]["Exec"])
    assert "Usage: earprint-app" in run(app, "--help")
    assert list(home.glob(f".local/share/icons/hicolor/*/apps/{entry['Desktop Entry']['Icon']}.*"))


def test_uninstalling_leaves_the_user_s_files_and_no_others(unpacked, home):
    names = ".config/Earprint/default-profile.toml", "Earprint/results.csv", ".clap/Other.clap"
    own = {home / name for name in names}
    for path in own:
        path.parent.mkdir(parents=True)
        path.touch()
    run(unpacked / "install.sh")
    installed = files_in(home)
    assert home / ".clap/Earprint.clap" in installed

    # The copy that is kept for uninstalling has nothing to install, and must not remove anything.
    kept = home / ".local/share/doc/earprint/install.sh"
    assert subprocess.run([kept], check=False).returncode == 1
    assert files_in(home) == installed
    run(kept, "--uninstall")
    assert files_in(home) == own


def test_an_update_does_not_write_into_a_plugin_that_a_daw_has_open(unpacked, home):
    run(unpacked / "install.sh")
    for library in home / ".clap/Earprint.clap", next(home.glob(".vst3/**/*.so")):
        with library.open("rb") as loaded:
            run(unpacked / "install.sh")
            assert os.fstat(loaded.fileno()).st_ino != library.stat().st_ino


def test_the_files_bear_their_build_s_date_by_which_a_daw_notices_an_update(unpacked):
    age = (TARGET / f"{NAME}.zip").stat().st_mtime - (unpacked / "Earprint.clap").stat().st_mtime
    assert 0 < age < 2 * 24 * 3600


def test_everything_runs_on_glibc_2_28(unpacked, home, monkeypatch):
    monkeypatch.setenv("LD_BIND_NOW", "1")
    libraries = f"{OLD_GLIBC}:{OLD_LIBRARIES}"
    on_old_glibc = [OLD_GLIBC / "ld-2.28.so", "--inhibit-cache", "--library-path", libraries]
    ears = rendered_click(*on_old_glibc, unpacked / "earprint")
    assert difference_db(ears, rendered_click(unpacked / "earprint")) < -80
    # The demo fails unless the plugin plays its sound on the left.
    run(*on_old_glibc, TARGET / "release/demo", unpacked / "Earprint.clap", "demo.wav")
    assert "Usage: earprint-app" in run(*on_old_glibc, unpacked / "earprint-app", "--help")


def test_the_archive_carries_the_licences_of_what_is_linked_and_the_data_s_credits(unpacked):
    licences = (unpacked / "licences/crates-and-fonts.txt").read_text(encoding="utf-8")
    for text in "Mozilla Public License Version 2.0", "UBUNTU FONT LICENCE", "Source Foundry":
        assert text in licences
    for crate in "nice-plug", "symphonia", "alsa", "indicatif":
        assert f"\n{crate} v" in licences
    for crate in "windows-sys", "proptest", "goblin":
        assert f"\n{crate} v" not in licences
    assert "CIPIC" in (unpacked / "assets/CREDITS.md").read_text(encoding="utf-8")
