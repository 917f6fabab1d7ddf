-- Run as `nvim --clean -l neovim_session.lua PLUGIN FILE`. It prints what a user would see, as JSON.
local plugin, file = arg[1], arg[2]
vim.opt.runtimepath:prepend(plugin)
vim.cmd.runtime("plugin/mlir_gpu.lua")
vim.cmd("filetype on")
vim.lsp.enable("mlir_gpu")
vim.cmd.edit(file)

local function wait_for(what, found)
  assert(vim.wait(30000, found, 10), "timed out waiting for " .. what)
end

local function text_of_other_window()
  for _, window in ipairs(vim.api.nvim_list_wins()) do
    if window ~= vim.api.nvim_get_current_win() then
      return table.concat(vim.api.nvim_buf_get_lines(vim.api.nvim_win_get_buf(window), 0, -1, false), "\n")
    end
  end
end

local seen = {}
wait_for("a diagnostic", function() return #vim.diagnostic.get(0) > 0 end)
local diagnostic = vim.diagnostic.get(0)[1]
seen.diagnostic = diagnostic.message

vim.api.nvim_win_set_cursor(0, { diagnostic.lnum + 1, 4 })
vim.lsp.buf.hover()
wait_for("the hover", text_of_other_window)
seen.hover = text_of_other_window()
vim.cmd("fclose!")

vim.cmd("substitute/<cta>/<gpu>/")
wait_for("the diagnostic to clear", function() return #vim.diagnostic.get(0) == 0 end)
vim.cmd.MlirShowLLVMIR()
wait_for("the preview", text_of_other_window)
seen.preview = text_of_other_window()

io.stdout:write(vim.json.encode(seen))
