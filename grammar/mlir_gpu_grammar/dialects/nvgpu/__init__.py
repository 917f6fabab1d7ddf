"""Rules of the `nvgpu` dialect."""
