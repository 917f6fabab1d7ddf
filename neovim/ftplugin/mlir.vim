" No guard: this adds to Neovim's own file, whichever comes first on the runtime path.
let b:did_ftplugin = 1

setlocal comments=:///,:// commentstring=//\ %s
setlocal formatoptions-=t formatoptions+=croql
" %value, ^block (94), @symbol, #attribute, !type and dialect.op are one word each.
setlocal iskeyword+=%,94,@-@,#,!,.,$

let b:undo_ftplugin = 'setlocal comments< commentstring< formatoptions< iskeyword<'
      \ .. (exists('b:undo_ftplugin') ? ' | ' .. b:undo_ftplugin : '')
