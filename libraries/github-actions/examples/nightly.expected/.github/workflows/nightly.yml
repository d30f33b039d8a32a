name: nightly

on:
  schedule:
    - cron: 30 2 * * *
  workflow_dispatch:

permissions:
  contents: read

concurrency:
  group: ${{ github.workflow }}-${{ github.ref }}
  cancel-in-progress: false

defaults:
  run:
    shell: bash

jobs:
  test:
    runs-on: ubuntu-latest
    timeout-minutes: 45
    permissions:
      contents: read
      issues: write
    strategy:
      fail-fast: false
      matrix:
        suite: [api, worker]
    services:
      mysql:
        image: mysql:8.4
        env:
          MYSQL_DATABASE: test
          MYSQL_ROOT_PASSWORD: test
        ports:
          - 3306:3306
        options: --health-cmd "mysqladmin ping -h 127.0.0.1" --health-interval 5s --health-timeout 5s --health-retries 12
    env:
      DATABASE_URL: mysql://root:test@127.0.0.1:3306/test
      SUITE: ${{ matrix.suite }}
      CGO_ENABLED: "0"
    steps:
      - uses: actions/checkout@v6
        with:
          persist-credentials: false
      - uses: actions/setup-go@v6
        with:
          go-version: "1.25"
      - run: go test -coverprofile=cover.out "./$SUITE/..."
      - uses: codecov/codecov-action@v5
        with:
          files: cover.out
          token: ${{ secrets.CODECOV_TOKEN }}
      - if: failure()
        run: gh issue create -t 'Nightly failed' -b "$GITHUB_SHA"
        env:
          GH_TOKEN: ${{ github.token }}
