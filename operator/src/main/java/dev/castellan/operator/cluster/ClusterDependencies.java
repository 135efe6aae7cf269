package dev.castellan.operator.cluster;

import dev.castellan.operator.cluster.access.ClusterAccess;
import dev.castellan.operator.cluster.live.LauncherClient;
import dev.castellan.operator.cluster.operations.ClusterOperationRunner;
import dev.castellan.operator.cluster.pools.VolumeCheckCache;
import dev.castellan.operator.kafka.client.KafkaConnections;
import dev.castellan.operator.kafka.guard.ClientReader;
import dev.castellan.operator.kubernetes.Kube;

/** What a pass over a cluster works with. */
record ClusterDependencies(
    Kube kube,
    KafkaConnections kafka,
    ClusterAccess access,
    ClusterOperationRunner operations,
    LauncherClient launchers,
    VolumeCheckCache volumeChecks,
    ClientReader clients) {}
