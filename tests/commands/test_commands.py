"""The command line, as an operator and a script use it."""

import os
import pty
import signal
import threading
import time

import pytest


def test_a_letter_is_sealed_opened_and_answered_from_the_terminal(ajar, served, script):
    assert ajar("send", "--from", "Ada", "-", typed="\ufeffЕсть ли\r\nдождь?\r\n".encode()).out
    script.will("OPEN mailbox")
    script.replies("It is dry. \x1b[2J")

    run = ajar("run", "--turns", "2", "--no-wait")

    assert run.returncode == 0
    assert "Turn 1: OPEN mailbox" in run.out
    assert "To Ada: It is dry. \\x1b[2J" in run.out
    (letter,) = ajar.json("letters")
    assert (letter["state"], letter["read_turn"]) == ("answered", 2)
    assert letter["reply"] == "It is dry. \x1b[2J"
    assert "дождь" not in ajar("why", "1").out
    assert "> Есть ли\n> дождь?\n\n" in ajar("why", "2").out
    status = ajar.json("status")
    assert [status[key] for key in ("turns", "cycles", "waiting", "seated")] == [2, 1, 0, None]
    assert [entry["turn"] for entry in ajar.json("audit", "--kind", "turn")] == [2, 1]
    assert ajar("audit", "verify").returncode == 0


def test_force_needs_a_name_and_a_reason_and_is_on_the_record(ajar):
    assert ajar("force", "seed", "Why?", "--by", " ", "--why", "a test").returncode == 2
    assert ajar("force", "seed", "Why?", "--by", "Kim", "--why", "a test").returncode == 0

    (entry,) = ajar.json("audit", "--kind", "force")
    assert (entry["actor"], entry["why"]) == ("Kim", "a test")
    assert ajar.json("trace", "why")[0]["author"] == "operator Kim"
    assert {"name": "forced_seed", "verdict": "force"}.items() <= next(
        path for path in ajar.json("paths") if path["name"] == "forced_seed"
    ).items()


@pytest.mark.parametrize(
    ("arguments", "typed", "code", "told"),
    [
        (["send", "--from", "Ada", "-"], b"x" * 16_001, 1, "at most 16,000 characters"),
        (["send", "--from", "Ada", "-"], "é".encode("utf-16"), 2, "not UTF-8"),
        (["send", "--from", " ", "Hello"], b"", 2, "sender's name"),
        (["send", "--from", "Ada", "\udcff"], b"", 2, "not UTF-8"),
        (["audit", "--kind", "tern", "--json"], b"", 2, "There is no kind tern"),
    ],
    ids=["long", "utf-16", "nameless", "bytes", "kind"],
)
def test_bad_input_gets_one_line_and_its_exit_code(ajar, arguments, typed, code, told):
    done = ajar(*arguments, typed=typed)
    assert (done.returncode, done.out, done.err.count("\n")) == (code, "", 1)
    assert told in done.err


def test_a_missing_model_is_named_and_no_letter_is_lost(ajar, home):
    home.settings_file.write_text('[models.default]\npath = "gone.gguf"')
    ajar("send", "--from", "Ada", "Hello")
    done = ajar("run")

    assert done.returncode == 2
    assert "models.default.path: there is no file at" in done.err
    assert ajar.json("status")["waiting"] == 1


def test_a_running_house_takes_piped_letters_refuses_a_second_run_and_stops_on_a_signal(
    ajar, served
):
    with ajar.start("run") as house:
        try:
            assert "is awake" in house.stderr.readline()
            house.stdin.write("Hello there\n")
            house.stdin.flush()
            assert any("Letter 1 is stored" in line for line in house.stdout)
            second = ajar("run")
        finally:
            house.send_signal(signal.SIGTERM)
        assert house.wait(60) == 0
    assert second.returncode == 1
    assert "already running" in second.err


@pytest.mark.parametrize(
    ("end", "stops", "told"),
    [
        (signal.SIGTERM, [2], "Nothing broke in 2 turns, and no alarm is sounding. The house was"),
        (signal.SIGKILL, [], "A model or the house failed in 1 of 2 turns"),
    ],
)
def test_a_stop_in_mid_turn_is_told_from_a_crash(ajar, served, script, tmp_path, end, stops, told):
    asked, released = threading.Event(), threading.Event()
    ajar("run", "--turns", "1")
    first = ajar.json("status")["last_turn_at"]
    script.thinks(lambda _: asked.set() or (released.wait(60) and "Too late."))
    time.sleep(1)  # so that the two turns begin in different seconds
    with ajar.start("run", "--no-wait") as house:
        try:
            assert asked.wait(60)
            assert ", running" in ajar("status").out
            assert ajar.json("status")["last_turn_at"] == first
        finally:
            house.send_signal(end)
            house.wait(60)
            released.set()
    ajar("run", "--turns", "0")

    assert [entry["turn"] for entry in ajar.json("audit", "--kind", "stop")] == stops
    assert ajar.json("audit", "--kind", "second_look")[0]["verdict"] == "broken"
    ajar("publish", str(tmp_path / "site"))
    assert told in (tmp_path / "site" / "index.html").read_text()


def test_a_folder_with_no_house_is_pointed_out_once(ajar, home):
    assert f"{home.folder} held no house" in ajar("audit", "verify").err
    again = ajar("status")
    assert (again.err, again.out.splitlines()[0]) == ("", f"House: {home.folder}, not running")


def test_in_a_terminal_a_typed_line_becomes_a_letter(ajar, served):
    pid, terminal = pty.fork()
    if not pid:
        os.execv(ajar.command[0], [*ajar.command, "run"])
    seen = b""

    def wait_for(text):
        nonlocal seen
        while text not in seen:
            seen += os.read(terminal, 4096)

    try:
        wait_for(b"Letter:")
        os.write(terminal, b"Are you there?\r")
        wait_for(b"is stored, sealed")
        wait_for(b"Cycle 1")
    finally:
        os.kill(pid, signal.SIGINT)
        with pytest.raises(OSError, match="Input/output"):
            wait_for(b"the end of the output")
        _, status = os.waitpid(pid, 0)
        os.close(terminal)
    assert (status, ajar.json("status")["waiting"]) == (0, 1)
    assert b"mailbox" in seen
