// out[i] = a[i] + b[i], with one element for each thread.
llvm.func @vector_add(%a: !llvm.ptr<1>, %b: !llvm.ptr<1>, %out: !llvm.ptr<1>, %n: i32) attributes {nvvm.kernel} {
  %thread = nvvm.read.ptx.sreg.tid.x : i32
  %block = nvvm.read.ptx.sreg.ctaid.x : i32
  %block_size = nvvm.read.ptx.sreg.ntid.x : i32
  %first = llvm.mul %block, %block_size : i32
  %i = llvm.add %first, %thread : i32
  %in_range = llvm.icmp "slt" %i, %n : i32
  llvm.cond_br %in_range, ^add, ^done
^add:
  %a_i = llvm.getelementptr inbounds %a[%i] : (!llvm.ptr<1>, i32) -> !llvm.ptr<1>, f32
  %b_i = llvm.getelementptr inbounds %b[%i] : (!llvm.ptr<1>, i32) -> !llvm.ptr<1>, f32
  %out_i = llvm.getelementptr inbounds %out[%i] : (!llvm.ptr<1>, i32) -> !llvm.ptr<1>, f32
  %x = llvm.load %a_i : !llvm.ptr<1> -> f32
  %y = llvm.load %b_i : !llvm.ptr<1> -> f32
  %sum = llvm.fadd %x, %y : f32
  llvm.store %sum, %out_i : f32, !llvm.ptr<1>
  llvm.br ^done
^done:
  llvm.return
}
