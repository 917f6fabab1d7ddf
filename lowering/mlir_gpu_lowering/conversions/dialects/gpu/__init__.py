"""The device side of the `gpu` dialect, for NVIDIA and for AMD."""
