name: mirror-audit
description: Fails on tests that only mirror the code they test, and reports them to code scanning.

inputs:
  since:
    description: >-
      Fail only on mirrors that are new since this ref; needs `fetch-depth: 0`. On a pull request it
      defaults to the target branch. When it is empty or all zeros, or `args` names a gate of its own,
      that gate or the configured one decides.
    default: ${{ github.base_ref && format('origin/{0}', github.base_ref) || '' }}
  args:
    description: Further arguments, such as `tests --impl src`. Quote as in a shell; nothing is expanded.
    default: ""
  allow-label:
    description: >-
      A pull request with this label has its change findings accepted, and so has the push that
      merges it, which needs `pull-requests: read`.
    default: mirror-audit-allow
  working-directory:
    description: The folder to run in.
    default: .
  upload-sarif:
    description: "Whether to upload to code scanning, which needs `security-events: write`."
    default: "true"
  category:
    description: The code scanning category. Give each use of the action in a repository its own.
    default: mirror-audit

outputs:
  sarif-file:
    description: The SARIF report on the whole suite; empty if there is none.
    value: ${{ steps.audit.outputs.sarif-file }}

runs:
  using: composite
  steps:
    - name: Copy the sources
      id: sources
      shell: bash
      working-directory: ${{ github.action_path }}
      run: |
        # Inside the user's checkout, their Cargo workspace and rust-toolchain.toml would apply.
        copy=$(mktemp -d "$RUNNER_TEMP/mirror-audit-sources.XXXXXX")
        mkdir "$copy/docs"
        cp -R Cargo.toml Cargo.lock src queries "$copy"
        cp docs/workflow.yml "$copy/docs"
        cd "$copy"
        digest=$(find . -type f | LC_ALL=C sort | xargs cat | git hash-object --stdin)
        printf 'copy=%s\ndigest=%s\n' "$copy" "$digest" >> "$GITHUB_OUTPUT"

    - name: Restore the binary
      id: cache
      uses: actions/cache/restore@v4
      with:
        path: ${{ runner.temp }}/mirror-audit/bin
        key: mirror-audit-${{ runner.os }}-${{ runner.arch }}-${{ steps.sources.outputs.digest }}

    - name: Build
      if: steps.cache.outputs.cache-hit != 'true'
      shell: bash
      env:
        COPY: ${{ steps.sources.outputs.copy }}
      run: |
        cd "$COPY"
        cargo install --locked --force --path . --root "$RUNNER_TEMP/mirror-audit"

    # Saved here, because a job that the gate fails would not save it at its end.
    - name: Save the binary
      if: steps.cache.outputs.cache-hit != 'true'
      uses: actions/cache/save@v4
      with:
        path: ${{ runner.temp }}/mirror-audit/bin
        key: ${{ steps.cache.outputs.cache-primary-key }}

    - name: Look for the label
      id: label
      if: inputs.allow-label != ''
      shell: bash
      env:
        LABEL: ${{ inputs.allow-label }}
        IS_LABELLED: ${{ contains(github.event.pull_request.labels.*.name, inputs.allow-label) }}
        GH_TOKEN: ${{ github.token }}
      run: |
        if [ "$IS_LABELLED" = true ] || { [ "$GITHUB_EVENT_NAME" = push ] &&
          gh api "repos/$GITHUB_REPOSITORY/commits/$GITHUB_SHA/pulls" --jq '.[].labels[].name' |
            grep -xF -- "$LABEL"; }; then
          echo "reason=the pull request has the label $LABEL" >> "$GITHUB_OUTPUT"
        fi

    - name: Audit
      id: audit
      shell: bash
      working-directory: ${{ inputs.working-directory }}
      env:
        SINCE: ${{ inputs.since }}
        ARGS: ${{ inputs.args }}
        LABEL: ${{ inputs.allow-label }}
        MIRROR_AUDIT_ALLOW: ${{ steps.label.outputs.reason || env.MIRROR_AUDIT_ALLOW }}
      run: |
        reports=$(mktemp -d "$RUNNER_TEMP/mirror-audit.XXXXXX")
        # A push that creates a branch has no earlier commit, and gives zeros for it.
        if [[ $SINCE =~ ^0{40,}$ ]]; then SINCE=; fi
        format=--format=github
        # xargs splits the arguments as a shell would, and expands nothing.
        words=$(xargs printf '%s\n' <<< "$ARGS")
        while IFS= read -r word; do
          case ${word%%=*} in
            --baseline | --since | --staged) SINCE= ;;
            --format) format= ;;
          esac
        done <<< "$words"
        audit() {
          xargs "$RUNNER_TEMP/mirror-audit/bin/mirror-audit" "$@" <<< "$format $ARGS"
        }
        gate=(--report "markdown=$reports/summary.md")
        if [ -n "$SINCE" ]; then
          # Code scanning closes every alert that an upload lacks, so it gets the whole suite.
          audit --report "sarif=$reports/results.sarif" > /dev/null 2>&1 || true
          gate+=("--since=$SINCE")
        else
          gate+=(--report "sarif=$reports/results.sarif")
        fi
        status=0
        audit "${gate[@]}" || status=1
        if [ -f "$reports/summary.md" ]; then
          cat "$reports/summary.md" >> "$GITHUB_STEP_SUMMARY"
          if [ -n "$LABEL" ] && grep -q 'If deliberate' "$reports/summary.md"; then
            printf '\nHere, the label %s on the pull request accepts the denied changes.\n' "$LABEL" |
              tee -a "$GITHUB_STEP_SUMMARY" >&2
          fi
        fi
        if [ -f "$reports/results.sarif" ]; then
          echo "sarif-file=$reports/results.sarif" >> "$GITHUB_OUTPUT"
        fi
        exit "$status"

    - name: Upload to code scanning
      if: ${{ !cancelled() && inputs.upload-sarif == 'true' && steps.audit.outputs.sarif-file != '' }}
      uses: github/codeql-action/upload-sarif@v4
      with:
        sarif_file: ${{ steps.audit.outputs.sarif-file }}
        category: ${{ inputs.category }}
