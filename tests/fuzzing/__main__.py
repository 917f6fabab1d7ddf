"""Mutates MLIR files for a while, and saves a short text for each kind of fault that they cause."""

import argparse
import resource
import sys
import time
from collections import Counter
from pathlib import Path

from .cases import findings_in, run_case, shrunk
from .corpus import Corpus
from .properties import PROPERTIES

_MEMORY = 3 << 30


def main():
    parser = argparse.ArgumentParser("python -m fuzzing", description=__doc__)
    parser.add_argument("folders", nargs="+", type=Path, help="of .mlir files, .jsonl cases or Python tests")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--minutes", type=float, default=1)
    parser.add_argument("--only", nargs="+", choices=PROPERTIES, default=PROPERTIES, metavar="PROPERTY")
    parser.add_argument("--out", type=Path, default=Path("build/findings"), help="default: %(default)s")
    parser.add_argument("--replay", nargs="+", type=Path, metavar="FILE", help="check saved findings again")
    arguments = parser.parse_args()
    resource.setrlimit(resource.RLIMIT_AS, (_MEMORY, _MEMORY))
    if not (corpus := Corpus(arguments.folders)):
        parser.error("these folders hold no MLIR")
    if arguments.replay:
        return _replay(arguments.replay, corpus)
    return _fuzz(corpus, arguments.seed, arguments.minutes, arguments.only, arguments.out)


def _fuzz(corpus, seed, minutes, checks, out):
    out.mkdir(parents=True, exist_ok=True)
    counts, saved, cases = Counter(), {}, 0
    start = last_finding = time.monotonic()
    while time.monotonic() - start < minutes * 60:
        cases += 1
        case = f"{seed}-{cases}"
        for finding in run_case(case, corpus, checks):
            last_finding = time.monotonic()
            counts[finding.kind] += 1
            if finding.kind not in saved:
                kind, check, text, details = shrunk(finding, case, corpus)
                path = saved[kind] = out / f"{check}.{case}.mlir"
                path.write_bytes(text.encode())
                path.with_suffix(".txt").write_text(f"{kind}\n{details}", "utf-8")
                print(f"{path}: {kind}", flush=True)
    end = time.monotonic()
    for kind, count in counts.most_common():
        print(f"{count:5} {saved[kind]}: {kind}")
    print(
        f"seed {seed}: {cases} cases from {len(corpus)} texts in {(end - start) / 60:.1f} minutes "
        f"({time.process_time() / 60:.1f} of CPU), {counts.total()} findings of {len(counts)} kinds, "
        f"none in the last {(end - last_finding) / 60:.1f} minutes"
    )
    return bool(counts)


def _replay(paths, corpus):
    failed = False
    for path in paths:
        check, seed = path.stem.split(".")
        checks = [check] if check in PROPERTIES else PROPERTIES
        for finding in findings_in(path.read_bytes().decode(), seed, corpus, checks):
            print(f"{path}: {finding.kind}\n{finding.details}")
            failed = True
    return failed


sys.exit(main())
