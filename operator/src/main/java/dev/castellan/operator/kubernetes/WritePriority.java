package dev.castellan.operator.kubernetes;

/** The order in which writes reach the API server. All but Events also get a share of the turns. */
public enum WritePriority {
  /** A new generation, or a deletion: someone is waiting for it. */
  URGENT,
  /** Taking on a new resource. A burst waits here, so that what has begun is finished first. */
  INTAKE,
  /** Ready changed. */
  READINESS,
  /** Leaders, ISR and the like. Rate-limited. */
  DETAIL,
  /** Events. Rate-limited. */
  EVENT
}
