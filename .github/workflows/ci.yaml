name: ci

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  verify:
    runs-on: ubuntu-24.04
    timeout-minutes: 40
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-java@v4
        with: {distribution: temurin, java-version: 17, cache: maven}
      - uses: mamba-org/setup-micromamba@v2
      - run: .ci/lint
      - run: ./mvnw -B -ntp verify

  release:
    runs-on: ubuntu-24.04
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-java@v4
        with: {distribution: temurin, java-version: 17, cache: maven}
      - uses: mamba-org/setup-micromamba@v2
      - run: git config --file "$RUNNER_TEMP/gitconfig" safe.directory '*'
      - run: sudo env "PATH=$PATH" "JAVA_HOME=$JAVA_HOME" "GIT_CONFIG_GLOBAL=$RUNNER_TEMP/gitconfig" e2e/release-check

  e2e:
    runs-on: ubuntu-24.04
    timeout-minutes: 90
    strategy:
      fail-fast: false
      matrix:
        suite: [lifecycle, deletion, operations, security, plugin, faults, upgrade]
    steps:
      - uses: actions/checkout@v4
        # The upgrade suite builds the previous release from the history.
        with: {fetch-depth: 0}
      - uses: actions/setup-java@v4
        with: {distribution: temurin, java-version: 17, cache: maven}
      - uses: mamba-org/setup-micromamba@v2
      - run: git config --file "$RUNNER_TEMP/gitconfig" safe.directory '*'
      - run: sudo env "PATH=$PATH" "JAVA_HOME=$JAVA_HOME" "GIT_CONFIG_GLOBAL=$RUNNER_TEMP/gitconfig" e2e/run "$SUITE"
        env:
          SUITE: ${{ matrix.suite }}
      - if: failure()
        run: sudo chmod -R a+rX e2e/target
      - if: failure()
        uses: actions/upload-artifact@v4
        with:
          name: failures-${{ matrix.suite }}
          path: e2e/target/failures
