name: ci
on: [push, pull_request]
permissions:
  contents: read
jobs:
  ci:
    runs-on: ubuntu-latest
    # For Debian's Chromium. Ubuntu's is a snap.
    container: python:3.11-bookworm
    timeout-minutes: 20
    steps:
      - uses: actions/checkout@v4
      - name: Lint, test, gate on the baseline, and try the wheel
        run: |
          git config --global --add safe.directory '*'
          .ci/run
      - name: Write the job summary
        if: always() && hashFiles('reports/violations.md') != ''
        run: (.venv/bin/verify export reports/results.json; echo; cat reports/violations.md) >> "$GITHUB_STEP_SUMMARY"
      - uses: actions/upload-artifact@v4
        if: always()
        with:
          name: report
          path: reports/
