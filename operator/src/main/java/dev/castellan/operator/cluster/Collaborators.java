package dev.castellan.operator.cluster;

import dev.castellan.operator.cluster.access.ClusterAccess;
import dev.castellan.operator.cluster.kubernetes.VolumeChecks;
import dev.castellan.operator.cluster.live.Launchers;
import dev.castellan.operator.cluster.operations.Operations;
import dev.castellan.operator.kafka.connect.KafkaConnections;
import dev.castellan.operator.kube.Kube;

/** What a pass over a cluster works with. */
record Collaborators(
    Kube kube,
    KafkaConnections kafka,
    ClusterAccess access,
    Operations operations,
    Launchers launchers,
    VolumeChecks volumeChecks) {}
