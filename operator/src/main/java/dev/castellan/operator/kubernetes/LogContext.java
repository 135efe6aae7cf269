package dev.castellan.operator.kubernetes;

import io.fabric8.kubernetes.api.model.HasMetadata;
import java.util.Map;
import org.slf4j.MDC;

/**
 * Puts a resource on every line that is logged, under the keys that the SDK uses inside a
 * reconcile.
 */
public final class LogContext {
  private LogContext() {}

  public static void run(HasMetadata resource, Runnable work) {
    run(
        resource.getKind(),
        resource.getMetadata().getNamespace(),
        resource.getMetadata().getName(),
        work);
  }

  public static void run(String kind, String namespace, String name, Runnable work) {
    Map<String, String> outer = MDC.getCopyOfContextMap();
    MDC.put("resource.kind", kind);
    MDC.put("resource.namespace", namespace);
    MDC.put("resource.name", name);
    try {
      work.run();
    } finally {
      MDC.setContextMap(outer == null ? Map.of() : outer);
    }
  }
}
