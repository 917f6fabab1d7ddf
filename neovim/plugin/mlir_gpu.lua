vim.api.nvim_create_user_command("MlirShowLLVMIR", function()
  require("mlir_gpu.preview").show(vim.api.nvim_get_current_buf())
end, { desc = "Show this buffer's LLVM IR in a split" })
