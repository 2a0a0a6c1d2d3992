from sweepstats.cli import main

main()
