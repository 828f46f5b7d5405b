"""What a user can do. The web, the command line and the worker all call these."""
