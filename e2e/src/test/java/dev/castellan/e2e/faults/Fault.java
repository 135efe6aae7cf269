package dev.castellan.e2e.faults;

import static org.assertj.core.api.Assertions.assertThat;

import dev.castellan.crds.cluster.ClusterNames;
import dev.castellan.e2e.harness.Castellan;
import dev.castellan.e2e.harness.Command;
import dev.castellan.e2e.harness.Kubernetes;
import dev.castellan.e2e.harness.OperatorLease;
import dev.castellan.e2e.harness.Pods;
import dev.castellan.e2e.harness.TestCluster;
import dev.castellan.e2e.harness.Traffic;
import dev.castellan.e2e.harness.Wait;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.client.readiness.Readiness;
import java.util.Random;

/**
 * A thing that goes wrong. Each runs some of the users' work while it lasts, and returns once it is
 * over.
 */
enum Fault {
  OPERATOR_KILLED {
    @Override
    void strike(TestCluster cluster, Traffic traffic, Random random, Runnable work) {
      Pod leader = OperatorLease.leaderWithStandby();
      work.run();
      Pods.killAndReplace(leader);
      work.run();
      OperatorLease.awaitSuccessor(leader);
    }
  },
  OPERATOR_PAUSED_PAST_ITS_LEASE {
    @Override
    void strike(TestCluster cluster, Traffic traffic, Random random, Runnable work) {
      Pod leader = OperatorLease.leaderWithStandby();
      work.run();
      Pods.signal(leader, "STOP");
      try {
        work.run();
        OperatorLease.awaitSuccessor(leader);
        work.run();
      } finally {
        Pods.signal(leader, "CONT");
      }
      Wait.until("the old leader to exit")
          .until(
              () ->
                  restarts(
                          Kubernetes.get(
                              Pod.class, Castellan.NAMESPACE, leader.getMetadata().getName()))
                      > restarts(leader));
      Kubernetes.CLIENT.resource(leader).withGracePeriod(0).delete();
    }
  },
  BROKER_KILLED {
    @Override
    void strike(TestCluster cluster, Traffic traffic, Random random, Runnable work) {
      killNode(cluster, (activeController(cluster) + 1 + random.nextInt(2)) % 3, work);
    }
  },
  ACTIVE_CONTROLLER_KILLED {
    @Override
    void strike(TestCluster cluster, Traffic traffic, Random random, Runnable work) {
      killNode(cluster, activeController(cluster), work);
    }
  },
  API_SERVER_PAUSED {
    @Override
    void strike(TestCluster cluster, Traffic traffic, Random random, Runnable work) {
      String apiServer = Long.toString(Pods.controlPlane("kube-apiserver"));
      work.run();
      Command.run("kill", "-STOP", apiServer);
      try {
        // Some outages are shorter than the lease and some are longer. Kafka must serve through
        // both.
        traffic.awaitRecords(100 + random.nextInt(400));
      } finally {
        Command.run("kill", "-CONT", apiServer);
      }
      work.run();
    }
  },
  API_SERVER_KILLED {
    @Override
    void strike(TestCluster cluster, Traffic traffic, Random random, Runnable work) {
      String apiServer = Long.toString(Pods.controlPlane("kube-apiserver"));
      work.run();
      Command.run("kill", "-KILL", apiServer);
      try {
        traffic.awaitRecords(20 + random.nextInt(300));
      } finally {
        Command.run("env", "-u", "LD_PRELOAD", "e2e/lib/loopback", "start_api_server");
      }
      work.run();
    }
  },
  OPERATOR_CUT_OFF_FROM_KAFKA {
    @Override
    void strike(TestCluster cluster, Traffic traffic, Random random, Runnable work) {
      Pod leader = OperatorLease.leaderWithStandby();
      work.run();
      // Dropping the answers and not the requests makes calls time out that took effect all the
      // same.
      Pods.dropAnswers(leader, ClusterNames.GUARD_PORT, ClusterNames.INTERNAL_PORT);
      try {
        work.run();
        traffic.awaitRecords(100 + random.nextInt(300));
      } finally {
        Pods.dropAnswers(leader, 0, 0);
      }
    }
  };

  abstract void strike(TestCluster cluster, Traffic traffic, Random random, Runnable work);

  private static int restarts(Pod pod) {
    return pod.getStatus().getContainerStatuses().get(0).getRestartCount();
  }

  private static int activeController(TestCluster cluster) {
    return Wait.result(cluster.admin().describeMetadataQuorum().quorumInfo()).leaderId();
  }

  private static void killNode(TestCluster cluster, int id, Runnable work) {
    Pod victim = Kubernetes.get(Pod.class, cluster.namespace(), "main-nodes-" + id);
    work.run();
    Pods.killAndReplace(victim);
    work.run();
    Wait.until("node " + id + " to be back in sync")
        .untilAsserted(
            () -> {
              assertThat(cluster.pods())
                  .hasSize(3)
                  .allMatch(
                      pod ->
                          Readiness.isPodReady(pod)
                              && !pod.getMetadata().getUid().equals(victim.getMetadata().getUid()));
              assertThat(cluster.describe(SoakTest.TRAFFIC).partitions())
                  .allMatch(partition -> partition.isr().size() == 3);
            });
  }
}
