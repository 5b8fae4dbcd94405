name: Leaderboards

on:
  pull_request:
    paths: ["leaderboards/**"]
  push:
    branches: [main]
    paths: ["leaderboards/**"]
  workflow_dispatch:

permissions:
  contents: read

jobs:
  verify:
    runs-on: ubuntu-latest
    timeout-minutes: 30
    steps:
      # A pull request supplies only data. The code that judges it comes from its base.
      - uses: actions/checkout@v4
        with:
          ref: ${{ github.event.pull_request.base.sha || github.sha }}
          path: tool
          persist-credentials: false
      - uses: actions/checkout@v4
        with:
          path: submitted
          sparse-checkout: leaderboards
          persist-credentials: false
      - uses: actions/setup-python@v5
        with:
          python-version: "3.11"
      - name: Install tgbench
        run: |
          pip install torch --index-url https://download.pytorch.org/whl/cpu
          pip install './tool[huggingface]'
      - name: Verify
        run: tgbench verify submitted/leaderboards --fetch
      # Built anew from the records, so that no other file of a submission is ever served.
      - name: Build the site
        if: github.ref == 'refs/heads/main'
        run: tgbench publish submitted/leaderboards --to site
      - uses: actions/upload-pages-artifact@v3
        if: github.ref == 'refs/heads/main'
        with:
          path: site

  deploy:
    if: github.ref == 'refs/heads/main'
    needs: verify
    runs-on: ubuntu-latest
    concurrency: pages
    permissions:
      pages: write
      id-token: write
    environment:
      name: github-pages
      url: ${{ steps.deployment.outputs.page_url }}
    steps:
      - id: deployment
        uses: actions/deploy-pages@v4
