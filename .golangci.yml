version: "2"
linters:
  default: standard
  enable:
    - copyloopvar
    - errorlint
    - intrange
    - misspell
    - nolintlint
    - unconvert
    - usestdlibvars
    - wastedassign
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
