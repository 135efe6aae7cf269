package dev.castellan.core.traffic;

import java.util.Arrays;

/** Turns samples of bytes into a rate over each {@link RateWindow}, or over all that it has. */
public final class RateAverage {
  public static final long SAMPLE_MILLIS = 2_000;

  private static final int SAMPLES = (int) (RateWindow.CURRENT.seconds() * 1000 / SAMPLE_MILLIS);

  private final long[] latestBytes = new long[SAMPLES];
  private final long[] latestMillis = new long[SAMPLES];
  private int next;
  private double fadedBytes;
  private double fadedMillis;
  private long measuredMillis;

  /** Takes the bytes since the last sample, which was about {@link #SAMPLE_MILLIS} ago. */
  public void add(long bytes, long millis) {
    latestBytes[next] = bytes;
    latestMillis[next] = millis;
    next = (next + 1) % SAMPLES;
    double kept = Math.exp(-millis / (1000.0 * RateWindow.SUSTAINED.seconds()));
    fadedBytes = fadedBytes * kept + bytes;
    fadedMillis = fadedMillis * kept + millis;
    measuredMillis += millis;
  }

  public long perSecond(RateWindow window) {
    return switch (window) {
      case CURRENT ->
          perSecond(
              (double) Arrays.stream(latestBytes).sum(),
              (double) Arrays.stream(latestMillis).sum());
      case SUSTAINED -> perSecond(fadedBytes, fadedMillis);
    };
  }

  private static long perSecond(double bytes, double millis) {
    return millis == 0 ? 0 : Math.round(1000 * bytes / millis);
  }

  public long measuredSeconds() {
    return measuredMillis / 1000;
  }
}
