"""The arith dialect. Its flags, small floats and library calls serve the math dialect too."""
