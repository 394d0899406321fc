;; For init.el, in Emacs 29 or later. Start it with M-x eglot; M-x eglot-code-actions lists the actions at point.
(with-eval-after-load 'eglot
  (add-to-list 'eglot-server-programs '((markdown-mode gfm-mode) "docedit" "lsp")))
