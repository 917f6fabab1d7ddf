-- What a user's configuration may call.
local M = {}

---The chip and the MLIR version at the cursor, such as "sm_90a · MLIR 22", or "" without the server. It never waits.
---@return string
function M.statusline()
  return require("mlir_gpu.status").line(vim.api.nvim_get_current_buf())
end

return M
