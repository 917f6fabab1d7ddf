-- The preview's read-only buffer and its windows.
local api = vim.api

---@class mlir_gpu.Pane
---@field buffer integer
---@field page mlir_gpu.Page
---@field private views table<integer, { wanted: table, got: table }> by window
local Pane = {}
Pane.__index = Pane

local WINDOW_OPTIONS = {
  winbar = "%{b:mlir_gpu_title} %<%#DiagnosticError#%{b:mlir_gpu_trouble}%*",
  wrap = false,
  spell = false,
  list = false,
  foldenable = false,
  scrollbind = false,
  cursorbind = false,
  signcolumn = "no",
  colorcolumn = "",
}

---@return mlir_gpu.Pane
function Pane.new()
  local buffer = api.nvim_create_buf(false, true)
  vim.bo[buffer].bufhidden = "wipe"
  vim.bo[buffer].undolevels = -1
  return setmetatable({ buffer = buffer, page = { lines = {}, origins = {}, preamble = 0 }, views = {} }, Pane)
end

---Opens a window beside the source's, unless that tab page has one.
---@param beside integer window
---@param side "right"|"below"
function Pane:open(beside, side)
  for _, window in ipairs(vim.fn.win_findbuf(self.buffer)) do
    if api.nvim_win_get_tabpage(window) == api.nvim_win_get_tabpage(beside) then
      return
    end
  end
  local window = api.nvim_open_win(self.buffer, false, { split = side, win = beside })
  for option, value in pairs(WINDOW_OPTIONS) do
    vim.wo[window][0][option] = value
  end
end

---@param name string
---@param filetype string
function Pane:set_kind(name, filetype)
  local old_name = api.nvim_buf_get_name(self.buffer)
  if old_name == name then
    return
  end
  api.nvim_buf_set_name(self.buffer, name)
  for _, buffer in ipairs(api.nvim_list_bufs()) do -- renaming leaves a buffer with the old name behind
    if old_name ~= "" and api.nvim_buf_get_name(buffer) == old_name then
      api.nvim_buf_delete(buffer, {})
    end
  end
  vim.bo[self.buffer].filetype = filetype
end

---@param title string
function Pane:set_title(title)
  vim.b[self.buffer].mlir_gpu_title = title
  vim.b[self.buffer].mlir_gpu_trouble = self.page.trouble and vim.fn.strcharpart(self.page.trouble, 0, 200) or ""
  vim.cmd.redrawstatus({ bang = true })
end

---The view as the user left it, counted from the start of the code. While a function is broken the text is too short
---for that view, so it is remembered until the user moves.
function Pane:wanted_view(window)
  local view, last = api.nvim_win_call(window, vim.fn.winsaveview), self.views[window]
  if last and view.topline == last.got.topline and view.lnum == last.got.lnum and view.col == last.got.col then
    return last.wanted
  end
  local preamble = self.page.preamble
  return { top = view.topline > 1 and view.topline - preamble, line = view.lnum - preamble, col = view.col, left = view.leftcol }
end

---@param page mlir_gpu.Page
---@param keep_view boolean
function Pane:display(page, keep_view)
  local views = {}
  for _, window in ipairs(vim.fn.win_findbuf(self.buffer)) do
    views[window] = { wanted = keep_view and self:wanted_view(window) or { line = 1, col = 0, left = 0 } }
  end
  if not vim.deep_equal(page.lines, self.page.lines) then
    local options = vim.bo[self.buffer]
    options.modifiable, options.readonly = true, false
    api.nvim_buf_set_lines(self.buffer, 0, -1, false, page.lines)
    options.modifiable, options.readonly = false, true
  end
  self.page, self.views = page, views
  for window, view in pairs(views) do
    api.nvim_win_call(window, function()
      local wanted = view.wanted
      local top = wanted.top and math.max(1, wanted.top + page.preamble) or 1
      vim.fn.winrestview({
        topline = top <= #page.lines and top or 1,
        lnum = top <= #page.lines and math.max(1, wanted.line + page.preamble) or 1,
        col = wanted.col,
        leftcol = wanted.left,
      })
      vim.fn.winline() -- applies 'scrolloff' now, or the next redraw would look like a move of the user's
      view.got = vim.fn.winsaveview()
    end)
  end
end

return Pane
