"""Start the command line from a checkout."""

from annotator.cli.main import main

if __name__ == "__main__":
    main()
