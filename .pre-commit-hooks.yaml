- id: docedit-markers
  name: No docedit markers left
  description: Fails while a Markdown file still holds a /@puffin marker.
  entry: docedit markers --check
  args: [--]
  language: python
  files: (?i)\.(md|markdown|mdx|mdown|mkd|qmd|rmd)$
- id: docedit-check
  name: No damage and no lost fact
  description: Compares each changed Markdown file with the last commit, or with the merge base of --from-ref. Pass --strict to make a lost fact fail too.
  entry: docedit check --pre-commit
  args: [--]
  language: python
  files: (?i)\.(md|markdown|mdx|mdown|mkd|qmd|rmd)$
  require_serial: true
  verbose: true
- id: docedit-lint
  name: No broken link, dead navigation or leftover marker
  description: Checks the whole project, since a change to one file can break a link in another. Pass --since=HEAD to fail only on what is new.
  entry: docedit lint
  language: python
  pass_filenames: false
  always_run: true
