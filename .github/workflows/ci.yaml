name: ci

on:
  push:
    branches: [main]
    tags: ['v*']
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
      - run: sudo e2e/lib/install-packages docker-registry
      - run: e2e/push-check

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
        suite: [lifecycle, deletion, operations, security, plugin, connect, backup, faults, upgrade, kubernetes]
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

  kind:
    runs-on: ubuntu-24.04
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-java@v4
        with: {distribution: temurin, java-version: 17, cache: maven}
      - uses: azure/setup-helm@v4
        with: {version: v4.2.0}
      - run: sudo e2e/lib/install-packages kcat openssl python3-confluent-kafka
      - run: .github/start-kind
      - run: e2e/run --context kind-suites --registry localhost:5001/castellan lifecycle
        # Below the job's limit, which would skip saving the logs.
        timeout-minutes: 45
      - if: failure()
        run: kind export logs --name suites e2e/target/failures/kind
      - if: failure()
        uses: actions/upload-artifact@v4
        with:
          name: failures-kind
          path: e2e/target/failures

  tag:
    if: github.ref_type == 'tag'
    runs-on: ubuntu-24.04
    timeout-minutes: 5
    steps:
      - uses: actions/checkout@v4
      - run: .github/check-tag "$GITHUB_REF_NAME"

  publish-images:
    if: github.ref_type == 'tag'
    needs: [tag, verify, release, e2e, kind]
    runs-on: ubuntu-24.04
    timeout-minutes: 30
    permissions:
      contents: read
      packages: write
    steps:
      - uses: actions/checkout@v4
        with: {persist-credentials: false}
      # No cache: what is published is built from the tag and Maven Central alone.
      - uses: actions/setup-java@v4
        with: {distribution: temurin, java-version: 17}
      - uses: azure/setup-helm@v4
        with: {version: v4.2.0}
      - run: |
          docker login ghcr.io --username "$GITHUB_ACTOR" --password-stdin <<<"$TOKEN"
          helm registry login ghcr.io --username "$GITHUB_ACTOR" --password-stdin <<<"$TOKEN"
        env:
          TOKEN: ${{ github.token }}
      - run: e2e/package --registry "ghcr.io/${GITHUB_REPOSITORY,,}" "$RUNNER_TEMP/package"
      - run: helm push "$RUNNER_TEMP"/package/castellan-*.tgz "oci://ghcr.io/${GITHUB_REPOSITORY,,}/charts"
      - uses: actions/upload-artifact@v4
        with:
          name: package
          path: ${{ runner.temp }}/package

  # Apart from the build, so that no code of the build can write to the repository.
  publish-release:
    needs: publish-images
    runs-on: ubuntu-24.04
    timeout-minutes: 10
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v4
        with: {name: package, path: package}
      - run: >-
          gh release create "$GITHUB_REF_NAME" package/* --repo "$GITHUB_REPOSITORY" --verify-tag
          --notes "See [CHANGELOG.md]($GITHUB_SERVER_URL/$GITHUB_REPOSITORY/blob/$GITHUB_REF_NAME/CHANGELOG.md)."
        env:
          GH_TOKEN: ${{ github.token }}
