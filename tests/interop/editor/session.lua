-- Edits a script and its library through Neovim's own client, and checks what ends up in the editor.

local function wait_for(what, is_done)
  assert(vim.wait(20000, is_done, 10), "timed out waiting for " .. what)
end

local function open(path)
  vim.cmd.edit(path)
  wait_for("the server on " .. path, function() return #vim.lsp.get_clients({ bufnr = 0, name = "capy" }) == 1 end)
  return vim.api.nvim_get_current_buf()
end

local function move_to(pattern)
  vim.fn.cursor(1, 1)
  assert(vim.fn.search(pattern, "c") > 0, "no " .. pattern)
end

local function ask(method)
  local client = vim.lsp.get_clients({ bufnr = 0 })[1]
  return client:request_sync(method, vim.lsp.util.make_position_params(0, client.offset_encoding), 20000, 0).result
end

local function diagnostics(buffer, count)
  wait_for(count .. " diagnostics", function() return #vim.diagnostic.get(buffer) == count end)
  return vim.diagnostic.get(buffer)
end

-- Saved as on Windows, and with characters that take two UTF-16 units.
vim.fn.writefile({
  "\239\187\191table 😀users\r",
  "    column id integer\r",
  "    column 𝒳 text references=😀users.i\r",
  "end\r",
}, "examples/shop.script")
local script = open("examples/shop.script")

local mistake = diagnostics(script, 1)[1]
local marked = vim.api.nvim_buf_get_text(script, mistake.lnum, mistake.col, mistake.end_lnum, mistake.end_col, {})
assert(marked[1] == "😀users.i", marked[1])

vim.o.virtualedit = "onemore"
vim.fn.cursor(3, vim.fn.col({ 3, "$" }))
local offered = ask("textDocument/completion").items
assert(#offered == 1, vim.inspect(offered))
vim.lsp.util.apply_text_edits({ offered[1].textEdit }, script, "utf-16")
assert(vim.fn.getline(3) == "    column 𝒳 text references=😀users.id", vim.fn.getline(3))
diagnostics(script, 0)

wait_for("semantic tokens", function()
  local token = (vim.lsp.semantic_tokens.get_at_pos(script, 2, #"    column 𝒳 ") or {})[1]
  return token and token.type == "enumMember" and token.end_col - token.start_col == #"text"
end)

move_to("column")
assert(ask("textDocument/hover").contents.value:find("One column"))

move_to("users.id")
vim.lsp.buf.definition()
wait_for("the declaration", function() return vim.fn.line(".") == 2 and vim.fn.expand("<cword>") == "id" end)

move_to("column")
vim.lsp.buf.definition()
wait_for("the function", function() return vim.fn.getline(".") == "function column" end)
open("lib.capy")

-- An edit of the library reaches the script before it is saved.
vim.cmd([[silent %substitute/^    options text /options   /]])
assert(diagnostics(script, 1)[1].message:find("`text`"))

vim.lsp.buf.format({ timeout_ms = 20000 })
move_to([[^    options integer "big int"$]])

local client = vim.lsp.get_clients({ name = "capy" })[1]
client:stop()
wait_for("the server to end", function() return client:is_stopped() end)
io.write("ok: Neovim gets diagnostics, completion, tokens, hover, definitions and formatting\n")
