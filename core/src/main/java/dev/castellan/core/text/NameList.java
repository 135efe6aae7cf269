package dev.castellan.core.text;

import java.util.Collection;
import java.util.function.Function;
import java.util.stream.Collectors;

/** Keeps lists in messages short enough to read. */
public final class NameList {
  private static final int SHOWN = 10;

  private NameList() {}

  /** The first few names, and how many more there are. */
  public static String some(Collection<String> names) {
    return some(names, SHOWN, name -> name);
  }

  /** The same for items of which only those that are shown get a name. */
  public static <T> String some(Collection<T> items, int limit, Function<T, String> name) {
    String shown = items.stream().limit(limit).map(name).collect(Collectors.joining(", "));
    return items.size() > limit ? shown + " and " + (items.size() - limit) + " more" : shown;
  }
}
