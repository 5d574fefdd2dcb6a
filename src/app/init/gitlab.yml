mirror-audit:
  stage: test
  needs: []
  image: rust:1.95
  inherit:
    default: [tags]
  variables:
    GIT_DEPTH: "0" # the merge base must be in the clone
  cache:
    key: mirror-audit
    paths: [.mirror-audit]
    when: always
  script:
    # From outside the checkout, whose rust-toolchain.toml must not apply.
    - (cd / && cargo install --locked --root "$CI_PROJECT_DIR/.mirror-audit" --git "${MIRROR_AUDIT_SOURCE:?set it to the git URL of mirror-audit}" mirror-audit)
    # In a merged-results pipeline, the diff base is older than the merge's parent.
    - base=${CI_MERGE_REQUEST_TARGET_BRANCH_SHA:-$CI_MERGE_REQUEST_DIFF_BASE_SHA}
    - if [ "${CI_COMMIT_BRANCH:-$CI_DEFAULT_BRANCH}" != "$CI_DEFAULT_BRANCH" ]; then git fetch origin "$CI_DEFAULT_BRANCH"; base=FETCH_HEAD; fi
    - case ",$CI_MERGE_REQUEST_LABELS," in *,mirror-audit-allow,*) export MIRROR_AUDIT_ALLOW="the merge request has the label mirror-audit-allow" ;; esac
    - .mirror-audit/bin/mirror-audit ${base:+--since "$base"} --report gitlab=code-quality.json
  artifacts:
    when: always
    reports:
      codequality: code-quality.json
