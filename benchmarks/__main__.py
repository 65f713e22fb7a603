"""Print the named benchmarks, or all of them, as one Markdown table."""

import argparse
import compileall
import pkgutil
import warnings
from importlib import import_module
from pathlib import Path

import benchmarks
from benchmarks.harness import HEADER


def main() -> None:
    modules = [module.name for module in pkgutil.iter_modules(benchmarks.__path__)]
    known = [name for name in modules if name not in ("__main__", "harness")]
    parser = argparse.ArgumentParser("python -m benchmarks", description=__doc__)
    parser.add_argument("names", nargs="*", metavar="NAME", help=", ".join(known))
    names = parser.parse_args().names or known
    if unknown := set(names) - set(known):
        parser.error(f"there is no {', '.join(unknown)}; choose from {', '.join(known)}")

    # Peers that are held to a fixed number of steps warn that they have not converged.
    warnings.filterwarnings("ignore", module="sklearn")
    # As pip does on installing, so that no process is timed while it compiles Python source.
    for package in ("engine", "ui"):
        compileall.compile_dir(Path(__file__).parents[1] / package, quiet=1)
    print(HEADER)
    for name in names:
        for row in import_module(f"benchmarks.{name}").rows():
            print(row, flush=True)


if __name__ == "__main__":
    main()
