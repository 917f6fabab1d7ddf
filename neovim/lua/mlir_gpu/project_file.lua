-- Tells the server when an mlir-gpu.toml above an open file is made, changed or deleted.
local M = {}

local INTERVAL_MS = 1000
local Change = vim.lsp.protocol.FileChangeType

---@type table<integer, table<string, uv.uv_fs_poll_t>> by client, then by path
local polls = {}

---Polling, unlike file system events, works for a file that is not there yet or that is replaced on saving.
local function poll(client, path)
  local handle, existed = assert(vim.uv.new_fs_poll()), vim.uv.fs_stat(path) ~= nil
  handle:start(path, INTERVAL_MS, vim.schedule_wrap(function(missing)
    if existed or not missing then
      local change = missing and Change.Deleted or existed and Change.Changed or Change.Created
      client:notify("workspace/didChangeWatchedFiles", { changes = { { uri = vim.uri_from_fname(path), type = change } } })
    end
    existed = not missing
  end))
  return handle
end

local function forget_unused_clients()
  for id, handles in pairs(polls) do
    local client = vim.lsp.get_client_by_id(id)
    if not client or client:is_stopped() or not next(client.attached_buffers) then
      for _, handle in pairs(handles) do
        handle:close()
      end
      polls[id] = nil
    end
  end
end

---@param client vim.lsp.Client
---@param buffer integer
function M.watch(client, buffer)
  local handles = polls[client.id] or {}
  polls[client.id] = handles
  for folder in vim.fs.parents(vim.api.nvim_buf_get_name(buffer)) do
    local path = vim.fs.joinpath(folder, "mlir-gpu.toml")
    handles[path] = handles[path] or poll(client, path)
  end
end

vim.api.nvim_create_autocmd("LspDetach", {
  group = vim.api.nvim_create_augroup("mlir_gpu.project_file", {}),
  callback = function()
    vim.schedule(forget_unused_clients)
  end,
})

return M
