-- For init.lua, in Neovim 0.11 or later. `gra` lists the actions at the cursor, and `grn` renames a heading.
vim.lsp.config("docedit", {
  cmd = { "docedit", "lsp" },
  filetypes = { "markdown", "markdown.mdx", "mdx", "quarto", "rmd" },
  root_markers = { ".docedit", ".git" },
})
vim.lsp.enable("docedit")
