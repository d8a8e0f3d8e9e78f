"""Measures what the sequential fuzz targets reach on their committed corpus alone: lines of core/, by llvm-cov, and
the collector's transitions."""

import os
import re
import subprocess
import sys
import tempfile
from collections import defaultdict
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
BUILD = ROOT / "build" / "coverage"
CORE = ROOT / "core"
LEAST_SHARE = 0.95


def output_of(*command: str | Path, **environment: str) -> str:
    result = subprocess.run(command, cwd=ROOT, env=os.environ | environment, capture_output=True, text=True)
    if result.returncode != 0:
        sys.exit(f"{result.stdout}{result.stderr}\n{command[0]} ended with status {result.returncode}")
    return result.stdout


def compile_all_headers(scratch: Path) -> Path:
    """So that a header which no target includes counts too."""
    source = scratch / "headers.cpp"
    source.write_text("".join(f"#include <{path.relative_to(CORE)}>\n" for path in sorted(CORE.rglob("*.hpp"))))
    flags = ["-std=c++20", f"-I{CORE}", "-fprofile-instr-generate", "-fcoverage-mapping"]
    output_of("clang++-19", *flags, "-c", source, "-o", source.with_suffix(".o"))
    return source.with_suffix(".o")


def lines_run(lcov: str) -> dict[Path, dict[int, bool]]:
    lines: dict[Path, dict[int, bool]] = defaultdict(dict)
    for name, records in re.findall(r"^SF:(.+?)\n(.*?)^end_of_record", lcov, re.MULTILINE | re.DOTALL):
        file = lines[(BUILD / name).resolve()]
        for line, count in re.findall(r"^DA:(\d+),(\d+)", records, re.MULTILINE):
            file[int(line)] = file.get(int(line), False) or int(count) > 0
    return {path: file for path, file in sorted(lines.items()) if path.is_relative_to(CORE)}


def main() -> None:
    names = sorted(source.stem for source in ROOT.glob("fuzz/*.cpp"))
    programs = [BUILD / "fuzzers" / f"fuzz_{name}" for name in names]
    output_of("cmake", "--preset", "coverage")
    output_of("ninja", "-C", BUILD, "-j1", *(program.name for program in programs))
    with tempfile.TemporaryDirectory() as folder:
        scratch = Path(folder)
        profile = scratch / "all.profdata"
        # With %c the counters are mapped from the file, so a forked child's count too.
        said = "".join(
            output_of(program, "-runs=0", f"fuzz/corpus/{name}", LLVM_PROFILE_FILE=f"{scratch}/{name}%c.profraw")
            for name, program in zip(names, programs)
        )
        output_of("llvm-profdata-19", "merge", "-o", profile, *scratch.glob("*.profraw"))
        export: list[str | Path] = ["llvm-cov-19", "export", "-format=lcov", f"-instr-profile={profile}"]
        files = lines_run("".join(output_of(*export, each) for each in [*programs, compile_all_headers(scratch)]))

    for path, lines in files.items():
        if missed := [str(line) for line in sorted(lines) if not lines[line]]:
            print(f"not run: {path.relative_to(ROOT)}: {' '.join(missed)}")
    run, total = sum(sum(lines.values()) for lines in files.values()), sum(map(len, files.values()))
    ((taken, rows),) = re.findall(r"(\d+) of (\d+) transitions", said)
    print(
        f"covered: the corpus runs {run:,} of core's {total:,} lines ({run / total:.1%}), "
        f"and {taken} of {rows} transitions"
    )
    if run < LEAST_SHARE * total or taken != rows:
        sys.exit(f"It must run {LEAST_SHARE:.0%} of the lines, and every transition.")


if __name__ == "__main__":
    main()
