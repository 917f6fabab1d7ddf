local user = ...
local api, equal = vim.api, user.equal
local scenario = {}

local function example(name)
  return table.concat(vim.fn.readfile(vim.env.EXAMPLES .. "/" .. name), "\n")
end

local THREAD_ID = [[
llvm.func @kernel(%out: !llvm.ptr<1>) attributes {nvvm.kernel} {
  %id = nvvm.read.ptx.sreg.tid.x : i32
  llvm.store %id, %out : i32, !llvm.ptr<1>
  llvm.return
}]]

local function long_function()
  local lines = { "llvm.func @long(%v0: i32) -> i32 {" }
  for number = 1, 200 do
    table.insert(lines, ("  %%v%d = llvm.add %%v%d, %%v0 : i32"):format(number, number - 1))
  end
  return table.concat(lines, "\n") .. "\n  llvm.return %v200 : i32\n}"
end

local function highlighted(buffer)
  return vim.iter(api.nvim_buf_get_extmarks(buffer, -1, 0, -1, { details = true }))
    :filter(function(mark) return mark[4].line_hl_group == "MlirGpuLinked" end)
    :map(function(mark) return mark[2] + 1 end)
    :totable()
end

local function cursor_line(window)
  return api.nvim_win_get_cursor(window)[1]
end

function scenario.a_scope_error_appears_on_save_and_its_quick_fix_clears_it()
  local source = user.open("é kernel.mlir", example("publish_flag.mlir"))
  user.type(":%s/<lt>sys>/<lt>cta>/ | write<CR>")
  local errors = function() return vim.diagnostic.get(source, { severity = "ERROR" }) end
  assert(user.wait("the error", function() return errors()[1] end).message:find("scope must be either SYS or GPU"))
  vim.lsp.buf.code_action({ apply = true, filter = function(action) return action.title:find("gpu") ~= nil end })
  user.wait("the error to clear", function() return #errors() == 0 end)
  assert(user.find(source, "#nvvm.mem_scope<gpu>"))
end

function scenario.a_hover_has_its_ptx_link()
  user.open("hover.mlir", example("publish_flag.mlir"))
  user.type("/nvvm.store.async<CR>K")
  user.see("[PTX ISA](https://docs.nvidia.com/")
end

function scenario.llvm_ir_opens_follows_an_edit_and_links_the_cursor_both_ways()
  local source, source_window = user.open("link.mlir", THREAD_ID)
  user.type(":MlirShowLLVMIR<CR>")
  local preview, window = user.see("call i32 @llvm.nvvm.read.ptx.sreg.tid.x()")
  equal({ vim.bo[preview].filetype, vim.bo[preview].modifiable }, { "llvm", false })
  user.type("2Go%other = nvvm.read.ptx.sreg.ctaid.y : i32<Esc>")
  user.see("call i32 @llvm.nvvm.read.ptx.sreg.ctaid.y()")

  user.type("4G")
  local store = user.find(preview, "store i32")
  equal({ highlighted(preview), cursor_line(window) }, { { store }, store })
  user.type("<C-w>w")
  user.type(user.find(preview, "ret void") .. "G")
  equal({ highlighted(source), cursor_line(source_window) }, { { 5 }, 5 })
  user.type(store .. "G<CR>")
  equal({ api.nvim_get_current_win(), cursor_line(0) }, { source_window, 4 })
end

function scenario.the_view_survives_an_edit_and_a_broken_source()
  user.open("view.mlir", long_function() .. "\nllvm.func @other() {\n  llvm.return\n}")
  user.type("2G:MlirShowLLVMIR<CR>")
  local _, window = user.see("add i32")
  api.nvim_win_call(window, function() vim.cmd("normal! 120Gzt") end)
  user.type(":s/add/mul/<CR>")
  user.see("mul i32")
  equal(vim.fn.line("w0", window), 120)

  user.type(":s/%v0,/%nowhere,/<CR>")
  local preview = user.see("; line 2: error: use of undeclared SSA value")
  assert(user.find(preview, "define void @other()") and not user.find(preview, "mul i32"))
  user.type("u")
  user.see("mul i32")
  equal(vim.fn.line("w0", window), 120)
  user.type("190G")
  assert(vim.fn.line("w0", window) > 150)
end

function scenario.several_modules_are_named_and_linked()
  user.open("modules.mlir", THREAD_ID .. "\n// -----\n" .. THREAD_ID:gsub("tid.x", "tid.z"))
  user.type("8G:MlirShowLLVMIR<CR>")
  local preview = user.see("; ----- module at line 1")
  equal(highlighted(preview), { user.find(preview, "call i32 @llvm.nvvm.read.ptx.sreg.tid.z") })
end

function scenario.one_split_switches_between_outputs_and_levels()
  user.open("outputs.mlir", "func.func @f(%x: i32) -> i32 {\n  %y = arith.muli %x, %x : i32\n  return %y : i32\n}")
  user.type(":MlirShowLowered<CR>")
  local preview = user.see("llvm.func")
  equal({ vim.bo[preview].filetype, vim.lsp.get_clients({ bufnr = preview }) }, { "mlir", {} })
  user.type(":MlirTarget sm_80 | MlirShowPTX O1<CR>")
  user.see(".target sm_80")
  equal({ vim.bo[preview].filetype, vim.b[preview].mlir_gpu_title }, { "ptx", "PTX -O1" })
  user.type("<C-w>w:MlirTarget gfx942 | MlirShowAMDGCN<CR><C-w>w")
  user.see("v_mul_lo_u32")
  equal({ #api.nvim_list_wins(), #api.nvim_list_bufs() }, { 2, 2 })
  user.type(":MlirShowPTX fast<CR>")
  user.hear("must be O0, O1, O2 or O3, not 'fast'")
end

function scenario.an_outdated_request_is_cancelled()
  user.open("cancel.mlir", THREAD_ID)
  local cancelled = 0
  local counting = api.nvim_create_autocmd("LspRequest", {
    callback = function(event)
      local request = event.data.request
      cancelled = cancelled + (request.type == "cancel" and request.method == "workspace/executeCommand" and 1 or 0)
    end,
  })
  user.type(":MlirShowLowered | MlirShowLLVMIR<CR>")
  user.see("define ptx_kernel void @kernel")
  api.nvim_del_autocmd(counting)
  equal(cancelled, 1)
end

function scenario.a_preview_outlives_a_reload_and_leaves_nothing_behind()
  local source = user.open("clean.mlir", THREAD_ID)
  user.type("2G:MlirShowLLVMIR<CR>")
  user.see("tid.x")
  vim.fn.writefile(vim.split(THREAD_ID:gsub("tid.x", "tid.y"), "\n", {}), "clean.mlir")
  user.type(":edit!<CR>")
  local preview = user.see("tid.y")
  user.type("<C-w>w" .. user.find(preview, "ret void") .. "G")
  equal(highlighted(source), { 4 })
  user.type("q")
  equal({ highlighted(source), api.nvim_list_bufs(), vim.fn.exists("#mlir_gpu.preview." .. source) }, { {}, { source }, 0 })

  user.type(":MlirShowLLVMIR<CR>")
  preview = user.see("tid.y")
  user.type(":bdelete<CR>")
  user.wait("the preview to close", function() return not api.nvim_buf_is_valid(preview) end)
end

function scenario.target_and_version_are_shown_chosen_and_completed()
  user.open("choices.mlir", "// mlir-gpu: target=sm_80\n" .. THREAD_ID)
  local function status_line(text)
    user.wait(text, function() return require("mlir_gpu").statusline() == text end)
  end
  user.type(":MlirTarget<CR>")
  user.hear("Target: sm_80 (from the mlir-gpu comment)")
  user.type(":MlirVersion<CR>")
  user.hear("MLIR version: 2026-08 (inferred from the text)")
  status_line("sm_80 · MLIR 2026-08")
  equal(vim.fn.getcompletion("MlirTarget sm_90", "cmdline"), { "sm_90", "sm_90a" })
  assert(vim.list_contains(vim.fn.getcompletion("MlirVersion ", "cmdline"), "22"))
  user.type(":MlirTarget sm_90a | MlirVersion 22<CR>")
  status_line("sm_90a · MLIR 22")
  user.type(":MlirTarget!<CR>")
  status_line("sm_80 · MLIR 22")
  user.type(":MlirTarget pentium<CR>")
  user.hear("pentium")
end

function scenario.the_project_file_and_editor_settings_apply_without_a_restart()
  vim.fn.mkdir("project")
  user.open("project/kernel.mlir", THREAD_ID)
  user.type(":MlirShowPTX<CR>")
  user.see(".target sm_50")
  local client = vim.lsp.get_clients({ bufnr = 0 })[1]
  client:notify("workspace/didChangeConfiguration", { settings = { ["mlir-gpu"] = { target = "sm_86" } } })
  user.see(".target sm_86")
  vim.fn.writefile({ 'target = "sm_89"' }, "project/mlir-gpu.toml")
  user.see(".target sm_89")
  client:notify("workspace/didChangeConfiguration", { settings = { ["mlir-gpu"] = vim.empty_dict() } })
end

function scenario.migrate_rewrites_the_buffer()
  local source = user.open("old.mlir", "llvm.func @f() {\n  nvvm.barrier0\n  llvm.return\n}")
  user.type(":MlirMigrate 2026-08<CR>")
  user.wait("the rewrite", function() return vim.fn.getbufoneline(source, 2) == "  nvvm.barrier" end)
  user.type(":MlirMigrate 7<CR>")
  user.hear("must be one of")
end

function scenario.a_kernel_gets_its_code_lens()
  local source = user.open("lens.mlir", example("drain_lds.mlir"))
  user.wait("the lens", function()
    local lenses = vim.lsp.codelens.get(vim.fn.has("nvim-0.12") == 1 and { bufnr = source } or source)
    return vim.inspect(lenses):find("VGPRs")
  end)
end

function scenario.tritons_files_are_mlir_with_its_words_and_comments()
  for _, name in ipairs({ "kernel.ttir", "kernel.ttgir" }) do
    user.open(name, THREAD_ID)
    equal({ vim.bo.filetype, vim.bo.commentstring }, { "mlir", "// %s" })
    user.type("2G^")
    equal(vim.fn.expand("<cword>"), "%id")
    user.type("ww")
    equal(vim.fn.expand("<cword>"), "nvvm.read.ptx.sreg.tid.x")
  end
end

function scenario.a_buffer_without_the_server_gets_a_message()
  user.type(":MlirShowPTX<CR>")
  user.hear("not attached")
  equal({ #api.nvim_list_wins(), require("mlir_gpu").statusline() }, { 1, "" })
end

function scenario.the_health_check_names_the_server_or_its_absence()
  local function report()
    vim.cmd("silent checkhealth mlir_gpu")
    user.wait("the report", function() return user.find(0, "MLIR version: ") end)
    local text = table.concat(api.nvim_buf_get_lines(0, 0, -1, false), "\n")
    vim.cmd("bwipeout!")
    return text
  end
  user.open("health.mlir", THREAD_ID)
  local healthy = report()
  assert(healthy:find("OK mlir%-gpu %d") and not healthy:find("ERROR") and not healthy:find("WARNING"), healthy)
  vim.lsp.config("mlir_gpu", { cmd = { "no-such-server", "serve" } })
  local broken = report()
  vim.lsp.config("mlir_gpu", { cmd = { "mlir-gpu", "serve" } })
  assert(broken:find("ERROR `no-such-server` is not an executable", 1, true), broken)
end

function scenario.the_help_has_current_tags_and_every_command()
  local shipped = api.nvim_get_runtime_file("doc/mlir_gpu.txt", false)[1]
  vim.fn.mkdir("doc")
  vim.uv.fs_copyfile(shipped, "doc/mlir_gpu.txt")
  vim.cmd.helptags("doc")
  equal(vim.fn.readfile(vim.fs.dirname(shipped) .. "/tags"), vim.fn.readfile("doc/tags"))
  for _, command in ipairs(vim.fn.getcompletion("Mlir", "command")) do
    vim.cmd.help(":" .. command)
    assert(api.nvim_get_current_line():find("*:" .. command .. "*", 1, true), command)
  end
end

return scenario
