name: Test and publish the book

on:
  push:
    branches: [main]
  pull_request:
  schedule:
    - cron: "17 4 1 * *"
  workflow_dispatch:

permissions:
  contents: read

jobs:
  check:
    runs-on: ubuntu-latest
    timeout-minutes: 90
    env:
      CHROMIUM: /usr/bin/google-chrome
      BOOK_BRANCH: launch
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - uses: actions/setup-python@v5
        with:
          python-version: "3.11"
      - name: Once a month, move to the newest dependencies
        if: github.event_name == 'schedule'
        run: make pins UPGRADE=--upgrade
      - name: Install bubblewrap, and let it make user namespaces
        run: |
          sudo apt-get update -qq
          sudo apt-get install -y -qq bubblewrap
          sudo sysctl -w kernel.apparmor_restrict_unprivileged_userns=0
      - run: .ci/run
      - name: Put the PDF beside the pages
        run: cp _build/least-squares.pdf _build/html/
      - uses: actions/upload-pages-artifact@v3
        with:
          path: _build/html
      - run: make reader-tree
      - uses: actions/upload-artifact@v4
        with:
          name: reader-tree
          path: _build/reader-tree

  publish:
    if: github.ref == 'refs/heads/main' && github.event_name != 'schedule'
    needs: check
    runs-on: ubuntu-latest
    concurrency: publish
    permissions:
      contents: write
      pages: write
      id-token: write
    environment:
      name: github-pages
      url: ${{ steps.pages.outputs.page_url }}
    steps:
      - uses: actions/checkout@v4
      - run: git switch --orphan launch
      - uses: actions/download-artifact@v4
        with:
          name: reader-tree
      - name: Publish the reader's tree, for Binder and Colab
        run: |
          git add --all
          git -c user.name="$GITHUB_ACTOR" -c user.email="$GITHUB_ACTOR@users.noreply.github.com" \
            commit --quiet --message "Notebooks of $GITHUB_SHA"
          git push --force origin launch
      - id: pages
        uses: actions/deploy-pages@v4
