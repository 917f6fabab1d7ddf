"""What the checks and fixes for `nvvm.inline_ptx` and `llvm.inline_asm` share."""
