package dev.castellan.operator.workload;

import dev.castellan.core.workload.PodDiagnosis;
import dev.castellan.core.workload.ReadyCondition;
import dev.castellan.crds.Reason;
import io.fabric8.kubernetes.api.model.Event;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.client.KubernetesClient;
import java.util.Comparator;
import java.util.Optional;

/**
 * Finds out why a StatefulSet or Job makes no pods. A quota, a webhook or OpenShift's rules refuse
 * the StatefulSet controller's call, not the operator's, and only an Event tells of that.
 */
public final class StatefulSetEvents {
  private static final int MAX_QUOTED = 2000;

  private StatefulSetEvents() {}

  /**
   * The controller records each success too, so a failure that it got past does not count.
   *
   * @param whose the owner of the resources and podTemplate, as in "the pool's"
   */
  public static Optional<ReadyCondition> creationFailure(
      KubernetesClient client, HasMetadata set, String whose) {
    return client
        .v1()
        .events()
        .inNamespace(set.getMetadata().getNamespace())
        .withField("involvedObject.uid", set.getMetadata().getUid())
        .list()
        .getItems()
        .stream()
        .filter(event -> event.getLastTimestamp() != null)
        .max(
            Comparator.comparing(Event::getLastTimestamp)
                .thenComparing(StatefulSetEvents::isFailure))
        .filter(StatefulSetEvents::isFailure)
        .map(
            failure ->
                new ReadyCondition(
                    Reason.NOT_ALLOWED,
                    "Kubernetes creates no pod: %s It keeps trying; check quotas and admission policies against %s resources and podTemplate."
                        .formatted(PodDiagnosis.quote(failure.getMessage(), MAX_QUOTED), whose)));
  }

  private static boolean isFailure(Event event) {
    return "FailedCreate".equals(event.getReason());
  }
}
