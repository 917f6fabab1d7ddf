" Strings of inline PTX and AMDGCN. MLIR and LLVM IR name @inlineAssembly as what follows their op.

let s:syntax = fnameescape(expand('<sfile>:p:h:h'))
execute 'syntax include @inlinePtx' s:syntax . '/ptx.vim'
unlet b:current_syntax
execute 'syntax include @inlineAmdgcn' s:syntax . '/amdgcn.vim'
unlet b:current_syntax
syntax sync clear

syntax cluster inlineAssembly contains=inlinePtx,inlineAmdgcn
syntax region inlinePtx contained matchgroup=inlineQuote start=/"/ excludenl end=/"\|$/
      \ contains=@ptxCode,inlineEscape,inlineOperand,inlinePtxComment
syntax region inlineAmdgcn contained matchgroup=inlineQuote excludenl end=/"\|$/
      \ start=/\v"\ze%(\s|\\[nt]|\\0[9Aa])*%(;|%([sv]|ds|t?buffer|global|flat|scratch|image|tensor|cluster)_\w+[[:alnum:]_:]@!)/
      \ contains=@amdgcnCode,inlineEscape,inlineOperand,inlineAmdgcnComment
syntax match inlineEscape contained /\v\\%(\x\x|.)/
syntax match inlineOperand contained /\v\{\$\l+\d+\}|\$\d+|\$\{[[:alnum:]:]+\}/

" An escaped newline ends a comment.
syntax match inlinePtxComment contained +\v//%([^"\\]|\\%(n|0[Aa])@!.)*|/\*[^"]{-}\*/+
syntax match inlineAmdgcnComment contained +\v%(;|//)%([^"\\]|\\%(n|0[Aa])@!.)*+

highlight default link inlineQuote String
highlight default link inlineEscape SpecialChar
highlight default link inlineOperand Identifier
highlight default link inlinePtxComment Comment
highlight default link inlineAmdgcnComment Comment
