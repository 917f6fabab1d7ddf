" NVIDIA's PTX. Of two items that start at one place, the later wins.
" @ptxCode also colours inline assembly, where a word may touch an escape (`\nret`): it uses no word boundary.

if exists('b:current_syntax')
  finish
endif

syntax cluster ptxCode contains=ptxName,ptxInstruction,ptxModifier,ptxType,ptxFunctionKind,ptxGuard,ptxRegister,
      \ptxSpecialRegister,ptxLabel,ptxChip,ptxNumber

syntax match ptxName /\v[A-Za-z_$][0-9A-Za-z_$]*%(\.[xyzwrgba]\w@!)?/
" All but a few instructions have modifiers, so new ones need no listing.
syntax match ptxInstruction /\v\l[a-z0-9]*\ze\.%([xyzwrgba]\w@!)@!\w|%(bra|brkpt|call|exit|pmevent|ret|trap)\w@!/
syntax match ptxModifier /\v\.\w+%(::\w+)*/
syntax match ptxType /\v\.%([bsuf]\d+|bf16|tf32|u?e\dm\d|pred|texref|samplerref|surfref)%(x\d+)?\w@!/
syntax match ptxFunctionKind /\v\.%(entry|func)\w@!/ skipwhite nextgroup=ptxFunction,ptxResults
syntax match ptxResults contained /([^()"]*)/ contains=@ptxCode skipwhite nextgroup=ptxFunction
syntax match ptxFunction contained /[A-Za-z_$][0-9A-Za-z_$]*/
syntax match ptxGuard /@!\?/
syntax match ptxRegister /\v\%[0-9A-Za-z_$]+%(\.[xyzwrgba]\w@!)?/
syntax match ptxSpecialRegister /\v\%%(n?tid|n?ctaid|laneid|n?warpid|n?smid|gridid|n?clusterid|cluster_\w+)\w@!%(\.[xyzw]\w@!)?/
syntax match ptxSpecialRegister /\v\%%(is_explicit_cluster|lanemask_\w+|clock%(64|_hi)?|globaltimer\w*|pm\d%(_64)?)\w@!/
syntax match ptxSpecialRegister /\v\%%(envreg\d+|\w+_smem_size|reserved_smem_\w+|current_graph_exec)\w@!|WARP_SZ\w@!/
syntax match ptxLabel /\v\$L__[0-9A-Za-z_$]+|[A-Za-z_$][0-9A-Za-z_$]*\ze::@!/
syntax match ptxChip /\v%(sm|compute)_\d+\l?\w@!/
syntax match ptxNumber /\v-?%(0[xXfFdD]\x+|0[bB][01]+|\d+%(\.\d*)?%([eE][-+]?\d+)?)U?/
syntax region ptxString start=/"/ end=/"\|$/ contains=ptxEscape
syntax match ptxEscape contained /\\./
syntax match ptxComment +//.*+
syntax region ptxBlockComment start=+/\*+ end=+\*/+

syntax sync ccomment ptxBlockComment

highlight default link ptxInstruction Keyword
highlight default link ptxModifier StorageClass
highlight default link ptxType Type
highlight default link ptxFunctionKind Keyword
highlight default link ptxFunction Function
highlight default link ptxGuard Conditional
highlight default link ptxRegister Identifier
highlight default link ptxSpecialRegister Special
highlight default link ptxLabel Label
highlight default link ptxChip Constant
highlight default link ptxNumber Number
highlight default link ptxString String
highlight default link ptxEscape SpecialChar
highlight default link ptxComment Comment
highlight default link ptxBlockComment Comment

let b:current_syntax = 'ptx'
