if vim.g.loaded_mlir_gpu then
  return
end
vim.g.loaded_mlir_gpu = true

if vim.fn.has("nvim-0.11") == 0 then
  vim.notify("mlir-gpu needs Neovim 0.11 or later", vim.log.levels.ERROR)
  return
end

vim.filetype.add({ extension = { mlir = "mlir", ttir = "mlir", ttgir = "mlir", amdgcn = "amdgcn" } })
vim.api.nvim_set_hl(0, "MlirGpuLinked", { default = true, link = "Visual" })

-- Each names a function of mlir_gpu.commands, which is loaded on first use.
local commands = {
  MlirShowLLVMIR = { run = "show", what = "llvm", values = "levels", desc = "Preview the LLVM IR" },
  MlirShowPTX = { run = "show", what = "ptx", values = "levels", desc = "Preview the PTX" },
  MlirShowAMDGCN = { run = "show", what = "amdgcn", values = "levels", desc = "Preview the AMDGCN" },
  MlirShowLowered = { run = "show", what = "mlir", desc = "Preview the MLIR after all conversions" },
  MlirTarget = { run = "choose", what = "target", values = "chips", bang = true, desc = "Show or choose the chip" },
  MlirVersion = { run = "choose", what = "version", values = "versions", bang = true, desc = "Show or choose the MLIR version" },
  MlirMigrate = { run = "migrate", values = "destinations", desc = "Rewrite this file for another MLIR version" },
}

for name, command in pairs(commands) do
  vim.api.nvim_create_user_command(name, function(call)
    require("mlir_gpu.commands")[command.run](call, command.what)
  end, {
    desc = command.desc,
    bang = command.bang,
    bar = true,
    nargs = command.values and "?" or 0,
    complete = command.values and function(typed)
      return require("mlir_gpu.commands").complete(command.values, typed)
    end,
  })
end

-- Not `on_attach`, which a user's own would replace.
vim.api.nvim_create_autocmd("LspAttach", {
  group = vim.api.nvim_create_augroup("mlir_gpu", {}),
  callback = function(event)
    local client = vim.lsp.get_client_by_id(event.data.client_id)
    if client and client.name == "mlir_gpu" then
      require("mlir_gpu.changes").follow(event.buf)
      require("mlir_gpu.project_file").watch(client, event.buf)
      require("mlir_gpu.lenses").show(event.buf)
    end
  end,
})
