package dev.castellan.operator.user;

import dev.castellan.core.access.InvalidAccessException;
import dev.castellan.core.workload.ReadyCondition;
import dev.castellan.crds.Reason;
import dev.castellan.crds.user.KafkaUser;
import dev.castellan.operator.kafka.client.ClusterUnavailableException;
import dev.castellan.operator.kubernetes.ApiFailures;
import dev.castellan.operator.kubernetes.ClusterKey;
import dev.castellan.operator.kubernetes.LogContext;
import dev.castellan.operator.user.UserStatusReporter.Outcome;
import io.fabric8.kubernetes.client.KubernetesClientException;
import java.net.HttpURLConnection;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;
import org.apache.kafka.common.errors.AuthorizationException;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Words the failures of a reconcile for users' status. */
final class UserFailures {
  private static final Logger LOG = LoggerFactory.getLogger(UserFailures.class);

  private UserFailures() {}

  /** Turns a failure into the user's outcome, so that it holds up no other user. */
  static void attempt(KafkaUser user, Supplier<Optional<Outcome>> step, List<Outcome> outcomes) {
    try {
      step.get().ifPresent(outcomes::add);
    } catch (InvalidAccessException invalid) {
      outcomes.add(new Outcome(user, Reason.INVALID_SPEC, String.valueOf(invalid.getMessage())));
    } catch (UserSecrets.TakenException taken) {
      outcomes.add(new Outcome(user, Reason.NAME_CONFLICT, String.valueOf(taken.getMessage())));
    } catch (ClusterUnavailableException outage) {
      outcomes.add(
          new Outcome(user, Reason.CLUSTER_UNAVAILABLE, String.valueOf(outage.getMessage())));
    } catch (KubernetesClientException failure) {
      if (isCacheBehind(failure)) {
        LogContext.run(
            user, () -> LOG.debug("The cache was behind; its next change is reconciled"));
        return;
      }
      ReadyCondition failed =
          ApiFailures.condition("read or write this user or its Secret", failure);
      outcomes.add(new Outcome(user, failed.reason(), failed.message()));
    }
  }

  static boolean isCacheBehind(KubernetesClientException failure) {
    return failure.getCode() == HttpURLConnection.HTTP_CONFLICT
        || failure.getCode() == HttpURLConnection.HTTP_NOT_FOUND;
  }

  /** For a failure to read the cluster, which holds up all its users. */
  static Outcome ofCluster(KafkaUser user, ClusterKey cluster, RuntimeException failure) {
    // A stop interrupts whichever call is under way, and each client words that differently.
    if (Thread.currentThread().isInterrupted()) {
      throw failure;
    }
    if (failure instanceof AuthorizationException) {
      return new Outcome(
          user,
          Reason.NOT_ALLOWED,
          "Kafka does not let the operator read passwords, ACLs and quotas. Allow its login to the KafkaCluster %s Describe, DescribeConfigs, Alter and AlterConfigs on the cluster."
              .formatted(cluster));
    }
    if (failure instanceof KubernetesClientException api) {
      ReadyCondition failed =
          ApiFailures.condition("read the namespaces and ConfigMaps that users depend on", api);
      return new Outcome(user, failed.reason(), failed.message());
    }
    String cause =
        failure instanceof ClusterUnavailableException
            ? failure.getMessage()
            : "Kafka does not answer: " + failure.getClass().getSimpleName() + ".";
    String message = cause + " The status of the KafkaCluster " + cluster + " tells more.";
    return new Outcome(user, Reason.CLUSTER_UNAVAILABLE, message);
  }
}
