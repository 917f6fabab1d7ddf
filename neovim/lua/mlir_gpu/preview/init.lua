-- The life of a preview. A source buffer has at most one.
local Link = require("mlir_gpu.preview.link")
local Pane = require("mlir_gpu.preview.pane")
local changes = require("mlir_gpu.changes")
local page = require("mlir_gpu.preview.page")
local server = require("mlir_gpu.server")

local api = vim.api
local M = {}

local SLOW_MS = 300 -- an answer that takes longer is announced

---@alias mlir_gpu.Output { emit: mlir_gpu.Emit, level: integer? }

---@class mlir_gpu.Preview
---@field source integer
---@field output mlir_gpu.Output what the user asked for
---@field shown mlir_gpu.Output? what the pane holds
---@field side "right"|"below"|nil where to open a window when the answer comes
---@field pane mlir_gpu.Pane? from the first answer on
---@field link mlir_gpu.Link?
---@field cancel fun()? ends the request in flight
---@field announced boolean? whether the command line says that it is compiling
---@field group integer its autocommands
local Preview = {}
Preview.__index = Preview

---@type table<integer, mlir_gpu.Preview> by source buffer
local previews = {}

local function title_of(output)
  return page.FORMATS[output.emit].title .. (output.level and " -O" .. output.level or "")
end

---@return integer? window the current one, or else one in this tab page, or else any
local function window_of(buffer)
  if api.nvim_get_current_buf() == buffer then
    return api.nvim_get_current_win()
  end
  local near = vim.fn.bufwinid(buffer)
  return near ~= -1 and near or vim.fn.win_findbuf(buffer)[1]
end

function Preview:on(events, buffer, callback)
  api.nvim_create_autocmd(events, { group = self.group, buffer = buffer, callback = callback })
end

function Preview.new(source)
  local self = setmetatable({ source = source, group = api.nvim_create_augroup("mlir_gpu.preview." .. source, {}) }, Preview)
  self:on("BufUnload", source, vim.schedule_wrap(function()
    if not api.nvim_buf_is_loaded(source) then -- :edit unloads it too, for a moment
      self:close()
    end
  end))
  self:on("QuitPre", source, function()
    if #vim.fn.win_findbuf(source) == 1 then
      self:close()
    end
  end)
  return self
end

---Stops everything but the pane.
function Preview:forget()
  if previews[self.source] ~= self then
    return
  end
  previews[self.source] = nil
  api.nvim_del_augroup_by_id(self.group)
  if self.cancel then
    self.cancel()
  end
  if self.link then
    self.link:clear()
  end
end

function Preview:close()
  self:forget()
  if self.pane and api.nvim_buf_is_valid(self.pane.buffer) then
    api.nvim_buf_delete(self.pane.buffer, { force = true })
  end
end

function Preview:create_pane()
  self.pane = Pane.new()
  self.link = Link.new(self.source, self.pane)
  for _, buffer in ipairs({ self.source, self.pane.buffer }) do
    self:on({ "CursorMoved", "CursorMovedI" }, buffer, function()
      local window = window_of(buffer)
      if window then
        self.link:cursor_moved(window)
      end
    end)
  end
  self:on("BufUnload", self.pane.buffer, function()
    self:forget()
  end)
  local function map(key, desc, action)
    vim.keymap.set("n", key, action, { buffer = self.pane.buffer, nowait = true, desc = desc })
  end
  map("q", "Close the preview", function()
    self:close()
  end)
  map("<CR>", "Go to the op behind this line", function()
    self:go_to_source()
  end)
end

function Preview:go_to_source()
  local origin = self.link:is_current() and self.pane.page.origins[vim.fn.line(".")]
  local window = window_of(self.source) or api.nvim_open_win(self.source, false, { split = "left" })
  api.nvim_set_current_win(window)
  if origin then
    vim.cmd.normal({ origin .. "G^zv", bang = true })
  end
end

function Preview:display(content, tick)
  local window, side = window_of(self.source), self.side
  self.side = nil
  if not self.pane and not window then
    return self:close()
  elseif not self.pane then
    self:create_pane()
  end
  local format, is_same = page.FORMATS[self.output.emit], vim.deep_equal(self.shown, self.output)
  local name = vim.fn.fnamemodify(api.nvim_buf_get_name(self.source), ":t:r")
  self.shown = self.output
  self.pane:set_kind(("mlir-gpu://%d/%s.%s"):format(self.source, name, format.extension), format.filetype)
  self.pane:display(content, is_same)
  self.pane:set_title(title_of(self.output))
  if side and window then
    self.pane:open(window, side)
  end
  self.link:renew(tick, side and window)
end

function Preview:announce_delay()
  if self.pane then
    self.pane:set_title(title_of(self.shown) .. " (compiling…)")
  else
    self.announced = true
    api.nvim_echo({ { ("Compiling %s…"):format(title_of(self.output)) } }, false, {})
  end
end

function Preview:refresh()
  if self.cancel then
    self.cancel()
  end
  local output, tick, is_waiting = self.output, api.nvim_buf_get_changedtick(self.source), true
  local cancel = server.send(self.source, "lower", { emit = output.emit, optLevel = output.level }, function(lowered, failure)
    is_waiting = false
    if self.announced then
      self.announced = nil
      api.nvim_echo({ { "" } }, false, {})
    end
    if api.nvim_buf_is_loaded(self.source) then
      self:display(failure and page.of_failure(output.emit, failure) or page.of_answer(output.emit, lowered), tick)
    end
  end)
  self.cancel = function()
    is_waiting = false
    cancel()
  end
  vim.defer_fn(function()
    if is_waiting then
      self:announce_delay()
    end
  end, SLOW_MS)
end

---Opens the buffer's preview, or switches it to this output.
---@param source integer
---@param output mlir_gpu.Output
---@param side "right"|"below"
function M.show(source, output, side)
  local preview = previews[source] or Preview.new(source)
  previews[source], preview.output, preview.side = preview, output, side
  preview:refresh()
end

---@param buffer integer
---@return integer source that of a preview; any other buffer is its own
function M.source_of(buffer)
  for source, preview in pairs(previews) do
    if preview.pane and preview.pane.buffer == buffer then
      return source
    end
  end
  return buffer
end

changes.subscribe(function(buffer)
  if previews[buffer] then
    previews[buffer]:refresh()
  end
end)

return M
