// C = A * B for any sizes. Each block of 16x16 threads computes one tile of C, staging tiles of A and B in shared memory.
// Launch it with a grid of ceil(N / 16) by ceil(M / 16) blocks.
!Tile = memref<16x16xf32, #gpu.address_space<workgroup>>

gpu.module @kernels {
  gpu.func @tiled_matmul(%a: memref<?x?xf32>, %b: memref<?x?xf32>, %c: memref<?x?xf32>)
      workgroup(%a_tile: !Tile, %b_tile: !Tile)
      kernel attributes {known_block_size = array<i32: 16, 16, 1>} {
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %side = arith.constant 16 : index
    %zero = arith.constant 0.0 : f32
    %m = memref.dim %c, %c0 : memref<?x?xf32>
    %n = memref.dim %c, %c1 : memref<?x?xf32>
    %k = memref.dim %a, %c1 : memref<?x?xf32>

    %x = gpu.thread_id x
    %y = gpu.thread_id y
    %block_x = gpu.block_id x
    %block_y = gpu.block_id y
    %left = arith.muli %block_x, %side : index
    %top = arith.muli %block_y, %side : index
    %column = arith.addi %left, %x : index
    %row = arith.addi %top, %y : index
    %has_row = arith.cmpi ult, %row, %m : index
    %has_column = arith.cmpi ult, %column, %n : index

    %total = scf.for %start = %c0 to %k step %side iter_args(%so_far = %zero) -> f32 {
      // Each thread fetches one element of each tile, or a zero from beyond the edge.
      %a_column = arith.addi %start, %x : index
      %has_a_column = arith.cmpi ult, %a_column, %k : index
      %inside_a = arith.andi %has_row, %has_a_column : i1
      %from_a = scf.if %inside_a -> f32 {
        %element = memref.load %a[%row, %a_column] : memref<?x?xf32>
        scf.yield %element : f32
      } else {
        scf.yield %zero : f32
      }
      %b_row = arith.addi %start, %y : index
      %has_b_row = arith.cmpi ult, %b_row, %k : index
      %inside_b = arith.andi %has_b_row, %has_column : i1
      %from_b = scf.if %inside_b -> f32 {
        %element = memref.load %b[%b_row, %column] : memref<?x?xf32>
        scf.yield %element : f32
      } else {
        scf.yield %zero : f32
      }
      memref.store %from_a, %a_tile[%y, %x] : !Tile
      memref.store %from_b, %b_tile[%y, %x] : !Tile
      gpu.barrier

      %after_tile = scf.for %i = %c0 to %side step %c1 iter_args(%partial = %so_far) -> f32 {
        %p = memref.load %a_tile[%y, %i] : !Tile
        %q = memref.load %b_tile[%i, %x] : !Tile
        %product = arith.mulf %p, %q fastmath<contract> : f32
        %sum = arith.addf %partial, %product fastmath<contract> : f32
        scf.yield %sum : f32
      }
      // No thread may overwrite the tiles while another still reads them.
      gpu.barrier
      scf.yield %after_tile : f32
    }

    %inside_c = arith.andi %has_row, %has_column : i1
    scf.if %inside_c {
      memref.store %total, %c[%row, %column] : memref<?x?xf32>
    }
    gpu.return
  }
}
