"""What stands in for an intrinsic that the back end's LLVM lacks, or knows with another signature."""
