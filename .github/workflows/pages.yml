name: Publish the book

on:
  push:
    branches: [main]
  workflow_dispatch:

permissions:
  contents: read

concurrency:
  group: pages
  cancel-in-progress: false

jobs:
  test:
    uses: ./.github/workflows/tests.yml

  build:
    runs-on: ubuntu-latest
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v7
      - uses: actions/setup-python@v7
        with:
          python-version: "3.11"
          cache: pip
      - run: make book
        env:
          BOOK_REPOSITORY: ${{ github.repository }}
          BOOK_COMMIT: ${{ github.sha }}
      # The build carries on if it cannot fetch the pages' Python, but such a site is not published.
      - run: test -d _build/html/_static/python
      - uses: actions/upload-pages-artifact@v5
        with:
          path: _build/html

  deploy:
    needs: [test, build]
    runs-on: ubuntu-latest
    permissions:
      pages: write
      id-token: write
    outputs:
      url: ${{ steps.deployment.outputs.page_url }}
    environment:
      name: github-pages
      url: ${{ steps.deployment.outputs.page_url }}
    steps:
      - id: deployment
        uses: actions/deploy-pages@v5

  # Colab and Binder open notebooks only from a repository, so the site's get a branch of their own.
  notebooks:
    needs: deploy
    runs-on: ubuntu-latest
    permissions:
      contents: write
    env:
      SITE: ${{ needs.deploy.outputs.url }}
      REMOTE: https://x-access-token:${{ github.token }}@github.com/${{ github.repository }}
    steps:
      - run: |
          curl --fail --location --retry 5 --retry-all-errors --output notebooks.zip \
            "${SITE%/}/downloads/ranking-notebooks.zip?$GITHUB_SHA"
          unzip notebooks.zip -d notebooks
          cd notebooks
          # The buttons lead to names without numbers, which stay the same when chapters move.
          for file in *.ipynb; do
            curl --fail --location --retry 5 --retry-all-errors --output "${file#*-}" \
              "${SITE%/}/notebooks/${file#*-}?$GITHUB_SHA"
            rm "$file"
          done
          rm README.md
          git init --initial-branch published-notebooks
          git add .
          git -c user.name="github-actions[bot]" \
            -c user.email="41898282+github-actions[bot]@users.noreply.github.com" \
            commit --message "Publish the notebooks of $GITHUB_SHA"
          git push --force "$REMOTE" published-notebooks
