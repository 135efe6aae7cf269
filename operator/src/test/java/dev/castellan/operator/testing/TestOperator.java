package dev.castellan.operator.testing;

import dev.castellan.operator.kubernetes.LeaderLease;
import dev.castellan.operator.kubernetes.OperatorSettings;
import dev.castellan.operator.kubernetes.SdkOperator;
import io.javaoperatorsdk.operator.Operator;
import io.micrometer.prometheusmetrics.PrometheusConfig;
import io.micrometer.prometheusmetrics.PrometheusMeterRegistry;
import java.time.Clock;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Set;

/**
 * An operator with chosen features, against a {@link MockApi}. Close it and start another to test a
 * restart.
 */
public final class TestOperator implements AutoCloseable {
  public static final OperatorSettings SETTINGS =
      new OperatorSettings(
          "0.1.0", "castellan", Set.of(), "example.test/castellan", List.of(), 30, List.of(), true);

  /** Registers a feature, as {@code (operator, kube) -> Queries.register(operator, kube, ...)}. */
  public interface Feature {
    AutoCloseable register(Operator operator, Kube kube);
  }

  private final Kube kube;
  private final Operator operator;
  private final Deque<AutoCloseable> features = new ArrayDeque<>();

  public TestOperator(MockApi api, Feature... features) {
    this(api, SETTINGS, Clock.systemUTC(), () -> true, features);
  }

  public TestOperator(
      MockApi api,
      OperatorSettings settings,
      Clock clock,
      LeaderLease leadership,
      Feature... features) {
    kube =
        Kube.start(
            api.newClient(),
            settings,
            clock,
            new PrometheusMeterRegistry(PrometheusConfig.DEFAULT),
            leadership);
    operator = SdkOperator.create(kube.client());
    for (Feature feature : features) {
      this.features.push(feature.register(operator, kube));
    }
    if (operator.getRegisteredControllersNumber() > 0) {
      operator.start();
    }
  }

  public Kube kube() {
    return kube;
  }

  @Override
  public void close() throws Exception {
    operator.stop();
    for (AutoCloseable feature : features) {
      feature.close();
    }
    kube.close();
    kube.client().close();
  }
}
