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
      # tgbench comes from the pull request's base, so a change to its code cannot pass a score.
      # This file comes from the pull request itself: protect .github/, as docs/publishing.md says.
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
          pip install './tool[embeddings,huggingface]'
      - name: Verify
        run: tgbench verify submitted/leaderboards --fetch
      # Built anew from the records, so that no other file of a submission is ever served.
      - name: Build the site
        if: github.ref == 'refs/heads/main'
        env:
          REPOSITORY: ${{ github.server_url }}/${{ github.repository }}
        run: |
          python - <<'PYTHON'
          import json, os, pathlib
          given = pathlib.Path("submitted/leaderboards/site.json")
          settings = json.loads(given.read_bytes()) if given.exists() else {}
          settings["repository"] = settings.get("repository") or os.environ["REPOSITORY"]
          os.mkdir("site")
          pathlib.Path("site/site.json").write_text(json.dumps(settings))
          PYTHON
          tgbench publish submitted/leaderboards --to site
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
