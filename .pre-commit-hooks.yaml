- id: symneuron
  name: symneuron check
  description: Find false formulas in Markdown, LaTeX and notebooks.
  entry: symneuron check
  language: python
  files: (?i)\.(md|markdown|mdx|qmd|rmd|myst|tex|ltx|latex|ipynb)$
  require_serial: true
