version: 2
project_name: kgo

before:
  hooks:
    - mkdir -p completions
    - sh -c 'for shell in bash zsh fish; do go run . completion $shell > completions/kgo.$shell; done'

builds:
  - env: [CGO_ENABLED=0]
    goos: [linux, darwin, windows]
    goarch: [amd64, arm64]
    flags: [-trimpath, -buildvcs=true]
    ldflags: [-s -w]
    mod_timestamp: "{{ .CommitTimestamp }}"

archives:
  - files: [README.md, docs/*, examples/*, completions/*]
    format_overrides:
      - { goos: windows, formats: [zip] }

nfpms:
  - formats: [deb]
    maintainer: The kgo project
    description: Apache Kafka's command-line tools in one fast binary
    section: utils
    recommends: [ca-certificates]
    contents:
      - { src: README.md, dst: /usr/share/doc/kgo/README.md }
      - { src: docs/, dst: /usr/share/doc/kgo/docs/ }
      - { src: examples/, dst: /usr/share/kgo/examples/ }
      - { src: completions/kgo.bash, dst: /usr/share/bash-completion/completions/kgo }
      - { src: completions/kgo.zsh, dst: /usr/share/zsh/vendor-completions/_kgo }
      - { src: completions/kgo.fish, dst: /usr/share/fish/vendor_completions.d/kgo.fish }

dockers:
  - { goarch: amd64, use: buildx, build_flag_templates: [--platform=linux/amd64], image_templates: ["kgo:{{ .Version }}-amd64"], skip_push: true }
  - { goarch: arm64, use: buildx, build_flag_templates: [--platform=linux/arm64], image_templates: ["kgo:{{ .Version }}-arm64"], skip_push: true }

# The project has no public home to publish to.
release:
  disable: true
changelog:
  disable: true
