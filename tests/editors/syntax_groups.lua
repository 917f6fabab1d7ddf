-- Usage: nvim -l syntax_groups.lua PLUGIN < [[filetype, text], ...]
-- Prints, for each text, its runs of one colour as [text, standard group].
vim.opt.runtimepath:prepend(arg[1])
vim.cmd.syntax("enable")

local function standard_group(line, column)
  local name = vim.fn.synIDattr(vim.fn.synID(line, column, true), "name")
  while name:match("^%l") do
    name = vim.api.nvim_get_hl(0, { name = name }).link or ""
  end
  return name
end

local function runs(case)
  local lines, found = vim.split(case[2], "\n"), {}
  vim.cmd("enew!")
  vim.api.nvim_buf_set_lines(0, 0, -1, false, lines)
  vim.bo.filetype = case[1]
  for number, line in ipairs(lines) do
    local previous
    for column = 1, #line do
      local group = standard_group(number, column)
      if group ~= previous then
        table.insert(found, { "", group })
      end
      found[#found][1], previous = found[#found][1] .. line:sub(column, column), group
    end
  end
  return found
end

io.write(vim.json.encode(vim.tbl_map(runs, vim.json.decode(io.read("*a")))))
