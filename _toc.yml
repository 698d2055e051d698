format: jb-book
root: book/welcome
parts:
  - caption: "Part I. Siegel: identities"
    numbered: 1
    chapters:
      - file: book/siegel/01-a-line-and-its-residuals
      - file: book/siegel/02-many-unknowns
      - file: book/siegel/03-the-supermatrix
      - file: book/siegel/04-errors-in-both-variables
      - file: book/siegel/05-comparing-two-instruments
      - file: book/siegel/06-which-sums-vanish
  - caption: "Part II. Obenchain: optimality"
    numbered: 1
    chapters:
      - file: book/obenchain/07-the-general-linear-model
      - file: book/obenchain/08-the-coefficient-of-residual-variation
      - file: book/obenchain/09-ols-residuals-are-the-smallest
      - file: book/obenchain/10-pathological-pairings
      - file: book/obenchain/11-efficiency-against-pathology
      - file: book/obenchain/12-keeping-the-labels
      - file: book/obenchain/13-four-cases
  - caption: "Part III. Practice"
    numbered: 1
    chapters:
      - file: book/practice/14-diagnosing-a-real-model
      - file: book/practice/15-your-own-data
  - caption: Appendices
    chapters:
      - file: book/appendices/matrix-tools
      - file: book/appendices/notation
      - file: book/appendices/notes-on-the-papers
      - file: book/appendices/lsqlib-reference
      - file: book/appendices/data
      - file: book/appendices/problem-sets
      - file: book/appendices/teaching-guide
      - file: book/appendices/bibliography
