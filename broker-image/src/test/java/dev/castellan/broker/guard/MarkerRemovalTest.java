package dev.castellan.broker.guard;

import static dev.castellan.broker.guard.GuardedKafka.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import dev.castellan.broker.testing.EmbeddedKafka;
import dev.castellan.core.marker.Marker.Owner;
import dev.castellan.core.marker.StoredMarker;
import java.io.IOException;
import java.net.InetAddress;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.IntStream;
import org.apache.kafka.common.acl.AccessControlEntryFilter;
import org.apache.kafka.common.acl.AclBinding;
import org.apache.kafka.common.acl.AclBindingFilter;
import org.apache.kafka.common.network.ClientInformation;
import org.apache.kafka.common.network.ListenerName;
import org.apache.kafka.common.protocol.ApiKeys;
import org.apache.kafka.common.requests.RequestContext;
import org.apache.kafka.common.requests.RequestHeader;
import org.apache.kafka.common.resource.PatternType;
import org.apache.kafka.common.resource.ResourcePatternFilter;
import org.apache.kafka.common.security.auth.KafkaPrincipal;
import org.apache.kafka.common.security.auth.SecurityProtocol;
import org.apache.kafka.controller.ControllerRequestContext;
import org.apache.kafka.metadata.authorizer.AclMutator;
import org.apache.kafka.metadata.authorizer.ClusterMetadataAuthorizer;
import org.apache.kafka.metadata.authorizer.StandardAuthorizer;
import org.apache.kafka.server.authorizer.AclCreateResult;
import org.apache.kafka.server.authorizer.AclDeleteResult;
import org.apache.kafka.server.authorizer.AclDeleteResult.AclBindingDeleteResult;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Merged removals against a real controller, counting the filters that it must scan for. */
class MarkerRemovalTest {
  private static final RequestContext REQUEST =
      new RequestContext(
          new RequestHeader(ApiKeys.DELETE_ACLS, ApiKeys.DELETE_ACLS.latestVersion(), "test", 0),
          "test",
          InetAddress.getLoopbackAddress(),
          new GuardPrincipal("operator", GuardPrincipal.Role.OPERATOR),
          new ListenerName("INTERNAL"),
          SecurityProtocol.PLAINTEXT,
          ClientInformation.EMPTY,
          true);

  private static EmbeddedKafka kafka;
  private static volatile ClusterMetadataAuthorizer controller;

  private final List<AclBindingFilter> scans = new CopyOnWriteArrayList<>();
  private final List<AclBinding> markers =
      IntStream.range(0, 100).mapToObj(i -> owner("t" + i, 1)).toList();

  /** Kafka's own authorizer, which hands itself to the test once it can write. */
  public static final class Exposed extends StandardAuthorizer {
    @Override
    public void setAclMutator(AclMutator mutator) {
      super.setAclMutator(mutator);
      controller = this;
    }
  }

  @BeforeAll
  static void start() {
    kafka =
        EmbeddedKafka.builder()
            .withoutGuard()
            .setting("authorizer.class.name", Exposed.class.getName())
            .setting("super.users", KafkaPrincipal.ANONYMOUS.toString())
            .start();
  }

  @AfterAll
  static void stop() {
    kafka.close();
  }

  @BeforeEach
  void mark() throws Exception {
    kafka.admin().deleteAcls(List.of(AclBindingFilter.ANY)).all().get();
    kafka.admin().createAcls(markers).all().get();
  }

  @Test
  void oneScanRemovesTheNamedMarkersAndNoOthers() throws Exception {
    AclBinding successor = owner("t0", 2);
    kafka.admin().createAcls(List.of(successor)).all().get();
    List<AclBinding> named = markers.subList(0, 60);

    assertThat(removed(filters(named), this::scan))
        .isEqualTo(named.stream().map(List::of).toList());

    assertThat(scans).hasSize(1);
    List<AclBinding> kept = new ArrayList<>(markers.subList(60, 100));
    kept.add(successor);
    assertStored(kept);
  }

  @Test
  void theGuardMergesWhatTheOperatorRemoves(@TempDir Path directory) throws IOException {
    AclMutator real = controller.aclMutatorOrException();
    Guard guard = new Guard();
    guard.configure(Map.of("log.dirs", directory.toString()));
    guard.setAclMutator(
        new AclMutator() {
          @Override
          public CompletableFuture<List<AclCreateResult>> createAcls(
              ControllerRequestContext context, List<AclBinding> acls) {
            return real.createAcls(context, acls);
          }

          @Override
          public CompletableFuture<List<AclDeleteResult>> deleteAcls(
              ControllerRequestContext context, List<AclBindingFilter> filters) {
            scans.addAll(filters);
            return real.deleteAcls(context, filters);
          }
        });

    guard.deleteAcls(REQUEST, filters(markers.subList(0, 60)));

    assertStored(markers.subList(60, 100));
    assertThat(scans).hasSize(1);
    guard.close();
  }

  @Test
  void aMarkerNamedTwiceOrAbsentGetsKafkasUsualResult() {
    AclBinding twice = markers.get(0);

    assertThat(removed(filters(List.of(owner("absent", 1), twice, twice)), this::scan))
        .containsExactly(List.of(), List.of(twice), List.of(twice));

    assertThat(scans).hasSize(1);
    assertStored(markers.subList(1, 100));
  }

  @Test
  void filtersThatCanMatchMoreThanOneAclPassAsTheyAre() {
    AclBindingFilter exact = markers.get(0).toFilter();
    AclBindingFilter anyVersion =
        new AclBindingFilter(markers.get(1).pattern().toFilter(), AccessControlEntryFilter.ANY);
    AclBindingFilter anyPattern =
        new AclBindingFilter(
            new ResourcePatternFilter(
                MarkerAcls.TYPE, markers.get(2).pattern().name(), PatternType.ANY),
            markers.get(2).entry().toFilter());

    removed(List.of(exact, anyVersion), this::scan);
    removed(List.of(exact, anyPattern), this::scan);

    assertThat(scans).containsExactly(exact, anyVersion, exact, anyPattern);
    assertStored(markers.subList(3, 100));
  }

  @Test
  void aKafkaThatReadsOnlyAFiltersFieldsStillRemovesThemAll() {
    List<AclBinding> named = markers.subList(0, 5);
    MarkerRemoval.Kafka byFields =
        filters ->
            scan(
                filters.stream()
                    .map(one -> new AclBindingFilter(one.patternFilter(), one.entryFilter()))
                    .toList());

    assertThat(removed(filters(named), byFields)).isEqualTo(named.stream().map(List::of).toList());

    assertStored(markers.subList(5, 100));
  }

  @Test
  void aRefusalReachesEveryFilter() throws Exception {
    List<AclBinding> tooMany =
        IntStream.rangeClosed(0, 10_000).mapToObj(i -> owner("many" + i, 1)).toList();
    kafka.admin().createAcls(tooMany.subList(0, 5_000)).all().get();
    kafka.admin().createAcls(tooMany.subList(5_000, tooMany.size())).all().get();

    assertThat(MarkerRemoval.remove(filters(tooMany), this::scan))
        .hasSameSizeAs(tooMany)
        .allMatch(result -> result.toCompletableFuture().join().exception().isPresent());

    assertThat(scans).hasSize(1);
    assertThat(removed(filters(tooMany.subList(0, 5_000)), this::scan)).noneMatch(List::isEmpty);
  }

  private List<? extends CompletionStage<AclDeleteResult>> scan(List<AclBindingFilter> filters) {
    scans.addAll(filters);
    return controller.deleteAcls(REQUEST, filters);
  }

  private static List<List<AclBinding>> removed(
      List<AclBindingFilter> filters, MarkerRemoval.Kafka to) {
    return MarkerRemoval.remove(filters, to).stream()
        .map(result -> result.toCompletableFuture().join().aclBindingDeleteResults())
        .map(acls -> acls.stream().map(AclBindingDeleteResult::aclBinding).toList())
        .toList();
  }

  private static void assertStored(List<AclBinding> expected) {
    eventually()
        .untilAsserted(
            () ->
                assertThat(kafka.admin().describeAcls(AclBindingFilter.ANY).values().get())
                    .containsExactlyInAnyOrderElementsOf(expected));
  }

  private static List<AclBindingFilter> filters(List<AclBinding> acls) {
    return acls.stream().map(AclBinding::toFilter).toList();
  }

  private static AclBinding owner(String topic, long serial) {
    return MarkerAcls.binding(
        StoredMarker.of(new Owner(topic, "shop", topic, null, Set.of(), false, false), serial));
  }
}
