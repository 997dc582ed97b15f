from ascot.cli.app import main

main()
