version: "2"
linters:
  default: standard
  enable:
    - copyloopvar
    - errorlint
    - intrange
    - lll
    - misspell
    - nolintlint
    - unconvert
    - usestdlibvars
    - wastedassign
  settings:
    lll:
      line-length: 120
      tab-width: 4
  exclusions:
    presets:
      - std-error-handling
    rules:
      # Generators read like assembly when its mnemonics are imported with a dot.
      - path: internal/asmgen/
        text: ST1001
formatters:
  enable:
    - gofmt
