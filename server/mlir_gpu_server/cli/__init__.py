"""`mlir-gpu` and its subcommands."""
