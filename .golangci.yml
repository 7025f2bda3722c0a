version: "2"
run:
  build-tags: [kafka]
linters:
  default: standard
  enable:
    - copyloopvar
    - depguard
    - durationcheck
    - errorlint
    - gocritic
    - gocyclo
    - lll
    - misspell
    - nolintlint
    - revive
    - unconvert
    - unparam
    - usetesting
  settings:
    gocyclo:
      min-complexity: 22
    lll:
      line-length: 120
    # The layers of docs/architecture.md.
    depguard:
      rules:
        product:
          files: ["**/cmd/**", "**/pkg/**", "**/internal/**", "!**/internal/testkit/**", "!$test"]
          deny:
            - { pkg: github.com/kgo-cli/kgo/internal/testkit, desc: rigs are for tests }
            - { pkg: github.com/twmb/franz-go/pkg/kgo, desc: franz-go's client is only a peer }
        tools:
          files: ["**/cmd/internal/**", "!**/cmd/internal/tool/perf/**", "!$test"]
          deny:
            - { pkg: github.com/kgo-cli/kgo/cmd/internal/tool, desc: what two tools share belongs below them }
        below-cmd:
          files: ["${base-path}/pkg/**", "${base-path}/internal/**", "!$test"]
          deny:
            - { pkg: github.com/spf13, desc: only cmd knows the command line }
        library:
          files: ["${base-path}/pkg/**", "!$test"]
          deny:
            - { pkg: github.com/kgo-cli/kgo/internal/ops, desc: imports point down }
            - { pkg: github.com/kgo-cli/kgo/internal/pipeline, desc: imports point down }
        core:
          files: ["**/pkg/admin/**", "**/pkg/assign/**", "**/pkg/client/**", "**/pkg/consume/**", "**/pkg/internal/**", "**/pkg/produce/**", "!$test"]
          deny:
            - { pkg: github.com/kgo-cli/kgo/pkg/perf, desc: imports point down }
            - { pkg: github.com/kgo-cli/kgo/pkg/transact, desc: imports point down }
            - { pkg: github.com/kgo-cli/kgo/internal/sandbox, desc: it plugs in so that programs need not link it }
            - { pkg: github.com/kgo-cli/kgo/pkg/kerberos, desc: it plugs in so that programs need not link it }
            - { pkg: github.com/kgo-cli/kgo/pkg/mskiam, desc: it plugs in so that programs need not link it }
            - { pkg: github.com/kgo-cli/kgo/pkg/sandbox, desc: it plugs in so that programs need not link it }
            - { pkg: github.com/kgo-cli/kgo/pkg/schema, desc: it plugs in so that programs need not link it }
        client:
          files: ["**/pkg/client/**", "**/pkg/internal/**", "!$test"]
          deny:
            - { pkg: github.com/kgo-cli/kgo/pkg/admin, desc: imports point down }
            - { pkg: github.com/kgo-cli/kgo/pkg/consume, desc: imports point down }
            - { pkg: github.com/kgo-cli/kgo/pkg/produce, desc: imports point down }
        low:
          files: ["**/internal/java/**", "**/internal/protocol/**", "**/internal/request/**", "**/internal/security/**", "**/internal/suggest/**", "**/internal/textfile/**", "**/internal/units/**", "**/pkg/assign/**", "!$test"]
          deny:
            - { pkg: github.com/kgo-cli/kgo/pkg, desc: imports point down }
            - { pkg: github.com/kgo-cli/kgo/internal/ops, desc: imports point down }
            - { pkg: github.com/kgo-cli/kgo/internal/pipeline, desc: imports point down }
            - { pkg: github.com/kgo-cli/kgo/internal/sandbox, desc: imports point down }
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
