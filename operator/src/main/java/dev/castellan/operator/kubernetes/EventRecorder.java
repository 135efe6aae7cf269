package dev.castellan.operator.kubernetes;

import dev.castellan.core.text.PrintableText;
import io.fabric8.kubernetes.api.model.Event;
import io.fabric8.kubernetes.api.model.EventBuilder;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.api.model.ObjectReference;
import io.fabric8.kubernetes.api.model.ObjectReferenceBuilder;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.KubernetesClientException;
import io.fabric8.kubernetes.client.dsl.base.PatchContext;
import io.fabric8.kubernetes.client.dsl.base.PatchType;
import java.net.HttpURLConnection;
import java.time.Clock;
import java.time.temporal.ChronoUnit;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.UUID;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.slf4j.event.Level;

/**
 * Records what the operator did: a log line now, and a Kubernetes Event once more urgent writes are
 * done. A repeat raises the count of the first.
 */
public final class EventRecorder {
  private static final Logger LOG = LoggerFactory.getLogger(EventRecorder.class);
  private static final int MAX_MESSAGE = 1024;
  private static final int REMEMBERED = 1024;

  /** Past this many waiting, an Event is only logged, so that a burst cannot fill the heap. */
  private static final int MAX_BACKLOG = 20_000;

  private static final int MAX_NORMAL_BACKLOG = 3_000;

  private record Occurrence(ObjectReference about, String type, String reason, String message) {}

  private record Series(String name, String first, String last, int count) {}

  private final KubernetesClient client;
  private final ApiWriteQueue writes;
  private final Clock clock;
  private final Map<Occurrence, Series> recent = new LinkedHashMap<>(16, 0.75f, true);

  public EventRecorder(KubernetesClient client, ApiWriteQueue writes, Clock clock) {
    this.client = client;
    this.writes = writes;
    this.clock = clock;
  }

  public void normal(HasMetadata about, String reason, String message) {
    record(about, "Normal", reason, message);
  }

  public void warning(HasMetadata about, String reason, String message) {
    record(about, "Warning", reason, message);
  }

  private void record(HasMetadata about, String type, String reason, String message) {
    boolean normal = type.equals("Normal");
    LogContext.run(
        about,
        () ->
            LOG.atLevel(normal ? Level.INFO : Level.WARN)
                .log("{}: {}", reason, PrintableText.of(message)));
    if (writes.waiting(WritePriority.EVENT) >= (normal ? MAX_NORMAL_BACKLOG : MAX_BACKLOG)) {
      return;
    }
    ObjectReference reference =
        new ObjectReferenceBuilder()
            .withApiVersion(about.getApiVersion())
            .withKind(about.getKind())
            .withNamespace(about.getMetadata().getNamespace())
            .withName(about.getMetadata().getName())
            .withUid(about.getMetadata().getUid())
            .build();
    submit(new Occurrence(reference, type, reason, PrintableText.shorten(message, MAX_MESSAGE)));
  }

  private synchronized void submit(Occurrence occurrence) {
    String now = clock.instant().truncatedTo(ChronoUnit.SECONDS).toString();
    Series earlier = recent.get(occurrence);
    Series series =
        earlier == null
            ? new Series("castellan." + UUID.randomUUID(), now, now, 1)
            : new Series(earlier.name(), earlier.first(), now, earlier.count() + 1);
    recent.put(occurrence, series);
    if (recent.size() > REMEMBERED) {
      recent.remove(recent.keySet().iterator().next());
    }
    writes.submit(
        occurrence.about().getNamespace(),
        "Event " + series.name(),
        WritePriority.EVENT,
        () -> send(occurrence, series));
  }

  private void send(Occurrence occurrence, Series series) {
    Event event =
        new EventBuilder()
            .withNewMetadata()
            .withNamespace(occurrence.about().getNamespace())
            .withName(series.name())
            .endMetadata()
            .withInvolvedObject(occurrence.about())
            .withType(occurrence.type())
            .withReason(occurrence.reason())
            .withMessage(occurrence.message())
            .withFirstTimestamp(series.first())
            .withLastTimestamp(series.last())
            .withCount(series.count())
            .withNewSource()
            .withComponent("castellan")
            .endSource()
            .build();
    try {
      client.resource(event).create();
    } catch (KubernetesClientException failure) {
      switch (failure.getCode()) {
        case HttpURLConnection.HTTP_CONFLICT ->
            client
                .resource(event)
                .patch(
                    PatchContext.of(PatchType.JSON_MERGE),
                    client
                        .getKubernetesSerialization()
                        .asJson(Map.of("count", series.count(), "lastTimestamp", series.last())));
        case HttpURLConnection.HTTP_FORBIDDEN, HttpURLConnection.HTTP_NOT_FOUND ->
            LOG.debug(
                "Namespace {} takes no Events; it is probably being deleted",
                occurrence.about().getNamespace());
        default -> throw failure;
      }
    }
  }
}
