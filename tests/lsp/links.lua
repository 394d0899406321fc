-- A writer mends and adds links in Neovim, with the manual's configuration.
local seen = {}
local function wait(what, condition)
  assert(vim.wait(30000, condition, 10), "waited in vain for " .. what .. ": " .. vim.inspect(vim.diagnostic.get()))
end
local function findings(count)
  wait(count .. " findings", function() return #vim.diagnostic.get(0) == count end)
end

vim.cmd("filetype on")
dofile(arg[1])
vim.cmd.edit("index.md")
findings(3)
seen.codes = vim.tbl_map(function(found) return found.code end, vim.diagnostic.get(0))
wait("lenses", function() return #vim.lsp.codelens.get({ bufnr = 0 }) > 0 end)

vim.lsp.buf.code_action({ apply = true, filter = function(action) return action.title:find("^Write") ~= nil end })
findings(2)
vim.fn.writefile({ "# Later" }, "later.md")
findings(1)

vim.api.nvim_buf_set_lines(0, -1, -1, false, { "[it](setup.md#" })
vim.api.nvim_win_set_cursor(0, { vim.fn.line("$"), 0 })
local place = vim.lsp.util.make_position_params(0, "utf-8")
place.position.character = #vim.fn.getline("$")
local _, answer = next(vim.lsp.buf_request_sync(0, "textDocument/completion", place, 60000))
seen.completions = vim.tbl_map(function(item) return item.label end, answer.result.items)
vim.api.nvim_buf_set_lines(0, -2, -1, false, {})

vim.api.nvim_win_set_cursor(0, { 1, 2 })
vim.lsp.buf.definition()
wait("the other page", function() return vim.fn.expand("%:t") == "setup.md" end)
seen.arrived = vim.fn.getline(".")

wait("the command", function() return vim.fn.exists(":Move") == 2 end)
vim.cmd("Move guide/install.md")
vim.cmd("silent wall")
io.stdout:write(vim.json.encode(seen))
