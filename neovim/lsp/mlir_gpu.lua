---@type vim.lsp.Config
return {
  cmd = { "mlir-gpu", "serve" },
  filetypes = { "mlir" },
  root_markers = { "mlir-gpu.toml", ".git" },
  capabilities = {
    workspace = {
      codeLens = { refreshSupport = true },
      -- Neovim would watch the whole project for one file, so mlir_gpu.project_file does it instead.
      didChangeWatchedFiles = { dynamicRegistration = false },
    },
  },
  handlers = { ["workspace/codeLens/refresh"] = require("mlir_gpu.lenses").on_server_request },
}
