" MLIR. Of two items that start at one place, the later wins. Strings and brackets end with their line.

if exists('b:current_syntax')
  finish
endif

execute 'source' fnameescape(expand('<sfile>:p:h') . '/shared/mlir_gpu_inline_assembly.vim')
syntax iskeyword @,48-57,_,$,.
" Inline assembly may be a few lines below its op's name.
syntax sync minlines=5 maxlines=5

syntax cluster mlirNames contains=mlirValue,mlirBlock,mlirSymbol,mlirAttribute,mlirString,mlirComment
syntax cluster mlirParameters contains=@mlirNames,mlirType,mlirNumber,mlirProperty,mlirAngles,mlirOperator

syntax match mlirKeyword /\h[0-9A-Za-z_$.]*/
syntax match mlirEnum contained /\h[0-9A-Za-z_$.]*/
syntax match mlirNumber /\v-?%(0x\x+|\d+%(\.\d*%([eE][-+]?\d+)?)?)/
syntax match mlirValue /\v\%[-0-9A-Za-z_$.]+%(#\d+)?/
syntax match mlirBlock /\^[-0-9A-Za-z_$.]\+/
syntax match mlirSymbol /\v\@%(\h[0-9A-Za-z_$.]*|"%([^"\\]|\\.)*")/
syntax match mlirAttribute /\v#%(-\})@![-0-9A-Za-z_$.]+/ nextgroup=mlirAngles
syntax region mlirString start=/"/ excludenl end=/"\|$/ contains=mlirEscape
syntax match mlirEscape contained /\v\\%(\x\x|.)/
syntax match mlirKeyword /\v"[0-9A-Za-z_$.]+"\ze\s*\(\s*%([%)]|$)/
syntax match mlirOperator /->\|[<>=]\?=/
syntax region mlirAngles start=/<=\@!/ excludenl end=/>\|$/ contains=@mlirParameters,mlirEnum

syntax match mlirType /\v![-0-9A-Za-z_$.]+|<%([su]?i\d+|index|none|b?f16|t?f32|f64|f80|f128|f[468]E\w+)>/
syntax match mlirType /\v%(0x\x)@!%(%(\d+|[?*]|\[\d+\])x)+\w*/
syntax match mlirType /\v%(<%(vector|tensor|memref|complex|tuple)|![-0-9A-Za-z_$.]+)\ze\</ nextgroup=mlirTypeBody
syntax region mlirTypeBody contained matchgroup=mlirType start=/</ excludenl end=/>\|$/
      \ contains=@mlirNames,mlirTypeBody,mlirTypeArrow
syntax match mlirTypeArrow contained transparent contains=NONE /->\|>=/

syntax match mlirProperty /\v%(<\h[0-9A-Za-z_$.]*|"[-0-9A-Za-z_$.]+")\ze\s*\=\=@!/
" As {nvvm.kernel}.
syntax match mlirProperty /\v%([{,] ?)@2<=<\h\w*\.[0-9A-Za-z_$.]+%(return|yield|terminator)@10<!\ze\s*[,}]/

" From an op's name to its string of assembly, past any options.
syntax cluster mlirAssemblyNext contains=@inlineAssembly,mlirAssemblyOption
syntax match mlirKeyword /\v<%(llvm\.inline_asm|nvvm\.inline_ptx)>/ skipwhite skipnl nextgroup=@mlirAssemblyNext
syntax match mlirAssemblyOption contained skipwhite skipnl nextgroup=@mlirAssemblyNext contains=TOP
      \ /\v%(has_side_effects|is_align_stack|convergent)>|%(asm_dialect|tail_call_kind|operand_attrs)\s*\=\s*%(\<?\w+\>?|\[[^]]*\])/
syntax match mlirProperty /\v<%(asm_string|ptxCode|ptx_code)\s*\=/ contains=mlirOperator skipwhite nextgroup=@inlineAssembly
" A generic op on the line after an unfinished one is no assembly.
syntax match mlirAssemblyOption contained /\v"[0-9A-Za-z_.]+"\(/ contains=mlirKeyword

" Comments, and what lit, FileCheck, -verify-diagnostics and this server read in them.
syntax cluster mlirNames add=mlirCheckLine,mlirRunLine,mlirSettingLine,mlirSplit
syntax match mlirComment +//.*+ contains=mlirExpected,mlirTodo,@Spell
syntax match mlirTodo contained /\v<%(TODO|FIXME|XXX)>/
syntax match mlirExpected contained /\v<expected-%(error|warning|remark|note)%(-re)?>\s*%(\@\s*[-+]?\w+)?/
      \ skipwhite nextgroup=mlirMessage
syntax match mlirMessage contained /{{.*/
syntax region mlirCheckLine keepend matchgroup=mlirDirective end=/$/ contains=mlirPattern,mlirCapture
      \ start=+\v//\s*%(%(TODO|FIXME|NOTE|XXX|COM):)@!%(CHECK[-0-9A-Za-z_]*|\u[-0-9A-Z_]{1,})%(\{LITERAL\})?:+
syntax region mlirPattern contained start=/{{/ end=/}}}\@!/
syntax region mlirCapture contained start=/\v\[\[%(#|[$@]?\w+%([-+]\d+)?%(:|\]\])@=)/ skip=/\\.\|\[[^][]*\]/ end=/\]\]/
syntax region mlirRunLine matchgroup=mlirDirective end=/$/ contains=mlirSubstitution
      \ start=+\v//\s*%(RUN|DEFINE|REDEFINE|REQUIRES|UNSUPPORTED|XFAIL):+
syntax match mlirSubstitution contained /\v\%%(\{[-0-9A-Za-z_:]+\}|\w+)/
syntax region mlirSettingLine matchgroup=mlirDirective start=+//\s*mlir-gpu:+ end=/$/ contains=mlirSetting
syntax match mlirSetting contained /[-0-9A-Za-z_]\+=/ nextgroup=mlirSettingValue
syntax match mlirSettingValue contained /\S\+/
syntax match mlirSplit +// -----.*+

highlight default link mlirKeyword Keyword
highlight default link mlirEnum Constant
highlight default link mlirNumber Number
highlight default link mlirValue Identifier
highlight default link mlirBlock Label
highlight default link mlirSymbol Function
highlight default link mlirAttribute PreProc
highlight default link mlirString String
highlight default link mlirEscape SpecialChar
highlight default link mlirOperator Operator
highlight default link mlirType Type
highlight default link mlirTypeBody Type
highlight default link mlirProperty Identifier
highlight default link mlirComment Comment
highlight default link mlirTodo Todo
highlight default link mlirDirective SpecialComment
highlight default link mlirExpected SpecialComment
highlight default link mlirMessage String
highlight default link mlirCheckLine Comment
highlight default link mlirPattern String
highlight default link mlirCapture Identifier
highlight default link mlirRunLine Comment
highlight default link mlirSubstitution Identifier
highlight default link mlirSettingLine Comment
highlight default link mlirSetting Identifier
highlight default link mlirSettingValue String
highlight default link mlirSplit Title

" The server's semantic tokens lie over these colours; where Neovim would colour them otherwise, they keep ours.
highlight default link @lsp.type.variable.mlir mlirValue
highlight default link @lsp.type.namespace.mlir mlirBlock
highlight default link @lsp.type.macro.mlir mlirAttribute

let b:current_syntax = 'mlir'
