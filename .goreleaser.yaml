# goreleaser release --snapshot --clean    builds everything into dist/
version: 2
project_name: cudapin

before:
  hooks:
    # The man page comes from the help, as docs/reference.md does. A test runs in its package's directory.
    - go test ./cmd/cudapin -count 1 -run TestManPage -man ../../cudapin.1

builds:
  - id: cudapin
    main: ./cmd/cudapin
    targets: [linux_amd64_v1, linux_arm64, windows_amd64_v1]
    tags: [urfave_cli_no_docs]
    env: &env [CGO_ENABLED=0]
    flags: &flags [-trimpath]
    ldflags: &ldflags ["-s -w -X main.version={{ .Version }}"]
  - id: static
    main: ./cmd/cudapin
    targets: [linux_amd64_v1, linux_arm64]
    tags: [urfave_cli_no_docs, nodlopen]
    env: *env
    flags: *flags
    ldflags: *ldflags

archives:
  - id: cudapin
    ids: [cudapin]
    files: &files [README.md, cudapin.1, docs/*]
    format_overrides: [{ goos: windows, formats: [zip] }]
  - id: static
    ids: [static]
    files: *files
    name_template: "cudapin-static_{{ .Version }}_{{ .Os }}_{{ .Arch }}"

nfpms:
  - ids: [cudapin]
    formats: [deb, rpm]
    description: Pin the CUDA toolkit of a Julia project or site, and warn on drift
    maintainer: The cudapin project
    section: science
    contents:
      - { src: cudapin.1, dst: /usr/share/man/man1/cudapin.1 }
      - { src: docs/*.md, dst: /usr/share/doc/cudapin/ }

checksum:
  name_template: checksums.txt
changelog:
  disable: true
# .github/workflows/release.yml publishes, so that the build needs no token.
release:
  disable: true
