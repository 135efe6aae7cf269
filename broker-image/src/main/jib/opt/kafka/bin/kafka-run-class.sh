#!/bin/sh
# Kafka's Maven artifacts have no scripts. Every tool here is this file under another name.
home=${0%/*}/..
if [ "${0##*/}" = kafka-run-class.sh ]; then
  : "${1:?usage: kafka-run-class.sh CLASS [ARGUMENT...]}"
else
  set -- dev.castellan.broker.tools.ToolLauncher "$home/../.." "${0##*/}" "$@"
fi

# A tool shares the broker's memory limit, so it must not inherit the broker's heap options.
unset JAVA_TOOL_OPTIONS JDK_JAVA_OPTIONS _JAVA_OPTIONS
# shellcheck disable=SC2086 # KAFKA_OPTS is a list of words
exec java -Xmx256m -XX:+UseSerialGC -XX:TieredStopAtLevel=1 "-Dlog4j2.configurationFile=$home/config/tools-log4j2.properties" \
  ${KAFKA_OPTS:-} -cp "$home/classpath/*:$home/libs/*" "$@"
