---@type vim.lsp.Config
return {
  cmd = { "mlir-gpu", "serve" },
  filetypes = { "mlir" },
  root_markers = { "mlir-gpu.toml", ".git" },
}
