from evosynth.cli import main

main()
