package dev.castellan.operator.query;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.castellan.core.connector.FailureText;
import dev.castellan.core.connector.SecretFiles;
import dev.castellan.core.report.OffsetsReport;
import dev.castellan.crds.connect.ConnectNames;
import dev.castellan.crds.connect.KafkaConnect;
import dev.castellan.crds.connector.KafkaConnector;
import dev.castellan.operator.kafka.connect.ConnectApiException;
import dev.castellan.operator.kafka.connect.ConnectClients;
import dev.castellan.operator.pki.Secrets;
import io.fabric8.kubernetes.api.model.Secret;
import io.fabric8.kubernetes.client.KubernetesClient;
import java.util.Comparator;
import java.util.Optional;

/** Asks Kafka Connect for the offsets of a KafkaConnector in the query's namespace. */
record OffsetsQueryHandler(KubernetesClient client, ConnectClients connects) {

  OffsetsReport offsets(String namespace, String name) {
    KafkaConnect connect = connectOf(namespace, name);
    Secret secrets =
        client
            .secrets()
            .inNamespace(namespace)
            .withName(ConnectNames.of(connect).connectorSecrets())
            .get();
    var text = new FailureText(new SecretFiles(Secrets.text(secrets)).valuesOf(name));
    try {
      JsonNode answer = connects.anyWorker(connect).get("/connectors/" + name + "/offsets");
      return new OffsetsReport(
          name,
          answer
              .path("offsets")
              .valueStream()
              .map(
                  one ->
                      new OffsetsReport.Offset(
                          redact(one.path("partition"), text), redact(one.path("offset"), text)))
              .sorted(
                  Comparator.comparing(
                          (OffsetsReport.Offset one) ->
                              one.partition().path("kafka_topic").asText())
                      .thenComparing(one -> one.partition().path("kafka_partition").asInt())
                      .thenComparing(one -> one.partition().toString()))
              .toList());
    } catch (ConnectApiException failure) {
      throw new QueryFailedException(
          "Kafka Connect did not give the offsets: "
              + text.message(String.valueOf(failure.getMessage())));
    }
  }

  private KafkaConnect connectOf(String namespace, String name) {
    return Optional.ofNullable(
            client.resources(KafkaConnector.class).inNamespace(namespace).withName(name).get())
        .map(connector -> connector.status().connect())
        .map(
            bound ->
                client.resources(KafkaConnect.class).inNamespace(namespace).withName(bound).get())
        .orElseThrow(
            () ->
                new QueryFailedException(
                    "No KafkaConnect of the namespace %s has the connector %s. See: kubectl describe kafkaconnector %2$s"
                        .formatted(namespace, name)));
  }

  /** A connector may name its source by a URL that came from a Secret. */
  private static JsonNode redact(JsonNode fields, FailureText text) {
    ObjectNode shown = JsonNodeFactory.instance.objectNode();
    fields.forEachEntry(
        (key, value) ->
            shown.set(
                text.redact(key),
                value.isTextual() ? shown.textNode(text.redact(value.asText())) : value));
    return shown;
  }
}
