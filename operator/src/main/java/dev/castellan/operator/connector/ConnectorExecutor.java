package dev.castellan.operator.connector;

import dev.castellan.core.connector.ConnectorAction;
import dev.castellan.core.connector.ConnectorHistory;
import dev.castellan.core.connector.ConnectorSnapshot;
import dev.castellan.core.connector.ConnectorValidation;
import dev.castellan.core.connector.ObservedConnector;
import dev.castellan.core.connector.SecretFiles;
import dev.castellan.core.connector.SinkOffsets;
import dev.castellan.core.text.NameList;
import dev.castellan.crds.connect.KafkaConnect;
import dev.castellan.crds.connector.KafkaConnector;
import dev.castellan.crds.connector.KafkaConnectorSpec.State;
import dev.castellan.crds.connector.KafkaConnectorStatus.ConfigError;
import dev.castellan.operator.kafka.KafkaResult;
import dev.castellan.operator.kafka.client.ClusterUnavailableException;
import dev.castellan.operator.kafka.connect.ConnectApiException;
import io.fabric8.kubernetes.client.KubernetesClientException;
import java.net.HttpURLConnection;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import org.apache.kafka.common.KafkaException;

/** Carries out one action for one connector. */
record ConnectorExecutor(
    ConnectorContext context, KafkaConnect connect, ConnectorClient api, ConnectorSnapshot seen) {

  /** Returns the connector's history with this action in it. */
  ConnectorHistory run(ConnectorAction action) {
    try {
      return attempt(action);
    } catch (ConnectApiException failure) {
      // Connect answers Conflict during a rebalance, which is soon over.
      return failure.code() == HttpURLConnection.HTTP_CONFLICT
          ? seen.history().called(now())
          : seen.history()
              .callFailed(
                  "A call to Kafka Connect failed, and will be repeated: " + cause(failure), now());
    } catch (KafkaException | ClusterUnavailableException | KubernetesClientException failure) {
      String cause = seen.text().message(KafkaResult.explain(failure));
      return seen.history()
          .callFailed("A call for the saved offsets failed, and will be repeated: " + cause, now());
    }
  }

  private ConnectorHistory attempt(ConnectorAction action) {
    KafkaConnector resource = seen.resource();
    if (action instanceof ConnectorAction.Apply apply) {
      return apply(apply.config());
    }
    if (action instanceof ConnectorAction.SetState change) {
      return setState(change.state());
    }
    if (action instanceof ConnectorAction.StartSink start) {
      List<SinkOffsets.Offset> lost = saved().lost(start.group(), () -> api.sinkOffsets(name()));
      if (!lost.isEmpty()) {
        api.setSinkOffsets(name(), lost);
        saved().reportRestored(resource);
      }
      return setState(start.state());
    }
    if (action instanceof ConnectorAction.SaveOffsets save) {
      saved().save(save.group(), api.sinkOffsets(name()));
      return seen.history().savedOffsets();
    }
    if (action instanceof ConnectorAction.RestartFailed restart) {
      api.restart(name(), true);
      context.reporter().restarted(resource, seen.restarts() + 1);
      context.events().warning(resource, "Restarted", restart.cause());
    } else if (action instanceof ConnectorAction.RestartWithoutTopics restart) {
      api.restart(name(), false);
      api.resetActiveTopics(name());
      String message =
          "Restarted the connector, since it has written to a topic that was deleted: %s.";
      context
          .events()
          .warning(resource, "Restarted", message.formatted(NameList.some(restart.topics())));
    } else if (action instanceof ConnectorAction.ResetOffsets reset) {
      resetOffsets(reset.request());
    } else if (action instanceof ConnectorAction.RefuseReset refuse) {
      context.reporter().answerReset(resource, refuse.request(), refuse.cause());
      return seen.history();
    } else if (action instanceof ConnectorAction.Delete) {
      api.delete(name());
      context.events().normal(resource, "Deleted", "Removed the connector. Its offsets stay.");
    } else {
      context.release(resource);
    }
    return seen.history().called(now());
  }

  private ConnectorHistory setState(State state) {
    api.setState(name(), state);
    context.events().normal(seen.resource(), "StateChanged", "Set the connector to " + state + ".");
    return seen.history().sent(state, now());
  }

  private ConnectorHistory apply(Map<String, String> config) {
    List<ConfigError> errors = validate(config);
    if (!errors.isEmpty()) {
      return seen.history().refused(config, errors, now());
    }
    KafkaConnector resource = seen.resource();
    ObservedConnector live = seen.live();
    String connectName = connect.getMetadata().getName();
    if (live == null) {
      // Connect takes offsets only for a stopped connector.
      State state = saved().exist() ? State.STOPPED : resource.getSpec().targetState();
      api.create(name(), config, state);
      context.reporter().applied(resource, connectName, false);
      context.events().normal(resource, "Created", "Created the connector on " + connectName + ".");
      return seen.history().applied(now()).sent(state, now());
    }
    boolean onlySecrets = SecretFiles.sameButForVersions(config, live.config());
    api.update(name(), config);
    context.reporter().applied(resource, connectName, onlySecrets);
    if (!onlySecrets) {
      api.resetActiveTopics(name());
    }
    context
        .events()
        .normal(
            resource,
            "Updated",
            onlySecrets
                ? "A Secret of spec.configFrom changed, so the connector restarts."
                : "Set the connector's config to what the spec says.");
    return seen.history().applied(now());
  }

  private List<ConfigError> validate(Map<String, String> config) {
    try {
      return api.validate(config).entrySet().stream()
          .map(
              error ->
                  ConnectorValidation.errorAt(
                      seen.resource().getSpec(),
                      error.getKey(),
                      seen.text().message(error.getValue())))
          .toList();
    } catch (ConnectApiException failure) {
      if (isPassing(failure)) {
        throw failure;
      }
      // A plugin may throw where it should list its errors.
      return List.of(new ConfigError("spec.config", cause(failure)));
    }
  }

  private void resetOffsets(String request) {
    if (!context.lease().confirm()) {
      return;
    }
    try {
      saved().drop();
      api.resetOffsets(name());
      context.reporter().answerReset(seen.resource(), request, null);
      context.events().normal(seen.resource(), "OffsetsReset", "Removed the connector's offsets.");
    } catch (ConnectApiException failure) {
      if (isPassing(failure)) {
        throw failure;
      }
      context
          .reporter()
          .answerReset(
              seen.resource(),
              request,
              "Kafka Connect did not reset the offsets: " + cause(failure));
    }
  }

  private static boolean isPassing(ConnectApiException failure) {
    return failure.code() != HttpURLConnection.HTTP_BAD_REQUEST
        && failure.code() != HttpURLConnection.HTTP_INTERNAL_ERROR;
  }

  private String cause(ConnectApiException failure) {
    return seen.text().message(String.valueOf(failure.getMessage()));
  }

  private SavedOffsets saved() {
    return new SavedOffsets(
        context,
        connect.getMetadata().getNamespace(),
        connect.getMetadata().getName(),
        connect.status().cluster(),
        name());
  }

  private String name() {
    return seen.resource().getMetadata().getName();
  }

  private Instant now() {
    return context.clock().instant();
  }
}
