// Adds up one value from each lane of a warp. The loop's block arguments become phis.
llvm.func @warp_sum(%value: f32) -> f32 {
  %all_lanes = llvm.mlir.constant(-1 : i32) : i32
  %last_lane = llvm.mlir.constant(31 : i32) : i32
  %half = llvm.mlir.constant(16 : i32) : i32
  %one = llvm.mlir.constant(1 : i32) : i32
  llvm.br ^step(%value, %half : f32, i32)
^step(%partial: f32, %distance: i32):
  %other = nvvm.shfl.sync bfly %all_lanes, %partial, %distance, %last_lane : f32 -> f32
  %sum = llvm.fadd %partial, %other : f32
  %nearer = llvm.lshr %distance, %one : i32
  %more = llvm.icmp "uge" %nearer, %one : i32
  llvm.cond_br %more, ^step(%sum, %nearer : f32, i32), ^done
^done:
  llvm.return %sum : f32
}
