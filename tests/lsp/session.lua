-- A writer's session in Neovim, with the manual's configuration. It prints what the buffer held along the way.
local seen = {}
local function text()
  return table.concat(vim.api.nvim_buf_get_lines(0, 0, -1, false), "\n")
end
local function wait(what, condition)
  assert(vim.wait(60000, condition, 10), "waited in vain for " .. what .. " in:\n" .. text())
end
local function keys(typed)
  vim.api.nvim_feedkeys(vim.keycode(typed), "txn", false)
end

vim.cmd("filetype on")
dofile(arg[1])
vim.cmd.edit("spec.md")
keys("3GA /@puffin: fix the typo @/<Esc>")
wait("a diagnostic", function() return #vim.diagnostic.get(0) > 0 end)
local found = vim.diagnostic.get(0)[1]
seen.underlined = vim.api.nvim_buf_get_text(0, found.lnum, found.col, found.end_lnum, found.end_col, {})[1]

-- Type at the worst moment: when the edit is already on its way.
local apply = vim.lsp.handlers["workspace/applyEdit"]
vim.lsp.handlers["workspace/applyEdit"] = function(...)
  vim.lsp.handlers["workspace/applyEdit"] = apply
  vim.api.nvim_buf_set_lines(0, 1, 1, false, { "Typed meanwhile." })
  vim.api.nvim_win_set_cursor(0, { 6, 2 })
  vim.o.undolevels = vim.o.undolevels -- Ends the undo step, as leaving Insert mode does.
  return apply(...)
end
vim.lsp.buf.code_action({ apply = true, filter = function(action) return action.title == "Carry out this marker" end })
wait("the edit", function() return not text():find("puffin") end)
wait("no diagnostics", function() return #vim.diagnostic.get(0) == 0 end)
seen.edited, seen.cursor, seen.disk = text(), vim.fn.expand("<cword>"), vim.fn.readfile("spec.md")[3]

keys("u")
seen.undone = text()
keys("<C-r>gg")
vim.lsp.buf.rename("Cash till")
wait("the rename", function() return text():find("Cash") ~= nil end)
vim.cmd("silent wall")
io.stdout:write(vim.json.encode(seen))
