"""The command's options, exit codes and errors, and how it ends."""

import json
import os
import pty
import shutil
import signal
import subprocess
import time
import unittest
from collections.abc import Callable
from pathlib import Path

from fencepost_command import CLANG, FENCEPOST, GCC, INCONCLUSIVE, PROGRAMS, USAGE, VERIFIED, VIOLATION
from fencepost_command import at, built, main, new_folder, run, run_json

FIELDS = {"verdict", "kind", "executions", "blocked", "outcomes", "load_buffering", "seconds"}
INTERRUPTED_COMPILER = "kill -INT $PPID; exit 130"


def wait_until(condition: Callable[[], object]) -> None:
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


def processes_of(program: Path) -> int:
    count = 0
    for executable in Path("/proc").glob("[0-9]*/exe"):
        try:
            count += executable.readlink() == program
        except OSError:
            continue
    return count


def script(text: str) -> Path:
    path = new_folder() / "script"
    path.write_text(f"#!/bin/sh\n{text}\n")
    path.chmod(0o755)
    return path


class BadUsage(unittest.TestCase):
    def assert_refused(self, result: subprocess.CompletedProcess[str], cause: str) -> None:
        self.assertEqual((result.returncode, result.stdout), (USAGE, ""))
        self.assertEqual(len(result.stderr.splitlines()), 1, result.stderr)
        self.assertIn(cause, result.stderr)

    def test_each_mistake_gives_one_line(self) -> None:
        for words, cause in [
            ("check absent.cpp", "'absent.cpp': No such file"),
            ("orders absent.cpp", "'absent.cpp': No such file"),
            ("check .", "is a folder"),
            ("check", "source files"),
            ("orders", "scenario"),
            ("chek dekker.c", "chek"),
            ("check dekker.c -DX", "compiler flags follow a lone --"),
            ("check dekker.c --model arm", "x86-64"),
            ("check dekker.c --jobs 0", "--jobs"),
            ("check dekker.c --time-limit nan", "positive number of seconds"),
            ("check dekker.c --random --seed -1", "--seed"),
            ("check dekker.c --seed 3", "--random"),
            ("check dekker.c --graph names.cpp", "does not end in .svg"),
            ("check dekker.c --graph absent/graph.svg", "no folder 'absent'"),
            ("check dekker.c --replay hello", "not a replay token"),
            ("check --built dekker.c", "cannot run"),
            ("orders dekker.c --only absent", "absent"),
        ]:
            with self.subTest(words):
                self.assert_refused(run(*words.split()), cause)

    def test_missing_compiler(self) -> None:
        for command in ("check", "orders"):
            self.assert_refused(run(command, "names.cpp", env={"CXX": "absent++"}), "cannot run 'absent++'")

    def test_compile_error_shows_the_compilers_words(self) -> None:
        source = new_folder() / "broken.c"
        source.write_text("int main(void) { return undeclared; }\n")
        result = run("check", "--json", source)
        self.assertEqual((result.returncode, result.stdout), (USAGE, ""))
        self.assertRegex(result.stderr, r"broken\.c:1:.*undeclared")

    def test_save_spares_a_source(self) -> None:
        source = new_folder() / "precious.c"
        source.write_text("int precious;\n")
        self.assert_refused(run("check", "--save", source, "dekker.c"), "is not a program")
        self.assertEqual(source.read_text(), "int precious;\n")


class Verdicts(unittest.TestCase):
    def test_verified_with_its_outcomes(self) -> None:
        code, report = run_json("check", "stale_read.cpp", "--", "-DPUBLISH=std::memory_order_release")
        self.assertEqual((code, report["verdict"], report["kind"]), (VERIFIED, "verified", None))
        outcomes = {outcome["output"]: outcome["executions"] for outcome in report["outcomes"]}
        self.assertEqual(outcomes, {"0 0\n": 1, "0 -42\n": 1, "1 -42\n": 1})
        self.assertEqual(report["executions"], 3)
        self.assertGreater(report["seconds"]["compile"], 0)

    def test_only_the_default_model_covers_aarch64(self) -> None:
        for model in ("c++20", "rc11", "x86-64", "sc"):
            code, report = run_json("check", "--built", built("dekker.c"), "--model", model)
            self.assertEqual((code, report["covers_aarch64"]), (VERIFIED, model == "c++20"))
            self.assertIn("covers x86-64 and AArch64" if model == "c++20" else "not cover AArch64", report["text"])

    def test_every_verdict_has_the_same_fields(self) -> None:
        arguments: list[list[str]] = [[], ["race"], ["load_buffering"]]
        results = [run_json("check", "--built", built("faults.cpp"), "--", *words) for words in arguments]
        self.assertEqual([code for code, _ in results], [VERIFIED, VIOLATION, INCONCLUSIVE])
        for _, report in results:
            self.assertLessEqual(FIELDS, report.keys())
            self.assertEqual(report.keys(), results[0][1].keys())

    def test_a_program_without_the_runtime_is_not_verified(self) -> None:
        for text, cause in [("exit 0", "status 0"), ("kill -KILL $$", "signal 9"), ("echo why >&2; exit 5", "why")]:
            code, report = run_json("check", "--built", script(text))
            self.assertEqual(code, INCONCLUSIVE)
            self.assertIn(cause, report["message"])

    def test_sampling_finds_faults_and_never_verifies(self) -> None:
        sample = ("--built", built("faults.cpp"), "--random", "--seed", "7", "--max-executions", "500", "-j1")
        code, report = run_json("check", *sample)
        self.assertEqual(code, INCONCLUSIVE)
        self.assertIn("sampled", report["message"])
        (code, first), (_, second) = (run_json("check", *sample, "--", "store_buffering") for _ in range(2))
        self.assertEqual((code, first["replay"]), (VIOLATION, second["replay"]))

    def test_volatile_is_plain_unless_asked(self) -> None:
        self.assertEqual(run_json("check", "volatile_flag.c")[1]["kind"], "data-race")
        self.assertEqual(run("check", "volatile_flag.c", "--volatile-is-atomic").returncode, VERIFIED)

    def test_spaces_accents_and_crlf(self) -> None:
        folder = new_folder() / "mon dépôt $HOME"
        folder.mkdir()
        (folder / "é b.c").write_bytes((PROGRAMS / "dekker.c").read_bytes().replace(b"\n", b"\r\n"))
        for compiler in (GCC, CLANG):
            env = {"TMPDIR": str(folder)} | compiler
            result = run("orders", "--counterexamples", "é b.c", cwd=folder, env=env)
            self.assertEqual(result.returncode, VERIFIED, result.stderr)
            self.assertIn(at("dekker.c", "store").replace("dekker", "é b") + ": needed", result.stdout)
            self.assertIn(at("dekker.c", "unused").replace("dekker", "é b") + ": unreached", result.stdout)
            self.assertIn("| assert(mine + seen > 0);\n", result.stdout)
        self.assertEqual([path.name for path in folder.iterdir()], ["é b.c"])


class Saving(unittest.TestCase):
    def test_a_running_program_can_be_replaced(self) -> None:
        program = new_folder() / "program"
        for command, option in (("check", "--save"), ("build", "-o")):
            program.unlink(missing_ok=True)
            shutil.copy("/bin/cat", program)
            with subprocess.Popen([program], stdin=subprocess.PIPE):
                self.assertEqual(run(command, "dekker.c", option, program).stderr, "")
            self.assertEqual(run("check", "--built", program).returncode, VERIFIED)


class Replay(unittest.TestCase):
    def replay(self, token: str, fault: str, *options: str) -> subprocess.CompletedProcess[str]:
        return run("check", "--built", built("faults.cpp"), "--replay", token, *options, "--", fault)

    def token(self, fault: str, *options: str) -> str:
        return str(run_json("check", "--built", built("faults.cpp"), *options, "--", fault)[1]["replay"])

    def test_gives_the_same_execution_under_the_same_model(self) -> None:
        for fault in ("store_buffering", "hidden_race", "deadlock", "use_after_free"):
            _, found = run_json("check", "--built", built("faults.cpp"), "--model", "rc11", "--", fault)
            again = json.loads(self.replay(found["replay"], fault, "--json").stdout)
            self.assertEqual((again["kind"], again["steps"], again["model"]), (found["kind"], found["steps"], "rc11"))

    def test_without_a_fault_proves_nothing(self) -> None:
        self.assertEqual(self.replay(self.token("store_buffering"), "load_buffering").returncode, INCONCLUSIVE)

    def test_refuses_a_damaged_token_or_another_model(self) -> None:
        token = self.token("store_buffering")
        for result in (self.replay(token[:-3], "race"), self.replay(token, "race", "--model", "sc")):
            self.assertEqual(result.returncode, USAGE)
            self.assertIn("replay token", result.stderr)

    def test_stops_at_the_fault_under_gdb(self) -> None:
        result = self.replay(self.token("store_buffering"), "store_buffering", "--gdb")
        self.assertEqual(result.returncode, VIOLATION)
        self.assertRegex(result.stdout, rf"(?s)SIGTRAP.*#\d+ .* store_buffering \(\).*{at('faults.cpp', 'both-miss')}")


class Stopping(unittest.TestCase):
    def start_endless(self, scratch: Path) -> subprocess.Popen[str]:
        program = built("faults.cpp")
        words: list[str | Path] = [FENCEPOST, "check", "--json", "-j2", "--built", program, "--", "endless"]
        env = os.environ | {"TMPDIR": str(scratch)}
        command = subprocess.Popen(words, env=env, stdout=subprocess.PIPE, text=True, start_new_session=True)
        self.addCleanup(command.kill)
        wait_until(lambda: processes_of(program) >= 2)
        return command

    def test_time_limit_gives_the_counts_so_far(self) -> None:
        code, report = run_json("check", "--built", built("faults.cpp"), "--time-limit", "1", "--", "endless")
        self.assertEqual((code, report["message"]), (INCONCLUSIVE, "the time limit was reached"))
        self.assertGreater(report["executions"], 0)

    def test_a_program_that_will_not_stop_is_killed(self) -> None:
        code, report = run_json("check", "--built", script("sleep 1000"), "--time-limit", "0.1")
        self.assertEqual((code, report["message"]), (INCONCLUSIVE, "the time limit was reached"))

    def test_ctrl_c_reports_and_cleans_up(self) -> None:
        scratch = new_folder()
        command = self.start_endless(scratch)
        os.killpg(command.pid, signal.SIGINT)
        report = json.loads(command.communicate()[0])
        self.assertEqual((command.returncode, report["message"]), (INCONCLUSIVE, "interrupted"))
        self.assertEqual(list(scratch.iterdir()), [])
        wait_until(lambda: processes_of(built("faults.cpp")) == 0)

    def test_ctrl_c_while_compiling(self) -> None:
        compiler = script(INTERRUPTED_COMPILER)
        for command in ("check", "orders"):
            code, report = run_json(command, "dekker.c", env={"CC": str(compiler)})
            self.assertEqual((code, report["verdict"]), (INCONCLUSIVE, "inconclusive"))

    def test_an_interrupted_build_keeps_the_earlier_program(self) -> None:
        program = Path(shutil.copy(built("dekker.c"), new_folder()))
        result = run("build", "-o", program, "dekker.c", env={"CC": str(script(INTERRUPTED_COMPILER))})
        self.assertEqual((result.returncode, result.stderr), (USAGE, "fencepost: interrupted\n"))
        self.assertEqual(program.read_bytes(), built("dekker.c").read_bytes())

    def test_an_interrupted_launch_does_not_pass_off_an_earlier_object(self) -> None:
        stale = new_folder() / "dekker.o"
        stale.touch()
        result = run("launch", "--", script(INTERRUPTED_COMPILER), "-o", stale, "-c", "dekker.c")
        self.assertEqual((result.returncode, result.stderr), (USAGE, "fencepost: interrupted\n"))
        self.assertFalse(stale.exists())

    def test_workers_do_not_outlive_a_killed_command(self) -> None:
        command = self.start_endless(new_folder())
        command.kill()
        command.communicate()
        wait_until(lambda: processes_of(built("faults.cpp")) == 0)

    def test_progress_shows_only_on_a_terminal(self) -> None:
        words: list[str | Path] = ["check", "--built", built("faults.cpp"), "--time-limit", "1", "--", "endless"]
        self.assertEqual(run(*words).stderr, "")
        screen, terminal = pty.openpty()
        subprocess.run([FENCEPOST, *words], stdout=subprocess.DEVNULL, stderr=terminal)
        os.close(terminal)
        self.assertRegex(os.read(screen, 4096), rb"\r[\d,]+ executions? in \d+ s")
        os.close(screen)


if __name__ == "__main__":
    main("the command's options, errors, replay and stopping")
