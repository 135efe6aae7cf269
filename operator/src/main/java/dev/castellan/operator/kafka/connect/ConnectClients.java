package dev.castellan.operator.kafka.connect;

import dev.castellan.crds.connect.KafkaConnect;

/** Gives clients of a KafkaConnect's REST API. Ask again for each reconcile, since CAs change. */
public interface ConnectClients {
  /**
   * A client of any ready worker.
   *
   * @throws ConnectApiException while the KafkaConnect has no CA yet
   */
  ConnectClient anyWorker(KafkaConnect connect);

  /** A client of the worker in one pod, ready or not. */
  ConnectClient worker(KafkaConnect connect, String pod);
}
