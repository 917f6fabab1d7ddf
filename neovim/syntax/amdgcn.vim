" Assembly for AMD's GPUs. Of two items that start at one place, the later wins.
" @amdgcnCode also colours inline assembly, where a word may touch an escape (`\ns_nop`): it uses no word boundary.

if exists('b:current_syntax')
  finish
endif

syntax cluster amdgcnCode contains=amdgcnSymbol,amdgcnConstant,amdgcnModifier,amdgcnRegister,amdgcnSpecialRegister,
      \amdgcnInstruction,amdgcnDirective,amdgcnLabel,amdgcnNumber

syntax match amdgcnSymbol /[A-Za-z_$][0-9A-Za-z_$.]*/
syntax match amdgcnConstant /\u[A-Z0-9_]*\w\@!/
syntax match amdgcnModifier /\v\l\w*\ze[:(]|%(glc|slc|dlc|sc[01]|nt|nv|gds|lds|tfe|offen|idxen|clamp|unorm|d16|done)\w@!/
syntax match amdgcnRegister /\v%([vsa]|ttmp)%(\d+%(\.[lh])?\w@!|\[\d+%(:\d+)?\])/
syntax match amdgcnSpecialRegister /\v%(%(vcc|exec|flat_scratch|xnack_mask)%(_lo|_hi)?|vccz|execz|scc|m0|null|off|src_\w+)\w@!/
" An operand may look like an instruction, as `global_smem` does, but a comma comes before it.
syntax match amdgcnInstruction
      \ /\v%(, )@2<!%(%([sv]|l?ds|t?buffer|global|flat|scratch|image|tensor|cluster)_\w+|exp%(ort)?)\w@![:.@]@!/
syntax match amdgcnDirective /[.@]\h[0-9A-Za-z_.]*/
syntax match amdgcnLabel /\.L[0-9A-Za-z_$.]\+/
syntax match amdgcnNumber /\v-?%(0x\x+|0b[01]+|\d+%(\.\d+)?%([eE][-+]?\d+)?)/
syntax match amdgcnFunction /^[A-Za-z_$][0-9A-Za-z_$.]*\ze:/
syntax region amdgcnString start=/"/ end=/"\|$/ contains=amdgcnEscape
syntax match amdgcnEscape contained /\\./
syntax match amdgcnComment +;.*\|//.*+
syntax region amdgcnBlockComment start=+/\*+ end=+\*/+

" The YAML in .amdgpu_metadata.
syntax match amdgcnKey /\v^%(\s+%(- )?\.L@!\w+|amdhsa\.\w+):/ skipwhite nextgroup=amdgcnValue,amdgcnNumber
syntax match amdgcnValue contained /[^0-9[:blank:]].*/

syntax sync ccomment amdgcnBlockComment

highlight default link amdgcnSymbol Function
highlight default link amdgcnFunction Function
highlight default link amdgcnConstant Constant
highlight default link amdgcnModifier StorageClass
highlight default link amdgcnRegister Identifier
highlight default link amdgcnSpecialRegister Special
highlight default link amdgcnInstruction Keyword
highlight default link amdgcnDirective PreProc
highlight default link amdgcnLabel Label
highlight default link amdgcnNumber Number
highlight default link amdgcnString String
highlight default link amdgcnEscape SpecialChar
highlight default link amdgcnComment Comment
highlight default link amdgcnBlockComment Comment
highlight default link amdgcnKey Identifier
highlight default link amdgcnValue String

let b:current_syntax = 'amdgcn'
