" LLVM IR. Of two items that start at one place, the later wins. Nothing outlasts its line.

if exists('b:current_syntax')
  finish
endif

execute 'source' fnameescape(expand('<sfile>:p:h') . '/shared/mlir_gpu_inline_assembly.vim')
syntax iskeyword @,48-57,_,$,.,:
syntax sync maxlines=1

" Every bare word that is nothing else is a keyword: a linkage, a flag, an attribute.
syntax match llvmModifier /\h[0-9A-Za-z_$.]*/
syntax keyword llvmInstruction define declare
syntax keyword llvmInstruction ret br switch indirectbr invoke callbr resume unreachable
syntax keyword llvmInstruction cleanupret catchret catchswitch catchpad cleanuppad landingpad
syntax keyword llvmInstruction fneg add fadd sub fsub mul fmul udiv sdiv fdiv urem srem frem shl lshr ashr and or xor
syntax keyword llvmInstruction extractelement insertelement shufflevector extractvalue insertvalue
syntax keyword llvmInstruction alloca load store fence cmpxchg atomicrmw getelementptr
syntax keyword llvmInstruction trunc zext sext fptrunc fpext fptoui fptosi uitofp sitofp
syntax keyword llvmInstruction ptrtoint ptrtoaddr inttoptr bitcast addrspacecast icmp fcmp phi select freeze call va_arg
syntax keyword llvmType ptr void half bfloat float double fp128 x86_fp80 ppc_fp128 x86_amx token metadata opaque vscale x
syntax keyword llvmType label skipwhite nextgroup=llvmSuccessor
syntax match llvmType /i\d\+\>/
syntax keyword llvmConstant true false null none undef poison zeroinitializer
syntax match llvmConstant /\v%(DW_|CSK_|DI%(SP)?Flag)\w+/
syntax match llvmNumber /\v[usf]?0x[KLMHR]?\x+|[-+]?\d+%(\.\d*%([eE][-+]?\d+)?)?/
syntax region llvmString start=/[c!]\?"/ end=/"\|$/ contains=llvmEscape
syntax match llvmEscape contained /\v\\%(\x\x|\\)/
syntax match llvmField /\a\w*\ze:/
syntax match llvmValue /\v\%%([-0-9A-Za-z_$.]+|"[^"]*")/
syntax match llvmSuccessor contained /\v\%%([-0-9A-Za-z_$.]+|"[^"]*")/
syntax match llvmGlobal /\v[@$]%([-0-9A-Za-z_$.]+|"[^"]*")/
syntax match llvmMetadata /[!#][-0-9A-Za-z_$.]\+/
syntax match llvmLabel /\v^%([-0-9A-Za-z_$.]+|"[^"]*"):/
syntax match llvmModifier /\<asm\>\%( \+\l\+\)*/ skipwhite nextgroup=@inlineAssembly
syntax match llvmComment /;.*\|\/\*.\{-}\%(\*\/\|$\)/

highlight default link llvmModifier StorageClass
highlight default link llvmInstruction Keyword
highlight default link llvmType Type
highlight default link llvmConstant Constant
highlight default link llvmNumber Number
highlight default link llvmString String
highlight default link llvmEscape SpecialChar
highlight default link llvmField Identifier
highlight default link llvmValue Identifier
highlight default link llvmSuccessor Label
highlight default link llvmGlobal Function
highlight default link llvmMetadata PreProc
highlight default link llvmLabel Label
highlight default link llvmComment Comment

let b:current_syntax = 'llvm'
