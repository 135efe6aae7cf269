package dev.castellan.operator.cluster.operations;

import static org.assertj.core.api.Assertions.assertThat;

import dev.castellan.crds.cluster.ClusterNames;
import dev.castellan.operator.testing.MockApi;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.api.model.PodBuilder;
import java.net.InetAddress;
import java.net.UnknownHostException;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.stream.Collectors;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class PodNameTrackerTest {
  private static final ClusterNames NAMES = new ClusterNames("kafka", "main");

  @AutoClose private final MockApi api = new MockApi();
  private final Map<String, String> dns = new HashMap<>();
  private long seconds;
  private PodNameTracker tracker;

  @BeforeEach
  void twoPodsWhoseNamesResolve() {
    restartOperator();
    replace("a", "127.0.0.2");
    replace("b", "::1");
    dns.put(NAMES.podHost("b"), "0:0:0:0:0:0:0:1");
    assertThat(staleAfter(0)).containsOnlyKeys("a", "b");
    assertThat(staleAfter(33)).isEmpty();
  }

  @Test
  void aRightAnswerCountsOnlyOnceEveryCacheHasExpiredEvenAtTheSameAddress() {
    replace("a", "127.0.0.2");

    assertThat(staleAfter(0)).containsOnlyKeys("a");
    assertThat(staleAfter(32).get("a")).contains("old address of pod a", "33 s");
    assertThat(staleAfter(1)).isEmpty();
  }

  @Test
  void aRecordThatChangesLateGetsTheWholeWaitAfterwards() {
    replace("a", "127.0.0.3");
    dns.put(NAMES.podHost("a"), "127.0.0.2");
    staleAfter(0);
    assertThat(staleAfter(100).get("a"))
        .contains("a.main-headless.kafka.svc does not resolve", "127.0.0.3");

    dns.put(NAMES.podHost("a"), "127.0.0.3");
    assertThat(staleAfter(1)).containsOnlyKeys("a");
    assertThat(staleAfter(32)).containsOnlyKeys("a");
    assertThat(staleAfter(1)).isEmpty();
  }

  @Test
  void theNextOperatorWaitsOnlyForWhatWasNotConfirmed() {
    replace("a", "127.0.0.3");
    staleAfter(0);
    staleAfter(30);

    restartOperator();

    assertThat(staleAfter(1000)).containsOnlyKeys("a");
    assertThat(staleAfter(33)).isEmpty();
  }

  @Test
  void aNameThatHasGoneIsFoundBeforeAStepAndNotForgottenInARestart() {
    dns.clear();

    assertThat(tracker.staleNames(NAMES, pods(), true)).containsOnlyKeys("a", "b");
    restartOperator();
    assertThat(staleAfter(0)).containsOnlyKeys("a", "b");
  }

  @Test
  void aContainersRestartAndALonePodNeedNoWait() {
    api.client()
        .resource(pods().get("a"))
        .editStatus(
            pod ->
                new PodBuilder(pod)
                    .editStatus()
                    .addNewContainerStatus()
                    .withRestartCount(1)
                    .endContainerStatus()
                    .endStatus()
                    .build());
    assertThat(staleAfter(0)).isEmpty();

    api.client().resource(pods().get("b")).delete();
    replace("a", "127.0.0.3");
    assertThat(staleAfter(0)).isEmpty();
  }

  private void restartOperator() {
    tracker =
        new PodNameTracker(
            api.client(),
            Duration.ofSeconds(30),
            this::resolve,
            () -> Duration.ofSeconds(seconds).toNanos());
  }

  private InetAddress[] resolve(String host) throws UnknownHostException {
    if (!dns.containsKey(host)) {
      throw new UnknownHostException(host);
    }
    return InetAddress.getAllByName(dns.get(host));
  }

  private void replace(String name, String address) {
    Pod pod =
        new PodBuilder()
            .withNewMetadata()
            .withNamespace("kafka")
            .withName(name)
            .endMetadata()
            .withNewStatus()
            .addNewPodIP(address)
            .addNewCondition()
            .withType("Ready")
            .withStatus("True")
            .endCondition()
            .endStatus()
            .build();
    api.client().resource(pod).delete();
    api.client().resource(pod).create();
    dns.put(NAMES.podHost(name), address);
  }

  private Map<String, String> staleAfter(long more) {
    seconds += more;
    return tracker.staleNames(NAMES, pods(), false);
  }

  private Map<String, Pod> pods() {
    return api.client().pods().inNamespace("kafka").list().getItems().stream()
        .collect(Collectors.toMap(pod -> pod.getMetadata().getName(), pod -> pod));
  }
}
