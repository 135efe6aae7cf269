package dev.castellan.core.text;

import java.util.Collection;
import java.util.stream.Collectors;

/** Keeps lists in messages short enough to read. */
public final class NameList {
  private static final int SHOWN = 10;

  private NameList() {}

  /** The first few names, and how many more there are. */
  public static String some(Collection<String> names) {
    String shown = names.stream().limit(SHOWN).collect(Collectors.joining(", "));
    return names.size() > SHOWN ? shown + " and " + (names.size() - SHOWN) + " more" : shown;
  }
}
