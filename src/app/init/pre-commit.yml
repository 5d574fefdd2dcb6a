- repo: local
  hooks:
    - id: mirror-audit
      name: mirror-audit
      entry: mirror-audit --staged
      language: system
      always_run: true
      pass_filenames: false
