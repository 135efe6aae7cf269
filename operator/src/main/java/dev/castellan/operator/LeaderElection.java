package dev.castellan.operator;

import dev.castellan.operator.kubernetes.LeaderLease;
import io.fabric8.kubernetes.api.model.coordination.v1.Lease;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.KubernetesClientException;
import io.fabric8.kubernetes.client.extended.leaderelection.LeaderCallbacks;
import io.fabric8.kubernetes.client.extended.leaderelection.LeaderElectionConfigBuilder;
import io.fabric8.kubernetes.client.extended.leaderelection.LeaderElector;
import io.fabric8.kubernetes.client.extended.leaderelection.resourcelock.LeaderElectionRecord;
import io.fabric8.kubernetes.client.extended.leaderelection.resourcelock.LeaseLock;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.Optional;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Future;
import org.jspecify.annotations.Nullable;

/**
 * Leader election on a Lease. It is done here and not by the SDK, since the features that run on
 * informers must wait for it too.
 */
final class LeaderElection implements LeaderLease, AutoCloseable {
  private static final Duration LEASE = Duration.ofSeconds(20);
  private static final Duration RENEW_DEADLINE = Duration.ofSeconds(15);
  private static final Duration RETRY = Duration.ofSeconds(2);

  private final KubernetesClient client;
  private final String namespace;
  private final String name;
  private final String identity;
  private final Clock clock;
  private final CountDownLatch won = new CountDownLatch(1);
  private volatile @Nullable LeaderElector elector;
  private volatile @Nullable Future<?> contest;
  private volatile Instant renewedAt = Instant.EPOCH;
  private volatile boolean closed;

  LeaderElection(
      KubernetesClient client, String namespace, String name, String identity, Clock clock) {
    this.client = client;
    this.namespace = namespace;
    this.name = name;
    this.identity = identity;
    this.clock = clock;
  }

  /** Returns once this process leads. */
  void await(Runnable onLoss) throws InterruptedException {
    Runnable stopped =
        () -> {
          if (!closed) {
            onLoss.run();
          }
        };
    LeaderElector started =
        client
            .leaderElector()
            .withConfig(
                new LeaderElectionConfigBuilder()
                    .withName(name)
                    .withLock(new NotingLock())
                    .withLeaseDuration(LEASE)
                    .withRenewDeadline(RENEW_DEADLINE)
                    .withRetryPeriod(RETRY)
                    .withLeaderCallbacks(new LeaderCallbacks(won::countDown, stopped, leader -> {}))
                    .build())
            .build();
    elector = started;
    contest = started.start();
    won.await();
  }

  boolean leading() {
    return won.getCount() == 0 && !closed;
  }

  @Override
  public boolean confirm() {
    try {
      Lease lease = client.leases().inNamespace(namespace).withName(name).get();
      return leading()
          && lease != null
          && identity.equals(lease.getSpec().getHolderIdentity())
          && clock
              .instant()
              .isBefore(lease.getSpec().getRenewTime().toInstant().plus(RENEW_DEADLINE));
    } catch (KubernetesClientException unknown) {
      return false;
    }
  }

  @Override
  public boolean lapsed() {
    return clock.instant().isAfter(renewedAt.plus(LEASE));
  }

  /** Gives the lease up, so that the next replica need not wait for it to expire. */
  @Override
  public void close() {
    closed = true;
    Optional.ofNullable(contest).ifPresent(running -> running.cancel(true));
    Optional.ofNullable(elector).ifPresent(LeaderElector::release);
  }

  private final class NotingLock extends LeaseLock {
    NotingLock() {
      super(namespace, LeaderElection.this.name, identity);
    }

    @Override
    public synchronized void create(KubernetesClient api, LeaderElectionRecord record) {
      super.create(api, record);
      renewedAt = record.getRenewTime().toInstant();
    }

    @Override
    public synchronized void update(KubernetesClient api, LeaderElectionRecord record) {
      super.update(api, record);
      renewedAt = record.getRenewTime().toInstant();
    }
  }
}
