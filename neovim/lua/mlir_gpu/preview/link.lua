-- Highlights and reveals, on one side, the lines that match the cursor on the other.
local api = vim.api

---@class mlir_gpu.Link
---@field private source integer
---@field private pane mlir_gpu.Pane
---@field private tick integer? the source's `changedtick` that the pane's origins are for
---@field private lines table<integer, integer> by window, the line where its cursor was last seen or put
---@field private leader integer? the window whose cursor moved last
---@field private overdue boolean? whether it moved while the origins were outdated
local Link = {}
Link.__index = Link

local namespace = api.nvim_create_namespace("mlir_gpu.link")

---@param source integer
---@param pane mlir_gpu.Pane
---@return mlir_gpu.Link
function Link.new(source, pane)
  return setmetatable({ source = source, pane = pane, lines = {} }, Link)
end

local function cursor_line(window)
  return api.nvim_win_get_cursor(window)[1]
end

local function highlight(buffer, lines)
  for _, line in ipairs(lines) do
    api.nvim_buf_set_extmark(buffer, namespace, line - 1, 0, { line_hl_group = "MlirGpuLinked" })
  end
end

function Link:clear()
  for _, buffer in ipairs({ self.source, self.pane.buffer }) do
    if api.nvim_buf_is_valid(buffer) then
      api.nvim_buf_clear_namespace(buffer, namespace, 0, -1)
    end
  end
end

---Puts the cursor of the buffer's window on the first of the lines, unless it is on one of them.
function Link:reveal(buffer, lines)
  local window = api.nvim_win_call(self.leader, function() return vim.fn.bufwinid(buffer) end)
  if window == -1 or #lines == 0 then
    return
  end
  api.nvim_win_call(window, function()
    local line = vim.list_contains(lines, cursor_line(0)) and cursor_line(0) or lines[1]
    local is_in_sight = vim.fn.line("w0") <= line and line <= vim.fn.line("w$")
    if line ~= cursor_line(0) then
      api.nvim_win_set_cursor(0, { line, #vim.fn.getline(line):match("^%s*") })
    end
    vim.cmd.normal({ is_in_sight and "zv" or "zvzz", bang = true })
    self.lines[window] = line
  end)
end

function Link:follow_leader(should_reveal)
  self:clear()
  local side = self.leader and api.nvim_win_is_valid(self.leader) and api.nvim_win_get_buf(self.leader)
  if side ~= self.source and side ~= self.pane.buffer then
    return
  end
  local page, line = self.pane.page, cursor_line(self.leader)
  local origin = side == self.source and line or page.origins[line]
  if not origin or origin > api.nvim_buf_line_count(self.source) then
    return
  end
  local matches = {}
  for number = 1, #page.lines do
    if page.origins[number] == origin then
      matches[#matches + 1] = number
    end
  end
  highlight(self.pane.buffer, matches)
  if side == self.pane.buffer then
    highlight(self.source, { origin })
  end
  if should_reveal and side == self.pane.buffer then
    self:reveal(self.source, { origin })
  elseif should_reveal then
    local code = vim.tbl_filter(function(number) return number > page.preamble end, matches)
    self:reveal(self.pane.buffer, #code > 0 and code or matches)
  end
end

function Link:is_current()
  return self.tick == api.nvim_buf_get_changedtick(self.source)
end

---Entering a window, or typing along a line, scrolls nothing.
---@param window integer
function Link:cursor_moved(window)
  local has_moved = self.lines[window] ~= cursor_line(window)
  if not has_moved and window == self.leader then
    return
  end
  self.leader, self.lines[window] = window, cursor_line(window)
  if self:is_current() then
    self:follow_leader(has_moved)
  else
    self.overdue = self.overdue or has_moved
  end
end

---After the pane has a new page.
---@param tick integer
---@param start integer? a window of the source whose cursor the pane is to reveal
function Link:renew(tick, start)
  self.tick = tick
  for _, window in ipairs(vim.fn.win_findbuf(self.pane.buffer)) do
    self.lines[window] = cursor_line(window)
  end
  if start then
    self.leader, self.lines[start], self.overdue = start, cursor_line(start), true
  end
  if self:is_current() then
    self:follow_leader(self.overdue)
    self.overdue = false
  else
    self:clear()
  end
end

return Link
