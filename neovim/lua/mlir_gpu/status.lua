-- The chip and the MLIR version in force, and where each comes from.
local changes = require("mlir_gpu.changes")
local server = require("mlir_gpu.server")

local M = {}

local PAUSE_MS = 100
local LABELS = { target = "Target", version = "MLIR version" }
local SOURCES = {
  chosen = "chosen for this buffer",
  comment = "from the mlir-gpu comment",
  ir = "from the IR",
  project = "from mlir-gpu.toml",
  editor = "from the editor's settings",
  auto = "inferred from the text",
}

---@type table<integer, { text: string, line: integer? }> by buffer; `line` is the one last asked about
local shown = {}

---Sections and modules can differ, so the cursor matters.
local function at_cursor(buffer)
  local window, client = vim.fn.bufwinid(buffer), server.client(buffer)
  window = vim.api.nvim_get_current_buf() == buffer and 0 or window
  if window == -1 or not client then
    return {}
  end
  return { position = vim.lsp.util.make_position_params(window, client.offset_encoding).position }
end

---@param buffer integer
---@return table? status
---@return string? failure
function M.ask(buffer)
  return server.ask(buffer, "status", at_cursor(buffer))
end

---@param status table
---@param setting "target"|"version"
---@return string
function M.describe(status, setting)
  local source = status[setting .. "Source"]
  if not status[setting] then
    return LABELS[setting] .. ": none"
  end
  return ("%s: %s (%s)"):format(LABELS[setting], status[setting], SOURCES[source] or source)
end

local function update(buffer, entry)
  server.send(buffer, "status", at_cursor(buffer), function(status)
    local text = status and ("%s · MLIR %s"):format(status.target or "no target", status.version) or ""
    if text ~= entry.text then
      entry.text = text
      vim.cmd.redrawstatus({ bang = true })
    end
  end)
end

---The last answer. Being drawn is what asks for the next, so nothing is sent for users without it in their status line.
---@param buffer integer the current one
---@return string
function M.line(buffer)
  if not server.client(buffer) then
    return ""
  end
  local entry = shown[buffer] or { text = "" }
  shown[buffer] = entry
  -- Two windows on one buffer would otherwise take turns to ask, without end.
  local is_active = tonumber(vim.g.actual_curwin or vim.api.nvim_get_current_win()) == vim.api.nvim_get_current_win()
  local line = vim.fn.line(".")
  if entry.line == nil or (is_active and entry.line ~= line) then
    entry.line = line
    vim.defer_fn(function()
      if entry.line == line and vim.api.nvim_buf_is_loaded(buffer) then
        update(buffer, entry)
      end
    end, PAUSE_MS)
  end
  return entry.text
end

changes.subscribe(function(buffer)
  if shown[buffer] then
    update(buffer, shown[buffer])
  end
end)

return M
