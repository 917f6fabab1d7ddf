-- Runs neovim_scenarios.lua in Neovim's own main loop, so that keys and autocommands behave as they do for a user.
-- It writes each scenario's failure, or "passed", to results.json.
local user = { messages = {} }

vim.notify = function(message)
  table.insert(user.messages, message)
end
vim.deprecate = function(name)
  error(name .. " is deprecated")
end

function user.pause()
  local thread = coroutine.running()
  vim.defer_fn(function() assert(coroutine.resume(thread)) end, 10)
  coroutine.yield()
end

function user.wait(what, found)
  local deadline = vim.uv.now() + 30000
  while not found() do
    assert(vim.uv.now() < deadline, ("timed out waiting for %s; messages: %s"):format(what, vim.inspect(user.messages)))
    user.pause()
  end
  return found()
end

function user.type(keys)
  vim.g.typed = false
  vim.api.nvim_input(keys .. "<Cmd>let g:typed = v:true<CR>")
  user.wait("the keys " .. keys, function() return vim.g.typed end)
  user.pause()
end

function user.open(name, text)
  vim.fn.writefile(vim.split(text, "\n"), name)
  vim.cmd.edit(vim.fn.fnameescape(name))
  user.wait("the server", function() return vim.lsp.get_clients({ bufnr = 0 })[1] end)
  return vim.api.nvim_get_current_buf(), vim.api.nvim_get_current_win()
end

---The number of the buffer's first line that has the text.
function user.find(buffer, text)
  for number, line in ipairs(vim.api.nvim_buf_get_lines(buffer, 0, -1, false)) do
    if line:find(text, 1, true) then
      return number
    end
  end
end

---Waits for another window to show the text, and gives its buffer and that window.
function user.see(text)
  local window = user.wait(text, function()
    return vim.iter(vim.api.nvim_list_wins()):find(function(each)
      return each ~= vim.api.nvim_get_current_win() and user.find(vim.api.nvim_win_get_buf(each), text)
    end)
  end)
  return vim.api.nvim_win_get_buf(window), window
end

function user.hear(text)
  user.wait(text, function() return table.concat(user.messages, "\n"):find(text, 1, true) end)
  user.messages = {}
end

function user.equal(found, expected)
  if not vim.deep_equal(found, expected) then
    error(("expected %s, found %s"):format(vim.inspect(expected), vim.inspect(found)), 2)
  end
end

local scenarios = assert(loadfile(vim.fs.dirname(debug.getinfo(1, "S").source:sub(2)) .. "/neovim_scenarios.lua"))(user)

vim.schedule(coroutine.wrap(function()
  local results = {}
  for name, scenario in vim.spairs(scenarios) do
    user.messages, vim.v.errmsg = {}, ""
    local passed, failure = xpcall(scenario, debug.traceback)
    vim.cmd("silent! tabonly! | silent! only! | silent! %bwipeout!")
    user.pause()
    results[name] = not passed and failure or vim.v.errmsg ~= "" and vim.v.errmsg or "passed"
  end
  vim.fn.writefile({ vim.json.encode(results) }, "results.json")
  vim.cmd("qall!")
end))
