package dev.castellan.operator.kafka.guard;

import dev.castellan.core.marker.StoredMarker;
import dev.castellan.operator.kafka.KafkaResult;
import dev.castellan.operator.kafka.RequestBatches;
import dev.castellan.operator.kafka.client.ClusterUnavailableException;
import dev.castellan.operator.kafka.client.KafkaFutures;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.function.Supplier;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.KafkaFuture;
import org.apache.kafka.common.acl.AccessControlEntry;
import org.apache.kafka.common.acl.AccessControlEntryFilter;
import org.apache.kafka.common.acl.AclBinding;
import org.apache.kafka.common.acl.AclBindingFilter;
import org.apache.kafka.common.acl.AclOperation;
import org.apache.kafka.common.acl.AclPermissionType;
import org.apache.kafka.common.resource.PatternType;
import org.apache.kafka.common.resource.ResourcePattern;
import org.apache.kafka.common.resource.ResourcePatternFilter;
import org.apache.kafka.common.resource.ResourceType;

/** Markers as ACL records in the cluster's own metadata. */
record AclMarkerStore(Supplier<Admin> admin) implements MarkerStore {
  private static final int ADD_BATCH = 2_000;

  /**
   * The controller scans every ACL, and does nothing else meanwhile: once for a batch, but once for
   * each marker on a node that has yet to be rolled to a guard that merges them.
   */
  private static final int REMOVE_BATCH = 250;

  private static final AclBindingFilter ALL =
      new AclBindingFilter(
          new ResourcePatternFilter(ResourceType.DELEGATION_TOKEN, null, PatternType.LITERAL),
          AccessControlEntryFilter.ANY);

  @Override
  public List<StoredMarker> read() {
    var result = KafkaResult.to(admin.get().describeAcls(ALL).values());
    KafkaException failure = result.failure();
    if (failure != null) {
      throw new ClusterUnavailableException("Cannot read the markers: " + failure, failure);
    }
    return result.orThrow().stream()
        .flatMap(acl -> StoredMarker.parse(acl.pattern().name(), acl.entry().principal()).stream())
        .toList();
  }

  @Override
  public Map<StoredMarker, Throwable> add(List<StoredMarker> records) {
    return inBatches(records, ADD_BATCH, acl -> acl, acls -> admin.get().createAcls(acls).values());
  }

  @Override
  public Map<StoredMarker, Throwable> remove(List<StoredMarker> records) {
    return inBatches(
        records,
        REMOVE_BATCH,
        AclBinding::toFilter,
        filters -> admin.get().deleteAcls(filters).values());
  }

  private static <K, V> Map<StoredMarker, Throwable> inBatches(
      List<StoredMarker> records,
      int size,
      Function<AclBinding, K> itemOf,
      Function<Collection<K>, Map<K, KafkaFuture<V>>> send) {
    Map<StoredMarker, Throwable> failures = new HashMap<>();
    for (List<StoredMarker> batch : RequestBatches.of(records, size)) {
      Map<K, StoredMarker> items = new LinkedHashMap<>();
      batch.forEach(stored -> items.put(itemOf.apply(binding(stored)), stored));
      KafkaFutures.failures(send.apply(items.keySet()))
          .forEach((item, failure) -> failures.put(items.get(item), failure));
    }
    return failures;
  }

  private static AclBinding binding(StoredMarker stored) {
    return new AclBinding(
        new ResourcePattern(
            ResourceType.DELEGATION_TOKEN, stored.resourceName(), PatternType.LITERAL),
        new AccessControlEntry(
            stored.principal(), "*", AclOperation.DESCRIBE, AclPermissionType.DENY));
  }
}
