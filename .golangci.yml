version: "2"
run:
  build-tags: [kafka]
linters:
  default: standard
  enable: [copyloopvar, depguard, durationcheck, errorlint, gocritic, gocyclo, misspell, nolintlint, revive, unconvert, unparam, usetesting]
  settings:
    gocyclo:
      min-complexity: 22
    depguard:
      rules:
        library:
          files: ["**/pkg/**", "!$test"]
          deny:
            - { pkg: github.com/spf13, desc: the library knows nothing of the command line }
            - { pkg: github.com/kgo-cli/kgo/internal/sandbox, desc: programs that import the library must not link a broker }
            - { pkg: github.com/twmb/franz-go/pkg/kgo, desc: franz-go's client is only a peer in tests }
    revive:
      enable-default-rules: true
      rules:
        - { name: var-naming, arguments: [[API]] } # kafka-go's interface has ApiKey
    staticcheck:
      checks: [all, -QF1001, -QF1008, -ST1003] # revive checks names
formatters:
  enable: [gofmt]
issues:
  max-issues-per-linter: 0
  max-same-issues: 0
