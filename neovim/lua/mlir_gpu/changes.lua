-- Says when the server's answers about a buffer may have changed, and typing has paused.
local server = require("mlir_gpu.server")

local M = {}

M.EVENT = "MlirGpuChanged"
-- Longer than the 150 ms between Neovim's reports of steady typing, since each cancelled compilation costs a worker.
local PAUSE_MS = 180

local ABOUT_ONE_FILE = { "textDocument/didOpen", "textDocument/didChange", "textDocument/didSave" }
local ABOUT_ALL_FILES = { "workspace/didChangeConfiguration", "workspace/didChangeWatchedFiles" }

---@type table<integer, uv.uv_timer_t>
local timers = {}
local group = vim.api.nvim_create_augroup("mlir_gpu.changes", {})

---@param buffer integer
function M.announce(buffer)
  if vim.api.nvim_buf_is_loaded(buffer) then
    vim.api.nvim_exec_autocmds("User", { pattern = M.EVENT, data = { buffer = buffer }, modeline = false })
  end
end

local function announce_after_pause(buffer)
  if timers[buffer] and not timers[buffer]:is_closing() then
    timers[buffer]:close()
  end
  timers[buffer] = vim.defer_fn(function()
    M.announce(buffer)
  end, PAUSE_MS)
end

---@param listener fun(buffer: integer)
function M.subscribe(listener)
  vim.api.nvim_create_autocmd("User", {
    group = group,
    pattern = M.EVENT,
    callback = function(event)
      listener(event.data.buffer)
    end,
  })
end

---For a buffer that the server has just attached to.
---@param buffer integer
function M.follow(buffer)
  vim.api.nvim_clear_autocmds({ group = group, buffer = buffer })
  vim.api.nvim_create_autocmd("LspDetach", {
    group = group,
    buffer = buffer,
    callback = function()
      announce_after_pause(buffer)
    end,
  })
end

vim.api.nvim_create_autocmd("LspNotify", {
  group = group,
  callback = function(event)
    local client, method = vim.lsp.get_client_by_id(event.data.client_id), event.data.method
    if not client or client.name ~= server.NAME then
      return
    end
    local uri = vim.list_contains(ABOUT_ONE_FILE, method) and event.data.params.textDocument.uri
    for buffer in pairs(client.attached_buffers) do
      local is_meant = uri and vim.api.nvim_buf_is_valid(buffer) and uri == vim.uri_from_bufnr(buffer)
      if is_meant or vim.list_contains(ABOUT_ALL_FILES, method) then
        announce_after_pause(buffer)
      end
    end
  end,
})

return M
