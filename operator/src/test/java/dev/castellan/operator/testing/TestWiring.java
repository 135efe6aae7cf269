package dev.castellan.operator.testing;

import dev.castellan.operator.kafka.BackupStore;
import dev.castellan.operator.kafka.client.ClusterEndpoints;
import dev.castellan.operator.kafka.client.KafkaConnections;
import dev.castellan.operator.kafka.client.SecretKafkaConnections;
import dev.castellan.operator.kafka.guard.MarkerCaches;
import dev.castellan.operator.kafka.lag.LagReaderFactory;
import dev.castellan.operator.kafka.reassignment.ReassignmentControllers;
import dev.castellan.operator.kafka.reassignment.ReassignmentService;
import dev.castellan.operator.kubernetes.PodFinder;
import dev.castellan.operator.query.QueryReconciler;
import dev.castellan.operator.topic.TopicFeature;
import dev.castellan.operator.user.UserFeature;
import io.javaoperatorsdk.operator.Operator;

/** Builds the operator's shared parts as Controllers does. */
public final class TestWiring {
  private TestWiring() {}

  public static SecretKafkaConnections connections(Kube kube) {
    return connections(kube, ClusterEndpoints.IN_CLUSTER);
  }

  public static SecretKafkaConnections connections(Kube kube, ClusterEndpoints endpoints) {
    return new SecretKafkaConnections(
        kube.client(),
        kube.settings(),
        kube.clock(),
        kube.meters(),
        kube.leadership(),
        kube.clusters(),
        endpoints);
  }

  public static ReassignmentControllers reassignments(Kube kube, KafkaConnections kafka) {
    return new ReassignmentControllers(kube.clock(), kube.leadership(), kafka);
  }

  public static PodFinder pods(Kube kube) {
    return new PodFinder(kube.client(), kube.settings(), kube.clock());
  }

  public static TopicFeature startTopics(
      Kube kube, KafkaConnections kafka, MarkerCaches markers, ReassignmentService reassignments) {
    return startTopics(kube, kafka, markers, reassignments, new ScriptedBackupStore());
  }

  public static TopicFeature startTopics(
      Kube kube,
      KafkaConnections kafka,
      MarkerCaches markers,
      ReassignmentService reassignments,
      BackupStore backups) {
    return TopicFeature.start(
        kube.client(),
        kube.settings(),
        kube.clock(),
        kube.meters(),
        kube.leadership(),
        kube.clusters(),
        kube.topics(),
        kube.namespaces(),
        kube.writes(),
        kube.status(),
        kube.events(),
        pods(kube),
        kafka,
        new LagReaderFactory(kafka, kube.clock()),
        markers,
        reassignments,
        backups);
  }

  public static AutoCloseable startUsers(Kube kube, KafkaConnections kafka, MarkerCaches markers) {
    return UserFeature.start(
        kube.client(),
        kube.settings(),
        kube.clock(),
        kube.meters(),
        kube.informers(),
        kube.clusters(),
        kube.topics(),
        kube.namespaces(),
        kube.writes(),
        kube.status(),
        kube.events(),
        kafka,
        markers);
  }

  public static QueryReconciler registerQueries(
      Operator operator, Kube kube, KafkaConnections kafka, ReassignmentService reassignments) {
    return registerQueries(operator, kube, kafka, reassignments, new ScriptedBackupStore());
  }

  public static QueryReconciler registerQueries(
      Operator operator,
      Kube kube,
      KafkaConnections kafka,
      ReassignmentService reassignments,
      BackupStore backups) {
    var markers = new MarkerCaches(kube.client(), kube.clusters(), kafka);
    return registerQueries(operator, kube, kafka, markers, reassignments, backups);
  }

  public static QueryReconciler registerQueries(
      Operator operator,
      Kube kube,
      KafkaConnections kafka,
      MarkerCaches markers,
      ReassignmentService reassignments,
      BackupStore backups) {
    QueryReconciler queries =
        new QueryReconciler(
            kube.client(),
            kube.settings(),
            kube.clock(),
            kube.status(),
            kube.clusters(),
            kube.topics(),
            kube.namespaces(),
            pods(kube),
            kafka,
            markers,
            new LagReaderFactory(kafka, kube.clock()),
            reassignments,
            backups);
    kube.register(operator, queries);
    return queries;
  }
}
