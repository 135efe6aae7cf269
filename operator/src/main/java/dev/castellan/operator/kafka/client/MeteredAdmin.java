package dev.castellan.operator.kafka.client;

import dev.castellan.operator.kubernetes.ClusterKey;
import dev.castellan.operator.kubernetes.LeaderLease;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Tags;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Proxy;
import java.util.Objects;
import org.apache.kafka.clients.admin.Admin;

/**
 * Counts the calls made to Kafka, by cluster and kind, and makes none once the lease has lapsed.
 */
final class MeteredAdmin {
  static final String METRIC = "castellan.kafka.calls";

  private MeteredAdmin() {}

  static Admin around(Admin admin, MeterRegistry meters, LeaderLease lease, ClusterKey cluster) {
    return (Admin)
        Proxy.newProxyInstance(
            Admin.class.getClassLoader(),
            new Class<?>[] {Admin.class},
            (proxy, method, arguments) -> {
              if (method.getName().equals("equals")) {
                return proxy == arguments[0];
              }
              if (method.getReturnType().getSimpleName().endsWith("Result")) {
                if (lease.lapsed()) {
                  throw new ClusterUnavailableException("The operator's lease has run out.");
                }
                meters.counter(METRIC, tags(cluster).and("call", method.getName())).increment();
              }
              try {
                return method.invoke(admin, arguments);
              } catch (InvocationTargetException thrown) {
                throw Objects.requireNonNullElse(thrown.getCause(), thrown);
              }
            });
  }

  static void forget(MeterRegistry meters, ClusterKey cluster) {
    meters.find(METRIC).tags(tags(cluster)).meters().forEach(meters::remove);
  }

  private static Tags tags(ClusterKey cluster) {
    return Tags.of("namespace", cluster.namespace(), "cluster", cluster.name());
  }
}
