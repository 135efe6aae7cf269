#!/bin/sh
# The head of kubectl-castellan. The jar follows it in the same file, and Java reads a jar from its end.
java=${JAVA_HOME:+$JAVA_HOME/bin/}java
if ! command -v "$java" >/dev/null; then
  echo "error: kubectl castellan needs Java 17 or later. Put java on the PATH, or set JAVA_HOME." >&2
  exit 1
fi
case $0 in *kubectl_complete-castellan) set -- __complete "$@" ;; esac
terminal=false
if [ -t 1 ] && [ -t 2 ]; then terminal=true; fi
exec "$java" -XX:TieredStopAtLevel=1 -XX:+UseSerialGC -XX:-UsePerfData -Dcastellan.terminal=$terminal -jar "$0" "$@"
