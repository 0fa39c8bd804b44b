# Checks the claims under identities/ against reports/baseline.json at every push.
# requirements.txt must say where lemma-verify is installed from: a wheel or a git URL.
name: verify
on: [push, pull_request]
permissions:
  contents: read
jobs:
  claims:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.11"
      - run: pip install -r requirements.txt
      - name: Check the claims
        run: verify run --baseline reports/baseline.json
      - name: Write the job summary
        if: always() && hashFiles('reports/results.json') != ''
        run: verify export reports/results.json >> "$GITHUB_STEP_SUMMARY"
      - uses: actions/upload-artifact@v4
        if: always()
        with:
          name: report
          path: reports/
