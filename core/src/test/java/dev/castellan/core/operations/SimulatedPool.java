package dev.castellan.core.operations;

/** A pool's spec and its StatefulSet's replicas. */
final class SimulatedPool {
  static final int LARGEST = 5;

  final String name;
  final int firstId;
  final boolean controller;
  final boolean broker;
  int wanted;
  int replicas;

  SimulatedPool(String name, int firstId, boolean controller, boolean broker, int size) {
    this.name = name;
    this.firstId = firstId;
    this.controller = controller;
    this.broker = broker;
    this.wanted = size;
    this.replicas = size;
  }
}
