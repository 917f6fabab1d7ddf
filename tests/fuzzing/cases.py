"""Runs one case, and tells one finding from another."""

import logging
import random
import re
import signal
import time
import traceback
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from .mutations import mutated
from .properties import PROPERTIES

_CPU_SECONDS = 30  # for one property of one text; an op may unroll to 65,536
_SHRINKING_SECONDS = 2


class Finding(NamedTuple):
    kind: str  # the same for all that are likely to have one cause
    check: str
    text: str
    details: str


class _OutOfTime(BaseException):
    """No `except Exception` in the product hides it."""


def run_case(seed, corpus, checks=PROPERTIES):
    """The same seed and corpus give the same case."""
    rng = random.Random(seed)
    text = corpus.pick(rng)
    with _watched() as faults:
        text = mutated(rng, text, corpus)
    return [_finding(fault, "mutation", text) for fault in faults[:1]] + findings_in(text, seed, corpus, checks)


def findings_in(text, seed, corpus, checks=PROPERTIES):
    findings = []
    for check in checks:
        with _watched() as faults:
            PROPERTIES[check](random.Random(f"{seed} {check}"), text, corpus)
        findings += [_finding(fault, check, text) for fault in faults[:1]]
    return findings


def shrunk(finding, seed, corpus):
    """Without the lines that it does not need, as far as a few seconds go."""
    lines, deadline = finding.text.split("\n"), time.process_time() + _SHRINKING_SECONDS
    for size in (32, 8, 3, 2, 1, 1) if finding.check in PROPERTIES else ():
        for at in reversed(range(0, len(lines), size)):
            if time.process_time() > deadline:
                return finding
            fewer = lines[:at] + lines[at + size :]
            for found in findings_in("\n".join(fewer), seed, corpus, [finding.check]):
                if found.kind == finding.kind:
                    finding, lines = found, fewer
    return finding


def _finding(fault, check, text):
    frame = traceback.extract_tb(fault.__traceback__)[-2 if isinstance(fault, _OutOfTime) else -1]
    kind = f"{type(fault).__name__} in {Path(frame.filename).name}:{frame.name}"
    if frame.filename.startswith(str(Path(__file__).parent)):
        kind = re.sub(r"(?<!\w)[%@]?\d+|[%@][\w.]+|'[^']*'|Range.*", "_", str(fault).split("\n")[0])[:90]
    return Finding(kind, check, text, "".join(traceback.format_exception(fault)))


@contextmanager
def _watched():
    """Collects what is raised, and what the product contains and only logs."""

    def stop(*_):
        raise _OutOfTime

    faults, root, handler = [], logging.getLogger(), logging.Handler()
    handler.emit = lambda record: record.exc_info and faults.append(record.exc_info[1])
    level, on_timer = root.level, signal.signal(signal.SIGPROF, stop)
    root.addHandler(handler)
    root.setLevel(logging.DEBUG)
    signal.setitimer(signal.ITIMER_PROF, _CPU_SECONDS)
    try:
        yield faults
    except (Exception, _OutOfTime) as fault:
        faults.append(fault)
    finally:
        signal.setitimer(signal.ITIMER_PROF, 0)
        signal.signal(signal.SIGPROF, on_timer)
        root.removeHandler(handler)
        root.setLevel(level)
