"""The `nvgpu` dialect, as `nvvm` ops."""
