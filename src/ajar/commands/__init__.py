"""The subcommands of `ajar`, one module for each group."""
