"""LLVM IR to optimised LLVM IR, PTX or AMDGCN, through llvmlite in a worker process."""
