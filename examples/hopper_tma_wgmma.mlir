// mlir-gpu: target=sm_90a
//
// c = a * b on Hopper, for row-major f16 matrices of 128 x 256 and 256 x 128. Launch a grid of 2 x 2 blocks of 128
// threads: the one warpgroup of each block computes a 64 x 64 tile, and steps through the inner dimension 64 at a time.
// The host encodes a tensor map for each of `a` and `b`, with a box of 64 x 64 and the 128-byte swizzle, and passes
// their addresses in global memory.

!tile = memref<64x64xf16, #gpu.address_space<workgroup>>
!map = !nvgpu.tensormap.descriptor<tensor = !tile, swizzle = swizzle_128b, l2promo = none, oob = zero, interleave = none>
!barrier = !nvgpu.mbarrier.group<memorySpace = #gpu.address_space<workgroup>>
!matrix = !nvgpu.warpgroup.descriptor<tensor = !tile>
!sums = !nvgpu.warpgroup.accumulator<fragmented = vector<64x64xf32>>
!c_tile = memref<64x64xf32, strided<[128, 1], offset: ?>>

gpu.module @kernels {
  // The swizzle repeats every 1024 bytes, and a tile must start where it does.
  memref.global "private" @a_tile : !tile = uninitialized {alignment = 1024 : i64}
  memref.global "private" @b_tile : !tile = uninitialized {alignment = 1024 : i64}

  gpu.func @hopper_tma_wgmma(%a_map: !map, %b_map: !map, %c: memref<128x128xf32>) kernel {
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %c64 = arith.constant 64 : index
    %c256 = arith.constant 256 : index
    %tile_pair_bytes = arith.constant 16384 : index
    %ticks = arith.constant 10000000 : index
    %false = arith.constant false
    %true = arith.constant true
    %a_tile = memref.get_global @a_tile : !tile
    %b_tile = memref.get_global @b_tile : !tile

    %thread = gpu.thread_id x
    %block_x = gpu.block_id x
    %block_y = gpu.block_id y
    %top = arith.muli %block_y, %c64 : index
    %left = arith.muli %block_x, %c64 : index
    %leads = arith.cmpi eq, %thread, %c0 : index

    // A phase of the barrier ends when the leading thread has arrived and both tiles have been written.
    %loaded = nvgpu.mbarrier.create -> !barrier
    scf.if %leads {
      nvgpu.mbarrier.init %loaded[%c0], %c1 : !barrier
      nvvm.fence.proxy {kind = #nvvm.proxy_kind<async.shared>, space = #nvvm.shared_space<cta>}
      nvgpu.tma.fence.descriptor %a_map : !map
      nvgpu.tma.fence.descriptor %b_map : !map
    }
    gpu.barrier

    %a_matrix = nvgpu.warpgroup.generate.descriptor %a_tile, %a_map : !tile, !map -> !matrix
    %b_matrix = nvgpu.warpgroup.generate.descriptor %b_tile, %b_map : !tile, !map -> !matrix
    %zeros = nvgpu.warpgroup.mma.init.accumulator -> !sums

    %sums, %last_parity = scf.for %k = %c0 to %c256 step %c64
        iter_args(%so_far = %zeros, %parity = %false) -> (!sums, i1) {
      scf.if %leads {
        nvgpu.mbarrier.arrive.expect_tx %loaded[%c0], %tile_pair_bytes : !barrier
        // The TMA takes the column first.
        nvgpu.tma.async.load %a_map[%k, %top], %loaded[%c0] to %a_tile : !map, !barrier -> !tile
        nvgpu.tma.async.load %b_map[%left, %k], %loaded[%c0] to %b_tile : !map, !barrier -> !tile
      }
      nvgpu.mbarrier.try_wait.parity %loaded[%c0], %parity, %ticks : !barrier

      // `transposeB` says that `b` is row-major. Every warp must be done with the tiles before the next ones come.
      %next = nvgpu.warpgroup.mma %a_matrix, %b_matrix, %so_far {transposeB, waitGroup = 0 : i64}
        : !matrix, !matrix, !sums -> !sums
      gpu.barrier
      %next_parity = arith.xori %parity, %true : i1
      scf.yield %next, %next_parity : !sums, i1
    }

    %c_tile = memref.subview %c[%top, %left] [64, 64] [1, 1] : memref<128x128xf32> to !c_tile
    nvgpu.warpgroup.mma.store %sums, %c_tile : !sums to !c_tile
    gpu.return
  }
}
