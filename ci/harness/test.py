"""Builds everything with g++ and clang, lints it, and runs all tests but the deep ones in one CTest run."""

import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

from .ctest import Suite
from .lint import lint
from .presets import Preset, preset, tested_presets
from .project import BUILD, command_line, components, progress


def main() -> int:
    parser = command_line("test", __doc__)
    parser.add_argument("--deep", action="store_true", help="run the deep tests and builds too; one needs chromium")
    options = parser.parse_args()
    jobs = options.jobs
    tested = [each for each in tested_presets() if options.deep or each != preset("aarch64-tsan")]
    builds = {each: ["all"] for each in tested}
    # What those leave to one compiler is built, and not run, with the other. Scenarios are compiled by their tests.
    builds[preset("release")] += ["benchmarks", "fuzz_objects"]
    if options.deep:  # Otherwise clang-tidy gives Clang's warnings on these.
        builds[preset("clang")] = ["benchmarks", *{"checker"}.intersection(components())]
    elif preset("aarch64") in builds:
        builds[preset("aarch64")] = [name for name in components() if name not in ("checker", "corpus")]

    def build(each: Preset) -> bool:
        return each.configure() and each.build(builds[each], jobs)

    with ThreadPoolExecutor(jobs) as pool:
        if not all(list(pool.map(build, builds))):
            return 1
    if not lint([], jobs):
        return 1
    progress("testing")
    # A surveyed scenario is verified by its component's `orders` test.
    select = ["--label-exclude", "^surveyed$"]
    if not options.deep:
        select = ["--label-exclude", "^(deep|surveyed)$", "--exclude-regex", "^aarch64/checker[.]"]
    return subprocess.run([*Suite(BUILD / "test", tested).command(jobs), *select]).returncode


if __name__ == "__main__":
    sys.exit(main())
