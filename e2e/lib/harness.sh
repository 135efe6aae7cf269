# shellcheck shell=bash
# What e2e/run, e2e/bench and e2e/release-check share. They run in the project's root.

# They connect to pods directly and signal their processes, which kind does not allow.
export CASTELLAN_KUBERNETES=loopback

property() { sed -n "s,.*<$1>\(.*\)<.*,\1,p" pom.xml | head -n 1; }

# shellcheck disable=SC2034 # used by the scripts that source this
IMAGES=(operator/target/operator.tar "broker-image/target/broker-$(property kafka.version).tar" backup/target/backup.tar connect-image/target/connect.tar)

need_fresh_cluster() {
  e2e/cluster install
  if e2e/cluster running; then
    echo "The local Kubernetes is up, and this needs a fresh one. Delete it and its data with: e2e/cluster down" >&2
    exit 1
  fi
}

# Looks again, since a build may have taken minutes, and brings down only what it started.
start_cluster() {
  need_fresh_cluster
  trap 'e2e/cluster down' EXIT
  export LOOPBACK_DNS_CACHE_SECONDS=${LOOPBACK_DNS_CACHE_SECONDS:-0} LOOPBACK_SYNC_SECONDS
  e2e/cluster up
}

# Prints the words that start a class of the e2e module, one to a line.
java_words() {
  printf '%s\n' "${JAVA_HOME:+$JAVA_HOME/bin/}java" -XX:+UseSerialGC -XX:TieredStopAtLevel=1 -Xmx1g \
    -Djava.security.properties=e2e/lib/dns.security -cp "e2e/target/test-classes:$(<e2e/target/classpath)"
}
