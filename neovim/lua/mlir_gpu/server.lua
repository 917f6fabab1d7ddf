-- Sends the server's commands about a buffer.
local M = {}

M.NAME = "mlir_gpu"
M.NOT_ATTACHED = "the server is not attached to this buffer; see :checkhealth mlir_gpu"
local PATIENCE_MS = 5000

---@param buffer integer
---@return vim.lsp.Client?
function M.client(buffer)
  return vim.lsp.get_clients({ bufnr = buffer, name = M.NAME })[1]
end

---Waits for a server that is still starting, as it is for `nvim kernel.mlir +MlirShowPTX`.
---@param buffer integer
---@return boolean attached
function M.await(buffer)
  return vim.bo[buffer].filetype == "mlir" and vim.wait(PATIENCE_MS, function()
    return M.client(buffer) ~= nil
  end, 10) or M.client(buffer) ~= nil
end

local function params(buffer, command, argument)
  argument = vim.tbl_extend("error", argument, { uri = vim.uri_from_bufnr(buffer) })
  return { command = "mlir-gpu." .. command, arguments = { argument } }
end

---@param buffer integer
---@param command string
---@param argument table
---@param on_answer fun(result: table?, failure: string?)
---@return fun() cancel after which `on_answer` is not called
function M.send(buffer, command, argument, on_answer)
  local client, waiting = M.client(buffer), true
  local function answer(err, result)
    if waiting then
      waiting = false
      on_answer(result, err and err.message)
    end
  end
  local sent, id
  if client then
    sent, id = client:request("workspace/executeCommand", params(buffer, command, argument), answer, buffer)
  end
  if not sent then
    answer({ message = M.NOT_ATTACHED })
  end
  return function()
    if waiting and client.requests[id] then
      client:cancel_request(id)
    end
    waiting = false
  end
end

---Like `send`, but waits for the answer.
---@return table? result
---@return string? failure
function M.ask(buffer, command, argument)
  local answer
  local cancel = M.send(buffer, command, argument, function(result, failure)
    answer = { result = result, failure = failure }
  end)
  if not vim.wait(PATIENCE_MS, function() return answer ~= nil end, 5) then
    cancel()
    return nil, "the server did not answer in time"
  end
  return answer.result, answer.failure
end

---@param message string
function M.complain(message)
  -- An error level would abort the calling command with a Lua stack trace.
  vim.notify("mlir-gpu: " .. message, vim.log.levels.WARN)
end

return M
