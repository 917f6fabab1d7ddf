// mlir-gpu: target=gfx942
// C = A * B on AMD's matrix cores. Launch a 16x16 grid of blocks of 64 threads: one wave for each 16x16 tile of C.
gpu.module @kernels {
  gpu.func @matmul(%a: memref<256x128xf16, #gpu.address_space<global>>,
                   %b: memref<128x256xf16, #gpu.address_space<global>>,
                   %c: memref<256x256xf32, #gpu.address_space<global>>)
      workgroup(%b_tile: memref<16x16xf16, #gpu.address_space<workgroup>>)
      kernel attributes {known_block_size = array<i32: 64, 1, 1>} {
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %c4 = arith.constant 4 : index
    %c16 = arith.constant 16 : index
    %depth = arith.constant 128 : index
    %no_halves = arith.constant dense<0.0> : vector<4xf16>
    %zeros = arith.constant dense<0.0> : vector<4xf32>

    %lane = gpu.thread_id x
    %block_x = gpu.block_id x
    %block_y = gpu.block_id y
    %top = arith.muli %block_y, %c16 : index
    %left = arith.muli %block_x, %c16 : index

    // A lane holds four neighbours, from `first` on, in one row of A and in one column of B and of C.
    %line = arith.remui %lane, %c16 : index
    %quarter = arith.divui %lane, %c16 : index
    %first = arith.muli %quarter, %c4 : index
    %a_row = arith.addi %top, %line : index

    // B is read along its rows, four lanes to a row, and its columns are then picked out of LDS.
    %tile_row = arith.divui %lane, %c4 : index
    %place_in_row = arith.remui %lane, %c4 : index
    %tile_column = arith.muli %place_in_row, %c4 : index
    %b_column = arith.addi %left, %tile_column : index

    %sums = scf.for %k = %c0 to %depth step %c16 iter_args(%so_far = %zeros) -> vector<4xf32> {
      %a_column = arith.addi %k, %first : index
      %b_row = arith.addi %k, %tile_row : index
      %a_part = vector.load %a[%a_row, %a_column] : memref<256x128xf16, #gpu.address_space<global>>, vector<4xf16>
      %fetched = vector.load %b[%b_row, %b_column] : memref<128x256xf16, #gpu.address_space<global>>, vector<4xf16>
      vector.store %fetched, %b_tile[%tile_row, %tile_column]
          : memref<16x16xf16, #gpu.address_space<workgroup>>, vector<4xf16>
      amdgpu.lds_barrier
      %b_part = scf.for %i = %c0 to %c4 step %c1 iter_args(%part = %no_halves) -> vector<4xf16> {
        %row = arith.addi %first, %i : index
        %element = memref.load %b_tile[%row, %line] : memref<16x16xf16, #gpu.address_space<workgroup>>
        %longer = vector.insert %element, %part[%i] : f16 into vector<4xf16>
        scf.yield %longer : vector<4xf16>
      }
      amdgpu.lds_barrier
      %next = amdgpu.mfma 16x16x16 %a_part * %b_part + %so_far blgp = none : vector<4xf16>, vector<4xf16>, vector<4xf32>
      scf.yield %next : vector<4xf32>
    }

    %first_row = arith.addi %top, %first : index
    %column = arith.addi %left, %line : index
    scf.for %i = %c0 to %c4 step %c1 {
      %row = arith.addi %first_row, %i : index
      %sum = vector.extract %sums[%i] : f32 from vector<4xf32>
      memref.store %sum, %c[%row, %column] : memref<256x256xf32, #gpu.address_space<global>>
    }
    gpu.return
  }
}
