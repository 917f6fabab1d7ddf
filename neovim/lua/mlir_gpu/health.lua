-- :checkhealth mlir_gpu
local M = {}

local health = vim.health
local TIMEOUT_MS = 10000

local function check_program(command)
  if type(command) ~= "table" then
    return health.info("`cmd` is a function, so the program is not checked")
  end
  local path = vim.fn.exepath(command[1])
  if path == "" then
    return health.error(("`%s` is not an executable, or not on PATH"):format(command[1]), {
      "Install the server: run `pip install .` in the checkout.",
      'Or name it: vim.lsp.config("mlir_gpu", { cmd = { "/path/to/mlir-gpu", "serve" } })',
    })
  end
  -- What precedes `serve` may be more than one word, as in `uv run mlir-gpu serve`.
  local serve = vim.fn.index(command, "serve")
  local asking = vim.list_extend(vim.list_slice(command, 1, serve > 0 and serve or #command), { "--version" })
  local ran, done = pcall(function()
    return vim.system(asking, { text = true }):wait(TIMEOUT_MS)
  end)
  if ran and done and done.code == 0 then
    health.ok(("%s (%s)"):format(vim.trim(done.stdout), path))
  else
    health.error(("`%s` failed: %s"):format(table.concat(asking, " "), vim.trim(ran and done and done.stderr or tostring(done))))
  end
end

local function check_buffer(buffer)
  local status = require("mlir_gpu.status")
  local name = vim.fn.fnamemodify(vim.api.nvim_buf_get_name(buffer), ":~:.")
  local found, failure = status.ask(buffer)
  if found then
    health.ok(("%s\n%s\n%s"):format(name, status.describe(found, "target"), status.describe(found, "version")))
  elseif require("mlir_gpu.server").client(buffer) then
    health.error(("%s: %s"):format(name, failure))
  else
    health.warn(name .. ": the server is not attached", {
      'Call vim.lsp.enable("mlir_gpu") in your configuration.',
      "If it started and then stopped, see " .. vim.lsp.log.get_filename(),
    })
  end
end

function M.check()
  health.start("Installation")
  if vim.fn.has("nvim-0.11") == 0 then
    return health.error("Neovim 0.11 or later is needed")
  end
  if vim.g.loaded_mlir_gpu then
    health.ok("The plugin is loaded")
  else
    health.error("The commands are not defined", 'Call vim.cmd.runtime("plugin/mlir_gpu.lua") after extending the runtime path.')
  end
  check_program(vim.lsp.config.mlir_gpu.cmd)
  -- 0.11.0 and 0.11.1 cannot say.
  if vim.lsp.is_enabled and not vim.lsp.is_enabled("mlir_gpu") then
    health.warn("The server is not enabled", 'Call vim.lsp.enable("mlir_gpu") in your configuration.')
  end

  health.start("Open files")
  local buffers = vim.tbl_filter(function(buffer)
    return vim.api.nvim_buf_is_loaded(buffer) and vim.bo[buffer].filetype == "mlir" and vim.bo[buffer].buftype == ""
  end, vim.api.nvim_list_bufs())
  if #buffers == 0 then
    health.info("No MLIR file is open")
  end
  for _, buffer in ipairs(buffers) do
    check_buffer(buffer)
  end
end

return M
