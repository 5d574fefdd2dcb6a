- id: mirror-audit
  name: mirror-audit
  description: Fails a commit that adds a test which only mirrors the code it tests.
  entry: mirror-audit
  args: [--staged]
  language: rust
  # No list of endings would do: a deleted file or a runner's settings can weaken the tests too.
  always_run: true
  # Telling a moved test from a new one takes the whole change, not a batch of its files.
  pass_filenames: false
