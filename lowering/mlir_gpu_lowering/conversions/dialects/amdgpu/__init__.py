"""amdgpu to ROCDL, for the chip in hand."""
