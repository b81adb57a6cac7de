import argparse
import sys
import tempfile
from pathlib import Path

import harness

from trials import lifecycle, load, memory, soak
from trials.common import Setting

TRIALS = {
    trial.__name__: trial
    for trial in (
        lifecycle.reloads,
        lifecycle.sigterm,
        load.overload,
        load.fairness,
        memory.memory,
        soak.soak,
    )
}


def main() -> int:
    parser = argparse.ArgumentParser(prog="scripts/bench trials")
    parser.add_argument("trials", nargs="*", help=f"any of {', '.join(TRIALS)}; default: all")
    parser.add_argument("--photo", type=Path, help="a small JPEG; default: a generated one")
    parser.add_argument("--soak-minutes", type=float, default=30)
    args = parser.parse_args()
    if unknown := set(args.trials) - set(TRIALS):
        parser.error(f"there is no trial {', '.join(unknown)}")

    all_met = True
    with tempfile.TemporaryDirectory() as scratch:
        folder = harness.write_scenes(Path(scratch), 3, 8)
        photo = args.photo or folder / "photos/bay/bay_0.jpg"
        setting = Setting(folder, photo.read_bytes(), args.soak_minutes)
        for name in args.trials or TRIALS:
            for trial, measured, met in TRIALS[name](setting):
                print(f"{'met   ' if met else 'MISSED'} {trial}: {measured}", flush=True)
                all_met &= met
    return 0 if all_met else 1


sys.exit(main())
