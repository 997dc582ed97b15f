from ascot.cli.start import main

main()
