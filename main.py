"""Run Sketchfit from a checkout: the same as the `sketchfit` command."""

from sketchfit.ui.cli import main

if __name__ == "__main__":
    main()
