-- Turns the server's answer into the preview's text.
local M = {}

---@alias mlir_gpu.Emit "llvm"|"mlir"|"ptx"|"amdgcn"

---@class mlir_gpu.Page
---@field lines string[]
---@field origins table<integer, integer> the source line behind each line that has one, both counted from 1
---@field preamble integer how many lines precede the code
---@field trouble string? the first error, for those who have scrolled past it

M.FORMATS = {
  llvm = { title = "LLVM IR", filetype = "llvm", extension = "ll", comment = ";" },
  mlir = { title = "Lowered MLIR", filetype = "mlir", extension = "lowered.mlir", comment = "//" },
  ptx = { title = "PTX", filetype = "ptx", extension = "ptx", comment = "//" },
  amdgcn = { title = "AMDGCN", filetype = "amdgcn", extension = "amdgcn", comment = ";" },
}

local SEVERITIES = { "error", "warning", "note", "note" }
local PROBLEMS_ON_TOP = 8 -- the others follow the code, so as not to bury it

local function one_line(text)
  return (text:gsub("%s*\n%s*", " "))
end

---@param emit mlir_gpu.Emit
---@param lowered table the result of `mlir-gpu.lower`
---@return mlir_gpu.Page
function M.of_answer(emit, lowered)
  local page = { lines = {}, origins = {} }
  local function add(text, source_line)
    page.lines[#page.lines + 1] = text
    page.origins[#page.lines] = type(source_line) == "number" and source_line + 1 or nil
  end
  local function remark(text, source_line)
    add(M.FORMATS[emit].comment .. " " .. one_line(text), source_line)
  end
  local function add_problems(problems)
    for _, problem in ipairs(problems) do
      local line = problem.range.start.line
      local text = ("line %d: %s: %s"):format(line + 1, SEVERITIES[problem.severity], problem.message)
      page.trouble = page.trouble or (problem.severity == 1 and one_line(text) or nil)
      remark(text, line)
    end
  end

  local problems = {}
  for severity in ipairs(SEVERITIES) do
    vim.list_extend(problems, vim.tbl_filter(function(each) return each.severity == severity end, lowered.problems))
  end
  add_problems(vim.list_slice(problems, 1, PROBLEMS_ON_TOP))
  if #problems > PROBLEMS_ON_TOP then
    remark(("and %d more, at the end"):format(#problems - PROBLEMS_ON_TOP))
  end
  page.preamble = #page.lines

  for index, module in ipairs(lowered.modules) do
    if index > 1 then
      add("")
    end
    if #lowered.modules > 1 then
      remark("----- " .. module.name)
    end
    for number, text in ipairs(vim.split((module.text:gsub("\n$", "")), "\n", { plain = true })) do
      add(text, module.sourceLines[number])
    end
  end
  add_problems(vim.list_slice(problems, PROBLEMS_ON_TOP + 1))
  return page
end

---@param emit mlir_gpu.Emit
---@param failure string
---@return mlir_gpu.Page
function M.of_failure(emit, failure)
  local reason = one_line(failure)
  return { lines = { M.FORMATS[emit].comment .. " " .. reason }, origins = {}, preamble = 1, trouble = reason }
end

return M
