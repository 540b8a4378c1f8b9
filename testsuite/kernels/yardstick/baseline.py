#!/usr/bin/env python3
"""Measure GCC's ia64 back end on a set of kernels, giving it its best shot at each.

Every FOLDER/NAME.c is compiled with each entry of STARTS and run on the referee.
From each of the CLIMBS fastest, the entries of EXTRAS are added in turn and kept if they help.
A run counts only if it breaks no rule and returns the checksum that the host's `cc` gives.
Cycles are those spent in `kernel` and its callees. The figures go to FOLDER/baseline.tsv,
the fastest assembly to KEEP/NAME.s, and one line per attempt to standard output.
"""

import argparse
import json
import shlex
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from pathlib import Path

COMMON = "-ffreestanding -mtune=itanium2 -fno-ipa-cp -fno-ipa-sra"
MODULO = "-fmodulo-sched -fmodulo-sched-allow-regmoves"
STARTS = [
    "-O2",
    "-O3",
    "-O3 -funroll-loops",
    "-O3 -funroll-all-loops",
    f"-O3 {MODULO}",
    f"-O3 {MODULO} -fno-selective-scheduling2",
    f"-O3 {MODULO} -funroll-loops",
    "-O3 -funroll-loops -fno-selective-scheduling2",
    "-O2 -funroll-loops",
]
# By default GCC inlines FP divides for throughput and calls libgcc for integer ones.
EXTRAS = [
    "-minline-int-divide-min-latency",
    "-minline-int-divide-max-throughput",
    "-minline-float-divide-min-latency",
    "-fno-tree-vectorize",
    "-fno-auto-inc-dec",
    "-fno-ivopts",
    "-fvariable-expansion-in-unroller",
    "--param=max-unrolled-insns=800 --param=max-average-unrolled-insns=400",
    "--param=max-unroll-times=4",
    "--param=max-unroll-times=2",
    "-fselective-scheduling -fselective-scheduling2 -fsel-sched-pipelining",
    "-fno-schedule-insns",
    "-fsched-pressure",
    "-ftracer",
    "-fno-tree-reassoc",
    "-mno-sched-control-spec",
    "-mno-sched-ar-data-spec",
    "-msched-max-memory-insns=4",
    "-mno-sched-stop-bits-after-every-cycle",
]
CLIMBS = 3
HEADER = "kernel\tresult\tgcc_o2_cycles\tgcc_best_cycles\tgcc_best_bytes\tgcc_best_flags"
DRIVER = '#undef main\n#include <stdio.h>\nint main(void) { printf("%d", program()); }\n'


@dataclass(frozen=True, order=True)
class Run:
    """A correct run. Runs compare by cycles alone, so the earlier of two equals wins."""

    cycles: int
    flags: str = field(compare=False)
    assembly: str = field(compare=False)


def native_result(source: Path, scratch: Path) -> int:
    """Return the whole value of the program's `main`, which an exit status would truncate."""
    program = scratch / "native"
    command = ["cc", "-O1", "-ffp-contract=off", "-Dmain=program", "-xc", "-", "-o", str(program)]
    text = source.read_text() + DRIVER
    subprocess.run(command, input=text, text=True, check=True, cwd=source.parent)
    return int(subprocess.check_output([program]))


def attempt(source: Path, flags: str, gcc: str, referee: str, result: int, out: Path) -> Run | None:
    """Compile `source` to `out` and run it; log the outcome and return None if it is wrong."""
    label = f"{source.stem}\t{flags}"
    command = [*shlex.split(f"{gcc} {COMMON} {flags}"), "-S", str(source), "-o", str(out)]
    compiled = subprocess.run(command, capture_output=True, text=True, check=False)
    if compiled.returncode != 0:
        print(f"{label}\tREJECTED {compiled.stderr!r}\n", end="")
        return None
    command = [referee, str(out), "--json", "--max-instructions", "50000000"]
    ran = subprocess.run(command, capture_output=True, text=True, check=False)
    report = json.loads(ran.stdout) if ran.returncode == 0 else {}
    if report.get("result32") != result or not report["measured"]["calls"]:
        print(f"{label}\tREJECTED {ran.stdout + ran.stderr!r}\n", end="")
        return None
    cycles = report["measured"]["cycles"]
    print(f"{label}\t{cycles}\n", end="")
    return Run(cycles, flags, out.read_text())


def code_bytes(assembly: Path, scratch: Path) -> int:
    """Return the size of the code sections that `assembly` makes."""
    out = scratch / "kernel.o"
    command = ["ia64-linux-gnu-as", "-xexplicit", assembly, "-o", out]
    subprocess.run(command, capture_output=True, check=True)
    sections = subprocess.check_output(["ia64-linux-gnu-size", "-A", out], text=True)
    return sum(int(line.split()[1]) for line in sections.splitlines() if line.startswith(".text"))


def measure(source: Path, gcc: str, referee: str, keep: Path) -> str:
    """Search for one kernel's best flags, save its assembly in `keep` and return its row."""
    with tempfile.TemporaryDirectory() as scratch:
        result = native_result(source, Path(scratch))

        def run(flags: str) -> Run | None:
            return attempt(source, flags, gcc, referee, result, Path(scratch, "kernel.s"))

        def climb(best: Run) -> Run:
            for extra in EXTRAS:
                best = min(best, run(f"{best.flags} {extra}") or best)
            return best

        starts = {flags: run(flags) for flags in STARTS}
        plain = starts["-O2"]
        if plain is None:
            sys.exit(f"{source.stem}: no correct run at -O2")
        distinct = dict.fromkeys(filter(None, starts.values()))
        best = min(map(climb, sorted(distinct)[:CLIMBS]))
        kept = keep / f"{source.stem}.s"
        kept.write_text(best.assembly)
        size = code_bytes(kept, Path(scratch))
    return f"{source.stem}\t{result}\t{plain.cycles}\t{best.cycles}\t{size}\t{best.flags}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="the folder of C programs")
    parser.add_argument("gcc", help="the ia64 GCC command, quoted as one argument")
    parser.add_argument("referee", help="the referee binary")
    parser.add_argument("keep", type=Path, help="the folder for the fastest assembly")
    parser.add_argument("--jobs", type=int, default=2, help="kernels measured at once")
    args = parser.parse_args()

    sources = sorted(args.folder.glob("*.c"))
    if not sources:
        parser.error(f"no *.c in {args.folder}")
    keep = args.keep
    keep.mkdir(parents=True, exist_ok=True)
    with ThreadPoolExecutor(args.jobs) as pool:
        rows = list(pool.map(lambda source: measure(source, args.gcc, args.referee, keep), sources))
    (args.folder / "baseline.tsv").write_text("\n".join([HEADER, *rows]) + "\n")


if __name__ == "__main__":
    main()
