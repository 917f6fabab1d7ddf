-- What the user commands do. In a preview, they act on its source.
local changes = require("mlir_gpu.changes")
local preview = require("mlir_gpu.preview")
local server = require("mlir_gpu.server")
local status = require("mlir_gpu.status")

local M = {}

local function current_source()
  return preview.source_of(vim.api.nvim_get_current_buf())
end

---@return integer? buffer
local function served_source()
  local source = current_source()
  if server.await(source) then
    return source
  end
  server.complain(server.NOT_ATTACHED)
end

local function listed(key)
  return (status.ask(current_source()) or {})[key] or {}
end

local VALUES = {
  levels = function() return { "O0", "O1", "O2", "O3" } end,
  chips = function() return listed("chips") end,
  versions = function() return listed("versions") end,
  destinations = function()
    return vim.tbl_filter(function(version) return version ~= "auto" end, listed("versions"))
  end,
}

---@param kind "levels"|"chips"|"versions"|"destinations"
---@param typed string
---@return string[]
function M.complete(kind, typed)
  return vim.tbl_filter(function(value) return vim.startswith(value, typed) end, VALUES[kind]())
end

---@param emit mlir_gpu.Emit
function M.show(call, emit)
  local argument = vim.trim(call.args)
  local level = tonumber(argument:match("^%-?[Oo]([0-3])$") or argument:match("^[0-3]$"))
  if argument ~= "" and not level then
    return server.complain(("the optimisation level must be O0, O1, O2 or O3, not '%s'"):format(argument))
  end
  local source = served_source()
  if source then
    preview.show(source, { emit = emit, level = level }, call.smods.horizontal and "below" or "right")
  end
end

---@param setting "target"|"version"
function M.choose(call, setting)
  local source, value = served_source(), vim.trim(call.args)
  if not source then
    return
  end
  if call.bang or value ~= "" then
    local _, failure = server.ask(source, "choose", { [setting] = value })
    if failure then
      return server.complain(failure)
    end
    changes.announce(source)
  end
  local found, failure = status.ask(source)
  if not found then
    return server.complain(failure)
  end
  vim.notify(status.describe(found, setting))
end

function M.migrate(call)
  local source = served_source()
  if not source then
    return
  end
  -- The server applies the edit, and says what it could not rewrite.
  local function migrate_to(version)
    if version then
      server.send(source, "migrate", { to = version }, function(_, failure)
        if failure then
          server.complain(failure)
        end
      end)
    end
  end
  if call.args == "" then
    vim.ui.select(VALUES.destinations(), { prompt = "Migrate to MLIR version" }, migrate_to)
  else
    migrate_to(vim.trim(call.args))
  end
end

return M
