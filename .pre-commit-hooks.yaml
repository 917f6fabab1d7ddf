# One run takes all the files, and spreads them over the cores itself.
- id: mlir-gpu-check
  name: mlir-gpu check
  description: Report errors and GPU hazards in MLIR files.
  entry: mlir-gpu check
  language: python
  files: \.(mlir|ttir|ttgir)$
  require_serial: true

- id: mlir-gpu-format
  name: mlir-gpu format
  description: Mend the indentation and spacing of MLIR files.
  entry: mlir-gpu format
  language: python
  files: \.(mlir|ttir|ttgir)$
  require_serial: true
