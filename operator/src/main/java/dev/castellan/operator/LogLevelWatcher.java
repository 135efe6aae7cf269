package dev.castellan.operator;

import ch.qos.logback.classic.Level;
import ch.qos.logback.classic.LoggerContext;
import dev.castellan.operator.kubernetes.InformerFactory;
import io.fabric8.kubernetes.api.model.ConfigMap;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.informers.ResourceEventHandler;
import io.fabric8.kubernetes.client.informers.SharedIndexInformer;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Keeps the level of the operator's own loggers as the key {@code level} of a ConfigMap says. */
final class LogLevelWatcher implements ResourceEventHandler<ConfigMap> {
  private static final Logger LOG = LoggerFactory.getLogger(LogLevelWatcher.class);

  private LogLevelWatcher() {}

  static SharedIndexInformer<ConfigMap> follow(
      KubernetesClient client, InformerFactory informers, String namespace, String name) {
    return informers
        .create(client.configMaps().inNamespace(namespace).withName(name))
        .addEventHandler(new LogLevelWatcher())
        .run();
  }

  @Override
  public void onAdd(ConfigMap configMap) {
    String text = configMap.getData().getOrDefault("level", "info");
    Level level = Level.toLevel(text, null);
    if (level == null) {
      LOG.warn(
          "The level in ConfigMap {} is not a log level, so it is ignored. Use trace, debug, info, warn or error.",
          configMap.getMetadata().getName());
    } else {
      set(level);
    }
  }

  @Override
  public void onUpdate(ConfigMap before, ConfigMap configMap) {
    onAdd(configMap);
  }

  @Override
  public void onDelete(ConfigMap configMap, boolean finalStateUnknown) {
    set(Level.INFO);
  }

  private static void set(Level level) {
    ((LoggerContext) LoggerFactory.getILoggerFactory()).getLogger("dev.castellan").setLevel(level);
  }
}
