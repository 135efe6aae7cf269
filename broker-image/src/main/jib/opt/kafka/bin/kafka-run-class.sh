#!/bin/sh
# Kafka's Maven artifacts have no scripts. Every tool here is this file under another name.
tools=org.apache.kafka.tools
case ${0##*/} in
  kafka-acls.sh) class=$tools.AclCommand ;;
  kafka-broker-api-versions.sh) class=$tools.BrokerApiVersionsCommand ;;
  kafka-client-metrics.sh) class=$tools.ClientMetricsCommand ;;
  kafka-cluster.sh) class=$tools.ClusterTool ;;
  kafka-configs.sh) class=$tools.ConfigCommand ;;
  kafka-console-consumer.sh) class=$tools.consumer.ConsoleConsumer ;;
  kafka-console-producer.sh) class=$tools.ConsoleProducer ;;
  kafka-console-share-consumer.sh) class=$tools.consumer.ConsoleShareConsumer ;;
  kafka-consumer-groups.sh) class=$tools.consumer.group.ConsumerGroupCommand ;;
  kafka-consumer-perf-test.sh) class=$tools.ConsumerPerformance ;;
  kafka-delete-records.sh) class=$tools.DeleteRecordsCommand ;;
  kafka-dump-log.sh) class=$tools.DumpLogSegments ;;
  kafka-e2e-latency.sh) class=$tools.EndToEndLatency ;;
  kafka-features.sh) class=$tools.FeatureCommand ;;
  kafka-get-offsets.sh) class=$tools.GetOffsetShell ;;
  kafka-groups.sh) class=$tools.GroupsCommand ;;
  kafka-leader-election.sh) class=$tools.LeaderElectionCommand ;;
  kafka-log-dirs.sh) class=$tools.LogDirsCommand ;;
  kafka-metadata-quorum.sh) class=$tools.MetadataQuorumCommand ;;
  kafka-producer-perf-test.sh) class=$tools.ProducerPerformance ;;
  kafka-reassign-partitions.sh) class=$tools.reassign.ReassignPartitionsCommand ;;
  kafka-share-groups.sh) class=$tools.consumer.group.ShareGroupCommand ;;
  kafka-storage.sh) class=kafka.tools.StorageTool ;;
  kafka-streams-application-reset.sh) class=$tools.StreamsResetter ;;
  kafka-streams-groups.sh) class=$tools.streams.StreamsGroupCommand ;;
  kafka-topics.sh) class=$tools.TopicCommand ;;
  kafka-transactions.sh) class=$tools.TransactionsCommand ;;
  *) class=${1:?usage: kafka-run-class.sh CLASS [ARGUMENT...]} && shift ;;
esac

# A tool shares the broker's memory limit, so it must not inherit the broker's heap options.
unset JAVA_TOOL_OPTIONS JDK_JAVA_OPTIONS
home=${0%/*}/..
# shellcheck disable=SC2086 # KAFKA_OPTS is a list of words
exec java -Xmx256m -XX:+UseSerialGC -XX:TieredStopAtLevel=1 "-Dlog4j2.configurationFile=$home/config/tools-log4j2.properties" \
  ${KAFKA_OPTS:-} -cp "$home/libs/*" "$class" "$@"
