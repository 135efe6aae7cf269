package dev.castellan.crds;

/** The API group and version of every resource type. */
public final class Api {
  public static final String GROUP = "castellan.dev";
  public static final String VERSION = "v1";
  public static final String CATEGORY = "castellan";

  private Api() {}
}
