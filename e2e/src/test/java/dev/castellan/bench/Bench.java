package dev.castellan.bench;

import dev.castellan.e2e.harness.Castellan;
import dev.castellan.e2e.harness.Kubernetes;
import dev.castellan.e2e.harness.Suite;
import java.util.List;
import java.util.Map;

/** The program behind e2e/bench. docs/performance.md describes each row and its floor. */
public final class Bench {
  private final Options options;
  private final Figures figures = new Figures();
  private final long start = System.nanoTime();
  private boolean failed;

  private Bench(Options options) {
    this.options = options;
  }

  public static void main(String[] arguments) {
    Bench bench = new Bench(Options.parse(arguments));
    bench.attempt("setup", bench::run);
    System.out.println(bench.figures.json());
    System.exit(bench.failed ? 1 : 0);
  }

  private void run() {
    List.of(Rig.NAMESPACE, Rig.TENANT, Floor.NAMESPACE)
        .forEach(namespace -> Kubernetes.namespace(namespace, Map.of()));
    // The floor's resources are real KafkaTopics, so the operator must not see its namespace.
    Castellan.install("--set", "watchNamespaces={%s,%s}".formatted(Rig.NAMESPACE, Rig.TENANT));
    row("guard", () -> GuardRow.run(options, figures));
    row("cluster", () -> ClusterRow.run(options, figures));
    row("status", () -> StatusRow.run(options, figures));
    HandWritten.removeAll();
    row("backup", () -> BackupRows.run(options, figures));
    if (!options.wantsAny(
        "single", "batch", "fleet", "idle", "restart", "failover", "outage", "oncall")) {
      return;
    }
    Rig rig = new Rig();
    TopicRows topics = new TopicRows(rig, options, figures);
    row("single", topics::single);
    row("batch", topics::batch);
    if (options.wantsAny("fleet", "idle", "restart", "failover", "outage", "oncall")) {
      attempt(
          "fleet",
          () -> {
            FleetRows fleet = new FleetRows(rig, options, figures, topics.secondsPerTopic());
            row("idle", fleet::idle);
            TakeoverRows takeovers = new TakeoverRows(rig, figures, fleet.names().size());
            row("restart", takeovers::restart);
            row("failover", takeovers::failover);
            fleet.memory();
            row("outage", fleet::outage);
            row("oncall", new OnCallRows(rig, figures, fleet.names())::run);
          });
    }
  }

  private void row(String name, Runnable measure) {
    if (options.wantsAny(name)) {
      attempt(name, measure);
    }
  }

  private void attempt(String name, Runnable measure) {
    Figures.say("== %s, at %.0f s", name, Figures.secondsSince(start));
    try {
      measure.run();
    } catch (RuntimeException | AssertionError failure) {
      failed = true;
      figures.notMeasured(name, failure);
      Suite.keepEvidence(name, failure);
    }
  }
}
