-- Keeps the code lenses current. Neovim 0.12 does that once they are enabled; 0.11 has to be told each time.
local M = {}

local is_automatic = vim.lsp.codelens.enable ~= nil

---@param buffer integer
function M.show(buffer)
  if vim.g.mlir_gpu_code_lens == false or vim.g.mlir_gpu_code_lens == 0 then
    return
  elseif is_automatic then
    vim.lsp.codelens.enable(true, { bufnr = buffer })
  else
    vim.lsp.codelens.refresh({ bufnr = buffer })
  end
end

if not is_automatic then
  require("mlir_gpu.changes").subscribe(M.show)

  ---The handler of `workspace/codeLens/refresh`, which 0.11 lacks.
  function M.on_server_request(_, _, context)
    local client = vim.lsp.get_client_by_id(context.client_id)
    for buffer in pairs(client and client.attached_buffers or {}) do
      M.show(buffer)
    end
    return vim.NIL
  end
end

return M
