package dev.castellan.core.workload;

import dev.castellan.core.settings.Durations;
import dev.castellan.core.settings.InvalidValueException;
import dev.castellan.crds.cluster.KafkaClusterSpec;
import dev.castellan.crds.cluster.MaintenanceWindow;
import java.time.DateTimeException;
import java.time.DayOfWeek;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalTime;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.ZonedDateTime;
import java.time.format.DateTimeFormatter;
import java.time.format.ResolverStyle;
import java.util.Arrays;
import java.util.EnumSet;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Reads {@code spec.maintenanceWindow}. A window opens by the zone's clock and lasts its whole
 * duration, also on a night when the clocks change.
 */
public final class MaintenanceSchedule {
  private static final Duration SHORTEST = Duration.ofMinutes(5);
  private static final Duration WEEK = Duration.ofDays(7);
  private static final DateTimeFormatter TIME =
      DateTimeFormatter.ofPattern("H:mm").withResolverStyle(ResolverStyle.STRICT);

  private static final MaintenanceSchedule ALWAYS =
      new MaintenanceSchedule(EnumSet.allOf(DayOfWeek.class), LocalTime.MIN, WEEK, ZoneOffset.UTC);
  private static final MaintenanceSchedule NEVER =
      new MaintenanceSchedule(Set.of(), LocalTime.MIN, WEEK, ZoneOffset.UTC);

  private final Set<DayOfWeek> days;
  private final LocalTime start;
  private final Duration duration;
  private final ZoneId zone;

  private MaintenanceSchedule(
      Set<DayOfWeek> days, LocalTime start, Duration duration, ZoneId zone) {
    this.days = days;
    this.start = start;
    this.duration = duration;
    this.zone = zone;
  }

  /** Without a window it is always open. With a bad one never, so that a slip starts no roll. */
  public static MaintenanceSchedule of(KafkaClusterSpec spec) {
    return problem(spec).isPresent() ? NEVER : parse(spec.maintenanceWindow());
  }

  /** Why the field cannot be used, as a message for status. */
  public static Optional<String> problem(KafkaClusterSpec spec) {
    try {
      parse(spec.maintenanceWindow());
      return Optional.empty();
    } catch (InvalidFieldException invalid) {
      return Optional.ofNullable(invalid.getMessage());
    }
  }

  public boolean isOpen(Instant now) {
    return openingsAround(now)
        .anyMatch(opening -> !now.isBefore(opening) && now.isBefore(opening.plus(duration)));
  }

  /** Empty for a bad window. */
  public Optional<Instant> nextOpening(Instant now) {
    return openingsAround(now).filter(now::isBefore).findFirst();
  }

  /** A start that the clocks skip comes as much later; one that they repeat, the first time. */
  private Stream<Instant> openingsAround(Instant now) {
    LocalDate today = LocalDate.ofInstant(now, zone);
    return today
        .minusDays(WEEK.toDays() + 1)
        .datesUntil(today.plusDays(WEEK.toDays() + 1))
        .filter(date -> days.contains(date.getDayOfWeek()))
        .map(date -> ZonedDateTime.of(date, start, zone).toInstant());
  }

  private static MaintenanceSchedule parse(@Nullable MaintenanceWindow window) {
    return window == null
        ? ALWAYS
        : new MaintenanceSchedule(
            field("days", () -> days(window.days())),
            field("start", () -> time(Objects.requireNonNullElse(window.start(), ""))),
            field("duration", () -> duration(Objects.requireNonNullElse(window.duration(), ""))),
            field("timeZone", () -> zone(Objects.requireNonNullElse(window.timeZone(), "UTC"))));
  }

  private static <T> T field(String name, Supplier<T> value) {
    try {
      return value.get();
    } catch (InvalidValueException invalid) {
      throw new InvalidFieldException(
          "spec.maintenanceWindow." + name + ": " + invalid.getMessage());
    }
  }

  private static Set<DayOfWeek> days(@Nullable List<String> names) {
    if (names == null) {
      return EnumSet.allOf(DayOfWeek.class);
    }
    if (names.isEmpty()) {
      throw new InvalidValueException(
          "[]", "would never open. Name a day, or remove the field for every day.");
    }
    return names.stream()
        .map(name -> day(String.valueOf(name).strip()))
        .collect(Collectors.toSet());
  }

  private static DayOfWeek day(String name) {
    return Arrays.stream(DayOfWeek.values())
        .filter(
            day -> name.length() >= 3 && day.name().regionMatches(true, 0, name, 0, name.length()))
        .findFirst()
        .orElseThrow(
            () ->
                new InvalidValueException(
                    name, "is no day of the week. List each day, like [Sat, Sun]."));
  }

  private static LocalTime time(String text) {
    try {
      return LocalTime.parse(text.strip(), TIME);
    } catch (DateTimeException unreadable) {
      throw new InvalidValueException(
          text, "is no time of day. Write it quoted, from \"00:00\" to \"23:59\".");
    }
  }

  private static Duration duration(String text) {
    Duration duration = Durations.parse(text);
    if (duration.compareTo(SHORTEST) < 0 || duration.compareTo(WEEK) > 0) {
      throw new InvalidValueException(text, "is not between 5m and 7d. Write it like 4h.");
    }
    return duration;
  }

  private static ZoneId zone(String name) {
    try {
      return ZoneId.of(name.strip());
    } catch (DateTimeException unknown) {
      throw new InvalidValueException(
          name, "is no time zone. Write it like Europe/Berlin, or remove it for UTC.");
    }
  }

  private static final class InvalidFieldException extends RuntimeException {
    private static final long serialVersionUID = 1L;

    InvalidFieldException(String message) {
      super(message);
    }
  }
}
