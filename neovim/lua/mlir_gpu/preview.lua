local M = {}

---@type table<integer, integer> the preview buffer of each source buffer
local previews = {}

local function render(lowered)
  local lines = {}
  for _, problem in ipairs(lowered.problems) do
    table.insert(lines, ("; line %d: %s"):format(problem.range.start.line + 1, (problem.message:gsub("\n", " "))))
  end
  for _, module in ipairs(lowered.modules) do
    if #lowered.modules > 1 then
      table.insert(lines, "; ----- " .. module.name)
    end
    vim.list_extend(lines, vim.split(module.text, "\n", { trimempty = true }))
  end
  return lines
end

local function buffer_for(source)
  if not (previews[source] and vim.api.nvim_buf_is_valid(previews[source])) then
    local preview = vim.api.nvim_create_buf(false, true)
    vim.api.nvim_buf_set_name(preview, ("mlir-gpu://%d/%s.ll"):format(source, vim.fs.basename(vim.api.nvim_buf_get_name(source))))
    vim.bo[preview].bufhidden = "wipe"
    vim.bo[preview].filetype = "llvm"
    previews[source] = preview
  end
  return previews[source]
end

local function display(source, lines)
  local preview = buffer_for(source)
  vim.bo[preview].modifiable = true
  vim.api.nvim_buf_set_lines(preview, 0, -1, false, lines)
  vim.bo[preview].modifiable = false
  if vim.fn.bufwinid(preview) == -1 then
    vim.api.nvim_open_win(preview, false, { split = "right" })
  end
end

---Opens, or brings up to date, a split with the buffer's LLVM IR.
---@param source integer
function M.show(source)
  local client = vim.lsp.get_clients({ bufnr = source, name = "mlir_gpu" })[1]
  if not client then
    vim.notify("mlir-gpu is not attached to this buffer; see vim.lsp.enable('mlir_gpu')", vim.log.levels.ERROR)
    return
  end
  local params = { command = "mlir-gpu.lower", arguments = { { uri = vim.uri_from_bufnr(source), emit = "llvm" } } }
  client:request("workspace/executeCommand", params, function(err, lowered)
    if err then
      vim.notify("mlir-gpu: " .. err.message, vim.log.levels.ERROR)
    elseif vim.api.nvim_buf_is_valid(source) then
      display(source, render(lowered))
    end
  end, source)
end

return M
