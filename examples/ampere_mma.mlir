// mlir-gpu: target=sm_80
//
// c = a * b on Ampere's tensor cores. Launch a grid of 16 x 8 blocks of 32 threads: the one warp of each block computes
// a tile of 16 rows and 8 columns, and steps through the inner dimension 16 at a time.
// `a` and `b` must be aligned to 16 bytes.

!a_tile = memref<16x16xf16, #gpu.address_space<workgroup>>
!b_tile = memref<16x8xf16, #gpu.address_space<workgroup>>

gpu.module @kernels {
  memref.global "private" @a_tile : !a_tile = uninitialized {alignment = 16 : i64}
  memref.global "private" @b_tile : !b_tile = uninitialized {alignment = 16 : i64}

  gpu.func @ampere_mma(%a: memref<128x64xf16>, %b: memref<64x128xf16>, %c: memref<128x128xf32>) kernel {
    %c0 = arith.constant 0 : index
    %c2 = arith.constant 2 : index
    %c4 = arith.constant 4 : index
    %c8 = arith.constant 8 : index
    %c16 = arith.constant 16 : index
    %c64 = arith.constant 64 : index
    %zeros = arith.constant dense<0.0> : vector<2x2xf32>
    %a_tile = memref.get_global @a_tile : !a_tile
    %b_tile = memref.get_global @b_tile : !b_tile

    %lane = gpu.thread_id x
    %block_x = gpu.block_id x
    %block_y = gpu.block_id y
    %top = arith.muli %block_y, %c16 : index
    %left = arith.muli %block_x, %c8 : index

    // Each lane copies eight elements of one row, and then gives their address to ldmatrix.
    %row = arith.remui %lane, %c16 : index
    %half = arith.divui %lane, %c16 : index
    %column = arith.muli %half, %c8 : index
    %a_row = arith.addi %top, %row : index
    %copies_b = arith.cmpi eq, %half, %c0 : index

    %sums = scf.for %k = %c0 to %c64 step %c16 iter_args(%so_far = %zeros) -> vector<2x2xf32> {
      %a_column = arith.addi %k, %column : index
      %a_copy = nvgpu.device_async_copy %a[%a_row, %a_column], %a_tile[%row, %column], 8
        : memref<128x64xf16> to !a_tile
      scf.if %copies_b {
        %b_row = arith.addi %k, %row : index
        %b_copy = nvgpu.device_async_copy %b[%b_row, %left], %b_tile[%row, %c0], 8 : memref<64x128xf16> to !b_tile
      }
      %copies = nvgpu.device_async_create_group %a_copy  // takes in every copy that the thread has started
      nvgpu.device_async_wait %copies
      gpu.barrier

      // The tensor cores take `b` by columns.
      %a_part = nvgpu.ldmatrix %a_tile[%row, %column] {numTiles = 4 : i32, transpose = false}
        : !a_tile -> vector<4x2xf16>
      %b_part = nvgpu.ldmatrix %b_tile[%row, %c0] {numTiles = 2 : i32, transpose = true} : !b_tile -> vector<2x2xf16>
      %next = nvgpu.mma.sync (%a_part, %b_part, %so_far) {mmaShape = [16, 8, 16]}
        : (vector<4x2xf16>, vector<2x2xf16>, vector<2x2xf32>) -> vector<2x2xf32>
      gpu.barrier
      scf.yield %next : vector<2x2xf32>
    }

    // A lane holds two neighbours in row lane / 4, and the two that are eight rows below them.
    %group = arith.divui %lane, %c4 : index
    %member = arith.remui %lane, %c4 : index
    %upper_row = arith.addi %top, %group : index
    %lower_row = arith.addi %upper_row, %c8 : index
    %offset = arith.muli %member, %c2 : index
    %c_column = arith.addi %left, %offset : index
    %upper = vector.extract %sums[0] : vector<2xf32> from vector<2x2xf32>
    %lower = vector.extract %sums[1] : vector<2xf32> from vector<2x2xf32>
    vector.store %upper, %c[%upper_row, %c_column] : memref<128x128xf32>, vector<2xf32>
    vector.store %lower, %c[%lower_row, %c_column] : memref<128x128xf32>, vector<2xf32>
    gpu.return
  }
}
