import os
import plistlib
import re
import shlex
import shutil
import subprocess
import sys

import pytest

from ajar.house.errors import AjarError, UsageError
from ajar.house.home import Home
from ajar.upkeep import service, units

on_linux = pytest.mark.skipif(sys.platform != "linux", reason="systemd")
AWKWARD = 'my "house" 100% $HOME \\ é'


def setting(unit, key):
    return re.search(rf"^{key}=(.*)$", unit.text.decode(), re.MULTILINE)[1]


@pytest.mark.skipif(not shutil.which("systemd-analyze"), reason="systemd is not installed")
@pytest.mark.parametrize("folder", ["plain", AWKWARD])
def test_systemd_finds_nothing_to_say_about_the_unit(tmp_path, monkeypatch, folder):
    monkeypatch.setenv("AJAR_CACHE", str(tmp_path / folder / "cache"))
    unit = service.service_of(Home.find(tmp_path / folder))
    service.install(unit)
    done = subprocess.run(
        ["systemd-analyze", "--user", "verify", unit.file],
        capture_output=True,
        text=True,
        env=os.environ | {"XDG_RUNTIME_DIR": str(tmp_path)},
    )
    complaints = [line for line in done.stderr.splitlines() if "ajar" in line]
    assert (done.returncode, complaints) == (0, [])


@on_linux
def test_the_unit_runs_this_house_whatever_its_folder_is_called(tmp_path):
    home = Home.find(tmp_path / AWKWARD)
    start = setting(service.service_of(home), "ExecStart")
    command = shlex.split(start.replace("%%", "%").replace("$$", "$"))
    assert command[-1] == "run"
    subprocess.run([*command[:-1], "status"], check=True, cwd="/", capture_output=True)
    assert home.database_file.exists()


@on_linux
def test_installing_enables_starts_and_lingers_and_writes_no_secret(
    home, ajar, stand_ins, monkeypatch
):
    monkeypatch.setenv("DISCORD_TOKEN", "hush.hush.hush")
    unit = service.service_of(home)
    assert service.shortcoming(unit) == "It is not installed"
    said = ajar("service", "install")
    assert (stand_ins / "calls").read_text().splitlines()[-3:] == [
        f"systemctl --user enable {unit.file.name}",
        f"systemctl --user start --no-block {unit.file.name}",
        f"loginctl enable-linger {os.getuid()}",
    ]
    assert service.shortcoming(unit) is None
    assert "will not get DISCORD_TOKEN" in said.stderr
    assert "hush" not in unit.file.read_text() + said.stdout + said.stderr
    service.uninstall(unit)
    assert service.shortcoming(unit) == "It is not installed"


def test_the_file_can_be_read_before_it_is_installed(home, ajar):
    unit = service.service_of(home)
    assert ajar("service", "install", "--print").stdout == unit.text.decode()
    assert not unit.file.exists()


@on_linux
def test_with_no_manager_the_unit_is_written_and_the_rest_is_spelled_out(home, ajar, stand_ins):
    (stand_ins / "fails").write_text("--user")
    said = ajar("service", "install").stdout
    assert "not started" in said and "loginctl enable-linger" in said
    assert "not enabled" in service.shortcoming(service.service_of(home))


@on_linux
def test_lingering_that_is_refused_is_an_error_with_its_cure(home, stand_ins):
    (stand_ins / "fails").write_text("enable-linger")
    unit = service.service_of(home)
    with pytest.raises(AjarError, match=r"denied\n.*loginctl enable-linger"):
        service.install(unit)
    (stand_ins / "calls").write_text("systemctl --user enable it\n")
    assert "Lingering is off" in service.shortcoming(unit)


@pytest.mark.parametrize(("version", "key"), [(252, "RestartSec"), (257, "RestartMaxDelaySec")])
def test_a_crash_loop_stays_within_discords_logins_and_never_gives_up(tmp_path, version, key):
    text = units.systemd(["/bin/true"], tmp_path, {}, version).decode()
    assert 24 * 3600 / int(re.search(rf"{key}=(\d+)", text)[1]) < 1000
    assert "StartLimitIntervalSec=0" in text


@on_linux
def test_a_wrong_token_exits_with_the_status_that_is_not_restarted(home, guild, ajar):
    guild.configure(home)
    guild.token = "another"
    final = int(setting(service.service_of(home), "RestartPreventExitStatus"))
    assert "token" in ajar("run", expect=final).stderr


def test_on_macos_it_is_a_launchd_agent(home, monkeypatch, stand_ins):
    monkeypatch.setattr(sys, "platform", "darwin")
    unit = service.service_of(home)
    assert service.install(unit)
    agent = plistlib.loads(unit.file.read_bytes())
    assert agent["ProgramArguments"][-3:] == ["--home", str(home.folder.resolve()), "run"]
    assert agent["RunAtLoad"] and agent["KeepAlive"] == {"SuccessfulExit": False}
    assert f"launchctl bootstrap gui/{os.getuid()} {unit.file}" in (stand_ins / "calls").read_text()


def test_two_houses_have_two_services_and_a_path_cannot_add_a_line(tmp_path):
    first, second = (service.service_of(Home.find(tmp_path / name)) for name in "ab")
    assert first.file != second.file
    with pytest.raises(UsageError, match="control character"):
        service.service_of(Home.find(tmp_path / "a\nExecStartPre=x"))
