package dev.castellan.connect.guard;

import java.lang.reflect.InvocationHandler;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Proxy;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;
import org.apache.kafka.clients.CommonClientConfigs;
import org.apache.kafka.common.utils.Time;
import org.apache.kafka.connect.cli.ConnectDistributed;
import org.apache.kafka.connect.connector.policy.ConnectorClientConfigOverridePolicy;
import org.apache.kafka.connect.json.JsonConverter;
import org.apache.kafka.connect.runtime.Worker;
import org.apache.kafka.connect.runtime.WorkerConfigTransformer;
import org.apache.kafka.connect.runtime.distributed.DistributedConfig;
import org.apache.kafka.connect.runtime.distributed.DistributedHerder;
import org.apache.kafka.connect.runtime.isolation.Plugins;
import org.apache.kafka.connect.runtime.rest.RestClient;
import org.apache.kafka.connect.runtime.rest.RestServer;
import org.apache.kafka.connect.runtime.rest.entities.ConfigInfos;
import org.apache.kafka.connect.runtime.rest.entities.ConnectorType;
import org.apache.kafka.connect.storage.ConfigBackingStore;
import org.apache.kafka.connect.storage.Converter;
import org.apache.kafka.connect.storage.KafkaConfigBackingStore;
import org.apache.kafka.connect.storage.KafkaOffsetBackingStore;
import org.apache.kafka.connect.storage.StatusBackingStore;
import org.apache.kafka.connect.util.Callback;
import org.apache.kafka.connect.util.ConnectUtils;
import org.apache.kafka.connect.util.SharedTopicAdmin;
import org.jspecify.annotations.Nullable;

/**
 * Connect's distributed mode, with the guard wherever a config is validated, stored or used. No
 * config provider is installed: a provider sees neither a setting's name nor where its value goes.
 */
public final class GuardedConnect extends ConnectDistributed {
  private final ConnectorSecrets secrets;
  private final MirrorTarget mirrorTarget;

  /** The client settings are those with which the worker reaches Kafka. */
  public GuardedConnect(ConnectorSecrets secrets, Map<String, String> client) {
    mirrorTarget = new MirrorTarget(client);
    this.secrets = secrets;
  }

  @Override
  protected DistributedHerder createHerder(
      DistributedConfig config,
      String workerId,
      Plugins plugins,
      ConnectorClientConfigOverridePolicy policy,
      RestServer server,
      RestClient client) {
    ConfigGuard guard =
        new ConfigGuard(
            secrets, new WorkerFileRule(PodPaths.at("/")), mirrorTarget, topics(config));
    String clientId = ConnectUtils.clientIdBase(config);
    SharedTopicAdmin admin = admin(config, clientId);
    KafkaOffsetBackingStore offsets =
        new KafkaOffsetBackingStore(
            admin,
            () -> clientId,
            plugins.newInternalConverter(
                true, JsonConverter.class.getName(), Map.of("schemas.enable", "false")));
    offsets.configure(config);
    Worker worker = new Worker(workerId, Time.SYSTEM, plugins, config, offsets, policy);
    Converter json = worker.getInternalValueConverter();
    StatusBackingStore statuses = new RedactingStatusStore(secrets, json, admin, clientId);
    statuses.configure(config);
    ConfigBackingStore configs =
        withoutSecrets(
            new KafkaConfigBackingStore(json, config, transformer(worker, guard), admin, clientId));
    ConfigValidation validation = new ConfigValidation(guard);
    return new DistributedHerder(
        config,
        Time.SYSTEM,
        worker,
        config.kafkaClusterId(),
        statuses,
        configs,
        server.advertisedUrl().toString(),
        client,
        policy,
        List.of(),
        admin) {
      @Override
      public void validateConnectorConfig(
          Map<String, String> stored, Callback<ConfigInfos> answer, boolean log) {
        validation.validate(
            stored,
            resolved -> connectorType(resolved) == ConnectorType.SOURCE,
            (resolved, next) -> super.validateConnectorConfig(resolved, next, log),
            answer);
      }
    };
  }

  private static List<String> topics(DistributedConfig config) {
    return Stream.of(
            DistributedConfig.CONFIG_TOPIC_CONFIG,
            DistributedConfig.OFFSET_STORAGE_TOPIC_CONFIG,
            DistributedConfig.STATUS_STORAGE_TOPIC_CONFIG)
        .map(config::getString)
        .toList();
  }

  private static SharedTopicAdmin admin(DistributedConfig config, String clientId) {
    Map<String, Object> settings = new HashMap<>(config.originals());
    settings.put(CommonClientConfigs.CLIENT_ID_CONFIG, clientId + "shared-admin");
    ConnectUtils.addMetricsContextProperties(settings, config, config.kafkaClusterId());
    return new SharedTopicAdmin(settings);
  }

  private static WorkerConfigTransformer transformer(Worker worker, ConfigGuard guard) {
    return new WorkerConfigTransformer(worker, Map.of()) {
      @Override
      public @Nullable Map<String, String> transform(
          @Nullable String connector, @Nullable Map<String, String> stored) {
        return stored == null ? null : guard.toRun(stored);
      }
    };
  }

  /** A proxy, since the store's class is final and only one of its many methods changes. */
  @SuppressWarnings("unchecked")
  private ConfigBackingStore withoutSecrets(ConfigBackingStore store) {
    InvocationHandler handler =
        (proxy, method, arguments) -> {
          if (method.getName().equals("putTaskConfigs")) {
            Map<String, String> connector =
                Objects.requireNonNullElse(
                    store.snapshot().rawConnectorConfig((String) arguments[0]), Map.of());
            arguments[1] =
                ((List<Map<String, String>>) arguments[1])
                    .stream()
                        .map(task -> mirrorTarget.withoutLogin(task, connector))
                        .map(task -> secrets.withPlaceholders(task, connector))
                        .toList();
          }
          try {
            return method.invoke(store, arguments);
          } catch (InvocationTargetException failure) {
            throw failure.getCause();
          }
        };
    return (ConfigBackingStore)
        Proxy.newProxyInstance(
            getClass().getClassLoader(), new Class<?>[] {ConfigBackingStore.class}, handler);
  }
}
