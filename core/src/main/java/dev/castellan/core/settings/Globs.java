package dev.castellan.core.settings;

import java.util.Collection;
import org.jspecify.annotations.Nullable;

/**
 * Patterns over names: {@code *} is any run of characters, {@code ?} is one, the rest is literal.
 */
public final class Globs {
  private Globs() {}

  /** Whether one of the globs matches the whole name; none does when there are none. */
  public static boolean anyMatches(@Nullable Collection<String> globs, String name) {
    return globs != null && globs.stream().anyMatch(glob -> matches(glob, name));
  }

  /** Whether the glob matches the whole name. Unlike a regex, it cannot backtrack exponentially. */
  public static boolean matches(String glob, String name) {
    int inGlob = 0;
    int inName = 0;
    int lastStar = -1;
    int starMatchedUpTo = 0;
    while (inName < name.length()) {
      boolean more = inGlob < glob.length();
      if (more && glob.charAt(inGlob) == '*') {
        lastStar = inGlob++;
        starMatchedUpTo = inName;
      } else if (more
          && (glob.charAt(inGlob) == '?' || glob.charAt(inGlob) == name.charAt(inName))) {
        inGlob++;
        inName++;
      } else if (lastStar >= 0) {
        inGlob = lastStar + 1;
        inName = ++starMatchedUpTo;
      } else {
        return false;
      }
    }
    return glob.chars().skip(inGlob).allMatch(c -> c == '*');
  }
}
