from sketchfit.ui.cli import main

main()
