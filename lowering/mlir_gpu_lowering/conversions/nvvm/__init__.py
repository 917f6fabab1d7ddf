"""The NVVM ops that become inline PTX, always or when they have a predicate."""
