-- For init.lua, in Neovim 0.11 or later. `gra` lists the actions at the cursor, `grn` renames a heading, `grr` lists
-- the links to here, Ctrl-] follows a link, and Ctrl-X Ctrl-O completes one.
vim.lsp.config("docedit", {
  cmd = { "docedit", "lsp" },
  filetypes = { "markdown", "markdown.mdx", "mdx", "quarto", "rmd" },
  root_markers = { ".docedit", ".git" },
  -- On Linux, Neovim tells of changed files only if asked to.
  capabilities = { workspace = { didChangeWatchedFiles = { dynamicRegistration = true } } },
  on_attach = function(client, buffer)
    if vim.lsp.codelens.enable then
      vim.lsp.codelens.enable(true, { bufnr = buffer })
    else
      local function refresh() vim.lsp.codelens.refresh({ bufnr = buffer }) end
      vim.api.nvim_create_autocmd({ "BufEnter", "InsertLeave", "TextChanged" }, { buffer = buffer, callback = refresh })
    end
    -- Neovim itself does not tell a server of a move. `:Move NEW.md` does, so the links follow.
    vim.api.nvim_buf_create_user_command(buffer, "Move", function(command)
      local old, new = vim.api.nvim_buf_get_name(buffer), vim.fs.abspath(vim.fs.normalize(command.args))
      assert(not vim.uv.fs_stat(new), new .. " exists already")
      local moves = { files = { { oldUri = vim.uri_from_fname(old), newUri = vim.uri_from_fname(new) } } }
      local answer = assert(client:request_sync("workspace/willRenameFiles", moves, 60000, buffer))
      assert(not answer.err, answer.err and answer.err.message)
      vim.lsp.util.apply_workspace_edit(answer.result or {}, client.offset_encoding)
      vim.lsp.util.rename(old, new)
      client:notify("workspace/didRenameFiles", moves)
    end, { nargs = 1, complete = "file" })
  end,
})
vim.lsp.enable("docedit")
