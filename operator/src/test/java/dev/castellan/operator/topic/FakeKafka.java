package dev.castellan.operator.topic;

import java.lang.reflect.Constructor;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.Config;
import org.apache.kafka.clients.admin.CreatePartitionsResult;
import org.apache.kafka.clients.admin.CreateTopicsResult;
import org.apache.kafka.clients.admin.CreateTopicsResult.TopicMetadataAndConfig;
import org.apache.kafka.clients.admin.DeleteTopicsResult;
import org.apache.kafka.clients.admin.DescribeClusterResult;
import org.apache.kafka.clients.admin.DescribeConfigsResult;
import org.apache.kafka.clients.admin.DescribeTopicsResult;
import org.apache.kafka.clients.admin.ListGroupsResult;
import org.apache.kafka.clients.admin.ListOffsetsResult;
import org.apache.kafka.clients.admin.ListOffsetsResult.ListOffsetsResultInfo;
import org.apache.kafka.clients.admin.ListPartitionReassignmentsResult;
import org.apache.kafka.clients.admin.ListTopicsResult;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.admin.OffsetSpec;
import org.apache.kafka.clients.admin.TopicDescription;
import org.apache.kafka.clients.admin.TopicListing;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.KafkaFuture;
import org.apache.kafka.common.Node;
import org.apache.kafka.common.TopicCollection;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.TopicPartitionInfo;
import org.apache.kafka.common.Uuid;
import org.apache.kafka.common.acl.AclOperation;
import org.apache.kafka.common.errors.InvalidPartitionsException;
import org.apache.kafka.common.errors.TopicAuthorizationException;
import org.apache.kafka.common.errors.TopicExistsException;
import org.apache.kafka.common.errors.UnknownTopicIdException;
import org.apache.kafka.common.errors.UnknownTopicOrPartitionException;
import org.apache.kafka.common.errors.UnsupportedVersionException;
import org.apache.kafka.common.internals.KafkaFutureImpl;

/** One broker in memory, behind as much of Admin as creating and deleting topics takes. */
final class FakeKafka {
  private static final Node BROKER = new Node(0, "broker.invalid", 9092);
  private static final Config NO_SETTINGS = new Config(List.of());

  final Map<String, Uuid> topics = new ConcurrentHashMap<>();
  final Set<String> hidden = ConcurrentHashMap.newKeySet();
  final AtomicInteger creations = new AtomicInteger();
  final AtomicInteger offsetRequests = new AtomicInteger();
  volatile long recordsPerTopic;
  volatile KafkaException creationFailure;
  volatile KafkaException offsetFailure;

  Admin admin() {
    return (Admin)
        Proxy.newProxyInstance(
            Admin.class.getClassLoader(), new Class<?>[] {Admin.class}, this::call);
  }

  @SuppressWarnings("unchecked")
  private synchronized Object call(Object proxy, Method method, Object[] args) throws Throwable {
    if (method.isDefault()) {
      return InvocationHandler.invokeDefault(proxy, method, args);
    }
    return switch (method.getName()) {
      case "hashCode" -> hashCode();
      case "equals" -> proxy == args[0];
      case "describeCluster" ->
          result(
              DescribeClusterResult.class,
              done(List.of(BROKER)),
              done(BROKER),
              done("fake"),
              done(Set.of(AclOperation.DESCRIBE)));
      case "describeConfigs" ->
          result(
              DescribeConfigsResult.class, each((Collection<?>) args[0], any -> done(NO_SETTINGS)));
      case "listTopics" ->
          result(
              ListTopicsResult.class,
              done(each(topics.keySet(), name -> new TopicListing(name, topics.get(name), false))));
      case "describeTopics" ->
          args[0] instanceof TopicCollection.TopicNameCollection names
              ? result(DescribeTopicsResult.class, null, each(names.topicNames(), this::describe))
              : result(
                  DescribeTopicsResult.class,
                  each(ids(args[0]), id -> failed(new UnknownTopicIdException(""))),
                  null);
      case "listPartitionReassignments" ->
          result(ListPartitionReassignmentsResult.class, done(Map.of()));
      case "listGroups" -> result(ListGroupsResult.class, done(List.of()));
      case "createPartitions" ->
          result(
              CreatePartitionsResult.class,
              each(
                  ((Map<String, ?>) args[0]).keySet(),
                  name ->
                      failed(
                          topics.containsKey(name)
                              ? new InvalidPartitionsException(name)
                              : new UnknownTopicOrPartitionException(name))));
      case "createTopics" ->
          result(
              CreateTopicsResult.class,
              each(
                  ((Collection<NewTopic>) args[0]).stream().map(NewTopic::name).toList(),
                  this::create));
      case "listOffsets" -> offsets((Map<TopicPartition, OffsetSpec>) args[0]);
      case "deleteTopics" ->
          result(
              DeleteTopicsResult.class,
              each(
                  ids(args[0]),
                  id ->
                      topics.values().remove(id)
                          ? done(null)
                          : failed(new UnknownTopicIdException(""))),
              null);
      default -> throw new UnsupportedVersionException("The fake lacks " + method.getName());
    };
  }

  private KafkaFuture<TopicDescription> describe(String name) {
    if (hidden.contains(name)) {
      return failed(new TopicAuthorizationException(Set.of(name)));
    }
    List<Node> replicas = List.of(BROKER);
    var partitions = List.of(new TopicPartitionInfo(0, BROKER, replicas, replicas));
    return topics.containsKey(name)
        ? done(new TopicDescription(name, false, partitions, Set.of(), topics.get(name)))
        : failed(new UnknownTopicOrPartitionException(name));
  }

  private KafkaFuture<TopicMetadataAndConfig> create(String name) {
    KafkaException failure = creationFailure;
    creations.incrementAndGet();
    if (failure != null) {
      return failed(failure);
    }
    Uuid id = Uuid.randomUuid();
    return topics.putIfAbsent(name, id) == null
        ? done(new TopicMetadataAndConfig(id, 1, 1, NO_SETTINGS))
        : failed(new TopicExistsException(name));
  }

  private ListOffsetsResult offsets(Map<TopicPartition, OffsetSpec> request) {
    KafkaException failure = offsetFailure;
    offsetRequests.addAndGet(request.size());
    return new ListOffsetsResult(
        each(
            request.keySet(),
            partition -> {
              long offset =
                  request.get(partition) instanceof OffsetSpec.LatestSpec ? recordsPerTopic : 0;
              return failure == null
                  ? done(new ListOffsetsResultInfo(offset, -1, Optional.empty()))
                  : failed(failure);
            }));
  }

  private static Collection<Uuid> ids(Object topics) {
    return ((TopicCollection.TopicIdCollection) topics).topicIds();
  }

  private static <K, V> Map<K, V> each(Collection<K> keys, Function<K, V> value) {
    return keys.stream().collect(Collectors.toMap(key -> key, value));
  }

  private static <T> KafkaFuture<T> done(T value) {
    return KafkaFuture.completedFuture(value);
  }

  private static <T> KafkaFuture<T> failed(KafkaException failure) {
    KafkaFutureImpl<T> future = new KafkaFutureImpl<>();
    future.completeExceptionally(failure);
    return future;
  }

  /** Most of Admin's results have no public constructor. */
  private static Object result(Class<?> type, Object... parts) throws ReflectiveOperationException {
    for (Constructor<?> constructor : type.getDeclaredConstructors()) {
      if (constructor.getParameterCount() == parts.length) {
        constructor.setAccessible(true);
        return constructor.newInstance(parts);
      }
    }
    throw new NoSuchMethodException(type.getName());
  }
}
